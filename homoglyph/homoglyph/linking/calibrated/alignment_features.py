"""What a pair's alignments are like: how much is kept, and whether what differs looks like damage or like words."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from homoglyph.kernels import kernel
from homoglyph.linking.calibrated.alphabets import BANDS, HALF, SAME, SPECK, VARIANT
from homoglyph.linking.calibrated.channel import DROP, FLAWLESS, INSERT, KEEP, MERGE, SPLIT, START, STOP, SWAP
from homoglyph.linking.calibrated.emissions import Emissions
from homoglyph.linking.channel import Table

_SIDE = (
    "letters",
    "specks",
    "rare",
    "surprise",
    "support",
    "supported",
    "predictable",
    "first",
    "last",
    "in_words",
    "loose",
)
# Expected counts over the alignments, and the key's chance of being read without a flaw.
# The last two groups are of the letters that differ, in the reading and the key.
NAMES = (
    *(
        "kept",
        "kept_variants",
        "kept_surprise",
        "kept_surprise_alone",
        "kept_key_surprise",
        "kept_surprise_apart",
        "kept_in_words",
    ),
    *("swaps_twin", "swaps_alike", "swaps_faint", "swaps_unlike", "swap_costs", "swaps_across_scripts"),
    *("swaps_in_series", "swap_plausibility", "insertions", "drops", "halves", "flawless_chance"),
    *(f"{side}_{name}" for side in ("read", "key") for name in _SIDE),
)
COUNT = len(NAMES)
_KEPT, _SWAPS, _GAPS, _READ, _KEY = 0, 7, 15, 19, 19 + len(_SIDE)
_SUPPORT = 1.5  # nats by which its context must raise a letter's chance to be said to support it


# The columns of a table of chances. Per place: its letter's chance under the language model in context, alone, and in
# context apart from the name's likely other readings; and how many pairs of the lexicon it makes.
IN_CONTEXT, ALONE, APART, IN_WORDS = range(4)


class Letters(NamedTuple):
    """The stretch of one name that is compared, and its `chances`, as places x those four."""

    letters: NDArray[np.int32]
    chances: NDArray[np.float32]


@kernel
def _note_difference(name: Letters, parts: NDArray[np.uint8], at: int, amount: float, counts: Table) -> None:
    letter, support = name.letters[at], np.log(name.chances[at, IN_CONTEXT] / name.chances[at, ALONE])
    counts[0] += amount
    counts[1] += amount * (parts[0, letter] == SPECK)
    counts[2] += amount * (parts[1, letter] > 0)
    counts[3] -= amount * np.log(name.chances[at, ALONE])
    counts[4] += amount * support
    counts[5] += amount * (support > _SUPPORT)
    counts[6] += amount * name.chances[at, IN_CONTEXT]
    counts[7] += amount * (at == 0)
    counts[8] += amount * (at == len(name.letters) - 1)
    counts[9] += amount * name.chances[at, IN_WORDS]
    counts[10] += amount * (name.chances[at, IN_WORDS] == 0)


@kernel
def count_features(
    w: Emissions, read: Letters, key: Letters, rates: Table, taken: Table, total: float, counts: Table
) -> None:
    """`taken[i, j, move]` is how much of a `total` flow made each move at each cell."""
    n, m, looks = len(read.letters), len(key.letters), w.looks
    counts[:] = 0.0
    counts[_GAPS + 3] = rates[m, FLAWLESS, STOP]
    for j in range(m):
        counts[_GAPS + 3] *= rates[j, FLAWLESS if j else START, KEEP]
    for i in range(n + 1):
        for j in range(m + 1):
            moved = 0.0
            for move in range(STOP):
                moved += taken[i, j, move]
            if not moved:
                continue
            kept, swapped = taken[i, j, KEEP] / total, taken[i, j, SWAP] / total
            if kept > 0:
                counts[_KEPT] += kept
                counts[_KEPT + 1] += kept * (looks.likeness[key.letters[j], read.letters[i]] == VARIANT)
                counts[_KEPT + 2] -= kept * np.log(read.chances[i, IN_CONTEXT])
                counts[_KEPT + 3] -= kept * np.log(read.chances[i, ALONE])
                counts[_KEPT + 4] -= kept * np.log(key.chances[j, IN_CONTEXT])
                counts[_KEPT + 5] -= kept * np.log(read.chances[i, APART])
                counts[_KEPT + 6] += kept * read.chances[i, IN_WORDS]
            if swapped > 0:
                here, there = read.letters[i], key.letters[j]
                alike = looks.likeness[there, here]
                cost = 0.0 if VARIANT <= alike <= SAME else 0.5 if alike == HALF else alike % BANDS / BANDS
                counts[_SWAPS + min(max(int(5 * cost) - 1, 0), 3)] += swapped
                counts[_SWAPS + 4] += swapped * cost
                counts[_SWAPS + 5] += swapped * (looks.key_parts[0, there] != looks.read_parts[0, here])
                counts[_SWAPS + 6] += swapped * (0 < w.key_roles.series[there] == w.read_roles.series[here])
                counts[_SWAPS + 7] -= swapped * np.log(min(read.chances[i, IN_CONTEXT], key.chances[j, IN_CONTEXT]))
            inserted, dropped = taken[i, j, INSERT] / total, taken[i, j, DROP] / total
            counts[_GAPS] += inserted
            counts[_GAPS + 1] += dropped
            counts[_GAPS + 2] += (taken[i, j, SPLIT] + taken[i, j, MERGE]) / total
            if swapped + inserted > 0:
                _note_difference(read, looks.read_parts, i, swapped + inserted, counts[_READ:_KEY])
            if swapped + dropped > 0:
                _note_difference(key, looks.key_parts, j, swapped + dropped, counts[_KEY:])
