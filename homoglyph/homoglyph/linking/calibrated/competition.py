"""From each pair's evidence to the probability of each link, given that rows compete for keys.

A key's first left row has prior weight `rate` against having no partner; each further one has `rate * sharing`.
Sharing is near 0 when the tables match one to one, and 1 or more when many rows have the same key. Both are learned
from the tables. Belief propagation passes claims from rows to keys, and what is left of each key back.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from homoglyph.kernels import kernel
from homoglyph.linking.calibrated.channel import Table

_EXCLUSIVE = 1e-9
_FLOOR = 1e-12  # keeps a sum less one of its terms above rounding error
_STRATA = 6
_FEW_ROWS = 30  # with fewer links than this, sharing stays near 1: three rows do not show that a join is one to one


@dataclass(frozen=True)
class Prior:
    rate: float
    sharing: float


@dataclass(frozen=True)
class Doubt:
    """Names come in families that the background model cannot know, so a row with no partner often has a near miss.

    All of a row's evidence is lowered: by a `share` of its best link's, by `offset` nats, and by more where its
    runners-up show a crowded neighbourhood. benchmarks/starting_channel.py sets the three on synthetic readings.
    """

    share: float = 0.17
    offset: float = -1.23
    crowding: float = 16.78
    most_crowding: float = 6.0


@dataclass(frozen=True, eq=False)
class Claims:
    """`keys` and `evidence` (log odds against no partner) are rows x candidates, with -1 and -inf for none.

    Identical rows are listed once, and `row_copies` and `key_copies` say how many each stands for.
    """

    keys: NDArray[np.int32]
    evidence: NDArray[np.float32]
    row_copies: Table
    key_copies: Table
    strata: NDArray[np.intp] | None = None  # rows that are about as crowded share a number


@kernel
def _pass_messages(
    keys: NDArray[np.int32],
    odds: NDArray[np.float32],
    unmatched: Table,
    copies: tuple[Table, Table],
    sharing: float,
    claims: Table,
    pressure: Table,
    beliefs: NDArray[np.float32],
) -> None:
    """One sweep. A claim is log(1 + sharing * the row's odds on one copy of the key); `pressure` sums a key's."""
    row_copies, key_copies = copies
    weights = np.empty(keys.shape[1])
    for row in range(len(keys)):
        total = unmatched[row]
        for place in range(keys.shape[1]):
            if odds[row, place]:
                key = keys[row, place]
                others = math.expm1(min(max(pressure[key] - claims[row, place], 0.0), 60.0))
                weights[place] = odds[row, place] * (1 + others) / (1 + others / sharing)
                total += weights[place] * key_copies[key]
        for place in range(keys.shape[1]):
            if odds[row, place]:
                key = keys[row, place]
                claim = math.log1p(sharing * odds[row, place] / max(total - weights[place], _FLOOR * total))
                pressure[key] += row_copies[row] * (claim - claims[row, place])
                claims[row, place], beliefs[row, place] = claim, weights[place] * key_copies[key] / total


def _learned_prior(rows: float, matched: float, keys: float, taken: float, exclusive: bool) -> Prior:
    """The prior under which as many rows are matched, and as many keys taken, as are now believed to be."""
    unmatched, matched, taken, free = (
        rows - matched + 0.5,
        matched + 1,
        min(taken, matched) + 1,
        max(keys - taken, 0) + 1,
    )
    if exclusive:
        return Prior(taken / free / unmatched, _EXCLUSIVE)
    # Rows a taken key follow a Poisson law cut off at zero, whose mean is x / (1 - exp(-x)).
    mean = (matched + 0.5 * min(matched / keys, 1)) / taken
    x = 2 * (mean - 1)
    for _ in range(20):
        x = -mean * math.expm1(-x)
    sharing = (math.expm1(min(x, 10)) * free / taken) ** (matched / (matched + _FEW_ROWS))
    sharing = min(max(sharing, 1e-3), 1e3)
    return Prior(math.log1p(sharing * taken / free) / sharing / unmatched, sharing)


def doubted(claims: Claims, doubt: Doubt) -> Claims:
    """The claims with their evidence discounted. See `Doubt`."""
    ranked = np.sort(claims.evidence, axis=1) - np.float32(np.log(claims.key_copies.sum()))  # 0 is an even chance
    rivals = np.exp(ranked[:, :-1].clip(max=doubt.most_crowding)).sum(axis=1, keepdims=True)
    discount = doubt.offset + doubt.share * ranked[:, -1:].clip(0) + np.log1p(doubt.crowding * rivals)
    strata = np.searchsorted(np.quantile(rivals, np.arange(1, _STRATA) / _STRATA), rivals[:, 0])
    return replace(claims, evidence=(claims.evidence - discount).astype(np.float32), strata=strata)


def _unmatched_ratios(strata: NDArray[np.intp], unmatched: NDArray[np.float32]) -> Table:
    """How much more often than all rows each row's stratum has no partner.

    Where the right table covers whole families of names and leaves out others, a crowded row is the likelier matched.
    """
    overall = max(float(unmatched.mean()), 1e-3)
    shares = (np.bincount(strata, unmatched) + _FEW_ROWS / 3 * overall) / (np.bincount(strata) + _FEW_ROWS / 3)
    return shares[strata] / overall


def first_prior(claims: Claims) -> Prior:
    return Prior(2 / claims.key_copies.sum(), 1.0)


def link_beliefs(
    claims: Claims, prior: Prior, *, sweeps: int, exclusive: bool = False
) -> tuple[NDArray[np.float32], Prior]:
    """For each candidate, the probability that the row's partner is one of its copies; and the prior, refitted."""
    strongest = claims.evidence.max(axis=1, initial=0)
    odds = np.exp(claims.evidence - strongest[:, None])
    odds[odds < 1e-9] = 0
    weakness = np.exp(-strongest.clip(max=80).astype(np.float64))
    made, pressure, beliefs = np.zeros(odds.shape), np.zeros(len(claims.key_copies)), np.zeros_like(odds)
    copies, rows, keys = (claims.row_copies, claims.key_copies), claims.row_copies.sum(), claims.key_copies.sum()
    prior = Prior(prior.rate, _EXCLUSIVE) if exclusive else prior
    ratios = np.ones(len(odds))
    for sweep in range(sweeps):
        _pass_messages(
            claims.keys, odds, weakness * ratios / prior.rate, copies, prior.sharing, made, pressure, beliefs
        )
        if sweep % 3 == 2 and sweep + 3 < sweeps:  # claims settle under one prior before they judge it
            taken = claims.key_copies @ (1 - 1 / (1 + np.expm1(pressure.clip(0, 60)) / prior.sharing))
            matched = min(claims.row_copies @ beliefs.sum(axis=1), rows)
            prior = _learned_prior(rows, matched, keys, taken, exclusive)
            if claims.strata is not None:
                ratios = _unmatched_ratios(claims.strata, (1 - beliefs.sum(axis=1)).clip(0))
    return beliefs, prior
