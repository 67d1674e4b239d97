"""CCR-CLIP and its heirs: an encoder of descriptions, learned contrastively with the image network.

Each node paints a few channels onto the image network's grid, so a component learned in one place is known in another.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from homoglyph.recognition.forest import Forest, forest_of
from homoglyph.recognition.ids import MAX_SYMBOLS
from homoglyph_synth.train.zero_shot.base import Candidates, Recogniser
from homoglyph_synth.train.zero_shot.nodes import NodeTransformer, Places, Vocabulary, positions_in, rows_by_owner
from homoglyph_synth.train.zero_shot.recipe import RecogniserRecipe
from homoglyph_synth.train.zero_shot.samples import Batch

_LAYERS = 2
_FORGET_NAME, _FORGET_SYMBOL = 0.4, 0.03  # in training, so that unknown compounds and components are no surprise
_SHORTLIST = 12


class _Aligner(Recogniser):
    def __init__(self, recipe: RecogniserRecipe, vocabulary: Vocabulary) -> None:
        super().__init__(recipe, vocabulary)
        self.symbols = nn.Embedding(len(self.vocabulary), self.channels)
        nn.init.normal_(self.symbols.weight, std=0.3)
        self.transformer = NodeTransformer(self.channels, _LAYERS)
        self.ink, self.spread = nn.Linear(self.channels, recipe.width), nn.Linear(self.channels, self.side**2)
        self.head = nn.Linear(self.channels, recipe.width)

    def _embedded(self, symbols: list[str], forget: float) -> Tensor:
        numbers = self.tensor(self.vocabulary.numbers(symbols))
        return self.symbols(numbers * (torch.rand(len(numbers), device=numbers.device) >= forget * self.training))

    def _painted(self, forest: Forest, states: Tensor, spread: Tensor) -> Tensor:
        """Trees x cells x channels, flattened to unit vectors."""
        positions = positions_in(forest)
        places = self.tensor(forest.owners), self.tensor(positions)
        parts = torch.cat([spread.softmax(dim=1), self.ink(states).float()], dim=1)
        padded = parts.new_zeros(forest.count, positions.max() + 1, parts.shape[1]).index_put(places, parts)
        return functional.normalize((padded[..., : self.side**2].mT @ padded[..., self.side**2 :]).flatten(1).float())

    def _cosines(self, regions: Tensor, painted: Tensor) -> Tensor:
        return functional.normalize(self.head(regions).flatten(1).float()) @ painted.T

    def scores(self, glyphs: Tensor, index: Tensor) -> Tensor:
        return self._cosines(self.regions(glyphs), index)


class SequenceAligner(_Aligner):
    """The description is a string of tokens, each knowing only its position in it."""

    def __init__(self, recipe: RecogniserRecipe, vocabulary: Vocabulary) -> None:
        super().__init__(recipe, vocabulary)
        self.positions = nn.Embedding(2 * MAX_SYMBOLS + 1, self.channels)
        nn.init.normal_(self.positions.weight, std=0.2)

    def index(self, candidates: Candidates) -> Tensor:
        forest = forest_of(candidates.trees)
        positions, everyone = (
            self.tensor(positions_in(forest)),
            self.tensor(rows_by_owner(forest.owners)[forest.owners]),
        )
        tokens = self._embedded([node.symbol for node in forest.nodes], _FORGET_SYMBOL) + self.positions(positions)
        states = self.transformer(tokens, everyone)
        return self._painted(forest, states, self.spread(states).float())


class TreeAligner(_Aligner):
    """FT-CLIP, GRSTR: nodes attend to their parts and their parent, and know their places."""

    def __init__(self, recipe: RecogniserRecipe, vocabulary: Vocabulary) -> None:
        super().__init__(recipe, vocabulary)
        self.places = Places(self.channels)

    def _nodes(self, forest: Forest) -> tuple[Tensor, Tensor]:
        """Each node's state, and the log odds of its lying in each cell."""
        boxes = self.tensor(forest.boxes)
        tokens = self._embedded([node.symbol for node in forest.nodes], _FORGET_SYMBOL)
        tokens = tokens + self._embedded([node.name for node in forest.nodes], _FORGET_NAME)
        states = self.transformer(tokens + 0.3 * self.places(self.tensor(forest.slots), boxes), self.tensor(forest.kin))
        cells = (torch.arange(self.side, device=boxes.device) + 0.5) / self.side
        middles, reaches = (boxes[:, :2] + boxes[:, 2:]) / 2, 0.35 * (boxes[:, 2:] - boxes[:, :2]) + 0.06
        across, down = (-0.5 * ((cells - middles[..., None]) / reaches[..., None]) ** 2).unbind(1)
        return states, (down[:, :, None] + across[:, None]).flatten(1) + self.spread(states).float()

    def index(self, candidates: Candidates) -> Tensor:
        forest = forest_of(candidates.trees)
        return self._painted(forest, *self._nodes(forest))


@dataclass(frozen=True, eq=False)
class _Radicals:
    """`rows[c]` are candidate c's radicals, padded with -1; each has a unit vector and log chances of the cells."""

    painted: Tensor
    rows: Tensor
    vectors: Tensor
    cells: Tensor


class RegionAligner(TreeAligner):
    """Hi-GITA: for the best candidates as wholes, each radical also looks for its own region of the image."""

    def __init__(self, recipe: RecogniserRecipe, vocabulary: Vocabulary) -> None:
        super().__init__(recipe, vocabulary)
        self.radical, self.region = (nn.Linear(self.channels, 2 * recipe.width) for _ in range(2))

    def index(self, candidates: Candidates) -> _Radicals:
        forest = forest_of(candidates.trees)
        states, spread = self._nodes(forest)
        leaves = np.flatnonzero(forest.kin[:, 2] < 0)
        rows = rows_by_owner(forest.owners[leaves])
        vectors = functional.normalize(self.radical(states[leaves]).float())
        return _Radicals(
            self._painted(forest, states, spread), self.tensor(rows), vectors, spread[leaves].log_softmax(dim=1)
        )

    def _matches(self, regions: Tensor, index: _Radicals, shortlist: Tensor) -> Tensor:
        """For each glyph's shortlist, the mean over a candidate's radicals of a soft best cosine near its place."""
        rows = index.rows[shortlist]
        present = (rows >= 0).flatten(1)
        # Padding moves to the end of each glyph's list, where most of it can be cut.
        kept = present.int().argsort(dim=1, descending=True, stable=True)[:, : int(present.sum(dim=1).max())]
        radicals = rows.flatten(1).gather(1, kept).clamp(min=0)
        cosines = functional.embedding(radicals, index.vectors) @ functional.normalize(self.region(regions), dim=2).mT
        best = (10 * cosines.float() + functional.embedding(radicals, index.cells)).logsumexp(dim=2) / 10
        matches = best.new_zeros(present.shape).scatter(1, kept, best) * present
        return matches.view(rows.shape).sum(dim=2) / (rows >= 0).sum(dim=2)

    def scores(self, glyphs: Tensor, index: _Radicals) -> Tensor:
        regions = self.regions(glyphs)
        wholes = self._cosines(regions, index.painted).float()
        best, shortlist = wholes.topk(min(_SHORTLIST, wholes.shape[1]))
        return (wholes - 3).scatter(1, shortlist, best + 0.5 * self._matches(regions, index, shortlist))

    def loss(self, batch: Batch) -> Tensor:
        regions, index = self.regions(batch.glyphs), self.index(Candidates(batch.trees))
        wholes = self._cosines(regions, index.painted).float()
        shortlist = wholes.detach().scatter(1, batch.labels[:, None], 2.0).topk(min(_SHORTLIST, wholes.shape[1]))[1]
        matches, first = self._matches(regions, index, shortlist), torch.zeros_like(batch.labels)
        whole_loss = functional.cross_entropy(wholes / self.temperature, batch.labels)
        return whole_loss + 0.5 * functional.cross_entropy(matches / self.temperature, first)
