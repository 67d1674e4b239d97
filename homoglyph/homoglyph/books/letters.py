"""The characters of a reading: which are letters and which marks, and the room that each takes."""

from functools import cache
from unicodedata import category, normalize

import numpy as np
import regex
from numpy.typing import NDArray

from homoglyph.text import blocks
from homoglyph.text.variants import unify_radicals

_LETTERS = (
    *(blocks.HIRAGANA, blocks.HIRAGANA_REPEATS, blocks.KATAKANA, blocks.KATAKANA_REPEATS, blocks.HANGUL_SYLLABLES),
    *(blocks.HAN_MARKS, blocks.HAN_EXTENSION_A, blocks.UNIFIED_HAN, blocks.COMPATIBILITY_HAN, blocks.HAN_PLANES),
)
_CLUSTER = regex.compile(r"\X")


def characters(text: str) -> list[str]:
    """Grapheme clusters, so that decomposed Hangul and a character with its variation selector each stay whole."""
    return [text] if len(text) == 1 else _CLUSTER.findall(text)


@cache
def code_of(char: str) -> int:
    """The code point whose shape stands for a cluster; 0 for none."""
    return ord(unify_radicals(normalize("NFC", char))[0]) if char else 0


@cache
def is_letter(char: str) -> bool:
    return bool(are_letters(np.array(code_of(char))))


def are_letters(codes: NDArray[np.integer]) -> NDArray[np.bool_]:
    """Which fill a square. The rest (punctuation, digits, Latin) are marks, told apart by size and place."""
    return blocks.in_blocks(codes, *_LETTERS)


@cache
def is_blank(char: str) -> bool:
    return bool(char) and category(char[0]) in ("Zs", "Zl", "Zp", "Cc", "Cf")


def is_small(char: str) -> bool:
    """Whether it is punctuation of so little ink that a poor scan may lose it."""
    return 0 < mark_size(char)[0] < 0.5


@cache
def mark_size(char: str) -> tuple[float, float]:
    """The most ink that a mark has: its length along the line, and its area. Zeros for what fills a whole cell."""
    if is_letter(char) or char in "ー―—…～〜":
        return 0.0, 0.0
    if char in "、。，．,.・·'`":
        return 0.45, 0.07
    if category(char[0]) in ("Ps", "Pe", "Pi", "Pf"):
        return 0.45, 0.13
    return (0.85, 0.25) if char.isascii() else (1.0, 0.13 if char in "：；！？" else 0.4)


@cache
def advance(char: str) -> float:
    """The room that a character takes in its line, in pitches."""
    if is_blank(char):
        return 1.0 if char == "\u3000" else 0.3
    return 0.55 if char.isascii() or blocks.HALF_WIDTH_KANA.holds(char) else 0.8 if is_small(char) else 1.0
