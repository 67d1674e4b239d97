"""What it costs to read one character as another: one minus the cosine of their vectors, in hundredths."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from homoglyph.errors import HomoglyphError
from homoglyph.glyphs.space import GlyphSpace
from homoglyph.kernels import kernel, threaded

STEPS = 100
_ROWS_A_JOB = 96  # they stay in the first-level cache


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
    rows: NDArray[np.int16],
    row_scales: NDArray[np.float32],
    columns: NDArray[np.int16],
    column_scales: NDArray[np.float32],
    costs: NDArray[np.uint8],
) -> None:
    """Four rows at a time, so that each column is loaded once for the four. `rows` is padded to suit."""
    for column in range(len(columns)):
        for row in range(0, len(rows), 4):
            a = b = c = d = np.int32(0)
            for part in range(columns.shape[1]):
                value = np.int32(columns[column, part])
                a, b = np.int32(a + value * rows[row, part]), np.int32(b + value * rows[row + 1, part])
                c, d = np.int32(c + value * rows[row + 2, part]), np.int32(d + value * rows[row + 3, part])
            for offset, dot in enumerate((a, b, c, d)):
                alike: Any = np.int32(np.float32(dot) * (row_scales[row + offset] * column_scales[column]) + 0.5)
                costs[row + offset, column] = STEPS - min(max(alike, 0), STEPS - 1)


def _directions(space: GlyphSpace, codes: NDArray[np.int32]) -> tuple[NDArray[np.int16], NDArray[np.float32]]:
    directions = space.directions(codes)
    return directions.astype(np.int16), np.sqrt(STEPS / np.maximum(np.einsum("ij,ij->i", directions, directions), 1))


def substitution_costs(
    space: GlyphSpace, first: NDArray[np.int32], second: NDArray[np.int32], workers: int | None = None
) -> NDArray[np.uint8]:
    """Costs from 0 to `STEPS` between two alphabets, each without repeats.

    A character costs 0 against itself alone, so an exact match beats an identical twin. One without a vector costs
    `STEPS` against any other. The dot products are whole numbers, so a pair's cost never depends on its company.
    """
    rows, row_scales = _directions(space, np.append(first, np.zeros(-len(first) % 4, np.int32)))
    columns, costs = _directions(space, second), np.empty((len(rows), len(second)), np.uint8)

    def fill(start: int) -> None:
        part = slice(start, start + _ROWS_A_JOB)
        _fill_costs(rows[part], row_scales[part], *columns, costs[part])

    starts = range(0, len(rows), _ROWS_A_JOB)
    list(threaded(fill, starts, workers) if len(starts) > 1 else map(fill, starts))
    costs[np.intersect1d(first, second, assume_unique=True, return_indices=True)[1:]] = 0
    return costs[: len(first)]
