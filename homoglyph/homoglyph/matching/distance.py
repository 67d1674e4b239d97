"""The homoglyph distance between two strings."""

import numpy as np
from numpy.typing import NDArray

from homoglyph.files import PathLike
from homoglyph.kernels import kernel
from homoglyph.matching.costs import STEPS, GlyphCosts, PairCosts, Weights
from homoglyph.matching.strings import as_texts
from homoglyph.text.scripts import code_points


@kernel
def _cheapest(
    a: NDArray[np.intp], b: NDArray[np.intp], costs: NDArray[np.uint8], weights: tuple[float, float, float]
) -> float:
    """In steps. Only one row is kept: unlike `align`, this needs no path, so length is no limit."""
    substitution, insertion, deletion = weights
    row = np.empty(len(b) + 1)
    for j in range(len(b) + 1):
        row[j] = j * insertion
    for i in range(len(a)):
        diagonal, row[0] = row[0], (i + 1) * deletion
        for j in range(len(b)):
            best = min(diagonal + substitution * costs[a[i], b[j]], row[j + 1] + deletion, row[j] + insertion)
            diagonal, row[j + 1] = row[j + 1], best
    return row[len(b)]


def distance(
    a: str,
    b: str,
    *,
    substitution: float = 1.0,
    insertion: float = 1.0,
    deletion: float = 1.0,
    costs: PairCosts | None = None,
    model: PathLike | None = None,
) -> float:
    """The cheapest way to edit `a` into `b`, where swapping look-alikes costs little.

    A substitution costs `substitution` times one minus the cosine of the two glyphs, held within 0 to 1 and rounded
    to hundredths. `costs` replaces that for the pairs that it names, both ways. Text is compared as given, code point
    by code point.

    >>> distance("未", "末") < distance("未", "川")
    True
    >>> distance("未来", "末来", costs={("末", "未"): 0.5})
    0.5
    """
    Weights(substitution, insertion, deletion)
    (first, a_letters), (second, b_letters) = (
        np.unique(code_points(text), return_inverse=True) for text in as_texts([a, b], "(a, b)")
    )
    table = GlyphCosts.load(model, costs).between(first, second)
    weights = float(substitution), float(insertion * STEPS), float(deletion * STEPS)
    return _cheapest(a_letters, b_letters, table, weights) / STEPS
