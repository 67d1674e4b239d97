"""The kinds of column, what is believed of each before the tables are seen, and how a column's kind is found."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import log

from homoglyph.errors import HomoglyphError
from homoglyph.linking.calibrated import values
from homoglyph.linking.calibrated.values import Parser


@dataclass(frozen=True)
class Kind:
    """`partners` and `relatives` are how often such records are at each level of agreement: m and u, to begin with.

    Text has three levels: the same, related, and independent. Values have five: equal, misread, `near`, `similar` and
    independent, where `by_chance` is how often any two are at each of the first four.
    """

    partners: tuple[float, ...]
    relatives: tuple[float, ...]
    by_chance: tuple[float, ...] = ()
    parser: Parser | None = None
    near: float = 0.0
    similar: float = 0.0

    @property
    def is_text(self) -> bool:
        return not self.by_chance


_EXACT, _LOOSE = (0.78, 0.05, 0.05, 0.02, 0.1), (0.2, 0.02, 0.05, 0.1, 0.63)
KINDS = {
    "name": Kind((0.8, 0.05, 0.15), (0.2, 0.2, 0.6)),
    "address": Kind((0.75, 0.12, 0.13), (0.3, 0.3, 0.4)),
    "year": Kind((0.72, 0.04, 0.12, 0.02, 0.1), _LOOSE, (0.03, 0.05, 0.06, 0.25), values.year_in, 2, 10),
    "date": Kind(_EXACT, _LOOSE, (3e-4, 3e-3, 0.01, 0.05), values.date_in, values.MONTH, values.YEAR),
    "amount": Kind((0.6, 0.05, 0.1, 0.15, 0.1), _LOOSE, (0.02, 0.05, 0.1, 0.3), values.amount_in, log(1.25), log(3)),
    "category": Kind((0.8, 0.08, 0, 0, 0.12), (0.5, 0.02, 0, 0, 0.48), (0.15, 0.1, 0, 0)),
}
# The first column of names says what a record is, so partners seldom differ there.
MAIN_NAME = Kind((0.98, 0.01, 0.01), (0.1, 0.35, 0.55))

_ADDRESS = re.compile(
    "[市区區町村郡県縣县鄉乡鎮镇路街].*(?:[0-9]|丁目|番地|[一二三四五六七八九十〇][号號])|[県縣省府都道].{1,8}[市区區郡].{2,}"
    "|[동리로길가][0-9]|[도시].{1,6}[시군구].{2,}"
)
_CODE = re.compile("[〒(]?[A-Za-z]{0,3}[0-9][0-9()-]*")
_MOST = 0.6  # of the cells must be of a kind, since others are misread
_SAMPLE = 1000
_CATEGORIES, _ROWS_A_CATEGORY, _COVERED = 60, 5, 0.8


def _is_categorical(cells: list[str]) -> bool:
    commonest = Counter(cells).most_common(min(_CATEGORIES, len(cells) // _ROWS_A_CATEGORY))
    return sum(count for _, count in commonest) >= _COVERED * len(cells)


def _kind_of(sides: Sequence[list[str]]) -> str:
    samples = [list(filter(None, side[:: len(side) // _SAMPLE + 1])) for side in sides]
    cells = [cell for sample in samples for cell in sample]
    tests = {name: KINDS[name].parser for name in ("date", "year", "amount")}
    for name, test in (*tests.items(), ("category", _CODE.fullmatch), ("address", _ADDRESS.search)):
        if test and sum(test(cell) is not None for cell in cells) > _MOST * len(cells):
            return name
    return "category" if all(map(_is_categorical, samples)) else "name"


def find_kinds(left: Sequence[list[str]], right: Sequence[list[str]], given: Sequence[str | None]) -> list[str]:
    """Each column's kind, where it is not `given`. Where none seems to hold names, the most varied category does."""
    if unknown := [kind for kind in given if kind not in (None, *KINDS)]:
        raise HomoglyphError(f"There is no kind of column named {unknown[0]!r}. Choose from {', '.join(KINDS)}.")
    if len(left) == 1:
        return [given[0] or "name"]
    kinds = [kind or _kind_of(sides) for kind, *sides in zip(given, left, right, strict=True)]
    guessed = [column for column, kind in enumerate(kinds) if kind == "category" and not given[column]]
    if guessed and "name" not in kinds:
        column = max(guessed, key=lambda column: len(set(right[column])))
        if not any(map(_CODE.fullmatch, right[column][:_SAMPLE])):
            kinds[column] = "name"
    return kinds
