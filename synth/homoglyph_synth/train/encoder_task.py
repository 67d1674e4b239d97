"""Learning the glyph encoder from fonts."""

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from homoglyph.text.scripts import tiers
from homoglyph_synth.train.glyph_set import load_glyph_set
from homoglyph_synth.train.loop import seeded
from homoglyph_synth.train.paper import as_in_paper
from homoglyph_synth.train.recipe import EncoderRecipe, Stage
from homoglyph_synth.train.scan import like_scans
from homoglyph_synth.train.staged_task import StagedTask, in_parts

AUGMENTATIONS = {"scan": like_scans, "paper": as_in_paper}


class EncoderTask(StagedTask):
    """Labels number the training characters; the others are never shown with a gradient."""

    def __init__(self, recipe: EncoderRecipe) -> None:
        self.recipe, self.glyphs = recipe, load_glyph_set(recipe.data, recipe.network.size)
        self.trained = self.glyphs.rows("train")
        weights = np.where(tiers(self.glyphs.codes[self.trained]) == 0, recipe.data.common_weight, 1.0)
        self.chances = weights / weights.sum()
        self.augment = AUGMENTATIONS[recipe.data.augmentation]
        super().__init__(recipe, len(self.trained), len(self.trained))

    def batch(self, stage: Stage, rng: np.random.Generator) -> tuple[Tensor, NDArray[np.intp]]:
        labels = self.with_negatives(stage, self.chances, np.arange(len(self.trained)), rng)[1].repeat(stage.views)
        return self.augment(self.glyphs.sample(self.trained[labels], rng)), labels

    def anchors_and_classes(self) -> tuple[Tensor, Tensor, NDArray[np.intp]]:
        vectors = self.embed_references(self.glyphs, self.trained)
        return vectors, vectors, np.arange(len(vectors))

    def validate(self) -> float:
        """Top-1 retrieval of the validation characters among all of the recipe's, drawn in the reference face."""
        rows, rng = self.glyphs.rows("validation"), seeded(self.recipe.seed)
        queries = self.embed(self.augment(self.glyphs.sample(part, rng)) for part in in_parts(rows))
        found = (queries @ self.embed_references(self.glyphs).T).argmax(dim=1)
        return float((found.cpu().numpy() == rows).mean())
