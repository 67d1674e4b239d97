"""Each query's nearest keys by the homoglyph distance."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import NDArray

from homoglyph.errors import HomoglyphError
from homoglyph.files import PathLike
from homoglyph.kernels import kernel
from homoglyph.matching.costs import STEPS, GlyphCosts, PairCosts, Weights
from homoglyph.matching.scan import best_keys, empty_gains
from homoglyph.matching.strings import Strings, as_texts, encode, encode_checked
from homoglyph.progress import progress

_MOST_GAINS = 1 << 28  # bytes of gain table; queries with a larger alphabet are searched in parts
_PRINTS = 1 << 20
MAX_LENGTH = 1_000_000


@dataclass(frozen=True, eq=False)
class Matches:
    """Both are queries x top, nearest first. Where there are fewer keys than `top`: index -1, distance infinite."""

    indices: NDArray[np.int64]
    distances: NDArray[np.float64]


@kernel
def _look_up(costs: NDArray[np.uint8], gain_of_cost: NDArray[np.uint8], gains: NDArray[np.uint8]) -> None:
    for row in range(costs.shape[0]):
        for column in range(costs.shape[1]):
            gains[row, column] = gain_of_cost[costs[row, column]]


def nearest_keys(
    queries: list[str],
    keys: Strings,
    costs: GlyphCosts,
    weights: Weights,
    *,
    top: int,
    workers: int | None,
    advance: Callable[[int], object],
) -> Matches:
    """Exact with unit weights. Other weights are rounded to 1/200 of insertion plus deletion."""
    coded = encode(queries)
    if len(queries) > 1 and len(coded.alphabet) * len(keys.alphabet) > _MOST_GAINS:
        halves = queries[: len(queries) // 2], queries[len(queries) // 2 :]
        parts = [nearest_keys(half, keys, costs, weights, top=top, workers=workers, advance=advance) for half in halves]
        return Matches(np.vstack([part.indices for part in parts]), np.vstack([part.distances for part in parts]))
    steps = 2 * STEPS / ((weights.insertion + weights.deletion) or np.inf)  # to one unit of distance
    saved = 2 * STEPS - weights.substitution * np.arange(STEPS + 1) * (steps / STEPS)
    gains = empty_gains(len(coded.alphabet), len(keys.alphabet))
    _look_up(costs.between(coded.alphabet, keys.alphabet, workers), np.rint(saved).clip(0).astype(np.uint8), gains)
    bias = -np.rint(keys.lengths * weights.insertion * steps).astype(np.int64)
    scores, found = best_keys(coded, keys, gains, bias, top=top, workers=workers, advance=advance)
    distances = (np.rint(coded.lengths * weights.deletion * steps)[:, None] - scores).clip(0) / (steps or np.inf)
    return Matches(found.astype(np.int64), np.where(found >= 0, distances, np.inf))


@kernel
def _fingerprints(
    letters: NDArray[np.int32], starts: NDArray[np.int64], alphabet: NDArray[np.int32]
) -> NDArray[np.int64]:
    prints = np.empty(len(starts) - 1, np.int64)
    for row in range(len(prints)):
        value = 0
        for place in range(starts[row], starts[row + 1]):
            value = (value + alphabet[letters[place]]) * 0x9E3779B1 & 0xFFFFFFFF
        prints[row] = value * _PRINTS >> 32
    return prints


def _first_equal_keys(queries: list[str], keys: list[str], coded: Strings) -> dict[str, int]:
    """Fingerprints spare a second pass over the keys' strings, which lie scattered in memory."""
    own, wanted, marks = encode(queries), set(queries), np.zeros(_PRINTS, bool)
    marks[_fingerprints(own.letters, own.starts, own.alphabet)] = True
    likely = np.flatnonzero(marks[_fingerprints(coded.letters, coded.starts, coded.alphabet)])
    return {keys[row]: row for row in likely[::-1].tolist() if keys[row] in wanted}


def search(
    queries: Iterable[str],
    keys: Iterable[str],
    *,
    top: int = 1,
    workers: int | None = None,
    costs: PairCosts | None = None,
    model: PathLike | None = None,
) -> Matches:
    """The `top` keys nearest to each query by `distance`, with the same `costs`. Exact; ties go to the earlier key.

    >>> search(["大和製鋼"], ["昭和製鋼", "太和製鋼"]).indices.tolist()
    [[1]]
    """
    if top < 1:
        raise HomoglyphError(f"top must be 1 or more, not {top}.")
    texts, keys = as_texts(queries, "queries"), keys if isinstance(keys, list) else as_texts(keys, "keys")
    coded = encode_checked(keys, "keys")
    if max(max(map(len, texts), default=0), coded.lengths.max(initial=0)) > MAX_LENGTH:
        raise HomoglyphError(f"A string has more than {MAX_LENGTH:,} characters.")
    glyphs = GlyphCosts.load(model, costs)
    # While any two characters differ by something, a query that is itself a key needs no search for its best.
    equal = _first_equal_keys(texts, keys, coded) if top == 1 and glyphs.own[2].all() else {}
    others = [text for text in dict.fromkeys(texts) if text not in equal]
    with progress("Searching", len(others), "name") as bar:
        found = nearest_keys(others, coded, glyphs, Weights(), top=top, workers=workers, advance=bar.update)
    rows = dict(zip([*others, *equal], count()))
    order, known = (
        np.array([rows[text] for text in texts], np.intp),
        np.fromiter(equal.values(), np.int64).reshape(-1, top),
    )
    return Matches(np.vstack([found.indices, known])[order], np.vstack([found.distances, np.zeros(known.shape)])[order])
