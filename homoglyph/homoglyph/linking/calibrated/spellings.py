"""Other ways to print the same name. Each is a hypothesis about a pair, with a rate that is learned from the tables."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from homoglyph.linking.calibrated.alphabets import HAN, HANGUL, kinds_of, with_ends
from homoglyph.linking.calibrated.legal_forms import LegalForms, find_legal_forms
from homoglyph.linking.calibrated.numerals import NUMBER, in_digits, value_of
from homoglyph.linking.channel import Table
from homoglyph.matching.strings import Strings, encode, ranges, starts_of
from homoglyph.text.scripts import from_code_points

AS_IS, FORM_MOVED, FORM_ABSENT, FORM_CHANGED, OTHER_NUMERALS, IN_HANGUL, RIGHT_TO_LEFT = range(7)
LABELS = ("", "legal form moved", "legal form on one side", "other legal form", "numerals", "Hanja", "right to left")
STARTING_RATES = np.array([0.8, 0.04, 0.05, 0.01, 0.04, 0.04, 0.02])
# How often another thing has the very same name but for this: 山田 and 田山, or a 株式会社 and a 有限会社.
COINCIDENCES = np.array([0, 0.002, 0.002, 0.01, 0.0005, 0.002, 0.002])
_BELIEF_IN_RATES = 4.0  # in links

Numbers = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Names:
    """A column of one table. `strings`, with their ends, are the records' cells and then some of them `in_digits`.

    `owners` gives each string's record. The rest is per record: the string that has its numerals in digits; numbers
    for its `values` and for their `numerals`, 0 where no other spelling of them is met; and its scripts.
    """

    texts: list[str]
    strings: Strings
    owners: Numbers
    forms: LegalForms
    in_digits: Numbers
    values: Numbers
    numerals: Numbers
    han: NDArray[np.bool_]
    hangul: NDArray[np.bool_]

    @cached_property
    def filled(self) -> NDArray[np.bool_]:
        return self.strings.lengths[: len(self.han)] > 1

    @cached_property
    def initials(self) -> NDArray[np.int32]:
        """The first letter of each stem."""
        return self.strings.letters[self.strings.starts[: len(self.han)] + self.forms.before]

    def form_of(self, record: int) -> str:
        text = self.texts[record]
        return text[: self.forms.before[record]] + text[len(text) - self.forms.after[record] :]

    def span(self, records: NDArray[np.integer], spellings: NDArray[np.integer]) -> tuple[Numbers, Numbers, Numbers]:
        """What is compared under each spelling: the string, its first place, and its length."""
        string = np.where(spellings == OTHER_NUMERALS, self.in_digits[records], records)
        stem = (spellings != AS_IS) & (spellings != OTHER_NUMERALS)
        first = self.strings.starts[string] + stem * self.forms.before[records]
        return string, first, self.strings.starts[string + 1] - 1 - stem * self.forms.after[records] - first

    def spelled(self, records: NDArray[np.integer], spelling: int, *, backwards: bool = False) -> Strings:
        _, first, lengths = self.span(records, np.full(len(records), spelling))
        places = ranges(first, lengths)
        if backwards:
            places = np.repeat(2 * first + lengths - 1, lengths) - places
        return Strings(self.strings.letters[places], starts_of(lengths), self.strings.alphabet)


def _holds(names: Strings, letters: NDArray[np.bool_]) -> NDArray[np.bool_]:
    return names.sums(letters[names.letters].view(np.int8)) > 0


def read_names(*columns: list[str]) -> list[Names]:
    """One column of each table. Only numbers that are written in two ways need a second string."""
    coded, met = [encode(texts) for texts in columns], dict[tuple[object, ...], dict[tuple[str, ...], int]]()
    found = []
    for texts, cells in zip(columns, coded, strict=True):
        numeric = np.array([bool(NUMBER.match(char)) for char in from_code_points(cells.alphabet)], bool)
        written = {row: tuple(NUMBER.findall(texts[row])) for row in np.flatnonzero(_holds(cells, numeric)).tolist()}
        found.append({row: (tuple(map(value_of, numerals)), numerals) for row, numerals in written.items()})
        for value, spelled in found[-1].values():
            ways = met.setdefault(value, {})
            ways.setdefault(spelled, len(ways) + 1)
    numbers = {value: number for number, (value, ways) in enumerate(met.items(), 1) if len(ways) > 1}
    sides = []
    for texts, cells, counted in zip(columns, coded, found, strict=True):
        rows = [row for row, (value, _) in counted.items() if value in numbers]
        records, (values, numerals) = np.arange(len(texts)), np.zeros((2, len(texts)), np.int64)
        values[rows] = [numbers[counted[row][0]] for row in rows]
        numerals[rows] = [met[counted[row][0]][counted[row][1]] for row in rows]
        respelled, every = records.copy(), [*texts, *(in_digits(texts[row]) for row in rows)]
        respelled[rows] = np.arange(len(texts), len(every))
        kinds, owners = kinds_of(cells.alphabet), np.append(records, np.array(rows, np.int64))
        scripts = _holds(cells, kinds == HAN), _holds(cells, kinds == HANGUL)
        strings = with_ends(encode(every) if rows else cells)
        sides.append(Names(every, strings, owners, find_legal_forms(cells), respelled, values, numerals, *scripts))
    return sides


def _outer_letters(names: Names, records: NDArray[np.integer]) -> NDArray[np.int32]:
    """The first two and the last two characters of each stem."""
    _, first, lengths = names.span(records, np.full(len(records), RIGHT_TO_LEFT))
    second = np.minimum(lengths - 1, 1)
    places = first + np.stack([0 * second, second, lengths - 1 - second, lengths - 1])
    return names.strings.alphabet[names.strings.letters[places]]


def possible_spellings(
    left: Names, right: Names, rows: NDArray[np.integer], keys: NDArray[np.integer]
) -> NDArray[np.bool_]:
    """Pairs x spellings: those that are worth aligning."""
    here, there = left.forms.form[rows], right.forms.form[keys]
    moved = (left.forms.before[rows] > 0) != (right.forms.before[keys] > 0)
    possible = np.ones((len(rows), len(LABELS)), bool)
    possible[:, FORM_MOVED] = (here == there) & moved
    possible[:, FORM_ABSENT] = (here > 0) != (there > 0)
    possible[:, FORM_CHANGED] = (here > 0) & (there > 0) & (here != there)
    possible[:, OTHER_NUMERALS] = (left.values[rows] == right.values[keys]) & (
        left.numerals[rows] != right.numerals[keys]
    )
    possible[:, IN_HANGUL] = (left.han[rows] & right.hangul[keys]) | (left.hangul[rows] & right.han[keys])
    possible[:, RIGHT_TO_LEFT] = (_outer_letters(left, rows) == _outer_letters(right, keys)[::-1]).any(axis=0)
    return possible


def learned_rates(spellings: NDArray[np.integer], amounts: Table) -> Table:
    """Each spelling's surest link is left out, or a lone one would vouch for itself."""
    surest = np.zeros(len(LABELS))
    np.maximum.at(surest, spellings, amounts)
    counts = np.bincount(spellings, amounts, len(LABELS)) - surest + _BELIEF_IN_RATES * STARTING_RATES
    return counts / counts.sum()
