"""RAN: an attention decoder writes the description, and the nearest one in the dictionary names the character."""

import torch
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_sequence

from homoglyph.recognition.ids import ARITY, Node
from homoglyph_synth.train.zero_shot.base import Candidates, Recogniser
from homoglyph_synth.train.zero_shot.nodes import Vocabulary
from homoglyph_synth.train.zero_shot.recipe import RecogniserRecipe
from homoglyph_synth.train.zero_shot.samples import Batch

_LONGEST = 48  # symbols; no level-1 character needs more than 35


class Predictor(Recogniser):
    """A description says by its operators where it ends, so there is no end token."""

    def __init__(self, recipe: RecogniserRecipe, vocabulary: Vocabulary) -> None:
        super().__init__(recipe, vocabulary)
        size = self.channels
        self.cells = nn.Parameter(0.3 * torch.randn(self.side**2, size))
        self.symbols = nn.Embedding(len(self.vocabulary), size)
        layers = {"key": nn.Linear(size, size), "query": nn.Linear(size, size), "start": nn.Linear(size, size)}
        self.hidden = nn.ModuleDict({**layers, "memory": nn.GRUCell(2 * size, size)})
        self.coverage = nn.Linear(self.side**2, self.side**2)
        self.head = nn.Linear(2 * size, len(self.vocabulary))

    def _begin(self, glyphs: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The regions, their keys, the decoder's state, and how much it has looked at each region."""
        regions = self.regions(glyphs)
        regions = regions + self.cells.to(regions.dtype)
        state = self.hidden.start(regions.mean(dim=1)).float().tanh()
        return regions, self.hidden.key(regions), state, state.new_zeros(regions.shape[:2])

    def _look(self, regions: Tensor, keys: Tensor, state: Tensor, covered: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Where it looks, what it sees there, and the odds of each symbol."""
        odds = (self.hidden.query(state)[:, None] @ keys.mT)[:, 0] / self.channels**0.5
        attention = (odds + self.coverage(covered)).float().softmax(dim=1)
        seen = (attention[:, None] @ regions)[:, 0].float()
        # Most of the state is hidden in training, or it would recite the seen characters and stop looking.
        return attention, seen, self.head(torch.cat([seen, functional.dropout(state, 0.5, self.training)], dim=1))

    def _remember(self, state: Tensor, seen: Tensor, symbols: Tensor) -> Tensor:
        return self.hidden.memory(torch.cat([seen, self.symbols(symbols)], dim=1), state).float()

    def _numbers(self, tree: Node) -> list[int]:
        return self.vocabulary.numbers(node.symbol for node in tree.walk())

    def loss(self, batch: Batch) -> Tensor:
        wanted = [torch.tensor(self._numbers(batch.trees[label])) for label in batch.labels.tolist()]
        packed = pack_sequence(wanted, enforce_sorted=False).to(batch.glyphs.device)
        regions, keys, state, covered = self._begin(batch.glyphs[packed.sorted_indices])
        odds = []
        for symbols in packed.data.split(packed.batch_sizes.tolist()):
            regions, keys, state, covered = (each[: len(symbols)] for each in (regions, keys, state, covered))
            attention, seen, step_odds = self._look(regions, keys, state, covered)
            state, covered = self._remember(state, seen, symbols), covered + attention
            odds.append(step_odds)
        return functional.cross_entropy(torch.cat(odds).float(), packed.data, label_smoothing=0.05)

    def write(self, glyphs: Tensor) -> list[tuple[list[int], Tensor]]:
        """For each glyph, the numbers of its symbols, and where the decoder looked for each: symbols x side x side."""
        regions, keys, state, covered = self._begin(glyphs)
        parts = self.tensor([ARITY.get(symbol, 0) for symbol in self.vocabulary.symbols])
        due, lengths = self.tensor([1] * len(glyphs)), self.tensor([0] * len(glyphs))
        written: list[Tensor] = []
        looks = []
        while due.any() and len(written) < _LONGEST:
            attention, seen, odds = self._look(regions, keys, state, covered)
            symbols = odds.argmax(dim=1)
            state, covered = self._remember(state, seen, symbols), covered + attention
            lengths, due = lengths + (due > 0), (due + parts[symbols] - 1) * (due > 0)
            written.append(symbols)
            looks.append(attention.view(-1, self.side, self.side))
        rows = zip(torch.stack(written, dim=1).tolist(), torch.stack(looks, dim=1), lengths.tolist(), strict=True)
        return [(symbols[:length], maps[:length]) for symbols, maps, length in rows]

    def index(self, candidates: Candidates) -> list[str]:
        return ["".join(map(chr, self._numbers(tree))) for tree in candidates.trees]

    def scores(self, glyphs: Tensor, index: list[str]) -> Tensor:
        written = ["".join(map(chr, symbols)) for symbols, _ in self.write(glyphs)]
        return self.tensor(
            cdist(written, index, scorer=Levenshtein.normalized_similarity, workers=torch.get_num_threads())
        )
