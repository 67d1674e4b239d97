import unicodedata
from collections import Counter
from pathlib import Path

import pytest

from homoglyph.text.variants import (
    FORMAT,
    TABLE,
    are_variants,
    conventions,
    fold,
    fold_width,
    unify_radicals,
    variants_of,
)
from homoglyph_synth.train.shipped.build_variants import build

VARIANTS = "關関 鐵鉄 髙高 﨑崎 會会 學学 爲為 說説 裏裡 邉辺 嶋島 濵浜 𠮷吉 發发 髮发 发発 淸清 无無 徃往 卽即"
DIFFERENT = "己已 已巳 己巳 日曰 大太 未末 齊齋 干千 一壹 完煙 連聯 力カ"


@pytest.mark.parametrize(("a", "b"), VARIANTS.split())
def test_forms_of_one_character(a, b):
    assert are_variants(a, b) and are_variants(b, a)
    assert fold(a) == fold(b)
    assert b in variants_of(a) and a in variants_of(b)


@pytest.mark.parametrize(("a", "b"), DIFFERENT.split())
def test_different_characters_are_never_folded(a, b):
    assert not are_variants(a, b)
    assert fold(a) != fold(b)


def test_two_characters_that_share_a_short_form_are_not_variants():
    assert not are_variants("發", "髮")
    assert not are_variants("發", "發")


def test_width_selectors_and_composition():
    assert fold_width("ｽｽﾞｷ　辻\U000e0100本１Ａ\u1112\u1161\u11ab") == "スズキ 辻本1A한"
    assert fold_width("①㈱關") == "①㈱關"
    assert are_variants("辻\U000e0100", "辻")


def test_radicals_become_the_ideographs_that_they_look_like():
    assert unify_radicals("⼭⽥の⼈は⻄の⻑い道、⻲⻫⻳⺁⿕ ①Ａ") == "山田の人は西の長い道、亀斉龟厂龠 ①Ａ"
    radicals = "".join(map(chr, range(0x2E80, 0x2FD6)))
    left = [char for char in unify_radicals(radicals) if char < "\u3400" and unicodedata.category(char) != "Cn"]
    assert left == ["⺀"]  # the repeat mark has no ideograph


def test_the_direction_of_a_convention():
    assert conventions("时", "時") == {"s"}
    assert conventions("時", "时") == set()
    assert conventions("鉄", "鐵") == {"j"}


def test_classes_stay_small_and_folding_is_stable():
    folded = fold("".join(map(chr, [*range(0x3400, 0xA000), *range(0x20000, 0x323B0)])))
    assert max(Counter(folded).values()) <= 12
    assert fold(folded) == folded


def test_the_shipped_table_is_what_its_script_builds():
    if not (unihan := Path("/usr/share/unicode")).joinpath("Unihan_Variants.txt.bz2").exists():
        pytest.skip("Debian's unicode-data is not installed")
    built, shipped = build(unihan).splitlines(), TABLE.read_text("utf-8").splitlines()
    if built[1] != shipped[1]:
        pytest.skip("the installed Unihan or OpenCC is another version")
    assert built[0] == FORMAT
    assert built == shipped
