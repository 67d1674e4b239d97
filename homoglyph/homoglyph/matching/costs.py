"""What it costs to read one character as another: one minus the cosine of their vectors, in hundredths."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from homoglyph.errors import HomoglyphError
from homoglyph.glyphs.space import GlyphSpace
from homoglyph.kernels import kernel, threaded
from homoglyph.matching import lanes
from homoglyph.matching.lanes import LANES

STEPS = 100
_ROWS_A_JOB = 192


@dataclass(frozen=True)
class Weights:
    """The three costs of an edit distance from `a` to `b`. `substitution` multiplies the glyph cost."""

    substitution: float = 1.0
    insertion: float = 1.0
    deletion: float = 1.0

    def __post_init__(self) -> None:
        for name, weight in vars(self).items():
            if not 0 <= weight < math.inf:
                raise HomoglyphError(f"{name} must be a finite number, 0 or more, not {weight}.")


@kernel
def _fill_costs(
    rows: NDArray[np.float32],
    row_scales: NDArray[np.float32],
    tiles: NDArray[np.float32],
    column_scales: NDArray[np.float32],
    costs: NDArray[np.uint8],
) -> None:
    """`tiles[tile, part, lane]` are the columns' directions. BLAS would do, but its idle threads spin on our cores."""
    parts, dots = rows.shape[1], np.zeros(LANES, np.float32)
    zero = lanes.load(dots, 0)
    for tile in range(len(tiles)):
        for row in range(len(rows)):
            total = zero
            for part in range(parts):
                total = lanes.add_scaled(total, lanes.load(tiles, (tile * parts + part) * LANES), rows[row, part])
            lanes.store(dots, 0, total)
            scale, first = row_scales[row], np.uint64(tile * LANES)
            for lane in range(LANES):
                # Unsigned, or numba's test for a negative index stays in the loop.
                column: Any = first + np.uint64(lane)
                alike: Any = np.int32(dots[lane] * (scale * column_scales[column]) + 0.5)
                costs[row, column] = STEPS - min(max(alike, 0), STEPS - 1)


def _directions(space: GlyphSpace, codes: NDArray[np.int32]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    directions = space.directions(codes)
    return directions, np.sqrt(STEPS / np.maximum(np.einsum("ij,ij->i", directions, directions), 1))


def substitution_costs(
    space: GlyphSpace, first: NDArray[np.int32], second: NDArray[np.int32], workers: int | None = None
) -> NDArray[np.uint8]:
    """Costs from 0 to `STEPS` between two alphabets, each without repeats.

    A character costs 0 against itself alone, so an exact match beats an identical twin. One without a vector costs
    `STEPS` against any other. The dot products are whole numbers, so a pair's cost never depends on its company.
    """
    rows, row_scales = _directions(space, first)
    columns, column_scales = _directions(space, np.append(second, np.zeros(-len(second) % LANES, np.int32)))
    tiles = np.ascontiguousarray(columns.reshape(-1, LANES, columns.shape[1]).transpose(0, 2, 1))
    costs = np.empty((len(rows), len(columns)), np.uint8)

    def fill(start: int) -> None:
        part = slice(start, start + _ROWS_A_JOB)
        _fill_costs(rows[part], row_scales[part], tiles, column_scales, costs[part])

    starts = range(0, len(rows), _ROWS_A_JOB)
    list(threaded(fill, starts, workers) if len(starts) > 1 else map(fill, starts))
    costs[np.intersect1d(first, second, assume_unique=True, return_indices=True)[1:]] = 0
    return np.ascontiguousarray(costs[:, : len(second)])
