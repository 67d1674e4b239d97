"""Learning a recogniser of any family, and asking it."""

import math
from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.optim import Optimizer

from homoglyph.recognition.ids_table import IdsTable
from homoglyph_synth.train.loop import best_device, half_precision, seeded
from homoglyph_synth.train.optimising import optimisers_for, rate_share
from homoglyph_synth.train.staged_task import as_ink
from homoglyph_synth.train.zero_shot.aligning import RegionAligner, SequenceAligner, TreeAligner
from homoglyph_synth.train.zero_shot.base import Candidates, Recogniser
from homoglyph_synth.train.zero_shot.matching import CodeHitter, FontMatcher
from homoglyph_synth.train.zero_shot.nodes import vocabulary_of
from homoglyph_synth.train.zero_shot.predicting import Predictor
from homoglyph_synth.train.zero_shot.recipe import Family, RecogniserRecipe
from homoglyph_synth.train.zero_shot.samples import Samples

FAMILIES: dict[Family, type[Recogniser]] = {
    "predict": Predictor,
    "encode": CodeHitter,
    "align-sequence": SequenceAligner,
    "align-tree": TreeAligner,
    "align-regions": RegionAligner,
    "font": FontMatcher,
}
_AT_ONCE = 128


@torch.no_grad()
def index_of(model: Recogniser, candidates: Candidates) -> Any:
    with half_precision(model.regions.stem.weight.device):
        return model.eval().index(candidates)


@torch.no_grad()
def best_candidates(model: Recogniser, prepared: NDArray[np.uint8], index: Any, top: int = 1) -> tuple[Tensor, Tensor]:
    """The scores and the rows of each glyph's `top` candidates."""
    found = []
    with half_precision(model.regions.stem.weight.device):
        for glyphs in as_ink(prepared).split(_AT_ONCE):
            scores = model.eval().scores(model.tensor(glyphs), index).float()
            found.append(scores.topk(min(top, scores.shape[1])) if top > 1 else scores.max(dim=1, keepdim=True))
    return torch.cat([each.values for each in found]).cpu(), torch.cat([each.indices for each in found]).cpu()


class RecogniserTask:
    """A `loop.Task`. Its networks start from random weights, since any pretrained one has seen the test classes."""

    def __init__(self, recipe: RecogniserRecipe, table: IdsTable) -> None:
        self.recipe, self.device, self.samples = recipe, best_device(), Samples(recipe, table)
        shaping = recipe.model_dump_json(exclude={"validate_every", "ids"}) + "".join(map(str, self.samples.trees))
        self.digest = sha256(shaping.encode()).hexdigest()
        self.steps = math.ceil(recipe.epochs * recipe.seen / recipe.batch)
        seeded(recipe.seed)
        family = FAMILIES[recipe.family]
        vocabulary = vocabulary_of(self.samples.trees, inner_names=issubclass(family, TreeAligner))
        self.model = family(recipe, vocabulary).to(self.device)
        self.optimisers: Sequence[Optimizer] = optimisers_for(self.model, recipe.optimiser)

    def rate_share(self, step: int) -> float:
        return rate_share(self.recipe.optimiser, self.recipe.epochs * step / self.steps, self.recipe.epochs)

    def loss(self, step: int, rng: np.random.Generator) -> Tensor:
        batch = self.samples.batch(rng)
        batch = replace(batch, glyphs=batch.glyphs.to(self.device), labels=batch.labels.to(self.device))
        with half_precision(self.device):
            return self.model.loss(batch)

    def validate(self) -> float:
        """Top-1 among the seen classes. The unseen ones may not choose a checkpoint."""
        rows = self.samples.rows
        references = as_ink(self.samples.fonts.references(rows)) if self.recipe.family == "font" else None
        index = index_of(self.model, Candidates([self.samples.trees[row] for row in rows], references))
        _, found = best_candidates(self.model, self.samples.clean(rows, seeded(self.recipe.seed)), index)
        return float((found[:, 0].numpy() == np.arange(len(rows))).mean())
