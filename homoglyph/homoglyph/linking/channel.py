"""The channel: how a key becomes a reading, one move at a time. It is what a fit learns and a file stores."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Table = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Channel:
    """Weights that multiply.

    A move's weight is `moves[state] * by_kind[key's kind] * by_context[key's context] * by_char[key's character]`.
    Swapping in a character weighs `likeness[0]` by how alike the two look, times `parts[p, key's, reading's]` for each
    part; `likeness[1]` serves the halves of a split or merge. `by_char` rows are (code point, a weight for each move);
    `confusions` rows are (key's code point or NO_CHARACTER, reading's code point, times seen).
    """

    moves: Table
    by_kind: Table
    by_context: Table
    likeness: Table
    parts: Table
    by_char: Table
    confusions: Table

    def __repr__(self) -> str:
        return f"<Channel of {len(self.confusions):,} confusions>"
