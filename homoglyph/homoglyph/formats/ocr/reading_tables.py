"""Readings kept as tables: our own columns, and Tesseract's TSV."""

import re
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path
from typing import Any

from homoglyph.files import legible
from homoglyph.formats.ocr.pieces import (
    DraftLine,
    DraftPage,
    Fault,
    Piece,
    box_around,
    box_of_size,
    fraction,
    number,
    page_size,
    script_gaps,
    share,
    spaced,
)
from homoglyph.formats.ocr.tesseract_words import tesseract_gaps
from homoglyph.formats.tables.headers import names_found
from homoglyph.formats.text import split_lines
from homoglyph.pages import Glyph, Line, Page

COLUMNS = ("page", "line", "x0", "y0", "x1", "y1", "text", "confidence")
REQUIRED = COLUMNS[2:7]
TESSERACT_HEADER = "level\tpage_num\tblock_num\t"


def table_pages(table: Any, path: Path) -> list[Page]:
    """One glyph a row, in the table's order: a page or line whose rows are apart comes more than once."""
    from homoglyph.formats.tables.files import text_column

    def column(name: str, absent: Iterable[str]) -> Iterable[str]:
        needed = name in REQUIRED or names_found(table.column_names, [name])
        return text_column(table, name, path) if needed else absent

    count = table.num_rows
    absent = {"page": [legible(path.stem)] * count, "line": map(str, range(1, count + 1)), "confidence": [""] * count}
    rows = []
    for row, cells in enumerate(zip(*(column(name, absent.get(name, [])) for name in COLUMNS), strict=True), 1):
        page, line, *corners, text, confidence = cells
        try:
            if not page.strip():
                raise Fault("it names no page")
            rows.append(
                (
                    page.strip(),
                    line.strip(),
                    Glyph(text, box_around(list(map(_ungrouped, corners))), _confidence(confidence)),
                )
            )
        except Fault as fault:
            raise Fault(f"row {row} under the header: {fault}") from None
    return [
        Page(page, tuple(Line(line, tuple(row[2] for row in run)) for line, run in groupby(own, lambda row: row[1])))
        for page, own in groupby(rows, lambda row: row[0])
    ]


def _ungrouped(cell: str) -> str:
    """A sheet may show 1234 as 1,234."""
    return cell.replace(",", "") if re.fullmatch(r"\s*-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?\s*", cell) else cell


def _confidence(cell: str) -> float | None:
    if cell.strip().lower() in ("", "nan", "na", "n/a", "none", "null"):
        return None
    if not 0 <= (value := fraction(cell)) <= 1:
        raise Fault(f"confidence must be from 0 to 1, not {cell}")
    return value


def read_tesseract_tsv(text: str, version: int) -> list[DraftPage]:
    gaps = tesseract_gaps if version > 1 else script_gaps
    sizes: dict[str, tuple[int, int] | None] = {}
    words: dict[str, dict[str, list[list[Piece]]]] = {}
    for position, row in enumerate(split_lines(text), 1):
        if not row.strip() or row.lower().startswith(TESSERACT_HEADER):
            continue
        cells = row.split("\t")
        try:
            if len(cells) < 11:
                raise Fault(f"{len(cells)} cells, where Tesseract writes 12")
            lines = words.setdefault(cells[1], {})
            if number(cells[0]) == 1:
                sizes[cells[1]] = page_size(cells[8], cells[9])
            elif word := "".join(cells[11:12]).strip():
                glyph = Glyph(word, box_of_size(*cells[6:10]), share(cells[10], 100))
                lines.setdefault("_".join(cells[2:5]), []).append([Piece(glyph)])
        except Fault as fault:
            raise Fault(f"line {position}: {fault}") from None
    pages = [
        DraftPage([DraftLine(name, spaced(line, gaps(line))) for name, line in lines.items()], size=sizes.get(page))
        for page, lines in words.items()
    ]
    return pages or [DraftPage([])]
