"""The one table of code point ranges: Unicode's blocks, and the parts of them that are told apart."""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Block(NamedTuple):
    """Both ends are included."""

    first: int
    last: int

    def holds(self, char: str) -> bool:
        return self.first <= ord(char[0]) <= self.last

    def through(self, other: "Block") -> "Block":
        """This block, the `other`, and all between them."""
        return Block(self.first, other.last)

    @property
    def chars(self) -> str:
        return "".join(map(chr, range(self.first, self.last + 1)))


PRINTABLE_ASCII = Block(0x21, 0x7E)
LATIN_TO_CYRILLIC = Block(0xA0, 0x4FF)
JAMO = Block(0x1100, 0x11FF)
SYMBOLS = Block(0x2010, 0x27BF)  # punctuation, numerals, arrows and dingbats
RADICALS_SUPPLEMENT = Block(0x2E80, 0x2EF3)  # the CJK blocks begin here
KANGXI_RADICALS = Block(0x2F00, 0x2FD5)
DESCRIPTION_OPERATORS = Block(0x2FF0, 0x2FFF)
WIDE_SPACE = Block(0x3000, 0x3000)
HAN_MARKS = Block(0x3005, 0x3007)  # 々〆〇
HIRAGANA, HIRAGANA_REPEATS = Block(0x3041, 0x3096), Block(0x309D, 0x309E)
KATAKANA, KATAKANA_REPEATS = Block(0x30A1, 0x30FA), Block(0x30FD, 0x30FE)
KANA_BLOCKS = Block(0x3041, 0x30FF)
BOPOMOFO = Block(0x3100, 0x312F)
COMPATIBILITY_JAMO = Block(0x3131, 0x318E)
KANBUN = Block(0x3190, 0x319F)
STROKES = Block(0x31C0, 0x31EF)
HAN_EXTENSION_A = Block(0x3400, 0x4DBF)
UNIFIED_HAN = Block(0x4E00, 0x9FFF)
HANGUL_SYLLABLES = Block(0xAC00, 0xD7A3)
COMPATIBILITY_HAN = Block(0xF900, 0xFAFF)
SELECTORS = Block(0xFE00, 0xFE0F)
VERTICAL_FORMS = Block(0xFE10, 0xFE4F)
WIDTH_FORMS = Block(0xFF00, 0xFFEF)  # full-width ASCII, half-width kana and half-width jamo
HALF_WIDTH_KANA = Block(0xFF61, 0xFF9F)
HAN_PLANES = Block(0x20000, 0x3FFFF)
COMPATIBILITY_HAN_SUPPLEMENT = Block(0x2F800, 0x2FA1F)
IDEOGRAPHIC_SELECTORS = Block(0xE0100, 0xE01EF)


def in_blocks(codes: NDArray[np.integer], *blocks: Block) -> NDArray[np.bool_]:
    """Which of `codes` lie in one of the `blocks`, which must not overlap."""
    edges = np.ravel([(first, last + 1) for first, last in sorted(blocks)])
    return np.searchsorted(edges, codes, "right") % 2 == 1


def pattern(*blocks: Block) -> str:
    """A regular expression for one character of the `blocks`."""
    return "[" + "".join(f"\\U{first:08x}-\\U{last:08x}" for first, last in blocks) + "]"


# Han, kana, their punctuation and full-width forms: scripts that are written without spaces.
UNSPACED = re.compile(
    pattern(
        RADICALS_SUPPLEMENT.through(BOPOMOFO),
        KANBUN.through(UNIFIED_HAN),
        COMPATIBILITY_HAN,
        SELECTORS.through(VERTICAL_FORMS),
        WIDTH_FORMS.through(HALF_WIDTH_KANA),
        HAN_PLANES.through(IDEOGRAPHIC_SELECTORS),
    )
)
SELECTOR = pattern(SELECTORS, IDEOGRAPHIC_SELECTORS)
