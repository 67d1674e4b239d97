"""A transformer over the nodes of descriptions, read as sequences or as trees."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from homoglyph.matching.strings import starts_of
from homoglyph.recognition.forest import OPERATORS, SLOTS, Forest
from homoglyph.recognition.ids import Node

_HEADS = 4
_WAVES = 6


class Vocabulary:
    """Numbers for symbols. 0 stands for any that training did not meet."""

    def __init__(self, symbols: Sequence[str]) -> None:
        self.symbols = ["", *symbols]
        self._numbers = {symbol: number for number, symbol in enumerate(self.symbols)}

    def __len__(self) -> int:
        return len(self.symbols)

    def numbers(self, symbols: Iterable[str]) -> list[int]:
        return [self._numbers.get(symbol, 0) for symbol in symbols]


def vocabulary_of(trees: Sequence[Node], *, inner_names: bool) -> Vocabulary:
    """The operators and components; with `inner_names`, also the compounds that two or more of `trees` contain."""
    symbols = {*OPERATORS, *(component for tree in trees for component in tree.components)}
    if inner_names:
        uses = Counter(name for tree in trees for name in {node.name for node in tree.walk()} if name)
        symbols |= {name for name, count in uses.items() if count > 1}
    return Vocabulary(sorted(symbols))


def positions_in(forest: Forest) -> NDArray[np.int64]:
    """Each node's position in its own description."""
    return np.arange(len(forest.owners)) - starts_of(np.bincount(forest.owners))[forest.owners]


def rows_by_owner(owners: NDArray[np.int64]) -> NDArray[np.int64]:
    """For each owner, its rows of the sorted `owners`, padded with -1."""
    counts = np.bincount(owners)
    steps = np.arange(counts.max())
    return np.where(steps < counts[:, None], starts_of(counts)[:-1, None] + steps, -1)


class Places(nn.Module):
    """What a node knows of its place: which part of which operator it is, and where its box lies."""

    def __init__(self, dimensions: int) -> None:
        super().__init__()
        self.slots = nn.Embedding(SLOTS, dimensions)
        self.boxes = nn.Linear(4 * _WAVES, dimensions)

    def forward(self, slots: Tensor, boxes: Tensor) -> Tensor:
        waves = torch.cos(boxes[:, :, None] * torch.arange(1, _WAVES + 1, device=boxes.device) * torch.pi / 2)
        return 0.5 * self.slots(slots) + self.boxes(waves.flatten(1))


class _Block(nn.Module):
    """Each node attends to the rows listed for it, so trees of any size share a batch without padding."""

    def __init__(self, dimensions: int) -> None:
        super().__init__()
        self.attend = nn.Sequential(nn.LayerNorm(dimensions), nn.Linear(dimensions, 3 * dimensions))
        self.merge = nn.Linear(dimensions, dimensions)
        self.think = nn.Sequential(
            nn.LayerNorm(dimensions),
            nn.Linear(dimensions, 2 * dimensions),
            nn.ReLU(),
            nn.Linear(2 * dimensions, dimensions),
        )

    def forward(self, states: Tensor, kin: Tensor) -> Tensor:
        queries, keys, values = self.attend(states).float().unflatten(1, (3, _HEADS, -1)).unbind(1)
        keys, values = (
            each.index_select(0, kin.clamp(min=0).flatten()).unflatten(0, kin.shape) for each in (keys, values)
        )
        odds = (queries[:, None] * keys).sum(dim=3) / queries.shape[2] ** 0.5 - 1e4 * (kin < 0)[:, :, None]
        states = states + self.merge((odds.softmax(dim=1)[..., None] * values).sum(dim=1).flatten(1))
        return states + self.think(states)


class NodeTransformer(nn.Module):
    def __init__(self, dimensions: int, layers: int) -> None:
        super().__init__()
        self.hidden = nn.ModuleList(_Block(dimensions) for _ in range(layers))
        self.norm = nn.LayerNorm(dimensions)

    def forward(self, states: Tensor, kin: Tensor) -> Tensor:
        for block in self.hidden:
            states = block(states, kin)
        return self.norm(states)
