"""What an engine does again and again."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from homoglyph.text.scripts import Lang, code_points, tiers
from homoglyph.text.variants import (
    HONG_KONG,
    JAPANESE,
    SIMPLIFIED,
    TAIWAN,
    conventions,
    fold_width,
    is_variant_reading,
    unify_radicals,
    variants_of,
)

Pair = tuple[str, str]
_FEWEST_TIMES = 3
_LEAST_SHARE = 0.02  # of its chances, for a convention to be a habit and not a few slips
_EXAMPLES = 5
_RADICALS = "writes radicals' code points"
# Conventions that are not worth naming in a text known to be in this language.
_FOREIGN: dict[Lang | None, set[str]] = {
    None: set(),
    "zhs": {JAPANESE},
    "zht": {JAPANESE},
    "ja": {TAIWAN, HONG_KONG},
    "ko": {TAIWAN, HONG_KONG},
}


class Habit(NamedTuple):
    """Done `times` out of `chances`. `examples` are (truth, read), commonest first."""

    name: str
    times: int
    chances: int
    examples: tuple[Pair, ...]

    def __str__(self) -> str:
        shown = ", ".join(f"{truth}→{read}" for truth, read in self.examples) if len(self.examples) > 1 else ""
        return f"{self.name}, {self.times:,} of {self.chances:,} times" + (f" ({shown})" if shown else "")


def find_habits(
    confusions: Counter[Pair], occurrences: Mapping[str, int], lang: Lang | None, simplified: bool
) -> list[Habit]:
    """Conventions that cover several characters, then single characters, each by how often. `occurrences` counts
    the truth's characters, and `simplified` says whether it is in Simplified Chinese.
    """
    swaps = Counter({pair: count for pair, count in confusions.items() if pair[0].strip() and pair[1].strip()})
    broad = [*_conventions(swaps, occurrences, lang, simplified), *_spacing(confusions, occurrences)]
    single = [
        Habit(f"writes {read} for {truth}" if read else f"drops {truth}", count, occurrences[truth], ((truth, read),))
        for (truth, read), count in confusions.most_common()
        if count >= _FEWEST_TIMES and truth.strip() and not read.isspace() and 2 * count >= occurrences[truth]
    ]
    return sorted(broad, key=lambda habit: -habit.times) + single


def _tendencies(truth: str, read: str, lang: Lang | None, simplified: bool) -> list[str]:
    """Every convention that would explain the swap: 學 to 学 is both Simplified Chinese and modern Japanese."""
    if fold_width(truth) == fold_width(read):
        widths = [unicodedata.east_asian_width(char[0]) for char in (truth, read)]
        widened = widths[1] == "F" or widths[0] == "H"
        return [f"writes {'full' if widened else 'half'}-width forms"] if widths[0] != widths[1] else []
    if unify_radicals(read) != read:
        same = unify_radicals(read) == truth or is_variant_reading(truth, unify_radicals(read), simplified=simplified)
        return [_RADICALS] * same
    if not is_variant_reading(truth, read, simplified=simplified):
        return []
    towards, away = conventions(read, truth), conventions(truth, read)
    if towards & {SIMPLIFIED, JAPANESE}:  # from one short form to another, as 戸 to 户, is no return to the old form
        away -= {SIMPLIFIED, JAPANESE}
    towards, away = towards - _FOREIGN[lang], away - _FOREIGN[lang]
    regional = {TAIWAN, HONG_KONG}
    # Where only one region departs from the standard form, the standard form is the other region's.
    fits = {
        "simplifies": SIMPLIFIED in towards,
        "writes Traditional forms": SIMPLIFIED in away,
        "writes new Japanese forms": JAPANESE in towards,
        "writes old Japanese forms": JAPANESE in away,
        "writes Hong Kong forms for Taiwan's": towards & regional == {HONG_KONG} or away & regional == {TAIWAN},
        "writes Taiwan forms for Hong Kong's": towards & regional == {TAIWAN} or away & regional == {HONG_KONG},
    }
    return [name for name, true in fits.items() if true]


def _conventions(
    swaps: Counter[Pair], occurrences: Mapping[str, int], lang: Lang | None, simplified: bool
) -> list[Habit]:
    """Each swap goes to one habit only: the one that explains most."""
    explained = defaultdict[str, Counter[Pair]](Counter)
    for pair, count in swaps.items():
        for name in _tendencies(*pair, lang, simplified):
            explained[name][pair] = count
    if all(len(pairs) < 2 for pairs in explained.values()):
        return []
    chances = Counter[str]()
    seen = {name: {truth for truth, _ in pairs} for name, pairs in explained.items()}
    for char, count in occurrences.items():
        names = {name for form in _usual_forms(char) for name in _tendencies(char, form, lang, simplified)}
        chances.update({name: count for name in seen if name in names or char in seen[name]})
    habits = []
    while explained:
        name = max(sorted(explained), key=lambda name: (explained[name].total(), -chances[name], name == "simplifies"))
        pairs = explained.pop(name)
        if len(pairs) > 1 and pairs.total() >= _LEAST_SHARE * chances[name]:
            habits.append(Habit(name, pairs.total(), chances[name], tuple(dict(pairs.most_common(_EXAMPLES)))))
            for others in explained.values():
                others -= pairs
    return habits


def _usual_forms(char: str) -> list[str]:
    """The other ways in which an engine might write `char`."""
    wide = chr(ord(char) + 0xFEE0) if len(char) == 1 and "!" <= char <= "~" else fold_width(char)
    forms = variants_of(char)
    return [wide or char, *(form for form, tier in zip(forms, tiers(code_points(forms)), strict=True) if tier <= 1)]


def _spacing(confusions: Counter[Pair], occurrences: Mapping[str, int]) -> list[Habit]:
    spaces = occurrences.get(" ", 0)
    added, gaps = confusions["", " "], sum(occurrences.values()) - spaces
    habits = [
        Habit("adds a space after a character", min(added, gaps), gaps, ()),
        Habit("drops spaces", confusions[" ", ""], spaces, ()),
    ]
    return [habit for habit in habits if habit.times >= max(_FEWEST_TIMES, habit.chances / 5)]
