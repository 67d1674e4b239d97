"""Linking by least distance: the published method and the baselines."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from homoglyph.linking.baselines import BASELINES, Rows
from homoglyph.linking.groups import cheapest_assignment
from homoglyph.linking.records import NONE, Ranking, Records, equal_to_neighbour, rows_by_block
from homoglyph.linking.settings import Settings
from homoglyph.matching.costs import Weights
from homoglyph.matching.search import Matches, nearest_keys
from homoglyph.matching.strings import encode
from homoglyph.progress import progress

# The `top` nearest of the second rows to each of the first, as positions among the second, which are enough.
Finder = Callable[[Rows, Rows, int], Matches]
_CELLS_AT_ONCE = 1 << 24
_CANDIDATE_PAIRS = 2_000_000  # small tables get every pair as a candidate, and so the exact optimum
_FEWEST_CANDIDATES = 16


def _smallest(distances: NDArray[Any], top: int) -> Matches:
    """Each row's `top` smallest, earlier columns first among equals. Overwrites `distances`."""
    if top > 8:
        columns = np.argsort(distances, axis=1, kind="stable")[:, :top]
        return Matches(columns, np.take_along_axis(distances, columns, 1).astype(np.float64))
    found, rows = (
        Matches(np.empty((len(distances), top), np.int64), np.empty((len(distances), top))),
        np.arange(len(distances)),
    )
    for place in range(top):
        found.indices[:, place] = distances.argmin(axis=1)
        found.distances[:, place] = distances[rows, found.indices[:, place]]
        distances[rows, found.indices[:, place]] = 1 << 30
    return found


def _finder(
    left: list[str], right: list[str], settings: Settings, weights: Weights, advance: Callable[[int], object]
) -> Finder:
    if settings.method == "homoglyph":
        costs = settings.glyph_costs()

        def search(here: Rows, there: Rows, top: int) -> Matches:
            queries, keys = [left[row] for row in here.tolist()], encode([right[row] for row in there.tolist()])
            return nearest_keys(queries, keys, costs, weights, top=top, workers=settings.workers, advance=advance)

        return search
    measure = BASELINES[settings.method](left, right, settings.workers)

    def compare(here: Rows, there: Rows, top: int) -> Matches:
        against, step, parts = measure(there), max(_CELLS_AT_ONCE // len(there), 64), []
        for start in range(0, len(here), step):
            parts.append(_smallest(against(here[start : start + step]), top))
            advance(len(parts[-1].indices))
        return Matches(np.vstack([part.indices for part in parts]), np.vstack([part.distances for part in parts]))

    return compare


def _assign(
    find: Finder, few: Rows, many: Rows, farthest: float
) -> tuple[Rows, Rows, NDArray[np.float64], NDArray[np.bool_]]:
    """Pairs of least total distance, each row used once: rows of `few`, rows of `many`, distances, and ties.

    Candidates are sought from the smaller side, so none of its rows is missed. A row may pass, at just over the cost of
    its last candidate, and then looks again among the rows still free.
    """
    rounds = []
    while len(few) and len(many):
        top = min(len(many), max(_CANDIDATE_PAIRS // len(few), _FEWEST_CANDIDATES))
        found = find(few, many, top)
        allowed = found.distances <= farthest
        beyond = found.distances[:, -1] if top < len(many) else np.full(len(few), found.distances.max())
        passing = np.where(allowed[:, -1], beyond, farthest) + 1e-3
        chosen = cheapest_assignment(found.indices, np.where(allowed, found.distances, np.inf), passing)
        row, place = np.nonzero(chosen)
        rounds.append(
            (
                few[row],
                many[found.indices[chosen]],
                found.distances[row, place],
                equal_to_neighbour(found.distances)[row, place],
            )
        )
        few = few[~chosen.any(axis=1) & allowed[:, -1] & (top < len(many))]
        many = np.delete(many, found.indices[chosen])
    first, second, distances, tied = map(np.concatenate, zip(*rounds, strict=True))
    return first, second, distances, tied


def rank_by_distance(left: Records, right: Records, settings: Settings) -> Ranking:
    """Several columns are compared as one text, with a space between them."""
    left, right, top, weights = left.cleaned(), right.cleaned(), settings.top, settings.weights
    shape = len(left), top
    ranking = Ranking(np.full(shape, NONE, np.int64), np.full(shape, np.inf), np.zeros(shape, bool))
    with progress("Searching", len(left), "name") as bar:
        find = _finder(left.joined(), right.joined(), settings, weights, bar.update)
        find_back = None
        for here, there in rows_by_block(left.blocks, right.blocks):
            if not settings.one_to_one:
                found, width = find(here, there, min(top + 1, len(there))), min(top, len(there))
                ranking.indices[here, :width] = there[found.indices[:, :width]]
                ranking.distances[here, :width] = found.distances[:, :width]
                ranking.tied[here, :width] = equal_to_neighbour(found.distances)[:, :width]
                continue
            if len(here) <= len(there):
                rows, keys, distances, tied = _assign(find, here, there, settings.farthest)
            else:
                mirrored = Weights(weights.substitution, weights.deletion, weights.insertion)
                find_back = find_back or _finder(right.joined(), left.joined(), settings, mirrored, bar.update)
                keys, rows, distances, _ = _assign(find_back, there, here, settings.farthest)
                tied = np.zeros(len(rows), bool)
                if len(rows):
                    own = find(rows, there, min(len(there), 8)).distances
                    tied = np.isclose(own, distances[:, None]).sum(axis=1) > 1
            ranking.indices[rows, 0], ranking.distances[rows, 0], ranking.tied[rows, 0] = keys, distances, tied
    return ranking
