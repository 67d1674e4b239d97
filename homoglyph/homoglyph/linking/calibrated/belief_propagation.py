"""From each pair's evidence to the probability of each link, given that rows compete for keys.

A key's first left row has prior weight `rate` against having no partner; each further one has `rate * sharing`.
Sharing is near 0 when the tables match one to one, and 1 or more when many rows have the same key. Both are learned
from the tables. Belief propagation passes claims from rows to keys, and what is left of each key back.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from homoglyph.kernels import kernel
from homoglyph.linking.channel import Table

_EXCLUSIVE = 1e-9
_FLOOR = 1e-12  # keeps a sum less one of its terms above rounding error
_MANY_REPEATS = 0.15  # where so many rows are repeats, a key is no less likely for having been taken
_LEAST_DAMAGE = 0.1  # below this a table is clean, and a near miss of a taken key is no likelier than of a free one
_FEW_FURTHER = 0.2  # rows a key
_FEW_ROWS = 30  # with fewer links than this, sharing stays near 1: three rows do not show that a join is one to one


@dataclass(frozen=True)
class Prior:
    rate: float
    sharing: float


@dataclass(frozen=True, eq=False)
class Claims:
    """`keys` and `evidence` (log odds against no partner) are rows x candidates, with -1 and -inf for none.

    Identical rows are listed once, and `row_copies` and `key_copies` say how many each stands for.
    """

    keys: NDArray[np.int32]
    evidence: NDArray[np.float32]
    row_copies: Table
    key_copies: Table
    repeats: float = 0.0  # the share of the left table's rows that repeat an earlier one
    damaged: float = 1.0  # the share of links whose names differ, which is part of their evidence
    initials: NDArray[np.integer] | None = None  # a number for the first letter of each row's name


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


def _learned_prior(rows: float, matched: float, keys: float, taken: float, claims: Claims, exclusive: bool) -> Prior:
    """The prior under which as many rows are matched, and as many keys taken, as are now believed to be."""
    unmatched, matched, taken, free = (
        rows - matched + 0.5,
        matched + 1,
        min(taken, matched) + 1,
        max(keys - taken, 0) + 1,
    )
    # In clean tables, what is left over on one side is often a relative of what is left over on the other. So the last
    # free keys are not the likelier partners for being few.
    free += taken * (1 - claims.damaged) ** 4 / 2
    if exclusive:
        return Prior(taken / free / unmatched, _EXCLUSIVE)
    # Rows a taken key follow a Poisson law cut off at zero, whose mean is x / (1 - exp(-x)).
    mean = (matched + 0.5 * min(matched / keys, 1)) / taken
    x = 2 * (mean - 1)
    for _ in range(20):
        x = -mean * math.expm1(-x)
    # Relatives, too, find keys that are taken. So a few further rows are put down to them.
    sharing = (math.expm1(min(x, 10)) * x / (x + _FEW_FURTHER) * free / taken) ** (matched / (matched + _FEW_ROWS))
    sharing = min(max(sharing, min(claims.repeats / _MANY_REPEATS, 1) ** 3, 1e-3), 1e3)
    # Identical rows are listed once, so a key's further rows are all damaged, however rare damage is among first rows.
    further = sharing / max(claims.damaged, _LEAST_DAMAGE)
    return Prior(math.log1p(sharing * taken / free) / sharing / unmatched, further)


def coverage(claims: Claims, beliefs: NDArray[np.float32]) -> Table:
    """How much greater each row's odds of having a partner are than all rows', going by the others with its initial.

    A register in volumes may cover some initials and lack others. How far initials differ is estimated from the rows,
    as in a beta-binomial model, and in most tables they do not.
    """
    initials, matched = claims.initials, beliefs.sum(axis=1).clip(max=1)
    if initials is None:
        return np.ones(len(matched))
    overall, sizes = (matched.sum(dtype=np.float64) + 1) / (len(matched) + 2), np.bincount(initials)
    excess, pairs = np.bincount(initials, matched - overall), sizes @ (sizes - 1)
    spread = ((matched - overall) ** 2).sum()
    alike = (excess @ excess - spread) / (pairs + _FEW_ROWS) - 3 * spread / len(matched) * (2 / (pairs + 1)) ** 0.5
    if alike <= 0:  # within three standard errors of none
        return np.ones(len(matched))
    belief = max(spread / len(matched) / alike - 1, 1)
    shares = overall + (excess[initials] - (matched - overall)) / (sizes[initials] - 1 + belief)
    return shares / (1 - shares) * (1 - overall) / overall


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
    covered = np.ones(len(odds))
    for sweep in range(sweeps):
        _pass_messages(
            claims.keys, odds, weakness / covered / prior.rate, copies, prior.sharing, made, pressure, beliefs
        )
        if sweep % 3 == 2 and sweep + 3 < sweeps:  # claims settle under one prior before they judge it
            taken = claims.key_copies @ (1 - 1 / (1 + np.expm1(pressure.clip(0, 60)) / prior.sharing))
            matched = min(claims.row_copies @ beliefs.sum(axis=1), rows)
            prior = _learned_prior(rows, matched, keys, taken, claims, exclusive)
            covered = coverage(claims, beliefs)
    return beliefs, prior
