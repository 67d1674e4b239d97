"""Scoring a correction of a reading, and flags on one."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from homoglyph.errors import HomoglyphError
from homoglyph.files import PathLike
from homoglyph.matching.align import Positions
from homoglyph.scoring.api import Rate, Score, score
from homoglyph.scoring.edits import NOTHING

Texts = str | Iterable[str | None]


class Corrections(NamedTuple):
    """Errors that went, that came, and that stayed, in a truth of `length` characters."""

    fixed: int
    broken: int
    missed: int
    length: int

    @property
    def cer_before(self) -> float:
        return Rate(self.fixed + self.missed, self.length).value

    @property
    def cer_after(self) -> float:
        return Rate(self.broken + self.missed, self.length).value

    @property
    def net_change(self) -> float:
        """In CER; below zero is better."""
        return Rate(self.broken - self.fixed, self.length).value


class Flags(NamedTuple):
    """Of `flagged` items, `caught` were among the `errors`. A share of nothing is 0."""

    flagged: int
    caught: int
    errors: int
    average_precision: float

    @property
    def precision(self) -> float:
        return Rate(self.caught, self.flagged).value

    @property
    def recall(self) -> float:
        return Rate(self.caught, self.errors).value


def score_corrections(truth: Texts, before: Texts, after: Texts, *, model: PathLike | None = None) -> Corrections:
    """What changed between two readings of `truth`. A wrong character replaced by another wrong one is missed."""
    truth = truth if isinstance(truth, str) else list(truth)
    return corrections_between(score(truth, before, model=model), score(truth, after, model=model))


def corrections_between(before: Score, after: Score) -> Corrections:
    """As `score_corrections`, from two scores against one truth."""
    size = 2 * (before.length + len(before.truth.spans))
    was, now = (np.bincount(_places(each), minlength=size) for each in (before, after))
    missed = int(np.minimum(was, now).sum())
    return Corrections(before.errors - missed, after.errors - missed, missed, before.length)


def _places(result: Score) -> Positions:
    """A number for each edit's place in the truth: odd on a character, even in the gap before one."""
    edits = result.edits
    return 2 * (edits.i + edits.item) + (edits.truth != NOTHING)


def score_flags(suspicion: ArrayLike, wrong: ArrayLike, threshold: float = 0.5, *, unseen: int = 0) -> Flags:
    """How well `suspicion` picks out the items that are `wrong`; an item is flagged from `threshold` up.

    Tied items count together in the average precision, so their order has no effect. `unseen` is the number of
    errors that no item stands for, which lower the recall and the average precision.
    """
    suspicion, wrong = np.asarray(suspicion, np.float64), np.asarray(wrong, bool)
    if suspicion.shape != wrong.shape or np.isnan(suspicion).any():
        raise HomoglyphError("Flags need one suspicion, a number, for each item.")
    _, level, sizes = np.unique(-suspicion, return_inverse=True, return_counts=True)
    hits = np.bincount(level[wrong], minlength=len(sizes))
    errors, flagged = int(wrong.sum()) + unseen, suspicion >= threshold
    average = float(hits @ (np.cumsum(hits) / np.cumsum(sizes))) / max(errors, 1)
    return Flags(int(flagged.sum()), int((flagged & wrong).sum()), errors, average)
