"""Learning the glyph encoder: batches, optimisers, schedule and validation."""

import math
from collections.abc import Sequence
from hashlib import sha256

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.optim import Optimizer

from homoglyph.errors import HomoglyphError
from homoglyph.text.scripts import tiers
from homoglyph_synth.train import checkpoints
from homoglyph_synth.train.glyph_set import load_glyph_set
from homoglyph_synth.train.loop import best_device, half_precision, seeded
from homoglyph_synth.train.losses import NormalisedSoftmax, SupervisedContrastive
from homoglyph_synth.train.networks import ConvNet, build_network
from homoglyph_synth.train.paper import as_in_paper
from homoglyph_synth.train.recipe import EncoderRecipe, Optimiser, Stage
from homoglyph_synth.train.scan import like_scans

AUGMENTATIONS = {"scan": like_scans, "paper": as_in_paper}
_EMBED_BATCH = 128


def rate_share(optimiser: Optimiser, epoch: float, epochs: float) -> float:
    """The learning rate's share of its peak, `epoch` epochs into a stage of `epochs`."""
    if optimiser.schedule == "linear":
        done = epoch / epochs
        return min(0.1 + epoch / optimiser.warm_up, 1.0, (1 - done) / 0.75)
    cycle = optimiser.first_cycle
    while epoch >= cycle:
        epoch, cycle = epoch - cycle, cycle * optimiser.cycle_growth
    return (1 + math.cos(math.pi * epoch / cycle)) / 2


def _optimisers(settings: Optimiser, model: nn.Module) -> list[Optimizer]:
    hidden = []
    if settings.muon_rate is not None:
        if not isinstance(model.network, ConvNet):
            raise HomoglyphError('optimiser.muon_rate needs network.backbone = "convnet".')
        hidden = [layer.weight for layer in model.network.hidden]
    others = [each for each in model.parameters() if not any(each is weight for weight in hidden)]
    adam = torch.optim.AdamW(others, settings.rate, weight_decay=settings.weight_decay, fused=True)
    return [adam, torch.optim.Muon(hidden, settings.muon_rate, settings.weight_decay)] if hidden else [adam]


class EncoderTask:
    """A `loop.Task`. Labels number the training characters; the others are never shown with a gradient."""

    def __init__(self, recipe: EncoderRecipe) -> None:
        if recipe.loss.kind == "contrastive" and min(stage.views for stage in recipe.stages) < 2:
            raise HomoglyphError("stages.views must be 2 or more with the contrastive loss.")
        self.recipe, self.device = recipe, best_device()
        self.glyphs = load_glyph_set(recipe.data, recipe.network.size)
        self.trained = self.glyphs.rows("train")
        weights = np.where(tiers(self.glyphs.codes[self.trained]) == 0, recipe.data.common_weight, 1.0)
        self.chances = weights / weights.sum()
        self.augment = AUGMENTATIONS[recipe.data.augmentation]
        self.digest = sha256(recipe.model_dump_json(exclude={"export", "validate_every"}).encode()).hexdigest()
        self.stage_steps = [math.ceil(s.epochs * len(self.trained) * s.views / s.batch) for s in recipe.stages]
        self.steps = sum(self.stage_steps)

        seeded(recipe.seed)
        network = build_network(recipe.network)
        if recipe.network.start_from is not None:
            checkpoints.restore(recipe.network.start_from / checkpoints.BEST, network, part="network")
        if recipe.loss.kind == "softmax":
            objective = NormalisedSoftmax(len(self.trained), network.dimensions, recipe.loss.temperature)
        else:
            objective = SupervisedContrastive(recipe.loss.temperature)
        self.model = nn.ModuleDict({"network": network, "objective": objective})
        # Hard negatives are mined as a stage begins. As a buffer they are in its checkpoints.
        most = min(max(stage.hard_negatives for stage in recipe.stages), len(self.trained) - 1)
        self.model.register_buffer("neighbours", torch.zeros(len(self.trained), most, dtype=torch.long))
        self.model.to(self.device)
        self.optimisers: Sequence[Optimizer] = _optimisers(recipe.optimiser, self.model)

    def _stage_at(self, step: int) -> tuple[Stage, int, int]:
        """The stage, the steps taken in it, and all its steps."""
        for stage, steps in zip(self.recipe.stages, self.stage_steps, strict=True):
            if step < steps:
                return stage, step, steps
            step -= steps
        raise IndexError(step)

    def rate_share(self, step: int) -> float:
        stage, taken, steps = self._stage_at(step)
        return rate_share(self.recipe.optimiser, stage.epochs * taken / steps, stage.epochs)

    def labels(self, stage: Stage, rng: np.random.Generator) -> NDArray[np.intp]:
        """A batch: characters at random, each followed by its hard negatives, each `views` times."""
        count = max(stage.batch // stage.views, 2)
        anchors = rng.choice(len(self.trained), math.ceil(count / (1 + stage.hard_negatives)), p=self.chances)
        negatives = self.model.neighbours[anchors, : stage.hard_negatives].cpu().numpy()
        return np.column_stack([anchors, negatives]).ravel()[:count].repeat(stage.views)

    def loss(self, step: int, rng: np.random.Generator) -> Tensor:
        stage, taken, _ = self._stage_at(step)
        if stage.hard_negatives and not taken:
            self._mine_neighbours()
        labels = self.labels(stage, rng)
        glyphs = self.augment(self.glyphs.sample(self.trained[labels], rng)).to(self.device)
        with half_precision(self.device):
            return self.model.objective(self.model.network(glyphs), torch.from_numpy(labels).to(self.device))

    def _embed(self, rows: NDArray[np.intp], rng: np.random.Generator | None = None) -> Tensor:
        """These characters in the reference face; given `rng`, augmented in the training faces instead."""
        self.model.eval()
        vectors = []
        for part in np.array_split(rows, math.ceil(len(rows) / _EMBED_BATCH)):
            if rng is None:
                glyphs = torch.from_numpy(self.glyphs.references(part))[:, None] / 255
            else:
                glyphs = self.augment(self.glyphs.sample(part, rng))
            with torch.no_grad(), half_precision(self.device):
                vectors.append(self.model.network(glyphs.to(self.device)))
        self.model.train()
        return torch.cat(vectors)

    def _mine_neighbours(self) -> None:
        vectors = self._embed(self.trained)
        for rows in torch.arange(len(vectors), device=self.device).split(1024):
            cosines = (vectors[rows] @ vectors.T).scatter(1, rows[:, None], -2.0)
            self.model.neighbours[rows] = cosines.topk(self.model.neighbours.shape[1]).indices

    def validate(self) -> float:
        """Top-1 retrieval of the validation characters among all of the recipe's, drawn in the reference face."""
        rows = self.glyphs.rows("validation")
        gallery = self._embed(np.arange(len(self.glyphs.codes)))
        found = (self._embed(rows, seeded(self.recipe.seed)) @ gallery.T).argmax(dim=1)
        return float((found.cpu().numpy() == rows).mean())
