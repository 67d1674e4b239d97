"""A column of names or addresses: its candidates, the chances of each pair, and what it learns from likely links."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from homoglyph.linking.calibrated import spellings
from homoglyph.linking.calibrated.alignment_features import APART, IN_CONTEXT
from homoglyph.linking.calibrated.alphabets import compare_alphabets, key_contexts, with_ends
from homoglyph.linking.calibrated.baum_welch import refit
from homoglyph.linking.calibrated.calibrator import Calibrator
from homoglyph.linking.calibrated.channel import STOP
from homoglyph.linking.calibrated.distinct import numbered
from homoglyph.linking.calibrated.emissions import Counts, Emissions, Sides, runs, spell_out
from homoglyph.linking.calibrated.language_model import Grams, chances_of, letter_shares, number_grams
from homoglyph.linking.calibrated.lexicon import Lexicon, in_words
from homoglyph.linking.calibrated.pair_hmm import READ_LENGTH, READ_START, READING, TAKES, WRITES, PairHMM
from homoglyph.linking.calibrated.spellings import AS_IS, FORM_MOVED, IN_HANGUL, RIGHT_TO_LEFT, Names, read_names
from homoglyph.linking.channel import Channel, Table
from homoglyph.linking.groups import first_of_group
from homoglyph.linking.records import NONE, Edit
from homoglyph.matching.costs import GlyphCosts
from homoglyph.matching.strings import Strings, encode, ranges

Numbers = NDArray[np.int64]
Chances = NDArray[np.float32]
# However small the tables, a legal form is no surprise: the least chance of its first letter, and of each further one.
_FORM_STARTS, _FORM_GOES_ON = 0.2, 0.7
STARTING_DAMAGE = 0.6


@dataclass(frozen=True, eq=False)
class TextColumn:
    """One column of both tables, or of one table twice.

    The language model learns from the `corpus`: the right strings, then from `first_left` on the left ones. Each has
    a `namesake`, the first with its record's text.
    """

    left: Names
    right: Names
    sides: Sides
    corpus: Strings
    in_words: NDArray[np.float32]
    namesakes: Numbers
    first_left: int
    workers: int | None

    @property
    def within(self) -> bool:
        return self.left is self.right

    @cached_property
    def grams(self) -> Grams:
        return number_grams(self.corpus)

    @cached_property
    def share_in_words(self) -> float:
        return float(self.in_words.mean())

    def _table(self, names: Names, first: int, chances: NDArray[np.float32], apart: NDArray[np.float32]) -> Chances:
        """The chances of one side, whose strings start at `first` in the corpus, as the pair HMM takes them."""
        starts, forms, records = names.strings.starts, names.forms, len(names.filled)
        part = slice(self.corpus.starts[first], self.corpus.starts[first] + starts[-1])
        table = np.column_stack([*chances[:, part], apart[part], self.in_words[part]])
        firsts = np.where(forms.before > 0, starts[:records], starts[1 : records + 1] - 1 - forms.after)
        lengths = forms.before + forms.after
        places = ranges(firsts, lengths)
        least = np.where(places == np.repeat(firsts, lengths), _FORM_STARTS, _FORM_GOES_ON)
        least[places == np.repeat(starts[:records] + forms.misread, lengths)] = 0
        for kind in (IN_CONTEXT, APART):
            table[places, kind] = np.maximum(table[places, kind], least)
        return table

    @cached_property
    def key_chances(self) -> Chances:
        keys, none = np.arange(len(self.right.strings)), np.empty((len(self.right.strings), 0), np.int64)
        chances = chances_of(self.corpus, self.grams, self.namesakes, self.namesakes, keys, none)
        return self._table(self.right, 0, chances, chances[0])

    def chances(self, rows: NDArray[np.integer], nearest: NDArray[np.integer]) -> Chances:
        """For these left records, each without the right records `nearest` to it.

        Rows with the same nearest may be readings of one name, and would explain each other away. Apart, each is
        scored without them all.
        """
        twice, found = self.left.in_digits[rows] != rows, nearest[:, 0] != NONE
        scored = self.first_left + np.append(rows, self.left.in_digits[rows[twice]])
        ends = np.append(np.arange(len(self.corpus)), self.first_left + rows[found])
        siblings = first_of_group(len(self.corpus), ends, np.append(self.namesakes, nearest[found, 0]))
        together, apart = (
            chances_of(self.corpus, self.grams, self.namesakes, groups, scored, np.vstack([nearest, nearest[twice]]))
            for groups in (self.namesakes, siblings)
        )
        return self._table(self.left, self.first_left, together, apart[0])


def read_texts(
    left: list[str], right: list[str], costs: GlyphCosts, lexicon: Lexicon, workers: int | None
) -> TextColumn:
    """For one table, give the very same list twice."""
    names = read_names(right) if left is right else read_names(right, left)
    readings, keys, first_left = names[-1].strings, names[0].strings, len(names[0].texts) * (len(names) - 1)
    texts = [text for side in names for text in side.texts]
    corpus, owners = with_ends(encode(texts)), np.concatenate([names[0].owners, first_left + names[-1].owners])
    numbers = numbered(map(texts.__getitem__, owners[: len(texts)].tolist()))
    share = letter_shares(corpus)[np.searchsorted(corpus.alphabet, readings.alphabet)]
    # Within one table, only a duplicate would vouch for a name, and every other name would pass for a misreading.
    contexts = np.zeros(len(keys.letters), np.uint8) if left is right else key_contexts(keys)
    sides = Sides(readings, keys, contexts, compare_alphabets(costs, readings.alphabet, keys.alphabet), share)
    namesakes = np.unique(numbers, return_index=True)[1][numbers]
    return TextColumn(names[-1], names[0], sides, corpus, in_words(corpus, lexicon), namesakes, first_left, workers)


@dataclass(frozen=True, eq=False)
class Alignments:
    """Pairs of records, each under its likeliest spelling.

    `logs` are the log chances of the left cell under that spelling: given the right one, and then given each shape of
    relative. `features` are named in `alignment_features`.
    """

    spellings: NDArray[np.intp]
    logs: Table
    features: Table


@dataclass(frozen=True, eq=False)
class TextModel:
    """What is believed of a column so far. `chances` are the language model's, for the rows last read with it."""

    texts: TextColumn
    prior: Channel
    channel: Channel
    own: Counts
    rates: Table
    calibrator: Calibrator
    links: float = 0.0  # that the channel has learned from
    damaged: float = STARTING_DAMAGE  # the share of links in which the cells differ
    shifts: tuple[float, ...] = (0.0, 0.0)  # nats that the decoys add to those: ordinary ones, and distinctive ones
    chances: Chances | None = None

    @classmethod
    def start(cls, texts: TextColumn, channel: Channel, calibrator: Calibrator) -> "TextModel":
        nothing = np.empty(0, np.int64)
        own = runs(nothing, nothing, np.empty(0), len(texts.sides.readings.letters))
        return cls(texts, channel, channel, own, spellings.STARTING_RATES, calibrator)

    @cached_property
    def emissions(self) -> Emissions:
        return spell_out(self.channel, self.texts.sides)

    @cached_property
    def hmm(self) -> PairHMM:
        assert self.chances is not None
        return PairHMM(
            self.texts.sides, self.chances, self.texts.key_chances, self.emissions, self.own, self.texts.workers
        )

    @cached_property
    def surprise(self) -> Table:
        """The log chance of the readings' letters, summed up to each place: apart, and in the whole context."""
        logs = np.log(self.hmm.chances[:, [APART, IN_CONTEXT]])
        return np.vstack([np.zeros(2), logs.cumsum(axis=0, dtype=np.float64)])

    def reading(self, rows: NDArray[np.integer], nearest: NDArray[np.integer]) -> "TextModel":
        """Ready to align these left records. The language model leaves out the right records `nearest` to each."""
        return replace(self, chances=self.texts.chances(rows, nearest))

    def by_chance(self, rows: NDArray[np.integer]) -> Table:
        """The log chance of each of these left cells under the language model: apart, and in the whole context."""
        starts = self.texts.left.strings.starts
        return self.surprise[starts[rows + 1]] - self.surprise[starts[rows]]

    def pairs(self, rows: NDArray[np.integer], keys: NDArray[np.integer], ways: NDArray[np.integer]) -> Numbers:
        """Pairs of records under these spellings, as the pair HMM takes them."""
        spans = *self.texts.left.span(rows, ways), *self.texts.right.span(keys, ways)[1:]
        return np.column_stack([*spans, ways == RIGHT_TO_LEFT, ways == IN_HANGUL])

    def _beside(self, pairs: Numbers, ways: NDArray[np.integer]) -> Table:
        """The log chance of what the pair HMM does not see of each reading: a legal form that was set aside."""
        starts, sums = self.texts.left.strings.starts, self.surprise[:, 0]
        start, first = starts[pairs[:, READING]], pairs[:, READ_START]
        last, end = first + pairs[:, READ_LENGTH], starts[pairs[:, READING] + 1] - 1
        # A form that has only moved is the key's, so its first letter is no surprise either.
        known = self.hmm.chances[np.where(first > start, start, last), APART].clip(min=_FORM_STARTS)
        return sums[first] - sums[start] + sums[end] - sums[last] - np.log(known) * (ways == FORM_MOVED)

    def align(self, rows: NDArray[np.integer], keys: NDArray[np.integer]) -> Alignments:
        """No cell of these pairs is blank."""
        possible = spellings.possible_spellings(self.texts.left, self.texts.right, rows, keys)
        pair, ways = np.nonzero(possible)
        pairs, jobs = self.pairs(rows[pair], keys[pair], ways), possible.cumsum().reshape(possible.shape) - 1
        logs, features = self.hmm.describe(pairs)
        logs += self._beside(pairs, ways)[:, None]
        best = np.where(possible, logs[jobs, 0] + np.log(self.rates), -np.inf).argmax(axis=1)
        chosen = jobs[np.arange(len(best)), best]
        return Alignments(best, logs[chosen], features[chosen])

    def learning(
        self, rows: NDArray[np.integer], keys: NDArray[np.integer], ways: NDArray[np.integer], amounts: Table
    ) -> "TextModel":
        """With the channel that these links suggest, each counting for its amount."""
        moves = self.hmm.moves(self.pairs(rows, keys, ways), amounts)
        channel, own = refit(self.prior, self.channel, self.texts.sides, moves)
        return replace(self, channel=channel, own=own, links=float(amounts.sum()))

    def edits(
        self, rows: NDArray[np.integer], keys: NDArray[np.integer], ways: NDArray[np.integer]
    ) -> list[list[Edit]]:
        """Each pair's likeliest steps, in the order of the reading. Another spelling adds a step, with its cost."""
        left, right, pairs = self.texts.left, self.texts.right, self.pairs(rows, keys, ways)
        moves, edits = self.hmm.moves(pairs, np.ones(len(rows)), greedy=True), [list[Edit]() for _ in rows]
        read, written = "\0".join(left.texts), "\0".join(right.texts)
        steps = moves.pair, moves.move, moves.key_place, moves.read_place, moves.cost
        for link, move, at, place, cost in zip(*(step.tolist() for step in steps), strict=True):
            if move != STOP:
                at -= (TAKES[move] == 2) * (ways[link] == RIGHT_TO_LEFT)
                edits[link].append(Edit(written[at : at + TAKES[move]], read[place : place + WRITES[move]], cost))
        for link in np.flatnonzero(ways != AS_IS).tolist():
            step = Edit("", "", float(-np.log(self.rates[ways[link]])), spellings.LABELS[ways[link]])
            if ways[link] != spellings.OTHER_NUMERALS:
                step = replace(step, key=right.form_of(keys[link]), read=left.form_of(rows[link]))
            edits[link].insert(len(edits[link]) * bool(left.forms.after[rows[link]]), step)
        return edits
