"""A check of the probabilities against decoys, as in the target-decoy searches of proteomics.

A surely linked row without its partner is a row that has none, and what it then finds is what those find. Where the
decoys find more near misses than the probabilities allow for, the tables have more related names than the calibrator
expects, and damaged links lose some nats. Finding fewer shows little, since decoys are well read and so meet fewer
chance likenesses than other rows do.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from homoglyph.linking.channel import Table

_MOST_LOST = 3.0  # nats
_SPREAD = 1.0  # nats by which tables are thought to differ, before their decoys are seen


class NearMisses(NamedTuple):
    """Rows x candidates: log `odds` at even odds of a partner, and which are of the kind that is being `checked`."""

    odds: Table
    checked: NDArray[np.bool_]

    def found(self) -> Table:
        """For each row, from 0 to 1, how surely it would seem to have a partner of that kind."""
        odds = (np.exp(self.odds.clip(max=60)) * self.checked).sum(axis=1)
        return odds / (1 + odds)


def decoy_shift(
    rows: NearMisses, beliefs: NDArray[np.float32], covered: Table, decoys: NearMisses, shift: float
) -> float:
    """The nats to add to the checked links, so that rows with no partner find as many near misses as the decoys do.

    The `beliefs` in the rows' candidates were formed at this `shift`. Decoys come from the families that the right
    table has, so a row counts as far as its own is `covered`.
    """
    shifts = np.linspace(-_MOST_LOST, 0, 61)
    doubtful = (beliefs * rows.checked).sum(axis=1, dtype=np.float64)
    unmatched = (1 - beliefs.sum(axis=1, dtype=np.float64)).clip(1e-9)
    unmatched = unmatched / (1 + doubtful * np.expm1(shifts[:, None] - shift)).clip(1e-9)
    unmatched *= covered * unmatched[0].sum() / (unmatched[0] @ covered)
    counts = unmatched.sum(axis=1)
    # A few decoys that stand for many rows are a noisy count.
    surplus = (unmatched @ rows.found() - decoys.found().mean() * counts) / np.maximum(counts / len(decoys.odds), 1)
    return float(shifts[np.abs(surplus - shifts / _SPREAD**2).argmin()])
