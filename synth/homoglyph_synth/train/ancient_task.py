"""Learning one space for a character's ancient forms and its modern renderings (Yang et al., 2023)."""

from dataclasses import dataclass
from typing import Any
from zlib import crc32

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor

from homoglyph.errors import HomoglyphError
from homoglyph.glyphs.collections import read_collection
from homoglyph.glyphs.pictures import Cell, contact_sheet, glyph_cell
from homoglyph.text.scripts import code_points
from homoglyph_synth.train.glyph_set import GlyphSet, drawable
from homoglyph_synth.train.paper import ancient, modern_among_ancient
from homoglyph_synth.train.recipe import AncientRecipe, Stage
from homoglyph_synth.train.staged_task import StagedTask, as_ink, in_parts

_NEIGHBOURS, _EXAMPLES = 5, 6


@dataclass(frozen=True, eq=False)
class Relics:
    """Ancient pictures, each with its row of the modern characters and the number of its period."""

    glyphs: NDArray[np.uint8]
    classes: NDArray[np.intp]
    periods: NDArray[np.intp]
    undrawn: int  # pictures left out because the faces lack their character


def _load(recipe: AncientRecipe) -> tuple[GlyphSet, Relics]:
    if not recipe.periods:
        raise HomoglyphError("Give each period's labelled pictures, with --images seal=PATH or under [periods].")
    read = [read_collection(paths, recipe.network.size) for paths in recipe.periods.values()]
    codes = code_points("".join(label for each in read for label in each.labels))
    modern = drawable(recipe.data, np.unique(codes), recipe.network.size, in_reference=False)
    kept = np.isin(codes, modern.codes)
    periods = np.repeat(np.arange(len(read)), [len(each.labels) for each in read])
    glyphs = np.concatenate([each.glyphs for each in read])
    return modern, Relics(glyphs[kept], np.searchsorted(modern.codes, codes[kept]), periods[kept], int((~kept).sum()))


def held_back(relics: Relics, validation_classes: NDArray[np.intp]) -> NDArray[np.bool_]:
    """Half of each validation class's pictures in each period, rounded up. A copy of one is held back with it.

    The half depends on the pictures alone, so a run on some of the periods holds back the same ones.
    """
    held = np.zeros(len(relics.classes), bool)
    rows = sorted(
        np.flatnonzero(np.isin(relics.classes, validation_classes)), key=lambda row: crc32(relics.glyphs[row].tobytes())
    )
    groups: dict[tuple[int, int], list[int]] = {}
    for row in rows:
        groups.setdefault((int(relics.classes[row]), int(relics.periods[row])), []).append(row)
    for group in groups.values():
        held[group[::2]] = True
    pictures = {relics.glyphs[row].tobytes() for row in np.flatnonzero(held)}
    held[rows] |= [relics.glyphs[row].tobytes() in pictures for row in rows]
    return held


class AncientTask(StagedTask):
    """Anchors are the ancient training pictures, so each has hard negatives of its own."""

    def __init__(self, recipe: AncientRecipe) -> None:
        if min(stage.views for stage in recipe.stages) < 2:
            raise HomoglyphError("stages.views must be 2 or more, to show a modern form beside an ancient one.")
        self.recipe = recipe
        self.glyphs, self.relics = _load(recipe)
        held = held_back(self.relics, self.glyphs.rows("validation"))
        self.queries, self.trained = np.flatnonzero(held), np.flatnonzero(~held)
        if not (len(self.queries) and len(self.trained)):
            raise HomoglyphError("There are too few characters to train and validate. A tenth of them validate.")
        self.own, periods = self.relics.classes[self.trained], self.relics.periods[self.trained]
        weights = np.bincount(periods)[periods] ** -0.5  # a small period gets more than its share
        self._counts = np.bincount(self.own, minlength=len(self.glyphs.codes))
        self.chances = weights / weights.sum()
        self._by_class = self.trained[np.argsort(self.own, kind="stable")]
        super().__init__(recipe, len(self.glyphs.codes), len(self.trained))

    def batch(self, stage: Stage, rng: np.random.Generator) -> tuple[Tensor, NDArray[np.intp]]:
        """Half of a class's views are ancient, where it has a picture to train on. An anchor's first is itself."""
        anchors, classes = self.with_negatives(stage, self.chances, self.own, rng)
        labels = classes.repeat(stage.views)
        counts = self._counts[labels]
        places = self._counts.cumsum()[labels] - 1 - rng.integers(counts.clip(min=1))
        pictures = self._by_class[places]
        firsts = pictures[:: stage.views * (1 + min(stage.hard_negatives, self.model.neighbours.shape[1]))]
        firsts[: len(anchors)] = self.trained[anchors]
        is_ancient = (np.arange(len(labels)) % stage.views < stage.views // 2) & (counts > 0)
        old = ancient(self.relics.glyphs[pictures[is_ancient]])
        new = modern_among_ancient(self.glyphs.sample(labels[~is_ancient], rng))
        return torch.cat([old, new]), np.concatenate([labels[is_ancient], labels[~is_ancient]])

    def _ancient(self, rows: NDArray[np.intp]) -> Tensor:
        return self.embed(as_ink(self.relics.glyphs[part]) for part in in_parts(rows))

    def anchors_and_classes(self) -> tuple[Tensor, Tensor, NDArray[np.intp]]:
        return self._ancient(self.trained), self.embed_references(self.glyphs), self.own

    def retrieval(self) -> dict[str, dict[str, Any]]:
        """For each period: how many held-back pictures find their modern form among all of the period's characters,
        and among its validation characters alone; apart for characters with one picture, which training never saw."""
        cosines, figures = (self._ancient(self.queries) @ self.embed_references(self.glyphs).T).cpu().numpy(), {}
        validating = np.isin(np.arange(cosines.shape[1]), self.glyphs.rows("validation"))
        for period, name in enumerate(self.recipe.periods):
            pictures = np.bincount(self.relics.classes[self.relics.periods == period], minlength=cosines.shape[1])
            asked = self.relics.periods[self.queries] == period
            truth = self.relics.classes[self.queries[asked]]
            galleries = {"among_all": pictures > 0, "among_validation": (pictures > 0) & validating}
            right = {
                key: np.where(among, cosines[asked], -2).argmax(axis=1) == truth for key, among in galleries.items()
            }
            figures[name] = {"characters": {key: int(among.sum()) for key, among in galleries.items()}} | {
                kind: {"of": int(which.sum())} | {key: int(found[which].sum()) for key, found in right.items()}
                for kind, which in (("two_or_more", pictures[truth] > 1), ("only_one", pictures[truth] == 1))
            }
        return figures

    def validate(self) -> float:
        counts = [period[kind] for period in self.retrieval().values() for kind in ("two_or_more", "only_one")]
        return sum(count["among_all"] for count in counts) / len(self.queries)

    def neighbour_sheet(self, period: int) -> Image.Image:
        """Some pictures, each with its five nearest of other characters in its period, over their modern forms."""
        rows = np.flatnonzero(self.relics.periods == period)
        vectors, classes = self._ancient(rows), self.relics.classes[rows]
        sheet: list[list[Cell]] = []
        for example in np.random.default_rng(0).permutation(len(rows))[:_EXAMPLES]:
            cosines = np.where(classes == classes[example], -2, (vectors @ vectors[example]).cpu().numpy())
            shown = [example, *np.argsort(-cosines)[:_NEIGHBOURS]]
            glyphs = (Image.fromarray(255 - self.relics.glyphs[rows[row]]).resize((88, 88)) for row in shown)
            captions = ["", *(f"{cosines[row]:.2f}" for row in shown[1:])]
            sheet.append(list(zip(glyphs, captions, strict=True)))
            chars = (chr(self.glyphs.codes[classes[row]]) for row in shown)
            sheet.append([glyph_cell(char, None, [self.glyphs.reference, *self.glyphs.faces]) for char in chars])
        return contact_sheet(sheet)
