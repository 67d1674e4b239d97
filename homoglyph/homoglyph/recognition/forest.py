"""Description trees as flat arrays, a row a node, which is how the networks take them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from homoglyph.matching.strings import starts_of
from homoglyph.recognition.ids import ARITY, Node

OPERATORS = tuple(ARITY)
SLOTS = 1 + 3 * len(OPERATORS)

Region = tuple[float, float, float, float]
_WHOLE: Region = (0.0, 0.0, 1.0, 1.0)
_INSIDE: dict[str, Region] = {
    "⿴": (0.2, 0.2, 0.8, 0.8),
    "⿵": (0.2, 0.3, 0.8, 0.95),
    "⿶": (0.2, 0.05, 0.8, 0.75),
    "⿷": (0.25, 0.2, 0.95, 0.8),
    "⿸": (0.3, 0.3, 1.0, 1.0),
    "⿹": (0.0, 0.3, 0.7, 0.9),
    "⿺": (0.3, 0.0, 1.0, 0.8),
    "⿼": (0.05, 0.2, 0.75, 0.8),
    "⿽": (0.0, 0.0, 0.7, 0.7),
}
_AXES = {"⿰": 0, "⿲": 0, "⿱": 1, "⿳": 1}


@dataclass(frozen=True, eq=False)
class Forest:
    """Nodes in written order, tree after tree.

    `slots` say which part of which operator a node is, 0 for a root. `boxes` guess where it lies in the unit square.
    `kin` are the rows of itself, its parent and its three parts, -1 where there is none. `owners` number the trees.
    """

    nodes: list[Node]
    slots: NDArray[np.int64]
    boxes: NDArray[np.float32]
    kin: NDArray[np.int64]
    owners: NDArray[np.int64]

    @property
    def count(self) -> int:
        return int(self.owners[-1]) + 1


def _extent(tree: Node, axis: int) -> float:
    """How many components stand in a row along `axis`."""
    if not tree.parts:
        return 1.0
    extents = [_extent(part, axis) for part in tree.parts]
    return sum(extents) if _AXES.get(tree.symbol) == axis else max(extents) + 0.5 * (tree.symbol in _INSIDE)


def _shares(tree: Node) -> list[Region]:
    """Each part's box within its parent's."""
    if tree.symbol not in _AXES:
        return [_WHOLE, _INSIDE.get(tree.symbol, _WHOLE)][: len(tree.parts)]
    axis = _AXES[tree.symbol]
    sizes = [_extent(part, axis) ** 0.7 * _extent(part, 1 - axis) ** 0.2 for part in tree.parts]
    sizes[0] *= 0.75  # the first part is most often a narrowed radical
    cuts = [sum(sizes[:count]) / sum(sizes) for count in range(len(sizes) + 1)]
    return [(0.0, start, 1.0, end) if axis else (start, 0.0, end, 1.0) for start, end in pairwise(cuts)]


@lru_cache(maxsize=8192)
def _rows(tree: Node) -> NDArray[np.float32]:
    """For each node: its slot, its box, then its kin."""
    rows: list[list[float]] = []

    def add(node: Node, slot: int, box: Region, parent: int) -> int:
        row, (x, y, right, bottom) = len(rows), box
        rows.append([slot, *box, row, parent, -1, -1, -1])
        for place, (part, (x0, y0, x1, y1)) in enumerate(zip(node.parts, _shares(node), strict=True)):
            width, height = right - x, bottom - y
            inner = (x + x0 * width, y + y0 * height, x + x1 * width, y + y1 * height)
            rows[row][7 + place] = add(part, 1 + 3 * OPERATORS.index(node.symbol) + place, inner, row)
        return row

    add(tree, 0, _WHOLE, -1)
    return np.array(rows, np.float32)


def forest_of(trees: Sequence[Node]) -> Forest:
    parts = list(map(_rows, trees))
    sizes, rows = np.array([len(part) for part in parts]), np.concatenate(parts)
    owners = np.repeat(np.arange(len(parts)), sizes)
    kin = rows[:, 5:].astype(np.int64)
    kin = np.where(kin < 0, -1, kin + starts_of(sizes)[owners, None])
    nodes = [node for tree in trees for node in tree.walk()]
    return Forest(nodes, rows[:, 0].astype(np.int64), rows[:, 1:5].copy(), kin, owners)
