"""Learning to put a description where the glyph encoder puts the character that it describes."""

import math
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.optim import Optimizer

from homoglyph.errors import HomoglyphError
from homoglyph.glyphs.space import load_space
from homoglyph.recognition.forest import OPERATORS, forest_of
from homoglyph.recognition.ids import Node, exact, parse
from homoglyph.recognition.ids_table import load_ids
from homoglyph.recognition.queries import LIKENESS_KEY, SPACE_KEY, network_inputs
from homoglyph.text.scripts import code_points, from_code_points
from homoglyph_synth.train.export import save_network, traced
from homoglyph_synth.train.glyph_set import Split, split_of
from homoglyph_synth.train.loop import best_device, half_precision, seeded
from homoglyph_synth.train.optimising import optimisers_for, rate_share
from homoglyph_synth.train.recipe import DescriptionRecipe
from homoglyph_synth.train.staged_task import in_parts
from homoglyph_synth.train.zero_shot.nodes import NodeTransformer, Places

_SPLIT_FURTHER = 0.12  # people describe a character at any fineness


class DescriptionNet(nn.Module):
    """The tree encoder of the align family, over components' glyph vectors."""

    def __init__(self, recipe: DescriptionRecipe, glyph_dimensions: int) -> None:
        super().__init__()
        size = recipe.dimensions
        self.shapes = nn.Linear(glyph_dimensions, size)
        self.operators, self.places = nn.Embedding(len(OPERATORS) + 1, size), Places(size)
        self.transformer = NodeTransformer(size, recipe.layers)
        self.hidden = nn.Sequential(nn.Linear(size, 2 * size), nn.ReLU())
        self.head = nn.Linear(2 * size, glyph_dimensions)

    def forward(
        self,
        vectors: Tensor,
        operators: Tensor,
        slots: Tensor,
        boxes: Tensor,
        kin: Tensor,
        owners: Tensor | None = None,
    ) -> Tensor:
        """Without `owners`, the nodes are those of one description."""
        tokens = self.shapes(vectors * vectors.shape[1] ** 0.5) + 0.3 * (
            self.operators(operators) + self.places(slots, boxes)
        )
        states = self.hidden(self.transformer(tokens, kin)).float()
        if owners is None:
            return functional.normalize(self.head(states.sum(dim=0, keepdim=True)))
        sums = states.new_zeros(int(owners[-1]) + 1, states.shape[1]).index_add(0, owners, states)
        return functional.normalize(self.head(sums).float())


class DescriptionTask:
    """A `loop.Task`. Characters are split as for the glyph encoder, so the test ones are new to both."""

    def __init__(self, recipe: DescriptionRecipe) -> None:
        self.recipe, self.device, self.space = recipe, best_device(), load_space(recipe.model)
        table = load_ids(recipe.ids)
        self.forms: dict[str, list[Node]] = {}
        for char, forms in table.forms.items():
            trees = [tree for form in forms if (tree := exact(parse(form.description))).parts]
            if len(char) == 1 and trees:
                self.forms[char] = trees
        codes = code_points("".join(self.forms))
        self.chars = from_code_points(codes[self.space.rows(codes) >= 0])
        self.trained = self.characters("train")
        if not (self.trained and self.characters("validation")):
            raise HomoglyphError(f"{table.source} describes too few of the model's characters to train and validate.")
        shaping = recipe.model_dump_json(exclude={"validate_every", "ids", "model"}) + self.space.digest + self.chars
        self.digest = sha256(shaping.encode()).hexdigest()
        self.steps = math.ceil(recipe.epochs * len(self.trained) / recipe.batch)
        seeded(recipe.seed)
        self.model = DescriptionNet(recipe, self.space.table.shape[1]).to(self.device)
        self.optimisers: Sequence[Optimizer] = optimisers_for(self.model, recipe.optimiser)

    def characters(self, split: Split) -> str:
        return "".join(char for char in self.chars if split_of(char) == split)

    def rate_share(self, step: int) -> float:
        return rate_share(self.recipe.optimiser, self.recipe.epochs * step / self.steps, self.recipe.epochs)

    def _some_form(self, char: str, rng: np.random.Generator) -> Node:
        forms = self.forms[char]
        return self._split_further(forms[int(rng.random() * len(forms))], rng)

    def _split_further(self, tree: Node, rng: np.random.Generator) -> Node:
        if tree.parts:
            return Node(tree.symbol, tuple(self._split_further(part, rng) for part in tree.parts))
        splits = tree.symbol in self.forms and rng.random() < _SPLIT_FURTHER
        return self._some_form(tree.symbol, rng) if splits else tree

    def vectors(self, trees: Sequence[Node]) -> Tensor:
        forest = forest_of(trees)
        arrays = (*network_inputs(forest, self.space).values(), forest.owners)
        return self.model(*(torch.from_numpy(array).to(self.device) for array in arrays))

    def _targets(self, chars: str) -> Tensor:
        return torch.from_numpy(self.space.vectors(code_points(chars))).to(self.device)

    def loss(self, step: int, rng: np.random.Generator) -> Tensor:
        chars = "".join(self.trained[row] for row in rng.integers(len(self.trained), size=self.recipe.batch))
        with half_precision(self.device):
            vectors = self.vectors([self._some_form(char, rng) for char in chars])
        return (1 - (vectors * self._targets(chars)).sum(dim=1)).mean()

    @torch.no_grad()
    def measure(self, split: Split) -> tuple[float, float]:
        """How often a description lands nearest its own character, among all described; and their mean cosine."""
        chars, everyone = self.characters(split), self._targets(self.chars)
        right, likeness = 0, 0.0
        for rows in in_parts(np.arange(len(chars))):
            part = "".join(chars[row] for row in rows)
            vectors = self.vectors([self.forms[char][0] for char in part])
            nearest = (vectors @ everyone.T).argmax(dim=1).tolist()
            right += sum(self.chars[row] == char for row, char in zip(nearest, part, strict=True))
            likeness += float((vectors * self._targets(part)).sum())
        return right / len(chars), likeness / len(chars)

    def validate(self) -> float:
        return self.measure("validation")[0]

    def export(self, path: Path) -> None:
        notes = {SPACE_KEY: self.space.digest, LIKENESS_KEY: f"{self.measure('validation')[1]:.3f}"}
        example = network_inputs(forest_of([parse("⿱木⿰木⿲木木木")]), self.space)
        save_network(traced(self.model, example), path, notes)
