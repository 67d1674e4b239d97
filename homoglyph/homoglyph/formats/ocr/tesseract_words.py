"""Which of the breaks between Tesseract's words are spaces.

Its hOCR, ALTO and TSV cut Korean at most syllables, and mark those cuts just as they mark real spaces. Its boxes shrink
and drift, so a gap alone is wrong one time in five. What holds is the pitch: without a space, the next word starts and
ends where the count of characters says.
"""

import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from homoglyph.formats.ocr.pieces import Word, script_gaps
from homoglyph.pages import Line
from homoglyph.text import blocks

_HANGUL = re.compile(blocks.pattern(blocks.COMPATIBILITY_JAMO, blocks.HANGUL_SYLLABLES))
_LETTER_WIDTH, _MARK_WIDTH = 0.6, 0.35  # in syllables
_SHARE_WITHOUT_SPACES = 0.94  # of an ordinary line's length
_USUAL_GAP = 0.3  # in pitches: between that inside a word and a space
_MOST_DRIFT = 0.3  # in pitches; a box that is further off says no more than one that is this far
_STAND_IN_HEIGHT = 1.3  # times the line's; Tesseract gives such a box to a word that it could not place


class _Span(NamedTuple):
    """A word along its line. `width` is the room that its text should take, in syllables."""

    text: str
    start: int
    end: int
    height: int
    width: float


class Signs(NamedTuple):
    """What speaks for a space between two words."""

    starts_late: float
    ends_late: float
    gap: float
    after_stand_in: float
    after_several: float  # a word is cut from its start, so what is left in one piece is its end
    before_several: float
    after_other_script: float
    before_other_script: float


# A logistic regression on rendered pages: see homoglyph_synth.train.shipped.korean_spaces.
_WEIGHTS, _BIAS = Signs(12.1, 11.6, 19.4, 7.5, 8.3, 4.5, -4.5, 5.6), -8.4


def tesseract_gaps(words: Sequence[Word]) -> list[bool]:
    """For each two neighbours in a line, whether a space parts them."""
    return [
        usual if signs is None else sum(a * b for a, b in zip(signs, _WEIGHTS, strict=True)) + _BIAS > 0
        for usual, signs in zip(script_gaps(words), signs_of_spaces(words), strict=True)
    ]


def signs_of_spaces(words: Sequence[Word]) -> list[Signs | None]:
    """For each two neighbours in a line; None where no Hangul touches the break."""
    lines = [Line("", tuple(piece.glyph for piece in word)) for word in words]
    if not any(_HANGUL.search(word.text) for word in lines):
        return [None] * len(words[1:])
    x0, y0, x1, y1 = Line("", tuple(glyph for word in lines for glyph in word.glyphs)).box
    spans = [_span(word, vertical=y1 - y0 > x1 - x0) for word in lines]
    pitch = max(x1 - x0, y1 - y0, 1) / sum(span.width for span in spans)
    height = median(span.height for span in spans)
    return [_signs(a, b, pitch, height) for a, b in pairwise(spans)]


def _span(word: Line, vertical: bool) -> _Span:
    x0, y0, x1, y1 = word.box
    widths = (
        1 if _HANGUL.match(char) or blocks.UNSPACED.match(char) else _LETTER_WIDTH if char.isalnum() else _MARK_WIDTH
        for char in word.text
    )
    return _Span(word.text, *((y0, y1, x1 - x0) if vertical else (x0, x1, y1 - y0)), sum(widths))


def _signs(a: _Span, b: _Span, pitch: float, height: float) -> Signs | None:
    touching = a.text[-1:] + b.text[:1]
    if len(touching.strip()) < 2 or not _HANGUL.search(touching):
        return None

    def beyond(pixels: int, expected: float) -> float:
        return max(-_MOST_DRIFT, min(pixels / pitch - expected, _MOST_DRIFT))

    return Signs(
        starts_late=beyond(b.start - a.start, _SHARE_WITHOUT_SPACES * a.width),
        ends_late=beyond(b.end - a.end, _SHARE_WITHOUT_SPACES * b.width),
        gap=beyond(b.start - a.end, _USUAL_GAP),
        after_stand_in=a.height > _STAND_IN_HEIGHT * height,
        after_several=len(a.text) > 1,
        before_several=len(b.text) > 1,
        after_other_script=not _HANGUL.match(touching[0]),
        before_other_script=not _HANGUL.match(touching[1]),
    )
