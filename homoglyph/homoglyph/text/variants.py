"""What counts as the same text: widths, and variant forms of one Han character.

A form is linked to the standard characters that it stands for: 发 to 發 and 髮, 関 to 關, 髙 to 高. Two characters are
variants when they share a standard. So 发 is a variant of 發 and of 髮, but those two are not variants of each other.
"""

import re
import unicodedata
from collections import defaultdict
from functools import cache
from pathlib import Path

from homoglyph.text import blocks
from homoglyph.text.scripts import level

TABLE = Path(__file__).with_name("variants.tsv")
FORMAT = "# homoglyph variants 1"
SIMPLIFIED, JAPANESE, TAIWAN, HONG_KONG, OTHER = "sjtho"

_SELECTORS = re.compile(blocks.SELECTOR)
_WIDTHS_AND_SELECTORS = re.compile(
    blocks.pattern(blocks.WIDE_SPACE, blocks.WIDTH_FORMS, blocks.SELECTORS, blocks.IDEOGRAPHIC_SELECTORS) + "+"
)
_RADICALS = re.compile(blocks.pattern(blocks.RADICALS_SUPPLEMENT, blocks.KANGXI_RADICALS))
# Unicode's Equivalent_Unified_Ideograph for the Radicals Supplement, from U+2E80 on. NFKC knows only the Kangxi block.
_SUPPLEMENT = (
    "⺀厂乛乚乙亻冂𠘨刀刂卜㔾小小兀尣尢𡯂巳幺彑𫜹忄心扌攵\u2e9a旡日月歺母民氵氺灬爫爫丬牛"
    "犭王𤴔目示礻𥫗糹纟罓罒㓁冗𦉫羊𦍌𦍋耂肀聿肉𦥑艹艹艹虎衤覀西见角𧢲讠贝𧾷车辶辶辶邑"
    "钅長镸长门𨸏阝雨青韦页风飞食𩙿飠饣𩠐马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀龟"
)


def unify_radicals(text: str) -> str:
    """`text` with the ideograph that each radical's code point looks like, and at the same length.

    A font draws both with one glyph, so the text of a PDF often has the radical.

    >>> unify_radicals("⻲⼭⻫")
    '亀山斉'
    """
    return _RADICALS.sub(lambda radical: _ideograph(radical[0]), text)


@cache
def _ideograph(radical: str) -> str:
    if blocks.KANGXI_RADICALS.holds(radical):
        return unicodedata.normalize("NFKC", radical)
    return _SUPPLEMENT[ord(radical) - blocks.RADICALS_SUPPLEMENT.first]


def fold_width(text: str) -> str:
    """NFC, with full-width ASCII and half-width kana at their usual width, and no variation selectors.

    Unlike NFKC, this keeps ① apart from 1 and ㈱ from (株).
    """
    return unicodedata.normalize("NFC", _WIDTHS_AND_SELECTORS.sub(_at_usual_width, text))


def _at_usual_width(run: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", without_selectors(run[0]))


def without_selectors(text: str) -> str:
    return _SELECTORS.sub("", text)


def fold(text: str) -> str:
    """`fold_width`, then each variant form as one representative: a key to compare by, not text to show.

    One key cannot keep apart two characters that share a short form (發 and 髮). `are_variants` can.
    """
    return fold_width(text).translate(_representatives())


def are_variants(a: str, b: str) -> bool:
    """Whether `a` and `b` are two different ways to write one character, width aside."""
    if a == b:
        return False
    a, b = (unicodedata.normalize("NFC", without_selectors(char)) for char in (a, b))
    return not standards_of(a).isdisjoint(standards_of(b))


def is_variant_reading(truth: str, read: str, *, simplified: bool) -> bool:
    """Whether `read` is another form of the character `truth`, in a text that is or is not `simplified` Chinese.

    Simplification gave some characters a second job. Elsewhere they have only their first, so 後 misreads 皇后.
    """
    if not are_variants(truth, read):
        return False
    return simplified or truth not in _common_traditional() or conventions(truth, read) != {SIMPLIFIED}


@cache
def _common_traditional() -> frozenset[str]:
    return frozenset(level("zht", 1))


def variants_of(char: str) -> str:
    """The other forms of `char`, in code point order."""
    usual = unicodedata.normalize("NFC", without_selectors(char))
    forms = {form for standard in standards_of(usual) for form in (standard, *_forms().get(standard, ()))}
    return "".join(sorted(forms - {char}))


def conventions(form: str, other: str) -> set[str]:
    """The conventions (`SIMPLIFIED`, `JAPANESE`, `TAIWAN`, `HONG_KONG`, `OTHER`) that write `other` as `form`."""
    if form in standards_of(other) and other not in standards_of(form):
        return set()  # 島 is what 岛 stands for, whatever it is a form of itself
    return {kind for kind, standard in _links(form) if standard in standards_of(other)} - {
        kind for kind, standard in _links(other) if standard in standards_of(form)
    }


@cache
def _rows() -> list[str]:
    return [row for row in TABLE.read_text("utf-8").splitlines() if row[0] != "#"]


@cache
def _representatives() -> list[int]:
    """Indexed by code point: `str.translate` is slow on the misses of a dict."""
    table = list(range(ord(_rows()[-1][0]) + 1))
    for row in _rows():
        table[ord(row[0])] = ord(row[2])
    return table


@cache
def _link_cells() -> dict[str, str]:
    return {row[0]: row[4:] for row in _rows()}


def _links(form: str) -> list[tuple[str, str]]:
    cell = _link_cells().get(form, "")
    return list(zip(cell[::2], cell[1::2], strict=True))


@cache
def standards_of(char: str) -> frozenset[str]:
    """`char` and all that it stands for, directly or through another form."""
    found = [char]
    for form in found:
        found.extend({standard for _, standard in _links(form)}.difference(found))
    return frozenset(found)


@cache
def _forms() -> dict[str, list[str]]:
    forms = defaultdict(list)
    for form in _link_cells():
        for standard in standards_of(form):
            forms[standard].append(form)
    return dict(forms)
