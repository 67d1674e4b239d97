"""Names as directories print them."""

import polars as pl
import pytest

import homoglyph
from homoglyph.linking.calibrated.numerals import in_digits, with_lot_numbers
from linking.test_trust import OTHERS, link, partners


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("reading", "wanted", "rival"),
    [
        ("白樺製紙株式会社", "株式会社白樺製紙", "白鳥製紙株式会社"),
        ("白樺製紙(株)", "㈱白樺製紙", "白鳥製紙(株)"),
        ("白樺製紙株式會社", "白樺製紙", "白鳥製紙株式会社"),
        ("白樺製紙", "株式会社白樺製紙", "白鳥製紙"),
        ("白樺製紙株式会祉", "株式会社白樺製紙", "白鳥製紙株式会社"),
        ("永豐紙業有限公司", "永豐紙業", "永昌紙業有限公司"),
        ("永丰纸业(股)公司", "永豐紙業股份有限公司", "永昌紙業股份有限公司"),
        ("주식회사 한솔제지", "한솔제지(주)", "주식회사 한국제지"),
        ("한솔제지", "(주)한솔제지", "한국제지"),
        ("青葉町3丁目", "青葉町三丁目", "青葉町二丁目"),
        ("青葉町3-", "青葉町三丁目", "青葉町二丁目"),
        ("第廿三銀行", "第23銀行", "第廿二銀行"),
        ("青葉町一二三番地", "青葉町123番地", "青葉町一二五番地"),
        ("百萬石醸造", "1,000,000石醸造", "千萬石醸造"),
        ("鋼製和大", "大和製鋼", "昭和製鋼"),
        ("社會式株鋼製和大", "大和製鋼株式会社", "昭和製鋼株式会社"),
        ("陳子〓", "陳子山", "林子山"),
        ("金永洙", "김영수", "김영호"),
        ("이영수", "李永洙", "李永浩"),
        ("⻲⼭⻫", "亀山斉", "亀山齋藤"),
    ],
)
def test_the_same_name_printed_another_way(reading, wanted, rival, order):
    assert link([reading], [wanted, rival][::order])["name_right"].to_list() == [wanted]


@pytest.mark.parametrize("mark", "〓□?")
def test_a_placeholder_is_any_one_character_however_many_rows_have_one(names, mark):
    left = [name[:2] + mark + name[3:] for name in names[:100]]
    stems = [name[:2] + name[3:] for name in names[:100]]
    unique = [row for row, stem in enumerate(stems) if stems.count(stem) == 1]
    found = partners(["陳子" + mark, *left], ["陳子山", *names[:100]])
    assert found[0] == 0
    assert sum(found[row + 1] == row + 1 for row in unique) >= 0.95 * len(unique)


@pytest.mark.parametrize("cell", ["NA", "n/a", "不詳", "（不明）", "未詳", "미상", "—", "?", "〓〓"])
def test_unknown_is_no_name_and_comes_out_as_typed(cell):
    assert link([cell, "山川商店"], [cell, "山川商店"]).select("name_left", "right_row").rows() == [
        (cell, None),
        ("山川商店", 1),
    ]


@pytest.mark.parametrize("mark", ["同", "〃", "同上", "仝", "″"])
def test_a_ditto_mark_stands_for_the_cell_above(mark):
    left = pl.DataFrame({"name": ["森製作所", "東洋紡績", "山川商店"], "at": ["那覇市首里町1-2", mark, mark]})
    right = pl.DataFrame(
        {"name": ["北海水産", "山川商店", "山川商店"], "at": ["札幌市北区新川5-8", mark, "那覇市首里町1-2"]}
    )
    linked = homoglyph.link(left, right, on=["name", "at"])
    assert linked.select("right_row", "at_left").rows() == [(None, "那覇市首里町1-2"), (None, mark), (2, mark)]


@pytest.mark.parametrize(("name", "other"), [("山田", "田山"), ("有限会社山川商店", "株式会社山川商店")])
def test_a_spelling_that_no_other_row_uses_makes_no_link(names, name, other):
    assert partners([name, *names], [other, *names[:300], *OTHERS])[0] is None


def test_a_whole_table_may_be_printed_from_right_to_left(names, misread):
    found = partners([name[::-1] for name in misread(names[:200], rate=0.1)], names[100:300])
    assert sum(key == row - 100 for row, key in enumerate(found)) >= 90
    assert sum(key is not None for key in found[:100]) <= 3


def test_the_explanation_names_the_spelling():
    told = link(["鋼製和太", "㈱白樺製紙"], ["大和製鋼", "白樺製紙"], explain=True, min_probability=0)["explanation"]
    assert told[0].startswith("right to left ")
    assert "大→太" in told[0]
    assert told[1].startswith("legal form on one side ∅→株式会社 ")


@pytest.mark.parametrize(
    ("written", "digits"),
    [
        ("廿三", "23"),
        ("二十三", "23"),
        ("一二三", "123"),
        ("二〇〇八", "2008"),
        ("壹佰貳拾", "120"),
        ("1億2千万", "120000000"),
    ],
)
def test_numerals(written, digits):
    assert in_digits(f"第{written}回") == f"第{digits}回"


def test_lot_numbers_leave_names_of_places_alone():
    assert (
        with_lot_numbers("三重県四日市市三丁目二番地一号")
        == with_lot_numbers("三重県四日市市3の2ー1")
        == "三重県四日市市3-2-1"
    )
