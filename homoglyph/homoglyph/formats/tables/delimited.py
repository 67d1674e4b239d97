"""Splitting CSV and TSV text into columns of strings. All parsing is by Python's `csv`."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from homoglyph.errors import HomoglyphError
from homoglyph.formats.limits import check_shape
from homoglyph.formats.suffixes import table_suffix
from homoglyph.formats.tables.cells import string_array
from homoglyph.formats.tables.headers import SEARCHED_ROWS, filled, find_header, names_found
from homoglyph.formats.text import split_lines

_SEPARATORS = (",", "\t", ";", "|")
_SAMPLE = 1 << 18  # characters in which the header is looked for
_BATCH = 1 << 18  # cells held as Python strings at a time, which take several times the memory of Arrow's


@dataclass(frozen=True)
class Layout:
    """`quoted`: quotation marks enclose cells. `padded`: the spaces after a separator are no part of a cell."""

    separator: str
    quoted: bool
    padded: bool
    names: list[str]
    lines_above_data: int


def split_columns(text: str, path: Path, wanted: Sequence[str]) -> tuple[list[str], list[pa.Array]]:
    """The header and the columns under it. A .txt file with no header in sight is one column, a row a line."""
    layout = find_layout(text, path, wanted)
    width, text = len(layout.names), text.rstrip("\r\n")
    has_header = names_found(layout.names, wanted) or (layout.separator == "\t" and width > 1)
    if table_suffix(path) == ".txt" and not has_header:
        return [wanted[0] if len(wanted) == 1 else "text"], [string_array(split_lines(text))]

    check_shape(path, max(text.count("\n"), text.count("\r")) + 1, width)
    rows = records(io.StringIO(text, newline=""), layout, path)
    cells: list[str] = []
    chunks = []
    for _, row in rows:
        cells += row if len(row) == width else row[:width] + [""] * (width - len(row))
        if len(cells) >= _BATCH:
            chunks.append(_columns(cells, width))
            cells.clear()
    return layout.names, [pa.concat_arrays(parts) for parts in zip(*chunks, _columns(cells, width), strict=True)]


def _columns(cells: list[str], width: int) -> list[pa.Array]:
    return [string_array(cells[position::width]) for position in range(width)]


def lines_of(text: str) -> list[str]:
    """The lines with their ends, as `records` counts them."""
    return io.StringIO(text, newline="").readlines()


def records(lines: Iterable[str], layout: Layout, path: Path) -> Iterator[tuple[range, list[str]]]:
    """Each row under the header: the positions in `lines` that it takes, and its cells."""
    start, width = layout.lines_above_data, len(layout.names)
    quoting: Any = csv.QUOTE_MINIMAL if layout.quoted else csv.QUOTE_NONE
    reader = csv.reader(
        islice(lines, start, None),
        delimiter=layout.separator,
        quoting=quoting,
        skipinitialspace=layout.padded,
        strict=True,  # or a quote that is never closed would swallow the rows below
    )
    try:
        for row in reader:
            if len(row) > width and filled(row[width:]):
                raise HomoglyphError(
                    f"{path}, line {start + 1}: {len(row)} cells under a header of {width}. "
                    f"Put quotes round a cell that holds {layout.separator!r}."
                )
            yield range(start, start := layout.lines_above_data + reader.line_num), row
    except csv.Error:
        raise HomoglyphError(
            f"{path}, line {start + 1}: a cell opens with a quotation mark and does not end with one. "
            'Put the cell in quotes and double those inside it: """like this".'
        ) from None


def find_layout(text: str, path: Path, wanted: Sequence[str]) -> Layout:
    csv.field_size_limit(2**31 - 1)
    if text.startswith("```"):
        raise HomoglyphError(f"{path} begins with a Markdown code fence (```). Remove the fence's lines.")
    lines = lines_of(text[:_SAMPLE])
    if hint := re.match(r'"?sep=(.)"?(?=[\r\n])', text, re.IGNORECASE):
        separators, lines[0] = [hint[1]], lines[0][hint.end() :]
    else:
        separators = sorted(_SEPARATORS, key=lambda each: each != ("," if table_suffix(path) == ".csv" else "\t"))
    trials = (_trial(lines, separator, wanted) for separator in separators)
    _, separator, names, height = max(trials, key=lambda trial: trial[0])
    head = "".join(lines[:height])
    quoted = separator != "\t" or _quotes_its_cells(head, text[len(head) + (hint.end() if hint else 0) :])
    padded = len(names) > 1 and lines[height - 1].count(f"{separator} ") >= len(names) - 1
    return Layout(separator, quoted, padded, names, height)


def _trial(lines: list[str], separator: str, wanted: Sequence[str]) -> tuple[tuple[int, bool], str, list[str], int]:
    """How well `separator` fits, and with it the names and the number of lines above the data.

    The one that finds most of the wanted names fits best, then one whose rows are as wide as its header.
    """
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, ends = [], []
    for row in islice(reader, SEARCHED_ROWS):
        rows.append(row)
        ends.append(reader.line_num)
    header = find_header(rows, wanted)
    width, below = len(header.names), [row for row in rows[header.height :] if filled(row)]
    regular = width > 1 and 2 * sum(len(row) == width for row in below) >= len(below)
    # Under the wrong separator, one data row that holds it would pass for a header.
    regular = regular and (bool(below) or header.height == 1)
    return (names_found(header.names, wanted), regular), separator, header.names, ends[header.height - 1]


def _quotes_its_cells(head: str, body: str) -> bool:
    """Spreadsheets quote the TSV cells that need it. Most programs quote none, and a reading may begin with `"`."""
    if '"' not in body:
        return False
    cells = re.findall(r'(?<![^\t\r\n])"[^\t\r\n]*', body)
    if all(re.fullmatch('"(?:[^"]++|"")*+"', cell) for cell in cells):
        return '"' in head or all(cell == '""' or re.search('[",]', cell[1:-1]) for cell in cells)
    return len({line.count("\t") for line in [*split_lines(head.rstrip("\r\n"))[-1:], *split_lines(body)] if line}) > 1
