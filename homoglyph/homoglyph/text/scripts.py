"""The four scripts, their characters, and how common each character is.

Commonness comes from the national character sets, whose committees sorted characters into levels by use.
"""

from collections.abc import Mapping
from functools import cache
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from homoglyph.errors import HomoglyphError
from homoglyph.text import blocks

Lang = Literal["zhs", "zht", "ja", "ko"]
LANGS: tuple[Lang, ...] = get_args(Lang)
TIER_NAMES = ("common", "less common", "uncommon", "rare", "very rare")

# Codec, then the two-byte codes of level 1 and of level 2: GB 2312, Big5, JIS X 0208 and KS X 1001.
_LEVELS: dict[Lang, tuple[str, tuple[int, int], tuple[int, int]]] = {
    "zhs": ("gb2312", (0xB0A1, 0xD7FE), (0xD8A1, 0xF7FE)),
    "zht": ("big5", (0xA440, 0xC67E), (0xC940, 0xF9D5)),
    "ja": ("euc_jp", (0xB0A1, 0xCFD3), (0xD0A1, 0xF4A6)),
    "ko": ("euc_kr", (0xB0A1, 0xC8FE), (0xCAA1, 0xFDFE)),
}


KANA = blocks.HIRAGANA.chars + blocks.KATAKANA.chars + "ー々"
HANGUL = blocks.HANGUL_SYLLABLES.chars
ASCII = blocks.PRINTABLE_ASCII.chars
PUNCTUATION = "、。・「」『』〈〉《》【】〔〕〇…—“”‘’·"


def as_lang(name: str) -> Lang:
    for lang in LANGS:
        if lang == name.lower():
            return lang
    raise HomoglyphError(f"The language must be one of {', '.join(LANGS)}, not {name!r}.")


def optional_lang(name: str | None) -> Lang | None:
    return as_lang(name) if name else None


def code_points(text: str) -> NDArray[np.int32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.int32)


def from_code_points(codes: NDArray[np.integer]) -> str:
    return codes.astype("<i4").tobytes().decode("utf-32-le", "surrogatepass")


def is_compatibility_ideograph(codes: NDArray[np.integer]) -> NDArray[np.bool_]:
    """True for duplicates that NFC rewrites. Twelve characters in their block, such as 﨑, are ordinary."""
    in_blocks = blocks.in_blocks(codes, blocks.COMPATIBILITY_HAN, blocks.COMPATIBILITY_HAN_SUPPLEMENT)
    return in_blocks & ~np.isin(codes, code_points("﨎﨏﨑﨓﨔﨟﨡﨣﨤﨧﨨﨩"))


@cache
def level(lang: Lang, number: Literal[1, 2]) -> str:
    """The Han characters at one level of the national set, in its order. Korean has Hangul at 1 and Han at 2."""
    codec, first, second = _LEVELS[lang]
    low, high = first if number == 1 else second
    decoded = (code.to_bytes(2).decode(codec, "ignore") for code in range(low, high + 1))
    codes = code_points("".join(char for char in decoded if char >= chr(blocks.HAN_EXTENSION_A.first)))
    return from_code_points(codes[~is_compatibility_ideograph(codes)])


def repertoire(lang: Lang) -> str:
    """The characters that make a script its own: both levels, with kana for Japanese and no Han for Korean."""
    if lang == "ko":
        return level(lang, 1)
    return level(lang, 1) + level(lang, 2) + (KANA if lang == "ja" else "")


def is_simplified(counts: Mapping[str, int]) -> bool:
    """Whether a text with these counts of characters is Simplified Chinese: more of it is common there than in
    Traditional Chinese, and no less than in Japanese.
    """
    common = level("zhs", 1), level("zht", 1), level("ja", 1) + KANA
    simplified, traditional, japanese = (sum(counts.get(char, 0) for char in chars) for chars in common)
    return simplified > traditional and simplified >= japanese


@cache
def _tier_table(lang: Lang | None) -> NDArray[np.uint8]:
    table = np.full(0x110000, 4, np.uint8)
    for first, last in (
        blocks.LATIN_TO_CYRILLIC.through(blocks.HAN_EXTENSION_A),
        blocks.HANGUL_SYLLABLES,
        blocks.WIDTH_FORMS,
    ):
        table[first : last + 1] = 3
    table[blocks.UNIFIED_HAN.first : blocks.UNIFIED_HAN.last + 1] = 2
    own = (lang,) if lang else LANGS
    for each in LANGS:
        table[code_points(level(each, 1))] = 2
    for each in own:
        table[code_points(level(each, 2))] = 1
    for each in own:
        table[code_points(level(each, 1))] = 0
    table[code_points(ASCII + PUNCTUATION + (KANA if "ja" in own else ""))] = 0
    return table


def tiers(codes: NDArray[np.integer], lang: Lang | None = None) -> NDArray[np.uint8]:
    """How rare each code point is in `lang`, or in any script: 0 (common) to 4, named by `TIER_NAMES`."""
    return _tier_table(lang)[codes]
