"""Several columns, each compared in its own way and weighed by what it is worth."""

import random
import re

import numpy as np
import polars as pl
import pytest

import homoglyph
from homoglyph import HomoglyphError
from homoglyph.linking.calibrated.kinds import find_kinds
from homoglyph.linking.calibrated.normalisation import plain
from homoglyph.linking.calibrated.values import amount_in, date_in, year_in


@pytest.fixture(scope="module")
def directories(names, misread):
    """Two years of a directory. Rows 150 on of the left are the right's first 150, and neighbours share streets."""
    rng = random.Random(0)
    streets = [f"{name[:2]}県{name[1:3]}市{name[2]}町" for name in names[-25:]]
    firms = pl.DataFrame(
        {
            "name": [name[1:] for name in names[:450]],
            "address": [f"{rng.choice(streets)}{rng.randint(1, 4)}丁目{rng.randint(1, 30)}" for _ in range(450)],
            "year": [str(rng.randint(1890, 1950)) for _ in range(450)],
            "capital": [f"{rng.randint(1, 300) * 10_000:,}" for _ in range(450)],
            "trade": rng.choices(["製造", "卸売", "小売", "運輸", "金融"], k=450),
        }
    )

    def year_of(table, seed):
        blanked = {name: [cell * (rng.random() > 0.2) for cell in table[name]] for name in table.columns[1:]}
        noise = {
            "shelf": rng.choices("甲乙丙", k=300),
            "clerk": rng.choices(names, k=300),
            "page": rng.sample(range(999), 300),
        }
        read = {"name": misread(table["name"], seed, 0.2), "address": misread(blanked["address"], seed, 0.1)}
        return pl.DataFrame(blanked | noise | read)

    return year_of(firms[:300], 1), year_of(firms[150:], 2)


def f1(directories, *on):
    made = homoglyph.link(*directories, on=list(on)).drop_nulls("right_row")
    right = (made["left_row"] - made["right_row"] == 150).to_numpy()
    assert (~right).sum() <= 1.5 * (1 - made["probability"]).sum() + 3
    return 2 * right.sum() / (len(right) + 150)


def test_each_useful_column_helps(directories):
    alone, two, five = (
        f1(directories, *["name", "address", "year", "capital", "trade"][:count]) for count in (1, 2, 5)
    )
    assert alone + 0.03 < two < five
    assert five > 0.97


@pytest.mark.parametrize(
    "on", [("name", "shelf"), ("name", "clerk"), ("clerk", "name"), ("name", "page", "shelf", "clerk")]
)
def test_a_useless_column_does_no_harm(directories, on):
    assert f1(directories, *on) > f1(directories, "name") - 0.015


def test_a_blank_address_does_not_lose_the_partner_to_a_neighbour():
    left = pl.DataFrame({"name": ["山田製作所"], "address": ["東京都港区芝浦1丁目2-3"]})
    right = pl.DataFrame({"name": ["山田製作所", "佐藤商店"], "address": [None, "東京都港区芝浦1丁目8-5"]})
    assert homoglyph.link(left, right, on=["name", "address"])["name_right"].to_list() == ["山田製作所"]


def test_rows_with_no_column_in_common_are_not_linked():
    left, right = pl.DataFrame({"name": ["山川"], "year": [""]}), pl.DataFrame({"name": [""], "year": ["1920"]})
    assert homoglyph.link(left, right, on=["name", "year"], min_probability=0)["right_row"].to_list() == [None]


def test_a_further_column_does_not_cost_duplicates_their_match():
    left = pl.DataFrame({"name": ["山川商店"], "year": [""]})
    right = pl.DataFrame({"name": ["山川商店"] * 3, "year": ["1920", "1931", "1942"]})
    assert homoglyph.link(left, right, on=["name", "year"]).select("right_row", "tied").rows() == [(0, True)]


@pytest.mark.parametrize(
    ("cell", "wanted", "rival"),
    [
        ("大正十二年", "1923", "1948"),
        ("1924", "1923", "1978"),
        ("民國38.4.1", "1949-04-01", "1951-07-20"),
        ("150萬圓", "1,500,000", "150"),
    ],
)
def test_values_tell_namesakes_apart_however_they_are_written(cell, wanted, rival):
    left, right = (
        pl.DataFrame({"name": ["山川商店"], "fact": [cell]}),
        pl.DataFrame({"name": ["山川商店"] * 2, "fact": [rival, wanted]}),
    )
    assert homoglyph.link(left, right, on=["name", "fact"])["right_row"].to_list() == [1]


@pytest.mark.parametrize(
    ("parser", "cells", "digits"),
    [
        (year_in, ["1923", "1923.0", "一九二三年", "大正12", "T12", "民国十二年", "단기 4256년"], "1923"),
        (
            date_in,
            ["1926/12/25", "昭和元年十二月廿五日", "19261225", "1926-12-25 00:00:00", "1926년 12월 25일"],
            "19261225",
        ),
        (amount_in, ["¥1,500,000", "150万円", "1.5百万", "金壹佰伍拾萬圓也", "150만원", "1500000.0"], "1500000"),
    ],
)
def test_values_are_read(parser, cells, digits):
    assert [parser(cell).digits for cell in plain(cells)] == [digits] * len(cells)


def test_kinds_are_found_from_the_cells(directories):
    on = ["trade", "address", "name", "year", "capital"]
    sides = ([plain(table[name].to_list()) for name in on] for table in directories)
    assert find_kinds(*sides, [None] * 5) == ["category", "address", "name", "year", "amount"]


def test_the_user_may_say_which_kind():
    left = pl.DataFrame({"name": ["山川商店"], "code": ["1924"]})
    right = pl.DataFrame({"name": ["山川商店"] * 2, "code": ["1824", "1923"]})
    assert not homoglyph.link(left, right, on=["name", "code"])["tied"][0]
    assert homoglyph.link(left, right, on=["name", "code"], kinds={"Code": "Category"})["tied"][0]
    for kinds, message in [({"code": "colour"}, "Choose from name, address"), ({"town": "year"}, "no column 'town'")]:
        with pytest.raises(HomoglyphError, match=message):
            homoglyph.link(left, right, on=["name", "code"], kinds=kinds)


def test_the_explanation_gives_each_columns_weight(directories):
    linked = homoglyph.link(*directories, on=["name", "year", "shelf"], explain=True).drop_nulls("right_row")
    told = [re.fullmatch(r"name (\S+).* \| year (\S+) \| shelf (\S+)", text).groups() for text in linked["explanation"]]
    blank = ((linked["year_left"] == "") | (linked["year_right"] == "")).to_list()
    assert [year == "blank" for _, year, _ in told] == blank
    name, year, shelf = np.array([row for row in told if "blank" not in row], float).T
    assert np.median(name) > np.median(year) > 2
    assert np.abs(shelf).max() < 0.5
