"""The geometry of one line's ink: where it may be cut, and how well each piece would suit each character."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cache
from typing import NamedTuple
from unicodedata import category

import cv2
import numpy as np
from numpy.typing import NDArray

from homoglyph.books.sheets import Pixels, Sheet
from homoglyph.books.spots import is_blank, is_letter
from homoglyph.pages import Box

Scores = NDArray[np.float64]

# Lengths are in pitches, the distance from one glyph to the next. Scores are roughly log-odds.
_LONGEST_GLYPH = 1.45
_CELL_SPREAD = 0.17
_CUT_COST = 6.0  # for cutting through ink as wide as the line
_DIRT_COST = 42.0  # for passing a square of solid ink; a glyph holds about a quarter of one


class Strip(NamedTuple):
    """A stretch of a line: `start` to `end` along it, and `near` to `far` across it, in the sheet's pixels."""

    vertical: bool
    start: int
    end: int
    near: int
    far: int

    @classmethod
    def of(cls, box: Sequence[int], vertical: bool) -> "Strip":
        x0, y0, x1, y1 = box if min(box) >= 0 else (max(edge, 0) for edge in box)
        return cls(vertical, y0, y1, x0, x1) if vertical else cls(vertical, x0, x1, y0, y1)

    @property
    def box(self) -> Box:
        _, start, end, near, far = self
        return Box(near, start, far, end) if self.vertical else Box(start, near, end, far)

    @property
    def thickness(self) -> int:
        return self.far - self.near

    def ink(self, sheet: Sheet) -> Pixels:
        """Along by across."""
        return (sheet.ink if self.vertical else sheet.ink.T)[self.start : self.end, self.near : self.far]


@dataclass(frozen=True, eq=False)
class Pieces:
    """The atoms and segments of `lattice.best_path`. `extent` is a segment's ink, and `cell` that with its gaps."""

    first: NDArray[np.int64]
    after: NDArray[np.int64]
    boxes: NDArray[np.int64]
    extent: Scores
    cell: Scores
    cut_cost: Scores
    dirt: Scores

    def only(self, kept: NDArray[np.bool_]) -> "Pieces":
        return replace(
            self, **{each.name: getattr(self, each.name)[kept] for each in fields(self) if each.name != "dirt"}
        )

    def then(self, other: "Pieces") -> "Pieces":
        """These pieces followed by those of another strip."""
        atoms = len(self.dirt)
        return Pieces(
            np.concatenate([self.first, other.first + atoms]),
            np.concatenate([self.after, other.after + atoms]),
            *(
                np.concatenate([getattr(self, name), getattr(other, name)])
                for name in ("boxes", "extent", "cell", "cut_cost", "dirt")
            ),
        )

    def as_letters(self) -> Scores:
        """How well each segment's length suits a full-width character."""
        return -0.5 * np.square((self.cell - 1) / _CELL_SPREAD) - self.cut_cost

    def regret(self, scores: Scores) -> Scores:
        """How far the best way through each segment falls short of the best way of all, under these `scores`."""
        atoms = len(self.dirt)
        ahead = _best_to_each(self.first, self.after, scores, self.dirt)
        behind = _best_to_each(atoms - self.after, atoms - self.first, scores, self.dirt[::-1])[::-1]
        return ahead[-1] - ahead[self.first] - scores - behind[self.after]

    def suiting(self, texts: Sequence[str]) -> Scores:
        """Segments by characters: how well each segment's size suits each."""
        longest, heaviest = np.array([_mark_size(text) for text in texts]).reshape(-1, 2).T
        before = np.concatenate([[0], np.cumsum(self.dirt)])
        mass = (before[self.first] - before[self.after])[:, None] / _DIRT_COST
        too_long = np.maximum(self.extent[:, None] - longest, 0) / 0.1
        too_heavy = np.maximum(mass - heaviest, 0) / 0.025
        as_marks = -0.5 * (np.square(too_long) + np.square(too_heavy).clip(0, 25)) - 0.5 - self.cut_cost[:, None]
        return np.where(longest == 0, self.as_letters()[:, None], as_marks)


def _best_to_each(first: NDArray[np.int64], after: NDArray[np.int64], scores: Scores, dirt: Scores) -> Scores:
    best = [0.0] + [-np.inf] * len(dirt)
    passed = ((atom, atom + 1, score) for atom, score in enumerate(dirt.tolist()))
    for start, end, score in sorted([*zip(first.tolist(), after.tolist(), scores.tolist(), strict=True), *passed]):
        best[end] = max(best[end], best[start] + score)
    return np.array(best)


def is_small(char: str) -> bool:
    """Whether it is punctuation of so little ink that a poor scan may lose it."""
    return 0 < _mark_size(char)[0] < 0.5


@cache
def _mark_size(char: str) -> tuple[float, float]:
    """The most ink that a mark has: its length along the line, and its area. Zeros for what fills a whole cell."""
    if is_letter(char) or char in "ー―—…～〜":
        return 0.0, 0.0
    if char in "、。，．,.・·'`":
        return 0.45, 0.07
    if category(char[0]) in ("Ps", "Pe", "Pi", "Pf"):
        return 0.45, 0.13
    return (0.85, 0.25) if char.isascii() else (1.0, 0.13 if char in "：；！？" else 0.4)


@cache
def advance(char: str) -> float:
    """The room that a character takes in its line, in pitches."""
    if is_blank(char):
        return 1.0 if char == "\u3000" else 0.3
    return 0.55 if char.isascii() or "｡" <= char <= "ﾟ" else 0.8 if is_small(char) else 1.0


def tightened(strip: Strip, sheet: Sheet) -> Strip:
    """`strip` without its blank margins, and without the edges of neighbouring lines that a padded box takes in."""
    wider = strip._replace(near=max(strip.near - 1, 0), far=strip.far + 1)
    across = wider.ink(sheet).sum(axis=0, dtype=np.int64)
    if not across.any():
        return strip._replace(end=strip.start)
    outer = max(len(across) // 4, 1)

    def margin(profile: NDArray[np.int64], at_page_edge: bool) -> int:
        valley = int(profile[:outer].argmin())
        intrudes = profile[0] > 0 and not at_page_edge and 3 * profile[valley] < profile.mean()
        skipped = valley if intrudes else 0
        return skipped + int((profile[skipped:] > 0.03 * profile.max()).argmax())

    near = wider.near + margin(across, strip.near == 0)
    far = wider.near + len(across) - margin(across[::-1], len(across) < wider.thickness)
    band = strip._replace(near=near, far=max(far, near + 1))
    inked = np.flatnonzero(band.ink(sheet).any(axis=1))
    if not len(inked):
        return strip._replace(end=strip.start)
    return band._replace(start=strip.start + int(inked[0]), end=strip.start + int(inked[-1]) + 1)


def chop(strip: Strip, sheet: Sheet, pitch: float) -> Pieces:
    """Cut at every gap, and wherever the ink is thinner than just before and after."""
    profile = strip.ink(sheet).sum(axis=1, dtype=np.int64)
    edged = np.concatenate([[0], profile, [0]])
    cuts = (edged[:-1] == 0) != (edged[1:] == 0)
    cuts[_waists(profile, pitch)] = True
    places = np.flatnonzero(cuts)
    inked = edged[places[:-1] + 1] > 0
    starts, ends = places[:-1][inked], places[1:][inked]

    gaps = np.concatenate([[np.inf], starts[1:] - ends[:-1], [np.inf]]) / pitch
    severed = np.minimum(edged[np.append(starts, len(profile))], edged[np.append(starts, len(profile)) + 1])
    reach = np.maximum(np.searchsorted(ends, starts + _LONGEST_GLYPH * pitch, "right") - np.arange(len(starts)), 1)
    first = np.repeat(np.arange(len(starts)), reach)
    after = first + 1 + np.arange(len(first)) - np.repeat(np.cumsum(reach) - reach, reach)

    extent = (ends[after - 1] - starts[first]) / pitch
    # A flat glyph such as 一 owns the paper round it, up to a full cell.
    cell = np.maximum(
        extent, np.minimum(extent + 0.7 * np.minimum(gaps[first], 0.7) + 0.7 * np.minimum(gaps[after], 0.7), 1)
    )
    boxes = np.empty((len(first), 4), np.int64)
    along, across = (boxes[:, 1::2], boxes[:, 0::2]) if strip.vertical else (boxes[:, 0::2], boxes[:, 1::2])
    along[:, 0], along[:, 1], across[:] = starts[first] + strip.start, ends[after - 1] + strip.start, strip[3:]
    mass = np.concatenate([[0], np.cumsum(profile)])
    dirt = -_DIRT_COST * (mass[ends] - mass[starts]) / pitch**2
    return Pieces(first, after, boxes, extent, cell, _CUT_COST * (severed[first] + severed[after]) / 2 / pitch, dirt)


def _waists(profile: NDArray[np.int64], pitch: float) -> NDArray[np.intp]:
    reach = max(round(0.11 * pitch), 1)
    if len(profile) <= 2 * reach:
        return np.empty(0, np.intp)
    # A broad average breaks the ties along a bare stem in favour of its middle.
    broad = np.convolve(profile, np.ones(2 * reach + 1), "same") / (2 * reach + 1)
    smooth = profile + 0.25 * broad + 1e-6 * np.arange(len(profile))
    lowest = cv2.erode(smooth[None], np.ones((1, 2 * reach + 1), np.uint8))[0]
    return np.flatnonzero((smooth == lowest)[reach:-reach]) + reach
