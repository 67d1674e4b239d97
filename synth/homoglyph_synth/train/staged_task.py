"""Learning an image encoder in stages, the later ones with hard negatives."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from hashlib import sha256

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.optim import Optimizer

from homoglyph.errors import HomoglyphError
from homoglyph_synth.train import checkpoints
from homoglyph_synth.train.glyph_set import GlyphSet
from homoglyph_synth.train.loop import best_device, half_precision, seeded
from homoglyph_synth.train.losses import NormalisedSoftmax, SupervisedContrastive
from homoglyph_synth.train.networks import build_network
from homoglyph_synth.train.optimising import optimisers_for, rate_share
from homoglyph_synth.train.recipe import Stage, Staged

_EMBED_BATCH = 128


def in_parts(rows: NDArray[np.intp]) -> list[NDArray[np.intp]]:
    return np.array_split(rows, math.ceil(len(rows) / _EMBED_BATCH))


def as_ink(prepared: NDArray[np.uint8]) -> Tensor:
    """Prepared glyphs as a network takes them: N x 1 x size x size, ink 1 and paper 0."""
    return torch.tensor(prepared)[:, None] / 255


class StagedTask(ABC):
    """A `loop.Task`. An epoch goes through the `anchors`, each of which has other classes as its hard negatives."""

    def __init__(self, recipe: Staged, classes: int, anchors: int) -> None:
        if recipe.loss.kind == "contrastive" and min(stage.views for stage in recipe.stages) < 2:
            raise HomoglyphError("stages.views must be 2 or more with the contrastive loss.")
        self._staged, self.device = recipe, best_device()
        self.digest = sha256(recipe.model_dump_json(exclude={"export", "validate_every"}).encode()).hexdigest()
        self.stage_steps = [math.ceil(s.epochs * anchors * s.views / s.batch) for s in recipe.stages]
        self.steps = sum(self.stage_steps)

        seeded(recipe.seed)
        network = build_network(recipe.network)
        if recipe.network.start_from is not None:
            checkpoints.restore(recipe.network.start_from / checkpoints.BEST, network, part="network")
        if recipe.loss.kind == "softmax":
            objective = NormalisedSoftmax(classes, network.dimensions, recipe.loss.temperature)
        else:
            objective = SupervisedContrastive(recipe.loss.temperature)
        self.model = nn.ModuleDict({"network": network, "objective": objective})
        # Hard negatives are mined as a stage begins. As a buffer they are in its checkpoints.
        most = min(max(stage.hard_negatives for stage in recipe.stages), classes - 1)
        self.model.register_buffer("neighbours", torch.zeros(anchors, most, dtype=torch.long))
        self.model.to(self.device)
        self.optimisers: Sequence[Optimizer] = optimisers_for(self.model, recipe.optimiser)

    @abstractmethod
    def batch(self, stage: Stage, rng: np.random.Generator) -> tuple[Tensor, NDArray[np.intp]]:
        """Augmented glyphs and their classes."""

    @abstractmethod
    def anchors_and_classes(self) -> tuple[Tensor, Tensor, NDArray[np.intp]]:
        """The vectors of the anchors, those of the classes, and each anchor's own class."""

    @abstractmethod
    def validate(self) -> float: ...

    def _stage_at(self, step: int) -> tuple[Stage, int, int]:
        """The stage, the steps taken in it, and all its steps."""
        for stage, steps in zip(self._staged.stages, self.stage_steps, strict=True):
            if step < steps:
                return stage, step, steps
            step -= steps
        raise IndexError(step)

    def rate_share(self, step: int) -> float:
        stage, taken, steps = self._stage_at(step)
        return rate_share(self._staged.optimiser, stage.epochs * taken / steps, stage.epochs)

    def with_negatives(
        self, stage: Stage, chances: NDArray[np.float64], own: NDArray[np.intp], rng: np.random.Generator
    ) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """A batch's anchors, drawn by `chances`; and its classes: each anchor's `own`, then its hard negatives."""
        count = max(stage.batch // stage.views, 2)
        anchors = rng.choice(len(chances), math.ceil(count / (1 + stage.hard_negatives)), p=chances)
        negatives = self.model.neighbours[anchors, : stage.hard_negatives].cpu().numpy()
        return anchors, np.column_stack([own[anchors], negatives]).ravel()[:count]

    def loss(self, step: int, rng: np.random.Generator) -> Tensor:
        stage, taken, _ = self._stage_at(step)
        if stage.hard_negatives and not taken:
            self._mine_neighbours()
        glyphs, labels = self.batch(stage, rng)
        with half_precision(self.device):
            vectors = self.model.network(glyphs.to(self.device))
            return self.model.objective(vectors, torch.from_numpy(labels).to(self.device))

    def embed(self, parts: Iterable[Tensor]) -> Tensor:
        self.model.eval()
        vectors = []
        for glyphs in parts:
            with torch.no_grad(), half_precision(self.device):
                vectors.append(self.model.network(glyphs.to(self.device)))
        self.model.train()
        return torch.cat(vectors)

    def embed_references(self, glyphs: GlyphSet, rows: NDArray[np.intp] | None = None) -> Tensor:
        """These characters, or all, in the reference face."""
        rows = np.arange(len(glyphs.codes)) if rows is None else rows
        return self.embed(as_ink(glyphs.references(part)) for part in in_parts(rows))

    def _mine_neighbours(self) -> None:
        anchors, classes, own = self.anchors_and_classes()
        for rows in in_parts(np.arange(len(anchors))):
            cosines = anchors[rows] @ classes.T
            cosines[np.arange(len(rows)), own[rows]] = -2.0
            self.model.neighbours[rows] = cosines.topk(self.model.neighbours.shape[1]).indices
