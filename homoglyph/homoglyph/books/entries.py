"""A page's spots as entries of the ledger: in reading order, each with its state and its place in the reading."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from homoglyph.books.cutting import Run
from homoglyph.books.frames import as_boxes
from homoglyph.books.ledger import Ledger, State
from homoglyph.books.letters import characters, is_letter
from homoglyph.books.sheets import Sheet
from homoglyph.books.spots import NO_ROW, Eye, Spot
from homoglyph.books.strays import NO_LINE
from homoglyph.books.strips import Strip
from homoglyph.formats.reading_order import reading_order
from homoglyph.pages import Box, Glyph, Line, Page, printed_length


class _Entry(NamedTuple):
    spot: Spot
    state: State
    line: str


def page_ledger(page: Page, eye: Eye, runs: Sequence[Run] = (), sheet: Sheet | None = None, level: float = 0) -> Ledger:
    """With no `runs` on a `sheet`, every entry is SKIPPED. `level` is the page's usual cosine for a well-cut glyph."""
    rows = [glyph for line in page.lines for glyph in line.glyphs]
    entries = list(_placed_entries(page, runs, sheet, level)) if sheet else []
    entries = _with_the_rest(entries, page)
    spots = [entry.spot for entry in entries]
    row = np.array([spot.row for spot in spots], np.int32)
    given = as_boxes([*(glyph.box for glyph in rows), Box(0, 0, 0, 0)])[row]
    sheet_box = as_boxes([spot.box or Box(0, 0, 0, 0) for spot in spots])
    found = sheet.frame.to_reading(sheet_box) if sheet else given
    box = np.where(np.array([bool(spot.box) and not spot.as_given for spot in spots])[:, None], found, given)
    centre = (box[:, :2] + box[:, 2:]) / 2
    read = np.array([bool(spot.text) or spot.as_given for spot in spots], bool)
    confidence = np.array([*(glyph.confidence for glyph in rows), None], np.float32)[row]
    vector = np.zeros((len(spots), eye.known.shape[1]), np.float32)
    for i, entry in enumerate(entries):
        if entry.state == State.GLYPH:
            vector[i] = entry.spot.vector
    return Ledger(
        page=np.zeros(len(spots), np.int32),
        line=np.array([entry.line for entry in entries], object),
        row=row,
        offset=np.array([spot.offset for spot in spots], np.int32),
        boxed=read | ((centre >= given[:, :2]) & (centre < given[:, 2:])).all(axis=1),
        text=np.array([spot.text for spot in spots], object),
        state=np.array([entry.state for entry in entries], np.int8),
        box=box.astype(np.int32),
        sheet_box=sheet_box.astype(np.int32),
        confidence=np.where(read, confidence, np.float32("nan")),
        shared=np.array([*(printed_length(glyph.text.strip()) > 2 for glyph in rows), False])[row],
        vector=vector,
    )


def _placed_entries(page: Page, runs: Sequence[Run], sheet: Sheet, level: float) -> Iterator[_Entry]:
    order = reading_order([Line("", (Glyph("字" * len(run.spots), run.strip.box),)) for run in runs])
    for number in order:
        run = runs[number]
        name = f"unread-{number}" if run.line == NO_LINE else page.lines[run.line].name
        for i, spot in enumerate(run.spots):
            if not spot.text and not spot.as_given and sheet.inked_sides(spot.box)[1] <= 0.55 * run.pitch:
                continue
            yield _Entry(_anchored(run, i), _state(run, i, sheet, level), name)


def _state(run: Run, i: int, sheet: Sheet, level: float) -> State:
    spot = run.spots[i]
    is_grain = spot.own < level - 0.25 and sheet.inked_sides(spot.box)[1] < 0.15 * run.pitch
    if spot.vector is not None and spot.vector.any() and not is_grain:
        if not spot.text or is_letter(spot.text):
            return State.GLYPH
        short, long = sheet.inked_sides(spot.box)
        is_a_letter = (
            short > 0.4 * run.pitch and long > 0.7 * run.pitch and spot.best > max(spot.own + 0.25, level - 0.15)
        )
        return State.GLYPH if is_a_letter else State.MARK
    beside = [other for other in run.spots[max(i - 1, 0) : i + 2] if other is not spot and other.text]
    found = [other.own > level - 0.25 if is_letter(other.text) else bool(other.box) for other in beside]
    if not is_letter(spot.text):
        return State.MARK if spot.text else State.SKIPPED
    return State.NO_INK if found and all(found) else State.LOST


def _anchored(run: Run, i: int) -> Spot:
    """The spot with both of its places filled in: in the text if it was not read, on the sheet if it has no ink."""
    spot = run.spots[i]
    if spot.row != NO_ROW and spot.box:
        return spot
    before, after = run.spots[:i][::-1], run.spots[i + 1 :]
    if spot.row == NO_ROW:
        if previous := next((other for other in before if other.row != NO_ROW), None):
            return replace(spot, row=previous.row, offset=previous.offset + len(previous.text))
        following = next((other for other in after if other.row != NO_ROW), spot)
        return replace(spot, row=following.row, offset=following.offset)
    at = next((Strip.of(other.box, run.strip.vertical).end for other in before if other.box), run.strip.start)
    return replace(spot, box=run.strip._replace(start=at, end=at + 1).box)


def _with_the_rest(entries: list[_Entry], page: Page) -> list[_Entry]:
    """`entries`, then one for each character or empty row of the page that has none yet."""
    placed = {(entry.spot.row, entry.spot.offset) for entry in entries if entry.spot.text or entry.spot.as_given}
    rest = []
    for number, (name, glyph) in enumerate((line.name, glyph) for line in page.lines for glyph in line.glyphs):
        offset = 0
        for char in characters(glyph.text) or [""]:
            if (number, offset) not in placed:
                rest.append(_Entry(Spot(char, number, offset, as_given=True), State.SKIPPED, name))
            offset += len(char)
    return entries + rest
