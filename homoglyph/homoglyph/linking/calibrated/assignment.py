"""From beliefs about distinct records to links between rows."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from homoglyph.kernels import kernel
from homoglyph.linking.calibrated.belief_propagation import first_prior, link_beliefs
from homoglyph.linking.calibrated.linker import FEW_ROWS, Posterior, Weighed, propose, weigh
from homoglyph.linking.calibrated.problem import Problem
from homoglyph.linking.groups import cheapest_assignment
from homoglyph.linking.records import NONE, Ranking, equal_to_neighbour
from homoglyph.linking.settings import Settings
from homoglyph.matching.strings import ranges

Numbers = NDArray[np.int64]
_SECOND_CHANCES = 8
_TEMPER, _PARTNER_NATS = 0.8, 3.0  # the channel is a little too sure of itself; and a partner is expected


def empty_ranking(rows: int, top: int) -> Ranking:
    shape = rows, top
    return Ranking(
        np.full(shape, NONE, np.int64), np.full(shape, np.inf), np.zeros(shape, bool), *np.zeros((2, *shape))
    )


def _best_first(weighed: Weighed, beliefs: NDArray[np.float32]) -> Numbers:
    """Each name's candidates in order. Evidence parts those whose probability is too small to hold."""
    return np.lexsort((weighed.claims.keys, -weighed.claims.evidence, -beliefs), axis=1)


def _ties(evidence: NDArray[np.float32]) -> NDArray[np.bool_]:
    """The candidates whose evidence equals that of another of the same name."""
    order, tied = evidence.argsort(axis=1), np.empty(evidence.shape, bool)
    np.put_along_axis(tied, order, equal_to_neighbour(np.take_along_axis(evidence, order, 1)), 1)
    return tied


def _write(
    ranking: Ranking,
    at: tuple[NDArray[np.integer], NDArray[np.integer] | int],
    partners: NDArray[np.integer],
    weighed: Weighed,
    chosen: tuple[NDArray[np.integer], NDArray[np.integer]],
    beliefs: NDArray[np.float32],
) -> None:
    """Enter the candidates `chosen` (name, place) as links to the right rows `partners`."""
    assert ranking.probabilities is not None and ranking.key_probabilities is not None
    copies = weighed.claims.key_copies[weighed.claims.keys[chosen]]
    ranking.indices[at], ranking.distances[at] = partners, weighed.distances[chosen]
    ranking.tied[at] = _ties(weighed.claims.evidence)[chosen] | (copies > 1)
    ranking.probabilities[at] = (beliefs[chosen] / copies).clip(max=1)
    # Identical left rows that must share out fewer keys divide one belief among themselves.
    crowd = np.maximum(weighed.claims.row_copies[chosen[0]] / copies, 1)
    ranking.key_probabilities[at] = (beliefs[chosen] * crowd).clip(max=1)


def likeliest(problem: Problem, posterior: Posterior, top: int) -> Ranking:
    """Each left row's `top` likeliest right rows."""
    left, right, weighed, beliefs = problem.left, problem.right, posterior.weighed, posterior.beliefs
    rows = np.flatnonzero(left.records != NONE)
    order = _best_first(weighed, beliefs)[left.records[rows], :top]
    keys = weighed.claims.keys[left.records[rows, None], order]
    filled = np.where(keys == NONE, 0, right.copies[keys]).cumsum(axis=1).clip(max=top)
    counts = np.diff(filled, axis=1, prepend=0).ravel()
    owners = np.repeat(np.repeat(rows, order.shape[1]), counts)
    ranking = empty_ranking(len(left.records), top)
    at = owners, ranges(filled.ravel() - counts, counts)
    chosen = left.records[owners], np.repeat(order.ravel(), counts)
    _write(ranking, at, right.rows[ranges(right.starts[keys.ravel()], counts)], weighed, chosen, beliefs)
    if (main := posterior.model.rates.main) is not None and len(problem.kinds) > 1:
        # Right rows with one name count together here too, or a further column would cost them their match.
        assert ranking.key_probabilities is not None
        names, filled = problem.frequencies[main].value, posterior.model.texts[main].texts.right.filled
        own = weighed.claims.keys[chosen]
        namesakes = names[weighed.claims.keys[chosen[0]]] == names[own, None]
        together = (beliefs[chosen[0]] * namesakes).sum(axis=1).clip(max=1)
        ranking.key_probabilities[at] = np.where(filled[own], together, beliefs[chosen])
    return ranking


@kernel
def _deal(
    edges: Numbers, next_left: Numbers, left_ends: Numbers, next_right: Numbers, right_ends: Numbers, dealt: Numbers
) -> int:
    """Give each edge (left name, right name) in turn as many pairs of rows as both names still have free."""
    count = 0
    for edge in range(len(edges)):
        name, key = edges[edge, 0], edges[edge, 1]
        while next_left[name] < left_ends[name] and next_right[key] < right_ends[key]:
            dealt[count, 0], dealt[count, 1], dealt[count, 2] = edge, next_left[name], next_right[key]
            next_left[name] += 1
            next_right[key] += 1
            count += 1
    return count


def _when_all_have_partners(problem: Problem, weighed: Weighed) -> NDArray[np.float32]:
    """Priorities for the candidates: first those of the assignment with the most links expected to be right."""
    evidence = _TEMPER * (weighed.claims.evidence + np.float32(_PARTNER_NATS))
    claims = replace(weighed.claims, evidence=evidence, row_copies=problem.left.copies.astype(np.float64))
    beliefs = link_beliefs(claims, first_prior(claims), sweeps=60, exclusive=True)[0]
    costs = np.where(beliefs > 1e-4, 1 - beliefs / claims.key_copies[claims.keys], np.inf)
    return beliefs + cheapest_assignment(claims.keys, costs, np.ones(len(costs)))


def exclusive(problem: Problem, posterior: Posterior, settings: Settings) -> Ranking:
    """One-to-one links, likeliest first.

    With no least probability, rows whose candidates were all taken look again among the free keys.
    """
    left, right, weighed, beliefs = problem.left, problem.right, posterior.weighed, posterior.beliefs
    ranking, names = empty_ranking(len(left.records), 1), np.arange(len(left))
    next_left, next_right = left.starts[:-1].copy(), right.starts[:-1].copy()
    priorities = beliefs if settings.threshold or len(left) > FEW_ROWS else _when_all_have_partners(problem, weighed)
    for _ in range(_SECOND_CHANCES):
        keys = weighed.claims.keys
        row, place = np.nonzero((keys != NONE) & (weighed.distances <= settings.farthest))
        order = np.lexsort((-weighed.claims.evidence[row, place], -priorities[row, place]))
        row, place, dealt = row[order], place[order], np.empty((len(left.rows), 3), np.int64)
        edges = np.column_stack([names[row], keys[row, place]])
        count = _deal(edges, next_left, left.starts[1:], next_right, right.starts[1:], dealt)
        edge, here, there = dealt[:count].T
        _write(ranking, (left.rows[here], 0), right.rows[there], weighed, (row[edge], place[edge]), beliefs)
        names, free = np.flatnonzero(next_left < left.starts[1:]), np.flatnonzero(next_right < right.starts[1:])
        if settings.threshold or not (count and len(names) and len(free)):
            break
        keys = propose(problem, posterior.model, problem.search(names, free, near=True))[0]
        weighed = weigh(problem, posterior.model, names, keys)
        priorities = beliefs = np.zeros(weighed.distances.shape, np.float32)
    return ranking
