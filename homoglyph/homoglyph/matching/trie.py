"""Keys as a trie, flattened in the order of a walk, so that shared beginnings are aligned once.

An alignment scores the same read backwards, so keys that share more at their ends (股份有限公司) go in reversed.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from homoglyph.kernels import kernel, threaded
from homoglyph.matching.strings import Strings, starts_of

_SAMPLE = 3000  # keys enough to tell which direction shares more
_GROUP_LETTERS = 20_000
_FEW_GROUPS = 4  # not worth starting threads for
AHEAD = 12  # nodes between asking for a letter's gains and using them


@dataclass(frozen=True, eq=False)
class Trie:
    """Per node: its letter, its depth from 1, and the first key that ends there or -1. Per key: its next duplicate.

    `letters` runs on for `AHEAD` zeros, so that a walk may look ahead.
    """

    letters: NDArray[np.int32]
    depths: NDArray[np.int32]
    ends: NDArray[np.int32]
    duplicates: NDArray[np.int32]
    backwards: bool


@kernel
def _grow(
    keys: tuple[NDArray[np.int32], NDArray[np.int64], int, bool],
    members: NDArray[np.int64],
    slots: NDArray[np.int32],
    nodes: NDArray[np.int32],
    duplicates: NDArray[np.int32],
) -> int:
    """Fill `nodes` with (parent, letter, key), parents first; node 0 is the root. `slots` is an empty hash table."""
    letters, starts, blank, backwards = keys
    count, mask = 1, len(slots) - 1
    for member in range(len(members) - 1, -1, -1):
        key = members[member]
        first, length, node = starts[key], starts[key + 1] - starts[key], 0
        for place in range(max(length, 1)):  # the empty key is one blank, which gains nothing
            letter = letters[first + (length - 1 - place if backwards else place)] if length else blank
            slot = ((node * 0x9E3779B1 + letter * 0x85EBCA77) >> 7) & mask
            while slots[slot] and (nodes[slots[slot], 0] != node or nodes[slots[slot], 1] != letter):
                slot = (slot + 1) & mask
            if not slots[slot]:
                slots[slot], nodes[count, 0], nodes[count, 1], nodes[count, 2] = count, node, letter, -1
                count += 1
            node = slots[slot]
        duplicates[key], nodes[node, 2] = nodes[node, 2], key
    return count


@kernel
def _flatten(nodes: NDArray[np.int32], count: int, walk: NDArray[np.int32]) -> None:
    """Write each node's letter, depth and key at its place in a depth-first walk. Columns 3 to 5 are scratch."""
    size, free, depth = 3, 4, 5
    for node in range(count):
        nodes[node, size], nodes[node, free], nodes[node, depth] = 1, 0, 0
    for node in range(count - 1, 0, -1):
        nodes[nodes[node, 0], size] += nodes[node, size]
    for node in range(1, count):
        parent = nodes[node, 0]
        place = nodes[parent, free]
        nodes[parent, free], nodes[node, free] = place + nodes[node, size], place + 1
        nodes[node, depth] = nodes[parent, depth] + 1
        walk[0, place], walk[1, place], walk[2, place] = nodes[node, 1], nodes[node, depth], nodes[node, 2]


def _built(keys: Strings, backwards: bool, workers: int | None) -> Trie:
    """Keys are entered a group of first letters at a time, so that the hash table stays in the processor's cache."""
    blank, lengths = len(keys.alphabet), keys.lengths
    firsts = np.full(len(keys), blank, np.int32)
    firsts[lengths > 0] = keys.letters[(keys.starts[1:] - 1 if backwards else keys.starts[:-1])[lengths > 0]]
    letters_under = np.bincount(firsts, np.maximum(lengths, 1)).astype(np.int64)
    group_of = (starts_of(letters_under)[:-1] // _GROUP_LETTERS).astype(np.uint16)
    groups = np.split(np.argsort(group_of[firsts], kind="stable"), np.bincount(group_of[firsts]).cumsum()[:-1])
    sizes = np.bincount(group_of, letters_under).astype(np.int64).tolist()
    duplicates = np.empty(len(keys), np.int32)

    def walk_of(group: int) -> NDArray[np.int32]:
        slots, nodes = (
            np.zeros(1 << (sizes[group] * 3 // 2).bit_length(), np.int32),
            np.empty((sizes[group] + 1, 6), np.int32),
        )
        count = _grow((keys.letters, keys.starts, blank, backwards), groups[group], slots, nodes, duplicates)
        walk = np.empty((3, count - 1), np.int32)
        _flatten(nodes, count, walk)
        return walk

    numbers = range(len(groups))
    walks = threaded(walk_of, numbers, workers) if len(groups) > _FEW_GROUPS else map(walk_of, numbers)
    letters, depths, ends = np.hstack([*walks, np.zeros((3, AHEAD), np.int32)])
    return Trie(letters, depths[:-AHEAD], ends[:-AHEAD], duplicates, backwards)


def build_trie(keys: Strings, workers: int | None = None) -> Trie:
    backwards = False
    if len(keys) > _SAMPLE:
        sample = keys.take(np.arange(0, len(keys), len(keys) // _SAMPLE))
        backwards = len(_built(sample, True, workers).ends) < len(_built(sample, False, workers).ends)
    return _built(keys, backwards, workers)
