"""From one page's image and reading to its part of the ledger."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from homoglyph.books.cutting import LONGEST_RUN, Row, Run, first_cut
from homoglyph.books.entries import page_ledger
from homoglyph.books.frames import POSES, UPRIGHT, Boxes, Pixels, Pose, as_boxes, frame_of
from homoglyph.books.ledger import Ledger, Problem
from homoglyph.books.letters import is_letter
from homoglyph.books.offsets import offset_poses
from homoglyph.books.realigning import realign
from homoglyph.books.sheets import Sheet, make_sheet
from homoglyph.books.spots import Eye
from homoglyph.books.strays import add_strays
from homoglyph.errors import HomoglyphError
from homoglyph.formats.page_images import PageImage
from homoglyph.formats.reading_order import is_vertical
from homoglyph.pages import Box, Glyph, Line, Page, printed_length

# Shares of a page's letters that the encoder recognises.
_PLAINLY_UPRIGHT = 0.3
_PLAINLY_IN_PLACE = 0.8
_GAIN_TO_MOVE = 0.15  # more than cutting the same glyphs a little differently gains
_SAME_PAGE = 0.15
_FEWEST_TO_DISOWN = 12  # letters


@dataclass(frozen=True)
class Leaf:
    """A page of the ledger. `name` is the reading's for it, and `picture` a JPEG of the straightened page, or empty.

    `size` is the page's in the reading's pixels, and `sheet_size` in the sheet's.
    """

    name: str
    image: PageImage | None
    picture: bytes = b""
    vertical: bool = False
    size: tuple[int, int] = (0, 0)
    sheet_size: tuple[int, int] = (0, 0)
    pose: Pose = UPRIGHT


class Placed(NamedTuple):
    """The ledger's rows are numbered within the page."""

    ledger: Ledger
    leaf: Leaf
    problems: tuple[Problem, ...] = ()


class _Attempt(NamedTuple):
    recognised: float
    sheet: Sheet
    runs: list[Run]
    vertical: bool
    outside: int
    pose: Pose


def place_page(page: Page, image: PageImage | None, eye: Eye, *, strays: bool = True) -> Placed:
    """A page that cannot be checked still gets its entries, all SKIPPED, and a problem that says why."""
    try:
        if image is None:
            raise HomoglyphError("the reading has this page, but no image has its name.")
        pixels = np.asarray(image.load())
        if not any(not glyph.text.isspace() for line in page.lines for glyph in line.glyphs):
            return Placed(page_ledger(page, eye), Leaf(page.name, image))  # a blank page is no fault
        (_, sheet, runs, vertical, outside, pose), level = _in_place(page, pixels, eye)
        if sum(map(is_letter, page.text)) >= _FEWEST_TO_DISOWN and _recognised(runs) < _SAME_PAGE:
            raise HomoglyphError("hardly any of its reading is in its boxes. Is it another page, or another scale?")
    except HomoglyphError as error:
        return Placed(page_ledger(page, eye), Leaf(page.name, image), (Problem(page.name, str(error)),))
    if strays:
        add_strays(runs, sheet, eye, level, vertical)
    leaf = Leaf(page.name, image, sheet.as_jpeg(), vertical, sheet.frame.size, sheet.ink.shape[::-1], pose)
    return Placed(page_ledger(page, eye, runs, sheet, level), leaf, tuple(_unusable_boxes(page, outside, leaf.size)))


def _unusable_boxes(page: Page, outside: int, size: tuple[int, int]) -> Iterator[Problem]:
    if outside:
        message = f"{outside} of its boxes lie outside the image ({size[0]} x {size[1]}) or have no area."
        yield Problem(page.name, message)
    if any(len(glyph.text) > LONGEST_RUN for line in page.lines for glyph in line.glyphs):
        yield Problem(page.name, f"a box holds over {LONGEST_RUN} characters. Give a box for each line.")


def _in_place(page: Page, image: Pixels, eye: Eye) -> tuple[_Attempt, float]:
    """The final cut, and its usual cosine for a well-cut glyph.

    Boxes that are off by a border still fall on glyphs, and the reading would be "corrected" to those. They are moved
    only if that is better after realigning too, since a shift may also flatter the first cut of boxes that are right.
    """
    given = _upright(page, image, eye)
    cuts = [(given, _realigned(given, eye))] if given else []
    if moved := _moved(page, image, eye, given.recognised if given else 0):
        cuts.append((moved, _realigned(moved, eye)))
    if not cuts:
        size = f" The reading is of a page of {page.size[0]} x {page.size[1]}." if page.size else ""
        raise HomoglyphError(f"its boxes lie outside the image ({image.shape[1]} x {image.shape[0]}).{size}")
    return max(cuts, key=lambda cut: _recognised(cut[0].runs))


def _moved(page: Page, image: Pixels, eye: Eye, as_given: float) -> _Attempt | None:
    """The best first cut with an offset, if it is recognised much better than the share `as_given`."""
    best, needed = None, max(as_given + _GAIN_TO_MOVE, _PLAINLY_UPRIGHT)
    for pose in offset_poses(page, image) if as_given < _PLAINLY_IN_PLACE else ():
        if (attempt := _attempt(page, image, pose, eye)) and attempt.recognised >= needed:
            best, needed = attempt, attempt.recognised
            if needed >= _PLAINLY_IN_PLACE:
                break
    return best


def _realigned(attempt: _Attempt, eye: Eye) -> float:
    """Changes the runs in place, and returns the usual cosine for a well-cut glyph."""
    level = float(np.quantile([spot.best for run in attempt.runs for spot in run.spots if spot.box] or [0], 0.6))
    for run in attempt.runs:
        realign(run, attempt.sheet, eye, level)
    return level


def _upright(page: Page, image: Pixels, eye: Eye) -> _Attempt | None:
    """The first cut, in whichever pose lets the encoder recognise the reading."""
    attempts = []
    for pose in POSES:
        if attempt := _attempt(page, image, pose, eye):
            attempts.append(attempt)
            if attempt.recognised >= _PLAINLY_UPRIGHT + 0.2 * (pose != UPRIGHT):
                return attempt
    if not attempts:
        return None
    if sum(map(is_letter, page.text)) < _FEWEST_TO_DISOWN:
        return attempts[0]
    return max(attempts, key=lambda attempt: attempt.recognised)


def _attempt(page: Page, image: Pixels, pose: Pose, eye: Eye) -> _Attempt | None:
    frame = frame_of(image.shape, page.size, pose)
    listed = [(number, glyph) for number, line in enumerate(page.lines) for glyph in line.glyphs]
    if frame is None:
        return None
    given = as_boxes([glyph.box for _, glyph in listed])
    clipped = np.clip(given, 0, frame.size * 2)
    inside = 2 * _areas(clipped) > _areas(given)
    wanted = np.array([not glyph.text.isspace() for _, glyph in listed])
    kept, outside = np.flatnonzero(inside & wanted), int((wanted & ~inside).sum())
    if not len(kept) or (pose != UPRIGHT and outside):
        return None
    sheet = make_sheet(
        image, pose, frame, clipped[kept], np.array([printed_length(listed[i][1].text.strip()) for i in kept])
    )
    boxes = sheet.frame.to_sheet(clipped[kept]).tolist()
    rows = [Row(i, listed[i][0], listed[i][1].text, Box(*box)) for i, box in zip(kept.tolist(), boxes, strict=True)]
    by_line: dict[int, list[Glyph]] = {}
    for row in rows:
        by_line.setdefault(row.line, []).append(Glyph(row.text, row.box))
    vertical = is_vertical(Line("", tuple(glyphs)) for glyphs in by_line.values())
    runs = first_cut(sheet, rows, vertical)
    eye.look(sheet, [spot for run in runs for spot in run.spots])
    return _Attempt(_recognised(runs), sheet, runs, vertical, outside, pose)


def _recognised(runs: Sequence[Run]) -> float:
    letters = [spot for run in runs for spot in run.spots if is_letter(spot.text)]
    return float(np.mean([spot.own > max(spot.best - 0.12, 0.3) for spot in letters] or [True]))


def _areas(boxes: Boxes) -> Boxes:
    return np.maximum(boxes[:, 2:] - boxes[:, :2], 0).astype(np.float64).prod(axis=1)
