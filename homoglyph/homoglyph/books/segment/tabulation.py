"""A page's glyphs as entries of the glyph table: in reading order, each with its state and its place in the reading."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from homoglyph.books.letters import characters, is_letter
from homoglyph.books.preprocess.cleaning import Scan
from homoglyph.books.preprocess.transforms import as_boxes
from homoglyph.books.segment.embedding import NO_ROW, Embedder, PlacedGlyph
from homoglyph.books.segment.first_cut import Run
from homoglyph.books.segment.glyph_table import GlyphTable, State
from homoglyph.books.segment.missed_text import NO_LINE
from homoglyph.books.segment.settings import COSINES, INK
from homoglyph.books.segment.strips import Strip
from homoglyph.formats.reading_order import reading_order
from homoglyph.pages import Box, Glyph, Line, Page, printed_length


class _Entry(NamedTuple):
    glyph: PlacedGlyph
    state: State
    line: str


def page_table(
    page: Page, embedder: Embedder, runs: Sequence[Run] = (), scan: Scan | None = None, usual: float = 0
) -> GlyphTable:
    """With no `runs` on a `scan`, every entry is SKIPPED. `usual` is the page's usual cosine for a well-cut glyph."""
    rows = [glyph for line in page.lines for glyph in line.glyphs]
    entries = list(_placed_entries(page, runs, scan, usual)) if scan else []
    entries = _with_the_rest(entries, page)
    glyphs = [entry.glyph for entry in entries]
    row = np.array([glyph.row for glyph in glyphs], np.int32)
    given = as_boxes([*(glyph.box for glyph in rows), Box(0, 0, 0, 0)])[row]
    scan_box = as_boxes([glyph.box or Box(0, 0, 0, 0) for glyph in glyphs])
    found = scan.transform.to_reading(scan_box) if scan else given
    box = np.where(np.array([bool(glyph.box) and not glyph.as_given for glyph in glyphs])[:, None], found, given)
    centre = (box[:, :2] + box[:, 2:]) / 2
    read = np.array([bool(glyph.text) or glyph.as_given for glyph in glyphs], bool)
    confidence = np.array([*(glyph.confidence for glyph in rows), None], np.float32)[row]
    vector = np.zeros((len(glyphs), embedder.known.shape[1]), np.float32)
    for i, entry in enumerate(entries):
        if entry.state == State.GLYPH:
            vector[i] = entry.glyph.vector
    return GlyphTable(
        page=np.zeros(len(glyphs), np.int32),
        line=np.array([entry.line for entry in entries], object),
        row=row,
        offset=np.array([glyph.offset for glyph in glyphs], np.int32),
        boxed=read | ((centre >= given[:, :2]) & (centre < given[:, 2:])).all(axis=1),
        text=np.array([glyph.text for glyph in glyphs], object),
        state=np.array([entry.state for entry in entries], np.int8),
        box=box.astype(np.int32),
        scan_box=scan_box.astype(np.int32),
        confidence=np.where(read, confidence, np.float32("nan")),
        shared=np.array([*(printed_length(glyph.text.strip()) > 2 for glyph in rows), False])[row],
        vector=vector,
    )


def _placed_entries(page: Page, runs: Sequence[Run], scan: Scan, usual: float) -> Iterator[_Entry]:
    order = reading_order([Line("", (Glyph("字" * len(run.glyphs), run.strip.box),)) for run in runs])
    for number in order:
        run = runs[number]
        name = f"unread-{number}" if run.line == NO_LINE else page.lines[run.line].name
        for i, glyph in enumerate(run.glyphs):
            if not glyph.text and not glyph.as_given and scan.inked_sides(glyph.box)[1] <= INK.unread * run.pitch:
                continue
            yield _Entry(_anchored(run, i), _state(run, i, scan, usual), name)


def _state(run: Run, i: int, scan: Scan, usual: float) -> State:
    glyph = run.glyphs[i]
    is_grain = glyph.cosine < usual - COSINES.absent and scan.inked_sides(glyph.box)[1] < INK.grain * run.pitch
    if glyph.vector is not None and glyph.vector.any() and not is_grain:
        if not glyph.text or is_letter(glyph.text):
            return State.GLYPH
        short, long = scan.inked_sides(glyph.box)
        is_square = short > INK.letter[0] * run.pitch and long > INK.letter[1] * run.pitch
        is_a_letter = is_square and glyph.best_cosine > max(glyph.cosine + COSINES.absent, usual - COSINES.whole)
        return State.GLYPH if is_a_letter else State.MARK
    beside = [other for other in run.glyphs[max(i - 1, 0) : i + 2] if other is not glyph and other.text]
    found = [each.cosine > usual - COSINES.absent if is_letter(each.text) else bool(each.box) for each in beside]
    if not is_letter(glyph.text):
        return State.MARK if glyph.text else State.SKIPPED
    return State.NO_INK if found and all(found) else State.LOST


def _anchored(run: Run, i: int) -> PlacedGlyph:
    """The glyph with both of its places filled in: in the text if it was not read, on the scan if it has no ink."""
    glyph = run.glyphs[i]
    if glyph.row != NO_ROW and glyph.box:
        return glyph
    before, after = run.glyphs[:i][::-1], run.glyphs[i + 1 :]
    if glyph.row == NO_ROW:
        if previous := next((other for other in before if other.row != NO_ROW), None):
            return replace(glyph, row=previous.row, offset=previous.offset + len(previous.text))
        following = next((other for other in after if other.row != NO_ROW), glyph)
        return replace(glyph, row=following.row, offset=following.offset)
    at = next((Strip.of(other.box, run.strip.vertical).end for other in before if other.box), run.strip.start)
    return replace(glyph, box=run.strip._replace(start=at, end=at + 1).box)


def _with_the_rest(entries: list[_Entry], page: Page) -> list[_Entry]:
    """`entries`, then one for each character or empty row of the page that has none yet."""
    placed = {(entry.glyph.row, entry.glyph.offset) for entry in entries if entry.glyph.text or entry.glyph.as_given}
    rest = []
    for number, (name, glyph) in enumerate((line.name, glyph) for line in page.lines for glyph in line.glyphs):
        offset = 0
        for char in characters(glyph.text) or [""]:
            if (number, offset) not in placed:
                rest.append(_Entry(PlacedGlyph(char, number, offset, as_given=True), State.SKIPPED, name))
            offset += len(char)
    return entries + rest
