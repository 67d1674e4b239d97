"""Where a strip of ink may be cut, and how well each segment would suit each character."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
from numpy.typing import NDArray

from homoglyph.books.letters import mark_size
from homoglyph.books.preprocess.transforms import Boxes, Pixels
from homoglyph.books.segment.lattice import regrets
from homoglyph.books.segment.settings import COSTS, INK, Costs
from homoglyph.books.segment.strips import Profile, Strip
from homoglyph.kernels import kernel

Scores = NDArray[np.float64]
Places = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Segments:
    """The atoms and segments of `lattice.best_path`. `extent` is a segment's ink, and `cell` that with its gaps."""

    first: Places
    after: Places
    boxes: Boxes
    extent: Scores
    cell: Scores
    cut_cost: Scores
    dirt: Scores

    def only(self, kept: NDArray[np.bool_]) -> "Segments":
        return replace(
            self, **{each.name: getattr(self, each.name)[kept] for each in fields(self) if each.name != "dirt"}
        )

    def then(self, other: "Segments") -> "Segments":
        """These segments followed by those of another strip."""
        count = len(self.dirt)
        moved = replace(other, first=other.first + count, after=other.after + count)
        return Segments(*(np.concatenate([getattr(self, f.name), getattr(moved, f.name)]) for f in fields(self)))

    def as_letters(self) -> Scores:
        """How well each segment's length suits a full-width character."""
        return -0.5 * np.square((self.cell - 1) / COSTS.cell_spread) - self.cut_cost

    def regret(self, scores: Scores) -> Scores:
        return regrets(self.first, self.after, scores, self.dirt)

    def suiting(self, texts: Sequence[str]) -> Scores:
        """Segments by characters: how well each segment's size suits each."""
        suiting = np.repeat(self.as_letters()[:, None], len(texts), axis=1)
        if marks := [column for column, text in enumerate(texts) if mark_size(text)[0]]:
            longest, heaviest = np.array([mark_size(texts[column]) for column in marks]).T
            before = np.concatenate([[0], np.cumsum(self.dirt)])
            mass = (before[self.first] - before[self.after])[:, None] / COSTS.dirt
            too_long = np.maximum(self.extent[:, None] - longest, 0) / 0.1
            too_heavy = np.maximum(mass - heaviest, 0) / 0.025
            misfit = np.square(too_long) + np.minimum(np.square(too_heavy), 25)
            suiting[:, marks] = -0.5 * misfit - 0.5 - self.cut_cost[:, None]
        return suiting


def oversegment(strip: Strip, ink: Pixels, pitch: float) -> Segments:
    """Cut at every gap, and wherever the ink is thinner than just before and after."""
    profile = strip.along(ink)
    starts, ends = atoms(profile, max(round(INK.waist_reach * pitch), 1))
    first, after, extent, cell, cut_cost, dirt = segments(profile, starts, ends, float(pitch), COSTS)
    boxes = np.empty((len(first), 4), np.int64)
    along, across = (boxes[:, 1::2], boxes[:, 0::2]) if strip.vertical else (boxes[:, 0::2], boxes[:, 1::2])
    along[:, 0], along[:, 1], across[:] = starts[first] + strip.start, ends[after - 1] + strip.start, strip[3:]
    return Segments(first, after, boxes, extent, cell, cut_cost, dirt)


@kernel
def atoms(profile: Profile, reach: int) -> tuple[Places, Places]:
    """The starts and ends of the stretches of ink between gaps and waists. A waist is the thinnest within `reach`."""
    length = len(profile)
    smooth = np.empty(length, np.float64)
    for at in range(length):
        broad = 0
        for other in range(max(at - reach, 0), min(at + reach + 1, length)):
            broad += profile[other]
        # A broad average breaks the ties along a bare stem in favour of its middle.
        smooth[at] = profile[at] + 0.25 * (broad / (2 * reach + 1)) + 1e-6 * at
    starts, ends, count = np.empty(length, np.int64), np.empty(length, np.int64), 0
    for at in range(length):
        if not profile[at]:
            continue
        is_waist = reach <= at < length - reach
        for other in range(at - reach, at + reach + 1):
            is_waist = is_waist and smooth[at] <= smooth[other]
        if is_waist or not at or not profile[at - 1]:
            starts[count] = at
            count += 1
        ends[count - 1] = at + 1
    return starts[:count], ends[:count]


@kernel
def segments(
    profile: Profile, starts: Places, ends: Places, pitch: float, costs: Costs
) -> tuple[Places, Places, Scores, Scores, Scores, Scores]:
    """The columns of `Segments`, without its boxes: each atom alone, and each run of atoms short enough for a glyph."""
    count = len(starts)
    dirt = np.empty(count, np.float64)
    # Before each atom, and after the last: the paper that lies there, and the ink that a cut there goes through.
    gaps, severed = np.empty(count + 1, np.float64), np.empty(count + 1, np.int64)
    gaps[count], severed[count] = costs.owned_paper, 0
    reach, total = np.empty(count, np.int64), 0
    for atom in range(count):
        start, mass = starts[atom], 0
        for at in range(start, ends[atom]):
            mass += profile[at]
        dirt[atom] = -costs.dirt * mass / (pitch * pitch)
        gaps[atom] = min((start - ends[atom - 1]) / pitch, costs.owned_paper) if atom else costs.owned_paper
        severed[atom] = min(profile[start - 1], profile[start]) if start else 0
        reach[atom] = atom + 1
        while reach[atom] < count and ends[reach[atom]] <= start + costs.longest_glyph * pitch:
            reach[atom] += 1
        total += reach[atom] - atom

    first, after = np.empty(total, np.int64), np.empty(total, np.int64)
    extent, cell, cut_cost = np.empty(total, np.float64), np.empty(total, np.float64), np.empty(total, np.float64)
    segment = 0
    for atom in range(count):
        for end in range(atom + 1, reach[atom] + 1):
            first[segment], after[segment] = atom, end
            extent[segment] = (ends[end - 1] - starts[atom]) / pitch
            # A flat glyph such as 一 owns the paper round it, up to a full cell.
            cell[segment] = max(extent[segment], min(extent[segment] + 0.7 * gaps[atom] + 0.7 * gaps[end], 1.0))
            cut_cost[segment] = costs.cut * (severed[atom] + severed[end]) / 2 / pitch
            segment += 1
    return first, after, extent, cell, cut_cost, dirt
