"""Odd little tables under every mix of options: no crash, no warning, and probabilities that add up."""

import random

import polars as pl
import pytest

import homoglyph

CELLS = [
    "",
    None,
    "山",
    "山川商店",
    "山州商店",
    "㈱山川",
    "株式会社",
    "店商川山",
    "〓川",
    "同",
    "NA",
    "1923",
    "大正12",
    "1,000",
]
CELLS += [
    "百萬",
    "港区芝浦一丁目2-3",
    "港区芝浦1-2-3",
    "김영수",
    "金永洙",
    "(주)한솔",
    "ABC",
    "・",
    "\0",
    "𠮷",
    "9" * 40,
    "2/30",
]
KINDS = ["name", "address", "year", "date", "amount", "category"]


def table(rng, width):
    rows = rng.choice([1, 2, 3, 12])
    pools = [rng.sample(CELLS, rng.choice([1, 3, 20])) for _ in range(width)]
    columns = {f"c{n}": pl.Series(rng.choices(pool, k=rows), dtype=pl.String) for n, pool in enumerate(pools)}
    return pl.DataFrame(columns | {"group": rng.choices(["a", "b", ""], k=rows)})


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(25))
def test_any_tables(seed, tmp_path):
    rng = random.Random(seed)
    width = rng.randint(1, 3)
    left, right, on = table(rng, width), table(rng, width), [f"c{n}" for n in range(width)]
    kinds = {name: rng.choice(KINDS) for name in on if rng.random() < 0.3}
    shared = {"on": on, "kinds": kinds, "block": rng.choice([None, "group"]), "min_probability": rng.choice([None, 0])}
    options = rng.choice([{}, {"top": 3}, {"one_to_one": True}])
    linked = homoglyph.link(left, right, explain=True, report=tmp_path / "report.html", **shared, **options)
    assert set(linked["left_row"]) == set(range(len(left)))
    made = linked.drop_nulls("right_row")
    assert made["probability"].is_between(0, 1).all()
    assert made["distance"].is_finite().all()
    assert (made.group_by("left_row").agg(pl.sum("probability"))["probability"] < 1.001).all()
    found = homoglyph.deduplicate(left, source=rng.choice([None, "group"]), **shared)
    assert found["probability"].is_between(0, 1).all()
    assert (found["joined_row"].is_null() == (found["cluster"] == pl.int_range(len(left), eager=True))).all()
