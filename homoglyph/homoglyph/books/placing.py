"""From one page's image and reading to its part of the ledger."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from homoglyph.books.cutting import LONGEST_RUN, Row, Run, first_cut
from homoglyph.books.ledger import Ledger, Problem, State
from homoglyph.books.realigning import realign
from homoglyph.books.sheets import POSES, Boxes, Pixels, Pose, Sheet, frame_of, make_sheet
from homoglyph.books.spots import NO_ROW, Eye, Spot, characters, is_letter
from homoglyph.books.strays import NO_LINE, add_strays
from homoglyph.books.strips import Strip
from homoglyph.errors import HomoglyphError
from homoglyph.formats.page_images import PageImage
from homoglyph.formats.reading_order import is_vertical, reading_order
from homoglyph.pages import Box, Glyph, Line, Page

# Shares of a page's letters that the encoder recognises.
_PLAINLY_UPRIGHT = 0.3
_SAME_PAGE = 0.15
_FEWEST_TO_DISOWN = 12  # letters


@dataclass(frozen=True, eq=False)
class Placed:
    """Rows are numbered within the page. `picture` is a JPEG of the straightened page, or empty.

    `size` is the page's in the reading's pixels, and `sheet_size` in the sheet's.
    """

    ledger: Ledger
    picture: bytes = b""
    vertical: bool = False
    size: tuple[int, int] = (0, 0)
    sheet_size: tuple[int, int] = (0, 0)
    problems: tuple[Problem, ...] = ()


class _Attempt(NamedTuple):
    recognised: float
    sheet: Sheet
    runs: list[Run]
    vertical: bool
    outside: int


def place_page(page: Page, image: PageImage | None, eye: Eye, *, strays: bool = True) -> Placed:
    """A page that cannot be checked still gets its entries, all SKIPPED, and a problem that says why."""
    try:
        if image is None:
            raise HomoglyphError("the reading has this page, but no image has its name.")
        pixels = np.asarray(image.load())
        if not any(not glyph.text.isspace() for line in page.lines for glyph in line.glyphs):
            return Placed(_ledger(page, [], None, 0.0, eye))  # the reader saw a blank page, which is no fault
        _, sheet, runs, vertical, outside = _upright(page, pixels, eye)
        level = float(np.quantile([spot.best for run in runs for spot in run.spots if spot.box] or [0], 0.6))
        for run in runs:
            realign(run, sheet, eye, level)
        if sum(map(is_letter, page.text)) >= _FEWEST_TO_DISOWN and _recognised(runs) < _SAME_PAGE:
            raise HomoglyphError("hardly any of its reading is in its boxes. Is it another page, or another scale?")
    except HomoglyphError as error:
        return Placed(_ledger(page, [], None, 0.0, eye), problems=(Problem(page.name, str(error)),))
    if strays:
        add_strays(runs, sheet, eye, level, vertical)
    width, height = sheet.frame.size
    message = f"{outside} of its boxes lie outside the image ({width} x {height}) or have no area."
    ledger, problems = _ledger(page, runs, sheet, level, eye), (Problem(page.name, message),) * bool(outside)
    if any(len(glyph.text) > LONGEST_RUN for line in page.lines for glyph in line.glyphs):
        problems += (Problem(page.name, f"a box holds over {LONGEST_RUN} characters. Give a box for each line."),)
    return Placed(
        ledger, sheet.as_jpeg(), vertical, sheet.frame.size, (sheet.ink.shape[1], sheet.ink.shape[0]), problems
    )


def _upright(page: Page, image: Pixels, eye: Eye) -> _Attempt:
    """The first cut, in whichever pose lets the encoder recognise the reading."""
    attempts = []
    for pose in POSES:
        if attempt := _attempt(page, image, pose, eye):
            attempts.append(attempt)
            if attempt.recognised >= _PLAINLY_UPRIGHT + 0.2 * (pose != Pose()):
                return attempt
    if not attempts:
        size = f" The reading is of a page of {page.size[0]} x {page.size[1]}." if page.size else ""
        raise HomoglyphError(f"its boxes lie outside the image ({image.shape[1]} x {image.shape[0]}).{size}")
    if sum(map(is_letter, page.text)) < _FEWEST_TO_DISOWN:
        return attempts[0]
    return max(attempts, key=lambda attempt: attempt.recognised)


def _attempt(page: Page, image: Pixels, pose: Pose, eye: Eye) -> _Attempt | None:
    frame = frame_of(image.shape, page.size, pose)
    listed = [(number, glyph) for number, line in enumerate(page.lines) for glyph in line.glyphs]
    if frame is None:
        return None
    given = _boxes([glyph.box for _, glyph in listed])
    clipped = np.clip(given, 0, frame.size * 2)
    inside = 2 * _areas(clipped) > _areas(given)
    wanted = np.array([not glyph.text.isspace() for _, glyph in listed])
    kept, outside = np.flatnonzero(inside & wanted), int((wanted & ~inside).sum())
    if not len(kept) or (pose != Pose() and outside):
        return None
    sheet = make_sheet(image, pose, frame, clipped[kept], np.array([len(listed[i][1].text.strip()) for i in kept]))
    boxes = sheet.frame.to_sheet(clipped[kept]).tolist()
    rows = [Row(i, listed[i][0], listed[i][1].text, Box(*box)) for i, box in zip(kept.tolist(), boxes, strict=True)]
    by_line: dict[int, list[Glyph]] = {}
    for row in rows:
        by_line.setdefault(row.line, []).append(Glyph(row.text, row.box))
    vertical = is_vertical(Line("", tuple(glyphs)) for glyphs in by_line.values())
    runs = first_cut(sheet, rows, vertical)
    eye.look(sheet, [spot for run in runs for spot in run.spots])
    return _Attempt(_recognised(runs), sheet, runs, vertical, outside)


def _recognised(runs: Sequence[Run]) -> float:
    letters = [spot for run in runs for spot in run.spots if is_letter(spot.text)]
    return float(np.mean([spot.own > max(spot.best - 0.12, 0.3) for spot in letters] or [True]))


def _boxes(boxes: Sequence[Box]) -> Boxes:
    return np.array(boxes, np.float64).reshape(-1, 4).clip(-(2**30), 2**30).astype(np.int64)


def _areas(boxes: Boxes) -> Boxes:
    return np.maximum(boxes[:, 2:] - boxes[:, :2], 0).astype(np.float64).prod(axis=1)


class _Entry(NamedTuple):
    spot: Spot
    state: State
    line: str


def _ledger(page: Page, runs: Sequence[Run], sheet: Sheet | None, level: float, eye: Eye) -> Ledger:
    rows = [glyph for line in page.lines for glyph in line.glyphs]
    entries = list(_placed_entries(page, runs, sheet, level)) if sheet else []
    entries = _with_the_rest(entries, page)
    spots = [entry.spot for entry in entries]
    row = np.array([spot.row for spot in spots], np.int32)
    given = _boxes([*(glyph.box for glyph in rows), Box(0, 0, 0, 0)])[row]
    sheet_box = _boxes([spot.box or Box(0, 0, 0, 0) for spot in spots])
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
        shared=np.array([*(len(glyph.text.strip()) > 2 for glyph in rows), False])[row],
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
    spot, before, after = run.spots[i], run.spots[:i][::-1], run.spots[i + 1 :]
    if spot.row == NO_ROW:
        if previous := next((other for other in before if other.row != NO_ROW), None):
            return replace(spot, row=previous.row, offset=previous.offset + len(previous.text))
        following = next((other for other in after if other.row != NO_ROW), spot)
        return replace(spot, row=following.row, offset=following.offset)
    if spot.box:
        return spot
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
