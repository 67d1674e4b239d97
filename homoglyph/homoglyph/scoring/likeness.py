"""How alike two symbols look, and the costs that make an alignment pair those that do."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from homoglyph.files import PathLike
from homoglyph.glyphs.space import GlyphSpace, load_space
from homoglyph.kernels import kernel
from homoglyph.matching.align import Codes
from homoglyph.scoring.symbols import Alphabet
from homoglyph.text.scripts import code_points, level

# So small that likeness only chooses among the shortest alignments, and never makes one longer.
_TIE_BREAK = 1e-4
GAP_COST = 1 + _TIE_BREAK / 2
LOOK_ALIKE_RANK = 0.99


@dataclass(frozen=True)
class Likeness:
    alphabet: Alphabet
    model: PathLike | None

    @cached_property
    def _directions(self) -> tuple[NDArray[np.int8], NDArray[np.float64]]:
        directions = load_space(self.model).directions(self.alphabet.base_codes)
        lengths = np.sqrt(np.einsum("ij,ij->i", directions, directions), dtype=np.float64)
        return directions.astype(np.int8), 1 / np.maximum(lengths, 1)

    def between(self, x: Codes, y: Codes) -> NDArray[np.float64]:
        """The glyphs' cosine; 1 for two forms of a character or two spaces; -1 for a space and anything else."""
        found = np.empty(len(x))
        compare_symbols(x, y, *self._directions, self.alphabet.same_form, self.alphabet.is_space, found)
        return found

    def pairing_costs(self, x: Codes, y: Codes) -> NDArray[np.float64]:
        return (1 + _TIE_BREAK - _TIE_BREAK * self.between(x, y)) * (x != y)

    def look_alike(self, x: Codes, y: Codes) -> NDArray[np.bool_]:
        return self.between(x, y) >= _threshold(load_space(self.model))


@lru_cache(maxsize=4)
def _threshold(space: GlyphSpace) -> float:
    """The cosine that few pairs of common characters reach, so that it means the same in any model."""
    vectors = space.vectors(code_points(level("ja", 1)[::5]))
    vectors = vectors[vectors.any(axis=1)]
    if len(vectors) < 50:  # a model of some other script
        vectors = space.vectors(space.codes[:: len(space.codes) // 600 + 1])
    return float(np.quantile((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)], LOOK_ALIKE_RANK))


@kernel
def compare_symbols(
    x: Codes,
    y: Codes,
    directions: NDArray[np.int8],
    scales: NDArray[np.float64],
    same_form: Codes,
    is_space: NDArray[np.bool_],
    found: NDArray[np.float64],
) -> None:
    for k in range(len(x)):
        a, b = x[k], y[k]
        if is_space[a] or is_space[b]:
            found[k] = 1.0 if is_space[a] and is_space[b] else -1.0
        elif same_form[a] == same_form[b]:
            found[k] = 1.0
        else:
            first, second = directions[a], directions[b]
            dot = np.int32(0)
            for axis in range(len(first)):
                dot = np.int32(dot + np.int32(first[axis]) * np.int32(second[axis]))
            found[k] = dot * scales[a] * scales[b]
