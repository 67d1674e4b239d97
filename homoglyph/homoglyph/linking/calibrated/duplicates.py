"""The probability that two records of one table name the same thing, given that each may have other duplicates.

A pair has prior odds `rate`, times `sharing` for each of the two that has another duplicate. Sharing is near 0 where
things are listed twice at most, and over 1 where a few are listed many times. Both are learned from the table.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from homoglyph.linking.calibrated.belief_propagation import Claims, Prior
from homoglyph.linking.channel import Table
from homoglyph.linking.records import NONE

_SWEEPS, _BELIEF_IN_SHARING = 30, 3.0  # the belief is in pairs
_LEAST_SHARING, _MOST_SHARING = 1e-3, 30.0
_NEGLIGIBLE = -7.0  # log odds, at one duplicate a record


@dataclass(frozen=True, eq=False)
class PairGraph:
    """Pairs of nodes, the earlier first, with their log odds."""

    first: NDArray[np.int64]
    second: NDArray[np.int64]
    odds: Table


def duplicate_graph(claims: Claims) -> tuple[PairGraph, NDArray[np.float32], Prior]:
    """The pairs with their posterior odds, the same as a probability for each candidate, and the prior."""
    count, (row, place) = len(claims.keys), np.nonzero(claims.keys != NONE)
    ends = np.sort(np.stack([row, claims.keys[row, place]]), axis=0)
    pairs, pair = np.unique(ends[0] * count + ends[1], return_inverse=True)
    # Each way round estimates the same odds, with errors of its own.
    evidence = np.bincount(pair, claims.evidence[row, place]) / np.bincount(pair)
    kept = evidence - np.log(count) > _NEGLIGIBLE
    nodes, ratios = np.stack(np.divmod(pairs[kept], count)), np.exp(evidence[kept].clip(max=60))
    repeated, factors, rate, sharing = claims.key_copies > 1, np.ones(nodes.shape), 1 / count, 1.0
    for _ in range(_SWEEPS):
        # The log of 1 + sharing * the odds that each end has some other duplicate.
        own = np.log1p(sharing * rate * ratios * factors[::-1])
        total = np.bincount(nodes.ravel(), own.ravel(), count) + 60 * repeated
        others = np.expm1((total[nodes] - own).clip(0, 60))
        factors = np.sqrt(factors * (1 + others) / (1 + others / sharing))  # half a step, or loops would ring
        odds = rate * ratios * factors.prod(axis=0)
        firsts = (odds / (1 + odds) / (1 + others)).sum()
        further, free = (
            2 * (odds / (1 + odds)).sum() - firsts,
            (1 / (1 + np.expm1(total.clip(max=60)) / sharing)).sum() + 1,
        )
        taken, first_rate = count + 2 - free, (firsts + 1) / free
        sharing = (further + _BELIEF_IN_SHARING) / (taken * first_rate + _BELIEF_IN_SHARING)
        sharing = float(np.clip(sharing, _LEAST_SHARING, _MOST_SHARING))
        rate = first_rate / (free + sharing * taken)
    beliefs, chances = np.zeros(claims.keys.shape, np.float32), np.zeros(len(pairs))
    chances[kept] = odds / (1 + odds)
    beliefs[row, place] = chances[pair]
    return PairGraph(nodes[0], nodes[1], np.log(odds)), beliefs, Prior(rate, sharing)
