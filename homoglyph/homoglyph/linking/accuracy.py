"""How good the links are, where the truth is known."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from homoglyph.errors import HomoglyphError
from homoglyph.linking.calibrated.normalisation import plain
from homoglyph.linking.joining import Join
from homoglyph.linking.records import NONE


@dataclass(frozen=True, eq=False)
class Accuracy:
    """Per left row: whether it has a partner, whether it was linked, and whether to a partner."""

    partnered: NDArray[np.bool_]
    linked: NDArray[np.bool_]
    right: NDArray[np.bool_]

    @property
    def rates(self) -> dict[str, tuple[int, int]]:
        """Each rate as its count and its total. Leaving a row that has no partner unmatched is accurate."""
        hits = int(self.right.sum())
        return {
            "accuracy": (hits + int((~self.partnered & ~self.linked).sum()), len(self.right)),
            "precision": (hits, int(self.linked.sum())),
            "recall": (hits, int(self.partnered.sum())),
        }

    def __str__(self) -> str:
        return ", ".join(
            f"{name} {hits / max(of, 1):.3f} ({hits:,} of {of:,})" for name, (hits, of) in self.rates.items()
        )


def accuracy(joined: Join, truth: str) -> Accuracy:
    """The left table's `truth` is compared with the right's column of that name, or else its first linking one."""
    try:
        column = joined.right.frame.find(truth)
    except HomoglyphError:
        column = joined.right.on[0]
    wanted, keys = plain(joined.left.frame.texts(truth)), plain(joined.right.frame.texts(column))
    present, links = set(keys) - {""}, joined.links[:, 0]
    partnered = np.array([value in present for value in wanted])
    right = np.array([link != NONE and keys[link] == value for link, value in zip(links.tolist(), wanted, strict=True)])
    return Accuracy(partnered, links != NONE, right & partnered)
