"""Weighing each row's candidates under a model, and from that the probability of each link."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from homoglyph.linking.calibrated import fellegi_sunter
from homoglyph.linking.calibrated.belief_propagation import Claims, Prior, first_prior, link_beliefs
from homoglyph.linking.calibrated.candidates import Keys, Rows, Search, candidates, merged
from homoglyph.linking.calibrated.comparisons import (
    Comparison,
    TextComparison,
    compare_texts,
)
from homoglyph.linking.calibrated.duplicates import duplicate_graph
from homoglyph.linking.calibrated.fellegi_sunter import MatchWeights, Pairs
from homoglyph.linking.calibrated.problem import Model, Problem
from homoglyph.linking.records import NONE
from homoglyph.progress import progress

CANDIDATES = 20
_CANDIDATES_A_COLUMN = 6  # beside those of the whole record, where there are several columns
_NEAREST = 3  # candidates that the language model leaves out, since one of them is the partner if any is
FEW_ROWS = 12_000  # as many as fitting needs, and as the costlier ways of choosing one to one can afford
_PAIRS_AT_ONCE = 100_000


@dataclass(frozen=True, eq=False)
class Weighed:
    """Left records x candidates: `distances` are -log P(reading | key), summed over the columns of text."""

    claims: Claims
    distances: NDArray[np.float32]


def propose(problem: Problem, model: Model, search: Search, count: int = CANDIDATES) -> tuple[Keys, dict[int, Keys]]:
    """Each row's `count` best candidates, and a few for other spellings and columns; and the nearest in each column."""
    if problem.whole is None:
        found = {column: candidates(text, search, count) for column, text in model.texts.items()}
        return found[0], {0: found[0][:, :_NEAREST]}
    search = replace(search, near=False)  # another column may make up for any distance in this one
    found = {column: candidates(text, search, _CANDIDATES_A_COLUMN) for column, text in model.texts.items()}
    keys = merged([candidates(problem.whole, search, count), *found.values()])
    return keys, {column: nearest[:, :_NEAREST] for column, nearest in found.items()}


def reading(model: Model, rows: Rows, nearest: Mapping[int, Keys]) -> Model:
    return replace(model, texts={column: text.reading(rows, nearest[column]) for column, text in model.texts.items()})


def compare(problem: Problem, model: Model, rows: Rows, keys: Keys) -> Pairs:
    per_record = problem.per_record[rows]
    columns: list[Comparison] = [
        compare_texts(model.texts[column], problem.frequencies[column], rows, keys, per_record)
        if column in model.texts
        else problem.values[column].compare(rows, keys)
        for column in range(len(problem.kinds))
    ]
    return Pairs(columns, np.any([column.filled for column in columns], axis=0), per_record, problem.within)


def _claims(problem: Problem, model: Model, rows: Rows, keys: Keys, evidence: NDArray[np.float32]) -> Claims:
    damaged = model.texts[0].damaged if problem.whole is None else 1.0
    repeats = 1 - len(problem.left) / len(problem.left.rows)
    copies, main = problem.right.copies.astype(np.float64), model.rates.main
    initials = None if main is None else model.texts[main].texts.left.initials[rows]
    return Claims(keys, evidence, np.ones(len(keys)), copies, repeats, damaged, initials)


def as_claims(problem: Problem, model: Model, rows: Rows, keys: Keys, weights: MatchWeights) -> Weighed:
    listed, texts = weights.listed, [each for each in weights.pairs.columns if isinstance(each, TextComparison)]
    # Being in the same block is evidence too, and the more so the smaller the block.
    evidence = (weights.evidence() - np.log(problem.block_shares[rows, None])).astype(np.float32)
    claims = _claims(problem, model, rows, np.where(listed, keys, NONE), evidence)
    return Weighed(claims, np.where(listed, sum(text.odds.distances for text in texts), np.inf).astype(np.float32))


def in_parts(problem: Problem, model: Model, rows: Rows, keys: Keys) -> Iterator[tuple[slice, MatchWeights]]:
    """A few thousand rows at a time, since each takes some kilobytes meanwhile."""
    step = _PAIRS_AT_ONCE // keys.shape[1] + 1
    with progress("Weighing", len(rows), "row") as bar:
        for part in (slice(first, first + step) for first in range(0, len(rows), step)):
            yield part, fellegi_sunter.weigh(compare(problem, model, rows[part], keys[part]), model.rates)
            bar.update(len(rows[part]))


def weigh(problem: Problem, model: Model, rows: Rows, keys: Keys) -> Weighed:
    listed, (evidence, distances) = keys.copy(), np.empty((2, *keys.shape), np.float32)
    for part, weights in in_parts(problem, model, rows, keys):
        found = as_claims(problem, model, rows[part], keys[part], weights)
        listed[part], evidence[part], distances[part] = found.claims.keys, found.claims.evidence, found.distances
    return Weighed(_claims(problem, model, rows, listed, evidence), distances)


def beliefs_in(
    problem: Problem, claims: Claims, prior: Prior | None, *, sweeps: int, exclusive: bool = False
) -> tuple[NDArray[np.float32], Prior]:
    # A sample of one table's records is linked to the whole, since it shows only part of the graph of duplicates.
    if problem.within and len(claims.keys) == len(problem.left):
        return duplicate_graph(claims)[1:]
    return link_beliefs(claims, prior or first_prior(claims), sweeps=sweeps, exclusive=exclusive)


@dataclass(frozen=True, eq=False)
class Posterior:
    """Every left record's candidates, the probability of each, and the model that is ready to weigh more."""

    model: Model
    weighed: Weighed
    beliefs: NDArray[np.float32]
    prior: Prior


def believe(problem: Problem, model: Model, top: int, *, exclusive: bool) -> Posterior:
    rows = np.arange(len(problem.left))
    if exclusive and len(rows) <= FEW_ROWS:  # once the good keys are taken, a distant one may be all that is left
        top = 2 * CANDIDATES
    # Runners-up that were asked for are owed however weak they are.
    keys, nearest = propose(problem, model, problem.search(rows, near=top == 1), CANDIDATES + top - 1)
    model = reading(model, rows, nearest)
    weighed = weigh(problem, model, rows, keys)
    claims = weighed.claims
    if exclusive:  # otherwise a name typed twice is one piece of evidence, not two
        claims = replace(claims, row_copies=problem.left.copies.astype(np.float64))
    return Posterior(model, weighed, *beliefs_in(problem, claims, None, sweeps=60, exclusive=exclusive))
