"""Exact top-k of `best alignment's gain + the key's bias`, for 64 queries at a time, one in each lane.

With insertions and deletions folded into the gains, every edit distance and noisy channel is one recurrence:
`H[i, j] = max(H[i-1, j-1] + gain, H[i-1, j], H[i, j-1])`. Neighbouring cells differ by at most one gain, so the kernel
keeps only those differences (Suzuki and Kasahara, 2018). They fit in a byte however long the strings are.
"""

from collections.abc import Callable
from functools import cache
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from homoglyph.kernels import kernel, threaded
from homoglyph.matching import lanes
from homoglyph.matching.lanes import LANES
from homoglyph.matching.strings import Strings
from homoglyph.matching.trie import AHEAD, Trie, build_trie

_STRIP = 64  # letters of a query aligned in one walk, which bounds the memory that a long query takes


def empty_gains(query_letters: int, key_letters: int) -> NDArray[np.uint8]:
    """A table of zeros for `best_keys`, padded with a blank row and with blank columns up to whole vectors."""
    return np.zeros((query_letters + 1, (key_letters // LANES + 1) * LANES), np.uint8)


def _aligned(sizes: tuple[int, ...]) -> list[NDArray[Any]]:
    """Uninitialised bytes, so many vectors each, that start on a cache line, so that no vector straddles two."""
    raw = np.empty((sum(sizes) + 1) * LANES, np.uint8)
    starts = accumulate((size * LANES for size in sizes), initial=-raw.ctypes.data % LANES)
    return [raw[start:end] for start, end in pairwise(starts)]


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
    needs: NDArray[Any],
    profile: NDArray[np.uint8],
    height: int,
    state: tuple[NDArray[np.uint8], NDArray[Any]],
    carried: NDArray[np.uint8] | None,
    ranking: tuple[NDArray[np.int32], NDArray[np.int32]],
    margin: int,
) -> None:
    """Align a strip of letters, `height` bytes of `profile` for each key letter, with every key.

    `carried` joins one strip to the next. `leads[depth, lane]` is the gain so far less the lane's bar, the score that a
    key must reach to be ranked. So one comparison with what the key `needs`, minus its bias, clears most nodes.
    """
    letters, depths, ends, duplicates = trie
    columns, leads = state
    scores, keys = ranking
    zero = lanes.load(columns, 0)
    for node in range(len(ends)):
        gains, coming, depth = letters[node] * height, letters[node + AHEAD] * height, depths[node]
        before, across = (depth - 1) * height, zero
        if carried is not None:
            across = lanes.load(carried, node * LANES)
        row = 0
        while True:  # LLVM would unroll a counted loop, and setting that up costs more than a few rows do
            lanes.prefetch(profile, coming + row)
            down = lanes.load(columns, before + row)
            best = lanes.unsigned_max(lanes.unsigned_max(lanes.load(profile, gains + row), down), across)
            lanes.store(columns, before + height + row, lanes.subtract(best, across))
            across, row = lanes.subtract(best, down), row + LANES
            if row == height:
                break
        if carried is not None:
            lanes.store(carried, node * LANES, across)
        lead = lanes.add_bytes(lanes.load(leads, (depth - 1) * LANES), across)
        lanes.store(leads, depth * LANES, lead)
        if lanes.any_at_least(lead, needs[node]):
            reached = lanes.at_least(lead, needs[node])
            while reached:
                lane = lanes.lowest_bit(reached)
                reached &= reached - 1
                bar = -leads[0, lane]
                _offer(leads[depth, lane] + bar - needs[node], ends[node], duplicates, scores[lane], keys[lane])
                rise = max(scores[lane, -1] - bar, scores[lane, 0] - margin - bar, 0)
                for above in range(depth + 1):
                    leads[above, lane] -= rise


@kernel
def _spread(
    letters: NDArray[np.int32], starts: NDArray[np.int64], batch: NDArray[np.intp], backwards: bool, grid: NDArray[Any]
) -> None:
    """Write the queries of `batch` down the byte lanes of `grid`."""
    for lane in range(len(batch)):
        first, end = starts[batch[lane]], starts[batch[lane] + 1]
        for row in range(end - first):
            grid[row, lanes.WIDENED[lane]] = letters[end - 1 - row if backwards else first + row]


def _rank_batch(
    grid: NDArray[np.int32],
    count: int,
    trie: Trie,
    deepest: int,
    gains: NDArray[np.uint8],
    needs: NDArray[Any],
    top: int,
    margin: int,
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    rows, limit = min(len(grid), _STRIP), 1 << (8 * needs.itemsize - 1)
    sizes = 2 * LANES, (deepest + 1) * needs.itemsize, (deepest + 1) * rows, gains.shape[1] * rows
    scratch, leads, columns, profile = _aligned(sizes)
    leads = leads.view(needs.dtype).reshape(-1, LANES)
    carried = np.zeros(len(trie.letters) * LANES, np.uint8) if len(grid) > _STRIP else None
    ranking = np.full((LANES, top), -limit // 2, np.int32), np.full((LANES, top), -1, np.int32)
    for first in range(0, len(grid), _STRIP):
        strip = grid[first : first + _STRIP]
        columns[: rows * LANES], leads[0] = 0, 1 - limit
        if first + _STRIP >= len(grid):  # only the last strip's totals are scores
            leads[0, :count] = limit // 2
        _profile(gains, strip, scratch, profile)
        nodes = (trie.letters, trie.depths, trie.ends, trie.duplicates)
        _walk(nodes, needs, profile, strip.size, (columns, leads), carried, ranking, margin)
    return ranking[0][:count], ranking[1][:count]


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
    trie, lengths = build_trie(keys, workers), queries.lengths
    deepest, lowest = int(trie.depths.max()), int(bias.min())
    # Scores keep to half of their type's range; the other half marks nodes where no key ends.
    needs = cache(lambda kind: np.append(-bias, np.iinfo(kind).max).astype(kind).take(trie.ends))

    def rank(rows: NDArray[np.intp]) -> int:
        narrow = max(255 * min(int(lengths[rows[-1]]), deepest), -lowest) < (1 << 14) - 1
        chosen = needs(np.int16 if narrow else np.int32)
        # Short queries and unused lanes keep the blank, which gains nothing.
        grid = np.full((max(lengths[rows[-1]], 1), LANES), len(queries.alphabet), np.int32)
        _spread(queries.letters, queries.starts, rows, trie.backwards, grid)
        scores[rows], found[rows] = _rank_batch(grid, len(rows), trie, deepest, gains, chosen, top, margin)
        return len(rows)

    order = np.argsort(lengths, kind="stable")
    batches = [order[max(end - LANES, 0) : end] for end in range(len(order), 0, -LANES)]
    for count in threaded(rank, batches, workers):
        advance(count)
    found[scores < scores[:, :1].astype(np.int64) - margin] = -1
    return scores, found
