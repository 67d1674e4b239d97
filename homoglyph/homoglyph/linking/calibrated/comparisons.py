"""What one column says of each candidate, as levels of agreement weighed against what a row with no partner finds."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from homoglyph.linking.calibrated.name_odds import TINY, Mask, Odds, calibrated, name_odds, unlisted
from homoglyph.linking.calibrated.text_columns import TextModel
from homoglyph.linking.channel import Table
from homoglyph.linking.records import NONE

_DISCOUNT, _BELIEF = 0.9, 10.0  # what a value's count loses in a small table, and the values' worth of belief in that


class Comparison(Protocol):
    """`filled` is rows x candidates: where neither cell is blank.

    With `absent`, each method answers as if those candidates were not in the right table.
    """

    @property
    def filled(self) -> Mask: ...

    def as_namesake(self, absent: Mask | None = None) -> Table:
        """How much likelier each left cell is as the value of some other thing on the right than as a new value."""

    def levels(self, namesakes: float, absent: Mask | None = None) -> Table:
        """Rows x candidates x levels: how much likelier the left cell is at each level than in a row with no partner,
        when that share of those are `namesakes`. The first level is agreement. At the last, or a blank, it is 1."""


@dataclass(frozen=True, eq=False)
class Frequencies:
    """Per right record: its `value`, numbered within blocks, and that value's `count`.

    By Good and Turing, another record would have one of these values as often as these share theirs: `shared`. It picks
    one by its count less a `discount`, which leaves the counts this share of their `mass`.
    """

    value: NDArray[np.int64]
    count: NDArray[np.int64]
    shared: float
    discount: float
    mass: float


def frequencies(model: TextModel, blocks: NDArray[np.int64]) -> Frequencies:
    labels, filled = model.texts.namesakes[: len(blocks)] * (blocks.max() + 1) + blocks, model.texts.right.filled
    _, value, counts = np.unique(labels, return_inverse=True, return_counts=True)
    met, records = counts[np.unique(value[filled])], filled.sum() + 1
    once, twice = (met == 1).sum(), (met == 2).sum()
    discount = min((once + _BELIEF * _DISCOUNT) / (once + 2 * twice + _BELIEF), _DISCOUNT)
    shared = (records - 1 - once) / (records + _BELIEF)
    return Frequencies(value, counts[value], shared, discount, 1 - discount * (len(met) + 1) / records)


@dataclass(frozen=True, eq=False)
class TextComparison:
    """`same` are the calibrated odds. Candidates of a row that have one value share a `group`.

    `counts` are the right records with a candidate's value, and `per_record` the chance of picking any one record.
    """

    filled: Mask
    odds: Odds
    same: Table
    group: NDArray[np.intp] | None
    counts: NDArray[np.int64]
    per_record: Table
    frequencies: Frequencies
    pairwise: bool

    def _records(self, absent: Mask | None, discount: float = 0.0) -> Table:
        """The share of the right table that each candidate stands for."""
        gone, listed = self.filled & (False if absent is None else absent), _in_group(self.group, self.filled)
        counts = (self.counts - _in_group(self.group, gone) - discount).clip(0)
        return self.filled * counts / listed.clip(1) * self.per_record[:, None]

    def _namesakes(self, absent: Mask | None) -> Table:
        return self._records(absent, self.frequencies.discount) * self.same / self.frequencies.mass

    def as_namesake(self, absent: Mask | None = None) -> Table:
        return self._namesakes(absent).sum(axis=1)

    def levels(self, namesakes: float, absent: Mask | None = None) -> Table:
        related = self.odds.related / unlisted(self.odds.strangers, self.odds.related, self._records(absent))[:, None]
        others = self._namesakes(absent)
        # Pairwise, each value stands alone, since a row's other duplicates are no evidence against this one.
        others = _in_group(self.group, others) if self.pairwise else others.sum(axis=1, keepdims=True)
        chance = 1 - namesakes + namesakes * others
        ratios = np.stack([self.same / chance + TINY, related / chance, np.ones(self.same.shape)], axis=2)
        ratios[~self.filled] = 1
        return ratios


def _in_group(group: NDArray[np.intp] | None, values: Mask | Table) -> Table:
    """For each candidate, the sum of its group's `values`."""
    return (values if group is None else np.bincount(group.ravel(), values.ravel())[group]).astype(np.float64)


def compare_texts(
    model: TextModel, counted: Frequencies, rows: NDArray[np.intp], keys: NDArray[np.int32], per_record: Table
) -> TextComparison:
    left, right = model.texts.left, model.texts.right
    filled, group, counts = (keys != NONE) & left.filled[rows, None] & right.filled[keys], None, counted.count[keys]
    if counts.max(initial=0) > 1:
        values = counted.value[keys] + len(counted.value) * np.arange(len(rows))[:, None]
        group = np.unique(values, return_inverse=True)[1].reshape(keys.shape)
        counts = counts - (model.texts.within and counted.value[keys] == counted.value[rows, None])
    odds = name_odds(model, rows, keys, filled, filled / _in_group(group, filled).clip(1), per_record)
    same = np.exp(calibrated(model, odds, per_record))
    return TextComparison(filled, odds, same, group, counts, per_record, counted, model.texts.within)
