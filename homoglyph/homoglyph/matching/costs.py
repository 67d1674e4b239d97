"""What it costs to read one character as another: one minus the cosine of their vectors, in hundredths."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from homoglyph.errors import HomoglyphError
from homoglyph.glyphs.space import GlyphSpace
from homoglyph.kernels import kernel

STEPS = 100
_CELLS_AT_ONCE = 1 << 20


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
def _round_costs(
    dots: NDArray[np.float32], first: NDArray[np.float32], second: NDArray[np.float32], costs: NDArray[np.uint8]
) -> None:
    for row in range(dots.shape[0]):
        for column in range(dots.shape[1]):
            alike: Any = np.int32(dots[row, column] * (first[row] * second[column]) + np.float32(0.5))
            costs[row, column] = STEPS - min(max(alike, 0), STEPS - 1)


def _scales(directions: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.sqrt(STEPS / np.maximum(np.einsum("ij,ij->i", directions, directions), 1))


def substitution_costs(space: GlyphSpace, first: NDArray[np.int32], second: NDArray[np.int32]) -> NDArray[np.uint8]:
    """Costs from 0 to `STEPS` between two alphabets, each without repeats.

    A character costs 0 against itself alone, so an exact match beats an identical twin. One without a vector costs
    `STEPS` against any other. The dot products are whole numbers, so a pair's cost never depends on its company.
    """
    rows, columns = space.directions(first), space.directions(second)
    row_scales, column_scales = _scales(rows), _scales(columns)
    costs = np.empty((len(first), len(second)), np.uint8)
    step = max(_CELLS_AT_ONCE // max(len(second), 1), 1)
    for start in range(0, len(first), step):
        part = slice(start, start + step)
        _round_costs(rows[part] @ columns.T, row_scales[part], column_scales, costs[part])
    costs[np.intersect1d(first, second, assume_unique=True, return_indices=True)[1:]] = 0
    return costs
