"""The cheapest alignment of two sequences, under the caller's costs, for one pair or many at once."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from homoglyph.errors import HomoglyphError
from homoglyph.kernels import kernel
from homoglyph.text.scripts import code_points

Codes = NDArray[np.int32]
Positions = NDArray[np.int64]
PairCost = Callable[[Codes, Codes], NDArray[np.floating]]
Cost = float | Callable[[Codes], NDArray[np.floating]]

PAIRED, DELETED, INSERTED = 0, 1, 2
MAX_CELLS = 25_000_000
_CELLS_AT_ONCE = 1 << 18


class Alignment(NamedTuple):
    """The steps of all pairs, in order, and each pair's total cost.

    Step k belongs to pair `pair[k]` and stands at `a[i[k]]` and `b[j[k]]`. `PAIRED` takes both, equal or not;
    `DELETED` takes only `a[i[k]]`; `INSERTED` takes only `b[j[k]]`.
    """

    pair: Positions
    move: NDArray[np.int8]
    i: Positions
    j: Positions
    costs: NDArray[np.float64]


def pack(texts: Sequence[str]) -> tuple[Codes, Positions]:
    """The code points of all `texts`, and each one's start and end among them, shaped (texts, 2)."""
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    ends = np.cumsum(lengths)
    return code_points("".join(texts)), np.column_stack([ends - lengths, ends])


def align(
    a: Codes,
    b: Codes,
    substitution: PairCost,
    *,
    deletion: Cost = 1.0,
    insertion: Cost = 1.0,
    spans: Positions | None = None,
) -> Alignment:
    """Align `a` with `b`, or each `a[a0:a1]` with `b[b0:b1]` for the rows (a0, a1, b0, b1) of `spans`.

    `substitution(x, y)` gives the cost of pairing each `x[k]` with `y[k]`, equal codes included. It is called on large
    batches. Costs may be negative. Of equally cheap steps, pairing is preferred, then deleting.
    """
    # Writable, contiguous copies, so that the kernels are compiled for one type only.
    a, b = np.array(a, np.int32), np.array(b, np.int32)
    spans = np.array([[0, len(a), 0, len(b)]] if spans is None else spans, np.int64, order="C").reshape(-1, 4)
    heights, widths = spans[:, 1] - spans[:, 0], spans[:, 3] - spans[:, 2]
    if (heights * widths).max(initial=0) > MAX_CELLS:
        raise HomoglyphError(f"Too long to align: the two lengths may multiply to {MAX_CELLS:,} at most.")
    deletions, insertions = _each(deletion, a), _each(insertion, b)
    room = int(heights.sum() + widths.sum())
    move, i, j = np.empty(room, np.int8), np.empty(room, np.int64), np.empty(room, np.int64)
    counts, costs = np.empty(len(spans), np.int64), np.empty(len(spans))
    batch = np.cumsum(heights * widths) // _CELLS_AT_ONCE
    used = 0
    for start, end in pairwise([0, *np.flatnonzero(np.diff(batch)) + 1, len(spans)]):
        some = slice(start, end)
        x, y = np.empty((2, int(heights[some] @ widths[some])), np.int32)
        _list_cells(a, b, spans[some], x, y)
        pairings = np.array(substitution(x, y), np.float64) if len(x) else np.empty(0)
        came = np.empty(int(((heights[some] + 1) * (widths[some] + 1)).max(initial=0)), np.int8)
        row = np.empty(int(widths[some].max(initial=0)) + 1)
        used = _trace(
            spans[some], pairings, deletions, insertions, came, row, move, i, j, used, counts[some], costs[some]
        )
    return Alignment(np.repeat(np.arange(len(spans)), counts), move[:used], i[:used], j[:used], costs)


def _each(cost: Cost, codes: Codes) -> NDArray[np.float64]:
    return np.array(cost(codes), np.float64) if callable(cost) else np.full(len(codes), float(cost))


@kernel
def _list_cells(a: Codes, b: Codes, spans: Positions, x: Codes, y: Codes) -> None:
    cell = 0
    for pair in range(len(spans)):
        for i in range(spans[pair, 0], spans[pair, 1]):
            for j in range(spans[pair, 2], spans[pair, 3]):
                x[cell], y[cell] = a[i], b[j]
                cell += 1


@kernel
def _trace(
    spans: Positions,
    pairings: NDArray[np.float64],
    deletions: NDArray[np.float64],
    insertions: NDArray[np.float64],
    came: NDArray[np.int8],
    row: NDArray[np.float64],
    move: NDArray[np.int8],
    at_i: Positions,
    at_j: Positions,
    used: int,
    counts: Positions,
    costs: NDArray[np.float64],
) -> int:
    """Fill each pair's table from its far corner, so that the steps come out first to last."""
    first_cell = 0
    for pair in range(len(spans)):
        a0, b0 = spans[pair, 0], spans[pair, 2]
        height, width = spans[pair, 1] - a0, spans[pair, 3] - b0
        row[width] = 0.0
        for j in range(width - 1, -1, -1):
            row[j] = row[j + 1] + insertions[b0 + j]
            came[height * (width + 1) + j] = INSERTED
        for i in range(height - 1, -1, -1):
            diagonal = row[width]
            row[width] += deletions[a0 + i]
            came[i * (width + 1) + width] = DELETED
            for j in range(width - 1, -1, -1):
                best, step = diagonal + pairings[first_cell + i * width + j], PAIRED
                if row[j] + deletions[a0 + i] < best:
                    best, step = row[j] + deletions[a0 + i], DELETED
                if row[j + 1] + insertions[b0 + j] < best:
                    best, step = row[j + 1] + insertions[b0 + j], INSERTED
                diagonal, row[j] = row[j], best
                came[i * (width + 1) + j] = step
        first_cell += height * width
        costs[pair], counts[pair] = row[0], 0
        i = j = 0
        while i < height or j < width:
            taken = came[i * (width + 1) + j]
            move[used], at_i[used], at_j[used] = taken, a0 + i, b0 + j
            i += taken != INSERTED
            j += taken != DELETED
            used += 1
            counts[pair] += 1
    return used
