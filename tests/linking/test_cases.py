"""Small tables that other tools get wrong."""

import unicodedata

import pandas as pd
import polars as pl
import pytest

import homoglyph
from homoglyph import HomoglyphError
from homoglyph.linking.methods import METHODS

EVERY_METHOD = [method for method in METHODS if method != "fuzzychinese-stroke"]


def link(left, right, **options):
    return homoglyph.link(pl.DataFrame({"name": left}), pl.DataFrame({"name": right}), on="name", **options)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("reading", "wanted", "rival"),
    [
        ("大和製鋼", "太和製鋼", "昭和製鋼"),
        ("・山.川商店", "山川商店", "西山田川商店"),
        ("己", "巳", "林"),
        ("𠮷田", "吉田", "山田"),
        ("辻\U000e0100本", "辻本", "山本"),
        (unicodedata.normalize("NFD", "한국"), "한국", "한강"),
        ("ｽｽﾞｷ", "スズキ", "ススキ"),
        ("関西製鉄", "關西製鐵", "関東製鉄"),
        ("关西制铁", "關西製鐵", "关东制铁"),
        ("㈱山 川", "(株)山川", "(有)山川"),
        ("ABC商事", "ａｂｃ商事", "ABD商事"),
        ("女子田商店", "好田商店", "上田商店"),
    ],
)
def test_the_right_one_of_two(reading, wanted, rival, order):
    [row] = link([reading], [wanted, rival][::order]).to_dicts()
    assert (row["name_left"], row["name_right"], row["tied"]) == (reading, wanted, False)


def test_a_rare_character_says_more_than_a_legal_form():
    others = [f"{name}株式会社" for name in ("山田", "川上", "森", "東洋", "日本", "大阪", "丸井", "三和")]
    linked = link(["鷹嶺株式会社", *others], ["鷹嶺", "高橋株式会社", *others], min_probability=0)
    assert linked["name_right"][0] == "鷹嶺"


def test_strangers_are_left_unmatched():
    assert link(["山川商店", "北海水産"], ["東洋紡績", "山川商店", "丸井鉄工所"])["right_row"].to_list() == [1, None]


@pytest.mark.parametrize("method", EVERY_METHOD)
def test_blank_names_match_nothing_and_are_kept(method):
    linked = link(["", None, "山川商店", "　"], [" ", "山川商店", None], method=method)
    assert linked["right_row"].to_list() == [None, None, 1, None]
    assert link(["山川"], [""], method=method)["right_row"].to_list() == [None]


@pytest.mark.parametrize("method", EVERY_METHOD)
def test_duplicate_keys_are_a_tied_match(method):
    keys = ["東洋紡績", "山川商店", "山川商店", "山川商店"]
    assert link(["山川商店"], keys, method=method).select("right_row", "tied").rows() == [(1, True)]
    assert link(["山川商店"], keys, method=method, top=9)["right_row"].to_list() == [1, 2, 3, 0]


def test_a_sorted_filtered_longer_frame_keeps_each_rows_match():
    left = pd.DataFrame({"name": ["東洋紡績", "無関係", "山川商店", "東洋紡績", "山川商店"]}, index=[9, 9, 4, 2, 2])
    left = left[left.name != "無関係"].sort_values("name")
    right = pd.DataFrame({"name": ["東洋紡績", "山川商店"]}, index=["b", "a"])
    linked = homoglyph.link(left, right, on="name")
    assert linked.name_left.tolist() == linked.name_right.tolist() == left.name.tolist()
    assert (linked.left_row.tolist(), linked.right_row.tolist()) == ([0, 1, 2, 3], [1, 1, 0, 0])


@pytest.mark.parametrize("library", [pd, pl])
def test_columns_keep_their_values_and_none_is_overwritten(library):
    left = library.DataFrame({"name": ["山川商店", ""], "name_left": ["a", "b"], "distance": [1.5, 2.5]})
    right = library.DataFrame({"name": ["山川商店"], "id": [2**60 + 1], "open": [True]})
    linked = homoglyph.link(left, right, on="name")
    assert isinstance(linked, library.DataFrame)
    ours = ["left_row", "right_row", "name_left_left", "name_left", "distance_left", "name_right", "id", "open"]
    assert list(linked.columns) == [*ours, "distance", "probability", "tied"]
    assert (int(linked["id"][0]), list(linked["distance_left"])) == (2**60 + 1, [1.5, 2.5])
    assert pd.isna(linked["id"][1])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "nonesuch"}, "Choose from calibrated"),
        ({"top": 2, "one_to_one": True}, "top must be 1"),
        ({"min_probability": 50}, "from 0 to 1"),
        ({"method": "levenshtein", "min_probability": 0.5}, "Only the calibrated"),
        ({"insertion": 0.5}, "homoglyph method"),
        ({"left_on": "name"}, "as many"),
        ({"block": "town"}, "no column 'town'"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(HomoglyphError, match=message):
        link(["山"], ["山"], **options)


def test_lists_are_not_frames():
    with pytest.raises(HomoglyphError, match="DataFrame"):
        homoglyph.link(["山"], ["山"], on="name")
