"""Probabilities that mean what they say, when many rows have no partner and other things have related names."""

import random

import numpy as np
import polars as pl
import pytest

import homoglyph

OTHERS = [
    "三菱重工業",
    "日本郵船",
    "住友金属鉱山",
    "大日本印刷",
    "明治製菓",
    "川崎汽船",
    "王子製紙",
    "鐘淵紡績",
    "帝国ホテル",
]
OTHERS += ["古河電気工業", "野村證券", "松坂屋", "浅野セメント", "森永乳業", "島津製作所"]


def link(left, right, **options):
    return homoglyph.link(pl.DataFrame({"name": left}), pl.DataFrame({"name": right}), on="name", **options)


def partners(left, right, **options):
    return link(left, right, **options)["right_row"].to_list()


@pytest.fixture(scope="module")
def families(names):
    """Each name has relatives that share its beginning or its end."""
    rng = random.Random(1)
    made = {
        name[:3] + trade for name in names[:250] for trade in rng.sample(["電機", "運輸", "物産", "製薬", "倉庫"], 2)
    }
    made |= {f"{side}{name}" for name in names[250:400] for side in rng.sample("東西南北", 2)}
    return rng.sample(sorted(made), len(made))


def test_one_row_is_no_reason_for_a_link():
    assert partners(["東京電力"], ["山田商店"]) == [None]
    assert homoglyph.correct(["東京電力"], ["山田商店"]) == ["東京電力"]
    left = pl.DataFrame({"name": ["東京電力", *OTHERS], "ward": range(16)})
    right = left.with_columns(name=pl.Series(["山田商店", *OTHERS]))
    assert homoglyph.link(left, right, on="name", block="ward")["right_row"].to_list() == [None, *range(1, 16)]


@pytest.mark.parametrize(
    ("name", "relative"),
    [("国立大学法人大阪大学", "国立大学法人京都大学"), ("第一銀行", "第三銀行"), ("北京分行", "南京分行")],
)
@pytest.mark.parametrize("others", [5, 15])
def test_a_relative_is_no_partner_where_the_other_rows_match_exactly(name, relative, others):
    assert partners([name, *OTHERS[:others]], [relative, *OTHERS[:others]]) == [None, *range(1, others + 1)]


def test_a_misreading_is_still_found_where_the_other_rows_match_exactly():
    assert partners(["大和製鋼", *OTHERS], ["太和製鋼", *OTHERS]) == list(range(16))


@pytest.mark.parametrize("shared", [0, 200])
def test_clean_tables_teach_that_there_is_no_noise(families, shared):
    found = np.array(partners(families[:400], families[400 - shared : 800 - shared]), float)
    assert np.isfinite(found[: 400 - shared]).sum() <= 1
    assert found[400 - shared :].tolist() == list(range(shared))


@pytest.mark.parametrize(("shared", "least_f1"), [(40, 0.75), (200, 0.85), (400, 0.95)])
def test_false_links_are_as_few_as_the_probabilities_say(families, misread, shared, least_f1):
    made = link(misread(families[:400], rate=0.15), families[400 - shared : 800 - shared]).drop_nulls("right_row")
    right, chance = (made["left_row"] - made["right_row"] == 400 - shared).to_numpy(), made["probability"].to_numpy()
    assert (~right).sum() <= 1.5 * (1 - chance).sum() + 3
    assert right[chance >= 0.99].mean() >= 0.99
    assert 2 * right.sum() / (len(right) + shared) >= least_f1


def test_correction_leaves_alone_what_is_not_on_its_list(families):
    listed = ["佐川印刷株式会社", *(f"{name}株式会社" for name in OTHERS)]
    assert homoglyph.correct(["佐川急便株式会社"], listed) == ["佐川急便株式会社"]
    assert homoglyph.correct(families[:400], families[300:]) == families[:400]


def test_a_ditto_mark_in_a_list_of_readings_stands_for_nothing():
    assert homoglyph.correct(["北海道札幌市", "〃", "不詳"], ["北海道札幌市", "不明"]) == ["北海道札幌市", "〃", "不詳"]
