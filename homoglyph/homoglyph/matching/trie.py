"""Keys as a trie, flattened in the order of a walk, so that shared beginnings are aligned once.

An alignment scores the same read backwards, so keys that share more at their ends (股份有限公司) go in reversed.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from homoglyph.kernels import kernel
from homoglyph.matching.strings import Strings

_SAMPLE = 3000  # keys enough to tell which direction shares more


@dataclass(frozen=True, eq=False)
class Trie:
    """Per node: its letter, its depth from 1, and the first key that ends there or -1. Per key: its next duplicate."""

    letters: NDArray[np.int32]
    depths: NDArray[np.int32]
    ends: NDArray[np.int32]
    duplicates: NDArray[np.int32]
    backwards: bool


@kernel
def _grow(
    letters: NDArray[np.int32],
    starts: NDArray[np.int64],
    blank: int,
    backwards: bool,
    slots: NDArray[np.int32],
    nodes: NDArray[np.int32],
    duplicates: NDArray[np.int32],
) -> int:
    """Fill `nodes` with (parent, letter, key + 1), parents first; node 0 is the root. `slots` is a hash table."""
    count, mask = 1, len(slots) - 1
    for key in range(len(starts) - 2, -1, -1):
        first, length, node = starts[key], starts[key + 1] - starts[key], 0
        for place in range(max(length, 1)):  # the empty key is one blank, which gains nothing
            letter = letters[first + (length - 1 - place if backwards else place)] if length else blank
            slot = ((node * 0x9E3779B1 + letter * 0x85EBCA77) >> 7) & mask
            while slots[slot] and (nodes[slots[slot], 0] != node or nodes[slots[slot], 1] != letter):
                slot = (slot + 1) & mask
            if not slots[slot]:
                slots[slot], nodes[count, 0], nodes[count, 1] = count, node, letter
                count += 1
            node = slots[slot]
        duplicates[key], nodes[node, 2] = nodes[node, 2] - 1, key + 1
    return count


@kernel
def _flatten(nodes: NDArray[np.int32], scratch: NDArray[np.int32], walk: NDArray[np.int32]) -> None:
    """Write each node's letter, depth and key at its place in a depth-first walk."""
    sizes, free, depths = scratch[0], scratch[1], scratch[2]
    for node in range(len(nodes) - 1, 0, -1):
        sizes[node] += 1
        sizes[nodes[node, 0]] += sizes[node]
    for node in range(1, len(nodes)):
        parent = nodes[node, 0]
        place = free[parent]
        free[parent], free[node], depths[node] = place + sizes[node], place + 1, depths[parent] + 1
        walk[0, place], walk[1, place], walk[2, place] = nodes[node, 1], depths[node], nodes[node, 2] - 1


def _nodes(keys: Strings, backwards: bool) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    most = len(keys.letters) + len(keys) + 1
    nodes, duplicates = np.zeros((most, 3), np.int32), np.empty(len(keys), np.int32)
    slots = np.zeros(1 << (most * 5 // 4).bit_length(), np.int32)
    return nodes[
        : _grow(keys.letters, keys.starts, len(keys.alphabet), backwards, slots, nodes, duplicates)
    ], duplicates


def build_trie(keys: Strings) -> Trie:
    backwards = False
    if len(keys) > _SAMPLE:
        sample = keys.take(np.arange(0, len(keys), len(keys) // _SAMPLE))
        backwards = len(_nodes(sample, True)[0]) < len(_nodes(sample, False)[0])
    nodes, duplicates = _nodes(keys, backwards)
    walk = np.empty((3, len(nodes) - 1), np.int32)
    _flatten(nodes, np.zeros((3, len(nodes)), np.int32), walk)
    return Trie(walk[0], walk[1], walk[2], duplicates, backwards)
