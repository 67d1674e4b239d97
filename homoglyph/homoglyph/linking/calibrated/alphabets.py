"""What the model knows of characters before it sees a link: their kinds, their parts, and how alike they look."""

import unicodedata
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from homoglyph.errors import HomoglyphError
from homoglyph.linking.calibrated.normalisation import PLACEHOLDERS
from homoglyph.matching.costs import STEPS, GlyphCosts
from homoglyph.matching.strings import Strings
from homoglyph.text.blocks import COMPATIBILITY_JAMO, HANGUL_SYLLABLES, JAMO, KANA_BLOCKS, RADICALS_SUPPLEMENT
from homoglyph.text.hanja import hanja_readings
from homoglyph.text.scripts import code_points, tiers
from homoglyph.text.variants import variants_of

HAN, HANGUL, KANA, LETTER, DIGIT, SPECK, NOTHING = range(7)
KINDS = 7
# A character's parts: its kind, its tier of rarity, and the three jamo of a Hangul syllable.
PARTS, PART_VALUES = 5, 29
CONTEXTS = 16

# Likeness is a class: a band of glyph cost, the same through a variant form of either character, one being half of
# the other, or sameness.
BAND = 4
BANDS = STEPS // BAND + 1
HALF, VARIANT, SAME = range(2 * BANDS, 2 * BANDS + 3)
LIKENESSES = SAME + 1
_VARIANT_DETOUR = 3  # bands by which a variant form must look more alike than the character itself
HALVES_FILE = Path(__file__).with_name("halves.tsv")
MAX_ALPHABET_PAIRS = 600_000_000
# Characters that tell the members of a series apart: 第一銀行 and 第三銀行, 北京 and 南京, 상리 and 하리.
_SERIES = [
    "一二三四五六七八九十0123456789",
    "東东西南北中上下前後后内內外左右",
    "大小新旧舊本",
    "甲乙丙丁",
    "ABCDEF",
]
_SERIES += ["동서남북중상하내외", "일이삼사오"]
_MOST_READINGS = 5
_FIRST_CJK = RADICALS_SUPPLEMENT.first


def _kind(char: str) -> int:
    category = unicodedata.category(char)
    if category == "Nd":
        return DIGIT
    if category[0] in "PSZM" or category in ("Cc", "Cf") or COMPATIBILITY_JAMO.holds(char) or JAMO.holds(char):
        return SPECK
    if ord(char) < _FIRST_CJK:
        return LETTER
    return HANGUL if HANGUL_SYLLABLES.holds(char) else KANA if KANA_BLOCKS.holds(char) else HAN


def kinds_of(codes: NDArray[np.int32]) -> NDArray[np.int32]:
    return np.array([_kind(chr(code)) for code in codes.tolist()], np.int32)


def parts_of(codes: NDArray[np.int32]) -> NDArray[np.uint8]:
    """PARTS x (codes + 1). The last column stands for no character: the source of an insertion, or a key's end."""
    kinds, syllable = kinds_of(codes), codes - HANGUL_SYLLABLES.first
    jamo = (np.stack([syllable // 588, syllable // 28 % 21, syllable % 28]) + 1) * (kinds == HANGUL)
    return np.column_stack([np.vstack([kinds, tiers(codes), jamo]), [NOTHING, 5, 0, 0, 0]]).astype(np.uint8, order="C")


@cache
def _forms_of(char: str) -> str:
    return variants_of(char) if ord(char) >= _FIRST_CJK else char.swapcase()[:1].strip(char)


def _other_forms(codes: NDArray[np.int32]) -> tuple[NDArray[np.intp], NDArray[np.int32]]:
    """Each variant form or other letter case of `codes`, and whose it is."""
    pairs = [(letter, ord(form)) for letter, char in enumerate(map(chr, codes.tolist())) for form in _forms_of(char)]
    owners, forms = np.array(pairs, np.int32).reshape(-1, 2).T
    return owners.astype(np.intp), forms


def _through_variants(
    costs: GlyphCosts, own: NDArray[np.int32], other: NDArray[np.int32], bands: NDArray[np.uint8]
) -> None:
    """Where a variant of `own[i]` looks more like `other[j]` than it does itself (関, 關, 闢), note it."""
    owners, forms = _other_forms(own)
    usual = (tiers(forms) <= 1) & (forms >= _FIRST_CJK)
    distinct, which = np.unique(forms[usual], return_inverse=True)
    detours = costs.between(distinct, other) // BAND
    for letter, form in zip(owners[usual].tolist(), which.tolist(), strict=True):
        near = np.flatnonzero(detours[form] < BANDS // 2)
        near = near[detours[form, near] + _VARIANT_DETOUR <= bands[letter, near] % BANDS]
        bands[letter, near] = BANDS + detours[form, near]


@cache
def _halves() -> NDArray[np.int32]:
    """2 x N code points: a character, and one that half of it is read as (好 and 女). Built from fonts."""
    rows = [row.split("\t") for row in HALVES_FILE.read_text("utf-8").splitlines()]
    wholes, parts = "".join(whole * len(parts) for whole, parts in rows), "".join(parts for _, parts in rows)
    return np.stack([code_points(wholes), code_points(parts)])


def _mark_halves(key: NDArray[np.int32], read: NDArray[np.int32], likeness: NDArray[np.uint8]) -> None:
    """Pairs that look alike as wholes keep their band."""
    cells = _cells(_halves(), key, read)
    likeness[cells] = np.where(likeness[cells] % BANDS < BANDS // 3, likeness[cells], HALF)


class Roles(NamedTuple):
    """Per letter, and last for none: whether it is a `placeholder`; its `series`, from 1, or 0; and the code points of
    its Korean `sounds`, padded with 0. A Hangul syllable's one sound is itself."""

    placeholder: NDArray[np.bool_]
    series: NDArray[np.int8]
    sounds: NDArray[np.int32]


def _roles(codes: NDArray[np.int32], readings: NDArray[np.int32]) -> Roles:
    codes = np.append(codes, np.int32(0x110000))
    series, sounds = np.zeros(len(codes), np.int8), np.zeros((len(codes), _MOST_READINGS), np.int32)
    for number, members in enumerate(_SERIES, 1):
        series[np.isin(codes, code_points(members))] = number
    sounds[:, 0] = codes * np.isin(codes, readings[1])
    chars, syllables = readings[:, np.isin(readings[0], codes)]
    order = np.argsort(chars, kind="stable")
    nth = np.arange(len(chars)) - np.searchsorted(chars[order], chars[order])
    sounds[np.searchsorted(codes, chars[order]), nth.clip(max=_MOST_READINGS - 1)] = syllables[order]
    return Roles(np.isin(codes, code_points(PLACEHOLDERS)), series, sounds)


Cells = tuple[NDArray[np.intp], NDArray[np.intp]]


def _cells(pairs: NDArray[np.int32], key: NDArray[np.int32], read: NDArray[np.int32]) -> Cells:
    """The key letters and read letters of those `pairs` of code points (2 x N) that are in use, either way round."""
    keys, reads = np.hstack([pairs, pairs[::-1]])
    in_use = np.isin(keys, key) & np.isin(reads, read)
    return np.searchsorted(key, keys[in_use]), np.searchsorted(read, reads[in_use])


@dataclass(frozen=True, eq=False)
class Alphabets:
    """`likeness[key letter, read letter]`, a last row for insertions. `forms`: where it is VARIANT or SAME.

    `homophones` are the pairs of a Hanja and its Hangul.
    """

    likeness: NDArray[np.uint8]
    forms: Cells
    homophones: Cells
    read_parts: NDArray[np.uint8]
    key_parts: NDArray[np.uint8]
    read_roles: Roles
    key_roles: Roles


def compare_alphabets(costs: GlyphCosts, read: NDArray[np.int32], key: NDArray[np.int32]) -> Alphabets:
    if len(read) * len(key) > MAX_ALPHABET_PAIRS:
        raise HomoglyphError(
            f"The tables use {len(read):,} and {len(key):,} different characters; the calibrated method takes a "
            f"product of up to {MAX_ALPHABET_PAIRS:,}. Split the left table, or use the homoglyph method."
        )
    likeness = np.full((len(key) + 1, len(read)), BANDS - 1, np.uint8)
    np.floor_divide(costs.between(key, read), BAND, out=likeness[:-1])
    _through_variants(costs, key, read, likeness[:-1])
    _through_variants(costs, read, key, likeness[:-1].T)
    _mark_halves(key, read, likeness)
    given, steps = costs.given(key, read)
    likeness[given] = steps // BAND
    owners, forms = _other_forms(key)
    in_use = np.isin(forms, read)
    variants = owners[in_use], np.searchsorted(read, forms[in_use])
    _, same_keys, same_reads = np.intersect1d(key, read, assume_unique=True, return_indices=True)
    likeness[variants], likeness[same_keys, same_reads] = VARIANT, SAME
    both = np.concatenate([variants[0], same_keys]), np.concatenate([variants[1], same_reads])
    read_parts, key_parts = parts_of(read), parts_of(key)
    korean = HANGUL in read_parts[0] or HANGUL in key_parts[0]
    readings = hanja_readings() if korean else np.empty((2, 0), np.int32)
    roles = _roles(read, readings), _roles(key, readings)
    return Alphabets(likeness, both, _cells(readings, key, read), read_parts, key_parts, *roles)


def with_ends(strings: Strings) -> Strings:
    """Each string followed by a letter of its own for the end."""
    letters = np.insert(strings.letters, strings.starts[1:], len(strings.alphabet))
    return Strings(letters, strings.starts + np.arange(len(strings.starts)), strings.alphabet)


def key_contexts(keys: Strings) -> NDArray[np.uint8]:
    """For each place of `keys` (with ends), how well the rest of the table vouches for its character.

    Keys are misread too. A character met nowhere else, or with neighbours it never has, is often a misreading.
    """
    letters = keys.letters.astype(np.int64)
    _, pair, counts = np.unique(letters * (len(keys.alphabet) + 1) + np.roll(letters, 1), False, True, True)
    after_known = counts[pair] > 1
    often = np.searchsorted([2, 4, 16], np.bincount(letters)[letters], side="right")
    return (4 * often + 2 * after_known + np.roll(after_known, -1)).astype(np.uint8)
