"""Two families whose candidates need no network of their own: fixed codes, and drawings from a font."""

from torch import Tensor, nn
from torch.nn import functional

from homoglyph.recognition.codes import decomposition_code
from homoglyph_synth.train.zero_shot.base import Candidates, Recogniser
from homoglyph_synth.train.zero_shot.nodes import Vocabulary
from homoglyph_synth.train.zero_shot.recipe import RecogniserRecipe


class CodeHitter(Recogniser):
    """HDE: the image network learns to hit a code that is computed from the description."""

    def __init__(self, recipe: RecogniserRecipe, vocabulary: Vocabulary) -> None:
        super().__init__(recipe, vocabulary)
        self.head = nn.Linear(self.channels, len(self.vocabulary))
        self.weight = nn.Linear(self.channels, 1)

    def index(self, candidates: Candidates) -> Tensor:
        entries = [
            (row, symbol, value)
            for row, tree in enumerate(candidates.trees)
            for symbol, value in decomposition_code(tree).items()
        ]
        rows, symbols, values = zip(*entries, strict=True)
        places = self.tensor(rows), self.tensor(self.vocabulary.numbers(symbols))
        codes = self.head.weight.new_zeros(len(candidates.trees), len(self.vocabulary))
        return functional.normalize(codes.index_put(places, self.tensor(values), accumulate=True))

    def scores(self, glyphs: Tensor, index: Tensor) -> Tensor:
        regions = self.regions(glyphs)
        found = self.head((regions * self.weight(regions).sigmoid()).mean(dim=1))
        return functional.normalize(found.float()) @ index.T


class FontMatcher(Recogniser):
    """OpenCCD: a candidate is one rendering, seen by the same network. So it is handed a picture of each class."""

    def __init__(self, recipe: RecogniserRecipe, vocabulary: Vocabulary) -> None:
        super().__init__(recipe, vocabulary)
        self.head = nn.Linear(self.channels, recipe.width)

    def _embed(self, glyphs: Tensor) -> Tensor:
        return functional.normalize(self.head(self.regions(glyphs)).flatten(1).float())

    def index(self, candidates: Candidates) -> Tensor:
        assert candidates.references is not None
        return self._embed(self.tensor(candidates.references))

    def scores(self, glyphs: Tensor, index: Tensor) -> Tensor:
        return self._embed(glyphs) @ index.T
