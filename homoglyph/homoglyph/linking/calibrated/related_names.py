"""The chance of a reading if it names something else with a related name: 大阪大学 beside 京都大学.

A relative keeps the key's name but for one stretch, where it has text of its own from the language model. The rest is
read through the same channel as a partner would be, so only that stretch can tell the two apart.
"""

import numpy as np

from homoglyph.kernels import kernel
from homoglyph.linking.calibrated.alignment_features import IN_CONTEXT, Letters
from homoglyph.linking.calibrated.alphabets import VARIANT
from homoglyph.linking.calibrated.channel import KEPT, START, STATES
from homoglyph.linking.calibrated.emissions import Emissions
from homoglyph.linking.channel import Table

# How a relative differs: by one character, by a member of the same series, by two, by any stretch, or by more or less.
SHAPE_NAMES = ("one", "series", "two", "replaced", "added", "removed")
SHAPES = len(SHAPE_NAMES)
_GO_ON = 0.6  # the chance that a stretch has another character
_SERIES_LENGTH = 4  # the members of a series that are in common use
_AT_AN_END = 0.4  # of the stretches added, the share at each end
_LEAST = 1e-30  # a relative that is so much less likely than a partner counts for no less, which keeps its log finite


@kernel
def weigh_relatives(
    w: Emissions, read: Letters, key: Letters, ahead: Table, lifts: Table, flow: Table, gaps: Table, logs: Table
) -> None:
    """Add to `logs`, for each shape, the log of a relative's chance over a partner's.

    `ahead`, `lifts` and `flow` are the pair HMM's. The flow into a cell, over the chance of all that remains from it,
    is the forward probability. So a stretch that opens there needs only its own chance, and `ahead` from its end.
    """
    n, m = len(read.letters), len(key.letters)
    one = series = two = replaced = added = removed = _LEAST
    members = 0
    for letter in key.letters:
        members += w.key_roles.series[letter] > 0
    gaps[:] = 0.0
    for i in range(n, -1, -1):
        # From each cell: fresh text to the stretch's end, and one fresh letter for one of the key. Then the next row's.
        writing, swapping, next_writing, next_swapping = (
            gaps[i % 2, 0],
            gaps[i % 2, 1],
            gaps[1 - i % 2, 0],
            gaps[1 - i % 2, 1],
        )
        fresh = read.chances[i, IN_CONTEXT] * lifts[i] if i < n else 0.0
        replacing = removing = 0.0
        for j in range(m, -1, -1):
            if i < n:
                writing[j] = fresh * ((1 - _GO_ON) * ahead[i + 1, j, KEPT] + _GO_ON * next_writing[j])
                swapping[j] = fresh * ahead[i + 1, j + 1, KEPT] if j < m else 0.0
            if j < m:
                replacing = (1 - _GO_ON) * writing[j + 1] + _GO_ON * replacing
                removing = (1 - _GO_ON) * ahead[i, j + 1, KEPT] + _GO_ON * removing
            forward = 0.0
            for state in range(STATES):
                if flow[i, j, state]:
                    forward += flow[i, j, state] / (ahead[i, j, state] + 1e-290)
            if not forward:
                continue
            both = i < n and j < m
            if both and w.looks.likeness[key.letters[j], read.letters[i]] >= VARIANT:
                continue  # a stretch opens where the names part
            forward *= 1 - key.chances[j, IN_CONTEXT] if j < m else 1.0  # where all names go on alike, none part
            added += forward * writing[j] * (_AT_AN_END if j in (0, m) else (1 - 2 * _AT_AN_END) / (m - 1))
            removed += forward * removing / m
            if both:
                one += forward * swapping[j] / m
                two += forward * fresh * next_swapping[j + 1] / max(m - 1, 1)
                replaced += forward * replacing / m
                if 0 < w.key_roles.series[key.letters[j]] == w.read_roles.series[read.letters[i]]:
                    series += forward * lifts[i] * ahead[i + 1, j + 1, KEPT] / (_SERIES_LENGTH * members)
    for shape, ratio in enumerate((one, series, two, replaced, added, removed)):
        logs[shape] += np.log(ratio / flow[0, 0, START])
