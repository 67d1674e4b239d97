"""`score`, and what it returns."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from homoglyph.errors import HomoglyphError
from homoglyph.files import PathLike
from homoglyph.formats.ocr.results import is_result
from homoglyph.matching.align import Positions
from homoglyph.scoring.edits import NOTHING, Edits, edit_lines, find_edits
from homoglyph.scoring.habits import Habit, find_habits
from homoglyph.scoring.kinds import (
    ORDER,
    PARTS,
    SPACING,
    VARIANT,
    classify,
    distinct_pairs,
    edits_without_spaces,
    forgiving_edits,
)
from homoglyph.scoring.likeness import Likeness
from homoglyph.scoring.order import Ordered, put_in_order
from homoglyph.scoring.symbols import Alphabet, Texts, encode
from homoglyph.text.blocks import UNSPACED
from homoglyph.text.scripts import TIER_NAMES, Lang, is_simplified, optional_lang, tiers

Text = str | Iterable[str | None] | os.PathLike[str]
# With more Han and kana than this, what lies between two spaces is no word.
_MOST_UNSPACED = 0.2


class Rate(NamedTuple):
    """`part` out of `whole`. Out of nothing, the rate is the count itself, as in jiwer."""

    part: int
    whole: int

    @property
    def value(self) -> float:
        return self.part / max(self.whole, 1)


@dataclass(frozen=True, eq=False, repr=False)
class Score:
    """A reading against its truth. Each figure beyond the alignment is worked out when first asked for.

    `missing` and `extra` name the files or rows that only the truth, or only the reading, has; `unread` the files
    in either folder that are of no known kind.
    """

    truth: Texts
    reading: Texts
    edits: Edits
    likeness: Likeness
    lang: Lang | None = None
    missing: tuple[str, ...] = ()
    extra: tuple[str, ...] = ()
    unread: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"Score(cer={self.cer:.4f}, errors={self.errors}, length={self.length})"

    @property
    def alphabet(self) -> Alphabet:
        return self.likeness.alphabet

    @property
    def errors(self) -> int:
        """The fewest substitutions, deletions and insertions that turn the truth into the reading."""
        return len(self.edits.item)

    @property
    def length(self) -> int:
        """The truth's grapheme clusters."""
        return len(self.truth.symbols)

    @property
    def cer(self) -> float:
        """Pooled: all errors over all of the truth."""
        return Rate(self.errors, self.length).value

    @cached_property
    def _is_simplified(self) -> bool:
        """Whether the truth is, so that its 后 may stand for 後."""
        return self.lang == "zhs" if self.lang else is_simplified(self.occurrences)

    @cached_property
    def folded(self) -> Rate:
        """Errors and length once width, spacing, variation selectors and variant forms are forgiven."""
        truth, edits = forgiving_edits(self.truth, self.reading, self.alphabet, self._is_simplified)
        return Rate(len(edits.item), len(truth.symbols))

    @property
    def cer_folded(self) -> float:
        """The character error rate when widths and variant forms do not count as errors."""
        return self.folded.value

    @property
    def item_errors(self) -> Positions:
        return np.bincount(self.edits.item, minlength=len(self.truth.spans))

    @property
    def item_lengths(self) -> Positions:
        return self.truth.spans[:, 1] - self.truth.spans[:, 0]

    @cached_property
    def ordered(self) -> Ordered:
        return put_in_order(self.truth, self.reading, self.edits, self.likeness)

    @cached_property
    def kinds(self) -> NDArray[np.int64]:
        """For each of `ordered.edits`, its position in `PARTS`."""
        return classify(self.ordered.edits, self.likeness, self._is_simplified)

    @property
    def order_faults(self) -> int:
        """Lines, or runs of lines, that stand in the wrong place."""
        return self.ordered.faults

    @cached_property
    def _inked(self) -> tuple[Edits, NDArray[np.int64]]:
        edits = edits_without_spaces(self.truth, self.ordered.reading, self.ordered.edits, self.likeness)
        return edits, self.kinds if edits is self.ordered.edits else classify(edits, self.likeness, self._is_simplified)

    @cached_property
    def real_edits(self) -> Edits:
        """Misread, dropped and inserted characters, at their positions in `truth` and `ordered.reading`."""
        edits, kinds = self._inked
        return edits.where(kinds < VARIANT)

    @cached_property
    def parts(self) -> dict[str, int]:
        """The errors by kind; they add up to `errors`.

        "order" is those that go when the lines are put in order, and "spacing" those that then go with the spaces.
        """
        counts = np.bincount(self._inked[1], minlength=len(PARTS))
        counts[SPACING] = len(self.ordered.edits.item) - counts.sum()
        counts[ORDER] = self.errors - counts.sum()
        return dict(zip(PARTS, counts.tolist(), strict=True))

    @cached_property
    def confusions(self) -> Counter[tuple[str, str]]:
        """How often each (truth, read) occurs, with "" for a missing side, once the lines are in order."""
        truth, read, which = distinct_pairs(self.ordered.edits, self.alphabet)
        spelled = np.array([*self.alphabet.clusters, ""], object)
        pairs = zip(spelled[truth].tolist(), spelled[read].tolist(), strict=True)
        return Counter(dict(zip(pairs, np.bincount(which).tolist(), strict=True)))

    @cached_property
    def occurrences(self) -> Counter[str]:
        """How often each character stands in the truth."""
        return +Counter(dict(zip(self.alphabet.clusters, np.bincount(self.truth.symbols).tolist(), strict=False)))

    @cached_property
    def habits(self) -> list[Habit]:
        """The engine's regular rewritings, such as simplifying."""
        return find_habits(self.confusions, self.occurrences, self.lang, self._is_simplified)

    @cached_property
    def line_edits(self) -> tuple[Edits, Positions, NDArray[np.int64]]:
        """The edits within lines once those are in order, with the truth's line and the kind of each."""
        edits = self.ordered.edits
        no_text = [NOTHING, self.alphabet.line_break]
        within = ~(np.isin(edits.truth, no_text) & np.isin(edits.read, no_text))
        return edits.where(within), edit_lines(edits, self.truth, self.ordered.reading)[within], self.kinds[within]

    @cached_property
    def line_errors(self) -> Positions:
        return np.bincount(self.line_edits[1], minlength=self.truth.first_line[-1])

    @cached_property
    def line_lengths(self) -> Positions:
        lines = self.truth.line[self.truth.symbols != self.alphabet.line_break]
        return np.bincount(lines, minlength=self.truth.first_line[-1])

    @property
    def exact_lines(self) -> Rate:
        """How many of the truth's lines were read exactly, and out of how many."""
        return Rate(int((self.line_errors == 0).sum()), len(self.line_errors))

    @property
    def line_accuracy(self) -> float:
        """The share of the truth's lines that were read exactly, in whatever order."""
        return self.exact_lines.value

    @property
    def mean_line_cer(self) -> float:
        """The mean over lines of each one's CER. Short lines weigh as much as long ones, unlike in `cer`."""
        return float((self.line_errors / np.maximum(self.line_lengths, 1)).sum() / max(len(self.line_errors), 1))

    @cached_property
    def word_errors(self) -> Rate | None:
        """jiwer's word errors and words, or None where the script has no spaces between words."""
        unspaced = sum(count for char, count in self.occurrences.items() if UNSPACED.match(char))
        if unspaced >= _MOST_UNSPACED * self.length:
            return None
        import jiwer

        words = jiwer.process_words(self._as_words(self.truth), self._as_words(self.reading))
        wrong = words.substitutions + words.deletions
        return Rate(wrong + words.insertions, wrong + words.hits)

    @property
    def wer(self) -> float | None:
        """The word error rate, or None where `word_errors` is."""
        return None if self.word_errors is None else self.word_errors.value

    def _as_words(self, texts: Texts) -> list[str]:
        spelled = np.array(self.alphabet.clusters, object)[texts.symbols]
        spelled[np.flatnonzero(np.diff(texts.line))] += " "
        return [" ".join("".join(spelled[start:end]).split()) for start, end in texts.spans.tolist()]

    @cached_property
    def accuracy_by_frequency(self) -> dict[str, Rate]:
        """The truth's characters that were read rightly, in any form, by how common they are in the language."""
        tier = np.where(self.alphabet.is_space, len(TIER_NAMES), tiers(self.alphabet.base_codes, self.lang))
        misread = self.real_edits.truth[self.real_edits.truth != NOTHING]
        totals, wrong = (np.bincount(tier[each], minlength=len(TIER_NAMES)) for each in (self.truth.symbols, misread))
        return {name: Rate(int(totals[k] - wrong[k]), int(totals[k])) for k, name in enumerate(TIER_NAMES) if totals[k]}


def score(
    truth: Text,
    reading: Any,
    *,
    lang: str | None = None,
    line_breaks: bool | None = None,
    model: PathLike | None = None,
) -> Score:
    """Score two strings, two lists of strings paired by position, or two `Path`s to files or folders.

    The reading may also be what an engine returned, or a list or dict of such results: see docs/hosts.md.
    A missing reading (None) is wholly wrong. `line_breaks` says whether those count as characters: by default they do
    in strings, as in jiwer, and do not in files or results. `lang` chooses whose characters count as common,
    and says whether the truth is in Simplified Chinese.

    >>> score("今日天氣很好", "今曰天氣很好").confusions
    Counter({('日', '曰'): 1})
    """
    reading = list(reading) if isinstance(reading, Iterator) else reading
    from_engine = is_result(reading) or (isinstance(reading, list) and not reading and isinstance(truth, str))
    if isinstance(truth, os.PathLike) and (from_engine or isinstance(reading, os.PathLike)):
        from homoglyph.scoring.pairing import pair_up
        from homoglyph.scoring.results import result_transcript
        from homoglyph.scoring.transcripts import read_transcript

        true = read_transcript(Path(truth), role="truth")
        if from_engine:
            paired = pair_up(true, [result_transcript("The results", reading, true)])
        else:
            paired = pair_up(true, [read_transcript(Path(reading), role="reading")])
        result = score(*paired.texts(), lang=lang, line_breaks=bool(line_breaks), model=model)
        return replace(result, missing=paired.missing(0), extra=paired.extra[0], unread=paired.unread(0))
    if from_engine:
        from homoglyph.scoring.results import pair_by_position

        (truth, reading), line_breaks = pair_by_position(as_lists(truth=truth)[0], reading), bool(line_breaks)
    alphabet, (truths, readings) = encode(as_lists(truth=truth, reading=reading), line_breaks=line_breaks is not False)
    likeness = Likeness(alphabet, model)
    edits = find_edits(truths, readings, likeness.pairing_costs)
    return Score(truths, readings, edits, likeness, optional_lang(lang))


def as_lists(**sides: Any) -> list[list[str]]:
    """Each argument as a list of strings, all equally long. None and NaN, a frame's missing values, are empty."""
    lists = {}
    for name, side in sides.items():
        if isinstance(side, bytes | dict | set) or not isinstance(side, Iterable):
            raise HomoglyphError(f"The {name} must be a string or a list of strings, not {type(side).__name__}.")
        lists[name] = [side] if isinstance(side, str) else [t if isinstance(t, str) else _absent(t, name) for t in side]
    if len(set(map(len, lists.values()))) > 1:
        sizes = " and ".join(f"the {name} has {len(texts):,}" for name, texts in lists.items())
        raise HomoglyphError(f"Texts are paired by position, but {sizes}. Put None where a reading is missing.")
    return list(lists.values())


def _absent(value: Any, name: str) -> str:
    if value is None or str(value) in ("nan", "<NA>"):
        return ""
    raise HomoglyphError(f"The {name} must hold strings, not {value!r:.40}.")
