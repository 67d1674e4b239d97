"""What it costs to read one character as another: one minus the cosine of their vectors, in hundredths."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from homoglyph.errors import HomoglyphError
from homoglyph.files import PathLike
from homoglyph.glyphs.space import GlyphSpace, load_space
from homoglyph.kernels import kernel, threaded
from homoglyph.matching import lanes
from homoglyph.matching.lanes import LANES

STEPS = 100
_ROWS_A_JOB = 192

PairCosts = Mapping[tuple[str, str], float]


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


def checked_costs(costs: PairCosts | None) -> NDArray[np.int32]:
    """A user's costs as 3 x N: two code points and their cost in steps. Each pair is there both ways round."""
    if not isinstance(costs, Mapping | None):
        raise HomoglyphError(f"costs must be a dict such as {{('未', '末'): 0.1}}, not a {type(costs).__name__}.")
    steps: dict[tuple[int, int], int] = {}
    for pair, cost in (costs or {}).items():
        if not (isinstance(pair, tuple) and len(pair) == 2 and all(isinstance(c, str) and len(c) == 1 for c in pair)):
            raise HomoglyphError(f"costs: {pair!r} is not a pair of single characters, such as ('未', '末').")
        if pair[0] == pair[1]:
            raise HomoglyphError(f"costs: {pair[0]} always costs 0 against itself.")
        if not (isinstance(cost, Real) and 0 <= cost <= 1):
            raise HomoglyphError(f"costs: {pair[0]} and {pair[1]} need a cost from 0 to 1, not {cost!r}.")
        for first, second in (pair, pair[::-1]):
            if steps.setdefault((ord(first), ord(second)), round(cost * STEPS)) != round(cost * STEPS):
                raise HomoglyphError(f"costs: {first} and {second} are given two costs, but a cost holds both ways.")
    return np.array([(*pair, cost) for pair, cost in steps.items()], np.int32).reshape(-1, 3).T


@dataclass(frozen=True, eq=False)
class GlyphCosts:
    """The costs that a space of vectors gives, except for the user's `own`, which `checked_costs` makes."""

    space: GlyphSpace
    own: NDArray[np.int32]

    @classmethod
    def load(cls, model: PathLike | None = None, costs: PairCosts | None = None) -> "GlyphCosts":
        return cls(load_space(model), checked_costs(costs))

    def given(
        self, first: NDArray[np.int32], second: NDArray[np.int32]
    ) -> tuple[tuple[NDArray[np.intp], NDArray[np.intp]], NDArray[np.int32]]:
        """Where the user's own costs fall in a table of two sorted alphabets, and what they are."""
        rows, columns, steps = self.own[:, np.isin(self.own[0], first) & np.isin(self.own[1], second)]
        return (np.searchsorted(first, rows), np.searchsorted(second, columns)), steps

    def between(
        self, first: NDArray[np.int32], second: NDArray[np.int32], workers: int | None = None
    ) -> NDArray[np.uint8]:
        """As `substitution_costs`, for two sorted alphabets."""
        table = substitution_costs(self.space, first, second, workers)
        if self.own.size:
            cells, steps = self.given(first, second)
            table[cells] = steps
        return table
