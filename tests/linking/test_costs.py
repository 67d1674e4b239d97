"""The user's own costs for pairs of characters."""

import random

import polars as pl
import pytest

import homoglyph
from homoglyph import HomoglyphError

LEFT, RIGHT = pl.DataFrame({"name": ["大森製鋼"]}), pl.DataFrame({"name": ["太森製鋼", "鷹森製鋼"]})


def test_a_cost_holds_both_ways():
    costs = {("未", "川"): 0.1}
    assert homoglyph.distance("未来", "川来", costs=costs) == homoglyph.distance("川", "未", costs=costs) == 0.1
    assert homoglyph.distance("未", "末", costs=costs) == homoglyph.distance("未", "末")


@pytest.mark.parametrize("cost", [0, 0.07, 1])
def test_search_stays_exact(cost):
    rng, costs = random.Random(0), {("未", "川"): cost, ("末", "未"): 1 - cost}
    texts = ["".join(rng.choices("未末川山", k=rng.randint(1, 3))) for _ in range(40)]
    distances = [[homoglyph.distance(query, key, costs=costs) for key in texts[10:]] for query in texts[:20]]
    found = homoglyph.search(texts[:20], texts[10:], costs=costs)
    assert found.indices[:, 0].tolist() == [row.index(min(row)) for row in distances]


@pytest.mark.parametrize("method", ["calibrated", "homoglyph"])
def test_links_follow_the_costs(method):
    costs = {("大", "鷹"): 0.05, ("大", "太"): 1}
    assert homoglyph.link(LEFT, RIGHT, on="name", method=method)["right_row"].to_list() == [0]
    assert homoglyph.link(LEFT, RIGHT, on="name", method=method, costs=costs)["right_row"].to_list() == [1]


def test_the_command_reads_them_from_a_table(run, tmp_path):
    LEFT.write_csv(tmp_path / "l.csv")
    RIGHT.write_csv(tmp_path / "r.csv")
    (tmp_path / "costs.csv").write_text("A;B;Cost\n大;鷹;0,05\n太;大;1\n", "utf-8")
    assert (
        "鷹森"
        in run("link", tmp_path / "l.csv", tmp_path / "r.csv", "--on", "name", "--costs", tmp_path / "costs.csv").stdout
    )


@pytest.mark.parametrize(
    ("costs", "message"),
    [
        ({"未末": 0.1}, "not a pair"),
        ({("未来", "末"): 0.1}, "single characters"),
        ({("未", "末"): 2}, "from 0 to 1"),
        ({("未", "末"): float("nan")}, "from 0 to 1"),
        ({("未", "未"): 0.1}, "against itself"),
        ({("未", "末"): 0.1, ("末", "未"): 0.2}, "two costs"),
        ([("未", "末", 0.1)], "must be a dict"),
    ],
)
def test_bad_costs_are_named(costs, message):
    with pytest.raises(HomoglyphError, match=message):
        homoglyph.distance("未", "末", costs=costs)


def test_a_baseline_does_not_ignore_them():
    with pytest.raises(HomoglyphError, match="your own costs"):
        homoglyph.link(LEFT, RIGHT, on="name", method="levenshtein", costs={("未", "末"): 0.1})
