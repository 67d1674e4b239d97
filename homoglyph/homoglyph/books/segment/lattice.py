"""The best way to lay a line's characters on the pieces of its ink.

A strip of ink is chopped into atoms at every plausible cut, and a segment is a run of atoms that could be one glyph.
A path walks the atoms and the characters together. At each step it lays a character on a segment, leaves a segment
unread, passes an atom as dirt, or passes a character as invented.
"""

import numpy as np
from numpy.typing import NDArray

from homoglyph.kernels import kernel

NONE = -1
_DIRT, _INVENTED = -1, -2


@kernel
def best_path(
    first: NDArray[np.int64],
    after: NDArray[np.int64],
    laid: NDArray[np.float64],
    unread: NDArray[np.float64],
    dirt: NDArray[np.float64],
    invented: NDArray[np.float64],
) -> tuple[float, NDArray[np.int64]]:
    """The highest total score, and its steps as rows of (segment, character), with NONE for the missing side.

    Segment `s` covers atoms `first[s]` to `after[s] - 1`; segments are sorted by `first`. `laid` is
    (segments, characters); `unread` has a score for each segment, `dirt` each atom, `invented` each character.
    """
    atoms, chars, segments = len(dirt), len(invented), len(first)
    score = np.full((atoms + 1, chars + 1), -np.inf)
    move = np.zeros((atoms + 1, chars + 1), np.int64)  # _DIRT, _INVENTED, or twice the segment, plus 1 if it is read
    score[0, 0] = 0.0
    segment = 0
    for atom in range(atoms + 1):
        for char in range(chars):
            if score[atom, char] + invented[char] > score[atom, char + 1]:
                score[atom, char + 1] = score[atom, char] + invented[char]
                move[atom, char + 1] = _INVENTED
        if atom == atoms:
            break
        for char in range(chars + 1):
            if score[atom, char] + dirt[atom] > score[atom + 1, char]:
                score[atom + 1, char] = score[atom, char] + dirt[atom]
                move[atom + 1, char] = _DIRT
        while segment < segments and first[segment] == atom:
            end = after[segment]
            for char in range(chars + 1):
                if score[atom, char] + unread[segment] > score[end, char]:
                    score[end, char] = score[atom, char] + unread[segment]
                    move[end, char] = 2 * segment
                if char < chars and score[atom, char] + laid[segment, char] > score[end, char + 1]:
                    score[end, char + 1] = score[atom, char] + laid[segment, char]
                    move[end, char + 1] = 2 * segment + 1
            segment += 1

    steps = np.full((atoms + chars, 2), NONE, np.int64)
    atom, char, step = atoms, chars, atoms + chars
    while atom > 0 or char > 0:
        last = move[atom, char]
        if last == _DIRT:
            atom -= 1
            continue
        step -= 1
        if last != _INVENTED:
            steps[step, 0] = last // 2
            atom = first[last // 2]
        if last == _INVENTED or last % 2:
            char -= 1
            steps[step, 1] = char
    return score[atoms, chars], steps[step:]


@kernel
def regrets(
    first: NDArray[np.int64], after: NDArray[np.int64], scores: NDArray[np.float64], dirt: NDArray[np.float64]
) -> NDArray[np.float64]:
    """How far the best way through each segment falls short of the best way of all, whatever the characters are."""
    atoms, segments = len(dirt), len(first)
    ahead, behind = np.full(atoms + 1, -np.inf), np.full(atoms + 1, -np.inf)
    ahead[0] = behind[atoms] = 0.0
    segment = 0
    for atom in range(atoms):
        ahead[atom + 1] = max(ahead[atom + 1], ahead[atom] + dirt[atom])
        while segment < segments and first[segment] == atom:
            ahead[after[segment]] = max(ahead[after[segment]], ahead[atom] + scores[segment])
            segment += 1
    regret = np.empty(segments, np.float64)
    for atom in range(atoms - 1, -1, -1):
        behind[atom] = behind[atom + 1] + dirt[atom]
        while segment > 0 and first[segment - 1] == atom:
            segment -= 1
            behind[atom] = max(behind[atom], behind[after[segment]] + scores[segment])
            regret[segment] = ahead[atoms] - ahead[atom] - scores[segment] - behind[after[segment]]
    return regret
