"""Pairs of characters that stand together in Chinese and Japanese words. Misreadings seldom make such pairs."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from homoglyph.matching.strings import Strings
from homoglyph.text.scripts import from_code_points
from homoglyph.text.variants import fold

FILE = Path(__file__).with_name("lexicon.npz")
Lexicon = NDArray[np.int64]


def folded_codes(alphabet: NDArray[np.int32]) -> NDArray[np.int32]:
    """For each letter the code point that its variant forms share, and then 0 for a string's end."""
    return np.array([*(ord(fold(char)[:1] or char) for char in from_code_points(alphabet)), 0], np.int32)


def bigrams(names: Strings) -> Lexicon:
    """A number for each letter together with the next. `names` have their ends."""
    codes = folded_codes(names.alphabet).astype(np.int64)[names.letters]
    return codes << 21 | np.roll(codes, -1)


@cache
def shipped_lexicon() -> Lexicon:
    """Sorted. `python -m homoglyph_synth.train.shipped.lexicon` builds it."""
    with np.load(FILE) as stored:
        return stored["steps"].cumsum()


def in_words(names: Strings, lexicon: Lexicon) -> NDArray[np.float32]:
    """For each place, with how many of its two neighbours its letter makes a pair of the `lexicon`."""
    pairs, pair = np.unique(bigrams(names), return_inverse=True)
    known = (lexicon[np.searchsorted(lexicon, pairs).clip(max=len(lexicon) - 1)] == pairs).astype(np.float32)[pair]
    return known + np.roll(known, 1)
