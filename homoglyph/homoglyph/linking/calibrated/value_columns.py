"""A column of years, dates, amounts or categories. Agreement counts for more the rarer the value is."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from homoglyph.linking.calibrated.distinct import numbered
from homoglyph.linking.calibrated.kinds import Kind
from homoglyph.linking.calibrated.name_odds import Mask
from homoglyph.linking.calibrated.values import Value
from homoglyph.linking.channel import Table
from homoglyph.linking.records import NONE
from homoglyph.text.variants import fold

EQUAL, MISREAD, NEAR, SIMILAR, INDEPENDENT = range(5)
Numbers = NDArray[np.int64]
_BELIEF = 8.0  # records' worth of belief in the kind's own chances, and of a block in the whole table's
_RANDOM_PAIRS, _FEW_PAIRS = 20_000, 100  # among so few, too many are partners to show what chance does


@dataclass(frozen=True, eq=False)
class ValueComparison:
    filled: Mask
    ratios: Table

    def as_namesake(self, absent: Mask | None = None) -> Table:
        return np.ones(len(self.filled))  # the ratios allow for that already

    def levels(self, namesakes: float, absent: Mask | None = None) -> Table:
        return self.ratios


@dataclass(frozen=True, eq=False)
class Values:
    """`left` and `right` number each record's value, NONE for a blank; `digits` and `positions` are per value.

    `equal` is the chance that a right record has each left record's value, and `by_chance` that of the other levels.
    """

    kind: Kind
    left: Numbers
    right: Numbers
    digits: NDArray[np.object_]
    positions: Table
    equal: Table
    by_chance: Table

    @cached_property
    def lengths(self) -> Numbers:
        return np.array(list(map(len, self.digits)), np.int64)

    def as_text(self) -> list[list[str]]:
        """Both columns, with equal values written alike."""
        return [np.append(self.digits, "")[side].tolist() for side in (self.left, self.right)]

    def level(self, here: Numbers, there: Numbers) -> NDArray[np.intp]:
        from rapidfuzz import distance, process

        pairs, pair = np.unique(here * len(self.digits) + there, return_inverse=True)
        here, there = np.divmod(pairs, len(self.digits))
        edits = process.cpdist(self.digits[here], self.digits[there], scorer=distance.Levenshtein.distance)
        apart = np.abs(self.positions[here] - self.positions[there])
        tests = [
            here == there,
            apart <= self.kind.near,
            (edits == 1) & (self.lengths[here] + self.lengths[there] > 2),
            apart <= self.kind.similar,
        ]
        return np.select(tests, [EQUAL, NEAR, MISREAD, SIMILAR], INDEPENDENT)[pair]

    def compare(self, rows: NDArray[np.intp], keys: NDArray[np.int32]) -> ValueComparison:
        filled = (keys != NONE) & (self.left[rows, None] != NONE) & (self.right[keys] != NONE)
        row, place = np.nonzero(filled)
        level, ratios = self.level(self.left[rows[row]], self.right[keys[row, place]]), np.ones((*keys.shape, 5))
        ratios[filled, :INDEPENDENT] = 0
        ratios[row, place, level] = 1 / np.where(level == EQUAL, self.equal[rows[row]], self.by_chance[level])
        return ValueComparison(filled, ratios)


def _share(wanted: Numbers, groups: Numbers, values: Numbers, their_groups: Numbers, prior: Table | float) -> Table:
    """For each wanted value, its share of its group's `values`. One match is not counted: that may be the partner."""
    size = max(wanted.max(), values.max(initial=0)) + 1
    held, labels = np.sort(their_groups * size + values), groups * size + wanted
    counts = np.searchsorted(held, labels, "right") - np.searchsorted(held, labels)
    totals = np.bincount(their_groups, minlength=groups.max() + 1)[groups]
    return ((counts - 1).clip(0) + _BELIEF * prior) / ((totals - 1).clip(0) + _BELIEF)


def read_values(kind: Kind, left: list[str], right: list[str], blocks: tuple[Numbers, Numbers]) -> Values:
    """A cell that cannot be read as its kind is still equal to the same text, and one character from a misreading."""
    cells = list(dict.fromkeys(filter(None, [*left, *right])))
    parsed = [(kind.parser and kind.parser(cell)) or Value(fold(cell).casefold(), np.nan) for cell in cells]
    numbers = numbered(value.digits for value in parsed)
    number_of = dict(zip(cells, numbers.tolist(), strict=True))
    here, there = (np.array([number_of.get(cell, NONE) for cell in side], np.int64) for side in (left, right))
    firsts = [parsed[cell] for cell in np.unique(numbers, return_index=True)[1].tolist()]
    digits, positions = np.array([value.digits for value in firsts], object), np.array([v.position for v in firsts])
    filled = there != NONE
    overall = _share(here, 0 * here, there[filled], 0 * there[filled], kind.by_chance[EQUAL])
    equal = _share(here, blocks[0], there[filled], blocks[1][filled], overall) if blocks[1].any() else overall
    values = Values(kind, here, there, digits, positions, equal, np.ones(5))
    sides, rng = (here[here != NONE], there[filled]), np.random.default_rng(0)
    count = len(sides[0]) * len(sides[1])
    seen = np.zeros(5)
    if count > _FEW_PAIRS:
        drawn = (rng.choice(side, min(count, _RANDOM_PAIRS)) for side in sides)
        seen += np.bincount(values.level(*drawn), minlength=5)
    by_chance = (seen[:INDEPENDENT] + _BELIEF * np.array(kind.by_chance)) / (seen.sum() + _BELIEF)
    return replace(values, by_chance=np.append(by_chance, 1.0))
