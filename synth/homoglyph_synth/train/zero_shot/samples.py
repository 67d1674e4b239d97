"""The pictures that a recogniser trains on. Nothing else shows it a glyph, and they are all of seen classes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from homoglyph.errors import HomoglyphError
from homoglyph.glyphs.collections import read_collection
from homoglyph.matching.strings import starts_of
from homoglyph.recognition.ids import Node, flattened
from homoglyph.recognition.ids_table import IdsTable
from homoglyph.text.scripts import code_points, from_code_points
from homoglyph_synth.train.glyph_set import drawable
from homoglyph_synth.train.scan import like_other_hands, like_scans
from homoglyph_synth.train.staged_task import as_ink
from homoglyph_synth.train.zero_shot.recipe import CLASSES, RecogniserRecipe


@dataclass(frozen=True, eq=False)
class Batch:
    """`glyphs[n]` shows `trees[labels[n]]`. `references`, for font matching alone, draw each tree's character."""

    glyphs: Tensor
    labels: Tensor
    trees: list[Node]
    references: Tensor | None = None


def _joined(first: NDArray[np.uint8], second: NDArray[np.uint8], axis: int, share: float) -> NDArray[np.uint8]:
    """Two glyphs squeezed into one square along `axis`, the first taking `share` of it."""
    size = len(first)
    cut = round(size * share)
    parts = []
    for glyph, length in ((first, cut), (second, size - cut)):
        shape = (length, size) if axis == 0 else (size, length)
        part = functional.interpolate(torch.from_numpy(glyph)[None, None], shape, mode="bilinear", antialias=True)
        parts.append(part[0, 0].numpy())
    # Squeezing thins the strokes, which a type designer would not.
    return (np.concatenate(parts, axis) * np.float32(1.5)).clip(max=255).astype(np.uint8)


class Samples:
    """Seeded batches of the recipe's seen characters, from its faces or its images."""

    def __init__(self, recipe: RecogniserRecipe, table: IdsTable) -> None:
        self.recipe, self.chars = recipe, CLASSES[: recipe.seen]
        self.fonts = drawable(recipe.data, code_points(self.chars), recipe.size)
        if missing := set(self.chars) - set(from_code_points(self.fonts.codes)):
            raise HomoglyphError(f"The recipe's faces lack {len(missing):,} seen characters, such as {min(missing)}.")
        self.trees = [table.tree(char, recipe.fineness) for char in self.chars]
        # Compared by strokes and without brackets, or ⿱禾日 would pass for another character than the radical 香.
        self._strokes = [table.tree(char, "strokes") for char in CLASSES]
        self._real = frozenset(map(flattened, self._strokes))
        self._parts = np.array([len(table.tree(char).components) for char in self.chars])
        self._pictures = None
        self.rows = np.arange(recipe.seen)
        if recipe.data.images:
            row_of = {char: row for row, char in enumerate(self.chars)}
            self._pictures = read_collection(recipe.data.images, recipe.size, row_of)
            owners = np.array([row_of[label] for label in self._pictures.labels])
            self._counts = np.bincount(owners, minlength=recipe.seen)
            self._starts, self._order = starts_of(self._counts), np.argsort(owners, kind="stable")
            self.rows = np.flatnonzero(self._counts)

    def clean(self, rows: NDArray[np.intp], rng: np.random.Generator) -> NDArray[np.uint8]:
        if self._pictures is None:
            return self.fonts.sample(rows, rng)
        return self._pictures.glyphs[self._order[self._starts[rows] + rng.integers(self._counts[rows])]]

    def _invented(self, count: int, rng: np.random.Generator) -> tuple[list[NDArray[np.uint8]], list[Node]]:
        """They put components in places where no seen character has them. None is a real class."""
        if not count:
            return [], []
        chances = self._parts[self.rows] ** -3.0
        pairs = rng.choice(self.rows, (count, 2), p=chances / chances.sum())
        drawn = self.clean(pairs.ravel(), rng).reshape(count, 2, self.recipe.size, self.recipe.size)
        glyphs, trees = [], []
        for (first, second), pictures in zip(pairs, drawn, strict=True):
            axis = int(rng.random() < 0.55)
            tree = Node("⿱⿰"[axis], (self.trees[first], self.trees[second]))
            if flattened(Node(tree.symbol, (self._strokes[first], self._strokes[second]))) not in self._real:
                share = 1 / (1 + (self._parts[second] / self._parts[first]) ** 0.5) + rng.uniform(-0.12, 0.06)
                glyphs.append(_joined(pictures[0], pictures[1], axis, float(np.clip(share, 0.25, 0.7))))
                trees.append(tree)
        return glyphs, trees

    def _augmented(self, clean: Sequence[NDArray[np.uint8]]) -> Tensor:
        order, scanned = torch.randperm(len(clean)), round(len(clean) * self.recipe.data.scanned)
        shuffled = np.stack(clean)[order.numpy()]
        bent = like_other_hands(as_ink(shuffled[scanned:]))
        return torch.cat([like_scans(shuffled[:scanned]), bent])[order.argsort()]

    def batch(self, rng: np.random.Generator) -> Batch:
        matching = self.recipe.family == "font"
        count = self.recipe.batch // 2 if matching else self.recipe.batch
        glyphs, trees = self._invented(0 if matching else round(count * self.recipe.data.invented), rng)
        rows = rng.choice(self.rows, count - len(trees), replace=count > len(self.rows))
        glyphs, trees = [*self.clean(rows, rng), *glyphs], [*(self.trees[row] for row in rows), *trees]
        numbers: dict[Node, int] = {}
        labels = np.array([numbers.setdefault(tree, len(numbers)) for tree in trees])
        references = None
        if matching:
            references = as_ink(self.fonts.references(rows[np.unique(labels, return_index=True)[1]]))
        return Batch(self._augmented(glyphs), torch.from_numpy(labels), list(numbers), references)
