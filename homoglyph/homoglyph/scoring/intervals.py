"""Bootstrap intervals for pooled rates, and for the difference between two of them on the same items."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from homoglyph.errors import HomoglyphError

RESAMPLES = 2000
LEVEL = 0.95
_DRAWS_AT_ONCE = 1 << 21


class Interval(NamedTuple):
    value: float
    low: float
    high: float

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0


def rate_interval(counts: ArrayLike, totals: ArrayLike | None = None, *, seed: int = 0) -> Interval:
    """sum(counts) / sum(totals), with the middle 95% of its values when the items are drawn again with replacement.

    Without `totals`, each item counts once, so the rate is the mean of `counts`.
    """
    counts = np.asarray(counts, np.float64)
    totals = np.ones(len(counts)) if totals is None else np.asarray(totals, np.float64)
    if counts.shape != totals.shape or not len(counts):
        raise HomoglyphError("An interval needs one count and one total for each item, and at least one item.")
    # Items with the same count and total are interchangeable, so a million lines are drawn as a few hundred kinds.
    kinds, weights = np.unique(counts + 1j * totals, return_counts=True)
    rng, rounds = np.random.default_rng(seed), max(_DRAWS_AT_ONCE // len(kinds), 1)
    draws = (
        rng.multinomial(len(counts), weights / len(counts), min(rounds, RESAMPLES - done))
        for done in range(0, RESAMPLES, rounds)
    )
    rates = np.concatenate([drawn @ kinds.real / np.maximum(drawn @ kinds.imag, 1) for drawn in draws])
    low, high = np.quantile(rates, [(1 - LEVEL) / 2, (1 + LEVEL) / 2])
    return Interval(float(counts.sum() / max(totals.sum(), 1)), float(low), float(high))


def paired_interval(a: ArrayLike, b: ArrayLike, totals: ArrayLike | None = None, *, seed: int = 0) -> Interval:
    """The rate of `a` less that of `b`. Both count something on the same items, which are drawn together."""
    a, b = np.asarray(a, np.float64), np.asarray(b, np.float64)
    if a.shape != b.shape:
        raise HomoglyphError(f"A paired interval needs the same items on both sides, not {len(a)} and {len(b)}.")
    return rate_interval(a - b, totals, seed=seed)
