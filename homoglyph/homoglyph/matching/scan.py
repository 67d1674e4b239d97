"""Exact top-k of `best alignment's gain + the key's bias`, for 64 queries at a time, one in each lane.

With insertions and deletions folded into the gains, every edit distance and noisy channel is one recurrence:
`H[i, j] = max(H[i-1, j-1] + gain, H[i-1, j], H[i, j-1])`. Neighbouring cells differ by at most one gain, so the kernel
keeps only those differences (Suzuki and Kasahara, 2018). They fit in a byte however long the strings are.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from homoglyph.kernels import kernel, threaded
from homoglyph.matching import lanes
from homoglyph.matching.lanes import LANES
from homoglyph.matching.strings import Strings
from homoglyph.matching.trie import Trie, build_trie

_STRIP = 64  # letters of a query aligned in one walk, which bounds the memory that a long query takes
_AHEAD = 12  # nodes between asking for a letter's gains and using them


def empty_gains(query_letters: int, key_letters: int) -> NDArray[np.uint8]:
    """A table of zeros for `best_keys`, padded with a blank row and with blank columns up to whole vectors."""
    return np.zeros((query_letters + 1, (key_letters // LANES + 1) * LANES), np.uint8)


def _aligned(count: int, dtype: type = np.uint8) -> NDArray[Any]:
    """Uninitialised memory that starts on a cache line, so that no vector straddles two."""
    size = count * np.dtype(dtype).itemsize
    raw = np.empty(size + LANES, np.uint8)
    return raw[-raw.ctypes.data % LANES :][:size].view(dtype)


@kernel
def _profile(
    gains: NDArray[np.uint8], strip: NDArray[np.int32], scratch: NDArray[np.uint8], profile: NDArray[np.uint8]
) -> None:
    """`profile[key letter, row, lane] = gains[strip[row, lane], key letter]`. Six perfect shuffles turn a tile."""
    rows, width, block = len(strip), gains.shape[1], LANES * LANES
    for row in range(rows):
        for first in range(0, width, LANES):
            for lane in range(LANES):
                lanes.store(scratch, lane * LANES, lanes.load(gains, strip[row, lane] * width + first))
                lanes.prefetch(gains, strip[row, lane] * width + first + 2 * LANES)
            for turn in range(6):
                source, target = turn % 2 * block, (1 - turn % 2) * block
                for pair in range(LANES // 2):
                    upper = lanes.load(scratch, source + pair * LANES)
                    lower = lanes.load(scratch, source + pair * LANES + block // 2)
                    lanes.store(scratch, target + 2 * pair * LANES, lanes.interleave_low(upper, lower))
                    lanes.store(scratch, target + (2 * pair + 1) * LANES, lanes.interleave_high(upper, lower))
            for letter in range(LANES):
                lanes.store(profile, ((first + letter) * rows + row) * LANES, lanes.load(scratch, letter * LANES))


@kernel
def _offer(score: int, key: int, duplicates: NDArray[np.int32], scores: NDArray[np.int32], keys: NDArray[Any]) -> None:
    """Put `key` and its duplicates in one query's ranking, where they belong. Ties go to the earlier key."""
    while key >= 0:
        place = len(keys)
        while place and (score > scores[place - 1] or (score == scores[place - 1] and key < keys[place - 1])):
            place -= 1
            if place + 1 < len(keys):
                scores[place + 1], keys[place + 1] = scores[place], keys[place]
        if place == len(keys):
            return
        scores[place], keys[place] = score, key
        key = duplicates[key]


@kernel
def _walk(
    trie: tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int32], NDArray[np.int32]],
    biases: NDArray[Any],
    profile: NDArray[np.uint8],
    rows: int,
    state: tuple[NDArray[np.uint8], NDArray[np.uint8], NDArray[Any], NDArray[Any]],
    ranking: tuple[NDArray[np.int32], NDArray[np.int32]],
    margin: int,
) -> None:
    """Align a strip of `rows` letters with every key. `carried`, if not empty, joins one strip to the next."""
    letters, depths, ends, duplicates = trie
    columns, carried, totals, bars = state
    scores, keys = ranking
    height, zero = rows * LANES, lanes.load(columns, 0)
    for node in range(len(letters)):
        gains, depth = letters[node] * height, depths[node]
        coming, before = letters[min(node + _AHEAD, len(letters) - 1)] * height, (depth - 1) * height
        across = lanes.load(carried, node * LANES) if len(carried) else zero
        for row in range(0, height, LANES):
            lanes.prefetch(profile, coming + row)
            down = lanes.load(columns, before + row)
            best = lanes.unsigned_max(lanes.unsigned_max(lanes.load(profile, gains + row), down), across)
            lanes.store(columns, before + height + row, lanes.subtract(best, across))
            across = lanes.subtract(best, down)
        if len(carried):
            lanes.store(carried, node * LANES, across)
        total = lanes.add(lanes.load(totals, (depth - 1) * LANES), across)
        lanes.store(totals, depth * LANES, total)
        reached = lanes.at_least(lanes.add(total, biases[node]), lanes.load(bars, 0))
        while reached:
            lane = lanes.lowest_bit(reached)
            reached &= reached - 1
            _offer(totals[depth * LANES + lane] + biases[node], ends[node], duplicates, scores[lane], keys[lane])
            bars[lane] = max(bars[lane], scores[lane, -1], scores[lane, 0] - margin)


def _by_lane(batch: Strings, backwards: bool) -> NDArray[np.int32]:
    """Letters by row and lane. Short queries and unused lanes are filled with the blank, which gains nothing."""
    lengths = batch.lengths
    grid = np.full((LANES, max(lengths.max(), 1)), len(batch.alphabet), np.int32)
    grid[: len(batch)][np.arange(grid.shape[1]) < lengths[:, None]] = batch.letters
    return np.ascontiguousarray(grid.T[::-1] if backwards else grid.T)


def _rank_batch(
    batch: Strings, trie: Trie, deepest: int, gains: NDArray[np.uint8], biases: NDArray[Any], top: int, margin: int
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    grid, limits = _by_lane(batch, trie.backwards), np.iinfo(biases.dtype)
    rows = min(len(grid), _STRIP)
    profile, columns = _aligned(gains.shape[1] * rows * LANES), _aligned((deepest + 1) * rows * LANES)
    totals, bars = _aligned((deepest + 1) * LANES, biases.dtype.type), _aligned(LANES, biases.dtype.type)
    carried = np.zeros(len(trie.letters) * LANES if len(grid) > _STRIP else 0, np.uint8)
    ranking = np.full((LANES, top), limits.min // 2, np.int32), np.full((LANES, top), -1, np.int32)
    for first in range(0, len(grid), _STRIP):
        strip = grid[first : first + _STRIP]
        columns[: rows * LANES], totals[:LANES], bars[:] = 0, 0, limits.max
        if first + _STRIP >= len(grid):  # only the last strip's totals are scores
            bars[: len(batch)] = limits.min // 2
        _profile(gains, strip, _aligned(2 * LANES * LANES), profile)
        nodes = (trie.letters, trie.depths, trie.ends, trie.duplicates)
        _walk(nodes, biases, profile, len(strip), (columns, carried, totals, bars), ranking, margin)
    return ranking[0][: len(batch)], ranking[1][: len(batch)]


def best_keys(
    queries: Strings,
    keys: Strings,
    gains: NDArray[np.uint8],
    bias: NDArray[np.integer],
    *,
    top: int,
    margin: int = 1 << 40,
    workers: int | None = None,
    advance: Callable[[int], object] = int,
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Scores and positions of each query's `top` keys, best first, with position -1 where keys run out.

    `gains` comes from `empty_gains`. `bias` is added to each key's score: at most 0, and equal for equal keys.
    Keys more than `margin` behind the best are left out. `advance` is told how many queries were just finished.
    """
    scores, found = np.zeros((len(queries), top), np.int32), np.full((len(queries), top), -1, np.int32)
    if not len(keys):
        return scores, found
    trie, lengths = build_trie(keys), queries.lengths
    deepest, lowest = int(trie.depths.max()), int(bias.min())
    # Scores keep to half of their type's range; the other half marks nodes where no key ends.
    biases = {
        kind: np.where(trie.ends >= 0, bias[trie.ends], np.iinfo(kind).min).astype(kind)
        for kind in (np.int16, np.int32)
    }

    def rank(rows: NDArray[np.intp]) -> int:
        narrow = max(255 * min(int(lengths[rows[-1]]), deepest), -lowest) < 1 << 14
        chosen = biases[np.int16 if narrow else np.int32]
        scores[rows], found[rows] = _rank_batch(queries.take(rows), trie, deepest, gains, chosen, top, margin)
        return len(rows)

    order = np.argsort(lengths, kind="stable")
    batches = [order[max(end - LANES, 0) : end] for end in range(len(order), 0, -LANES)]
    for count in threaded(rank, batches, workers):
        advance(count)
    found[scores < scores[:, :1].astype(np.int64) - margin] = -1
    return scores, found
