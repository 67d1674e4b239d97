"""What the families share: one interface, and one image network, so that they differ only in their method."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from homoglyph.recognition.ids import Node
from homoglyph_synth.train.networks import Regions
from homoglyph_synth.train.zero_shot.nodes import Vocabulary
from homoglyph_synth.train.zero_shot.recipe import RecogniserRecipe
from homoglyph_synth.train.zero_shot.samples import Batch


@dataclass(frozen=True, eq=False)
class Candidates:
    """`references` are drawings, N x 1 x size x size, and only font matching is given them."""

    trees: Sequence[Node]
    references: Tensor | None = None


class Recogniser(nn.Module, ABC):
    def __init__(self, recipe: RecogniserRecipe, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.vocabulary, self.regions = vocabulary, Regions(recipe.width)
        self.side, self.channels, self.temperature = recipe.size // 8, 4 * recipe.width, recipe.temperature

    @abstractmethod
    def index(self, candidates: Candidates) -> Any:
        """All that can be worked out about the candidates before an image is seen."""

    @abstractmethod
    def scores(self, glyphs: Tensor, index: Any) -> Tensor:
        """Glyphs x candidates; higher is likelier."""

    def loss(self, batch: Batch) -> Tensor:
        """By default each glyph must pick its own description out of the batch's."""
        scores = self.scores(batch.glyphs, self.index(Candidates(batch.trees, batch.references)))
        return functional.cross_entropy(scores.float() / self.temperature, batch.labels)

    def tensor(self, values: Any) -> Tensor:
        return torch.as_tensor(values, device=self.regions.stem.weight.device)
