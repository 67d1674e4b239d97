"""Scoring a table of flags, such as the glyphs.csv that `flag` writes, against a transcription."""

import unicodedata
from pathlib import Path

import numpy as np
import regex
from numpy.typing import NDArray

from homoglyph.errors import HomoglyphError
from homoglyph.files import PathLike
from homoglyph.formats.folders import same_names
from homoglyph.formats.ocr.pieces import Fault, fraction
from homoglyph.formats.tables.files import read_table, text_column
from homoglyph.formats.tables.headers import names_found
from homoglyph.scoring.api import Score, score
from homoglyph.scoring.corrections import Flags, score_flags
from homoglyph.scoring.edits import NOTHING
from homoglyph.scoring.pairing import pair_up
from homoglyph.scoring.rows import group_rows, item_names
from homoglyph.scoring.transcripts import Transcript


def score_flag_table(
    truth: Transcript, path: Path, *, threshold: float = 0.5, encoding: str | None = None, model: PathLike | None = None
) -> Flags:
    """The table has a row a glyph, with `page`, `text` and `suspicion`. Variant forms, width and spacing are right.

    A dropped character is caught by a flag on an empty row in its place; with no such row it counts as missed.
    """
    table = read_table(path, encoding=encoding, columns=("page", "text", "suspicion"))
    texts = ["".join(unicodedata.normalize("NFC", text).split()) for text in text_column(table, "text", path)]
    suspicion = [_suspicion(cell, row, path) for row, cell in enumerate(text_column(table, "suspicion", path), 1)]
    line_names = text_column(table, "line", path) if names_found(table.column_names, ["line"]) else None
    pages = group_rows(item_names(text_column(table, "page", path)), line_names)
    names = same_names(pages, truth.texts)
    pages = {names.get(name, name): lines for name, lines in pages.items()}
    if len(truth.texts) == 1 and pages.keys().isdisjoint(truth.texts):
        pages = {name: [line for lines in pages.values() for line in lines] for name in truth.texts}
    if pages.keys().isdisjoint(truth.texts):
        raise HomoglyphError(f"{path} has none of the truth's pages, such as {next(iter(truth.texts))!r}.")
    lines = {name: pages.get(name, []) for name in truth.texts}
    read = {name: "\n".join("".join(texts[row] for row in line) for line in own) for name, own in lines.items()}
    result = score(*pair_up(truth, [Transcript(path.name, "named", read)]).texts(), line_breaks=False, model=model)
    all_lines = [line for own in lines.values() for line in own]
    wrong, unseen = _wrong_rows(result, all_lines, texts)
    scored = [row for line in all_lines for row in line]
    return score_flags(np.array(suspicion)[scored], wrong[scored], threshold, unseen=unseen)


def _suspicion(cell: str, row: int, path: Path) -> float:
    try:
        return fraction(cell)
    except Fault as fault:
        raise HomoglyphError(f"{path}: row {row} under the header, suspicion: {fault}.") from None


def _wrong_rows(result: Score, lines: list[list[int]], texts: list[str]) -> tuple[NDArray[np.bool_], int]:
    """Which rows hold a real error, and how many dropped characters have no row."""
    row_of: list[int] = []
    empty_at: dict[int, list[int]] = {}
    for line in lines:
        owners = [row for row in line for _ in texts[row]]
        starts = [cluster.start() for cluster in regex.finditer(r"\X", "".join(texts[row] for row in line))]
        offsets = np.searchsorted(starts, np.cumsum([len(texts[row]) for row in line])).tolist()
        for row, offset in zip(line, offsets, strict=True):
            if not texts[row]:
                empty_at.setdefault(len(row_of) + offset, []).append(row)
        row_of += [owners[start] for start in starts]

    # Where each symbol stood before its line was moved into the truth's order.
    origin = np.append(np.argsort(np.argsort(result.ordered.reading.line, kind="stable")), len(row_of)).tolist()
    errors = result.real_edits
    wrong, unseen = np.zeros(len(texts), bool), 0
    for j, read in zip(errors.j.tolist(), errors.read.tolist(), strict=True):
        if read != NOTHING:
            wrong[row_of[origin[j]]] = True
        elif empty := empty_at.get(origin[j]) or (j > 0 and empty_at.get(origin[j - 1] + 1)):
            wrong[empty.pop(0)] = True
        else:
            unseen += 1
    return wrong, unseen
