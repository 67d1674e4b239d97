import itertools
import random

import numpy as np
import polars as pl
import pytest

import homoglyph
from homoglyph.linking.calibrated import linker
from homoglyph.linking.calibrated.clustering import average_linkage
from homoglyph.linking.calibrated.duplicates import PairGraph


def clusters(names, **options):
    return homoglyph.deduplicate(pl.DataFrame({"name": names}), on="name", **options)["cluster"].to_list()


def test_readings_of_one_name_are_gathered(names, misread):
    truth = [*range(300), *range(100), *range(30), *range(30)]
    found = np.array(clusters([*misread([names[name] for name in truth], rate=0.1), "", ""]))
    assert (found[:-2] == truth).mean() > 0.92
    assert found[-2:].tolist() == [len(truth), len(truth) + 1]


def test_a_cluster_may_be_larger_than_a_rows_list_of_candidates(names):
    name = "".join(names[:3])
    readings = [name[:place] + speck + name[place:] for speck in "・.'`-" for place in range(len(name))]
    assert set(clusters([*readings, *names[3:200]])[: len(readings)]) == {0}


def test_tables_too_large_to_fit_whole(names, misread, monkeypatch):
    monkeypatch.setattr(linker, "FEW_ROWS", 200)
    rows = [*names[:400], *misread(names[:200], rate=0.1)]
    assert (np.array(clusters(rows)) == [*range(400), *range(200)]).mean() > 0.95
    table = pl.DataFrame({"name": rows, "year": [1900 + row % 40 for row in range(600)]})
    assert (homoglyph.deduplicate(table, on=["name", "year"])["cluster"][400:] == pl.Series(range(200))).mean() > 0.95
    assert (homoglyph.link(table[400:], table[:400], on="name")["right_row"] == pl.Series(range(200))).sum() > 190


def test_different_firms_stay_apart(names):
    assert clusters(["立嘉科技股份有限公司", "茂志生物科技股份有限公司"]) == [0, 1]
    assert len(set(clusters(names))) >= 598


def test_neighbours_stay_apart(names):
    rng = random.Random(0)
    addresses = [
        f"東京都港区{rng.choice(['芝浦', '赤坂', '新橋'])}{rng.randint(1, 4)}丁目{rng.randint(1, 9)}" for _ in names
    ]
    found = homoglyph.deduplicate(pl.DataFrame({"name": names, "address": addresses}), on=["name", "address"])
    assert found["cluster"].n_unique() >= 594


def test_each_row_says_which_it_joined_and_how_surely():
    table = pl.DataFrame({"name": ["北海道札幌市", "那覇市", "北海遒札幌市", "北海遒札幌市", ""]})
    found = homoglyph.deduplicate(table, on="name")
    assert found.select("cluster", "joined_row").rows() == [(0, None), (1, None), (0, 0), (0, 2), (4, None)]
    assert 0.5 < found["probability"][2] < 1
    assert found["probability"][1] > 0.9


def test_a_panel_takes_one_row_from_each_source(names, misread):
    years = [
        pl.DataFrame({"name": misread(names[:150], year, 0.1), "year": year, "firm": range(150)}) for year in range(3)
    ]
    twins = pl.DataFrame({"name": ["山川商店"] * 5, "year": [0, 0, 1, 1, 2], "firm": [150, 151, 150, 151, 150]})
    table = pl.concat([part.cast({"year": int, "firm": int}) for part in (*years, twins)])
    found = homoglyph.deduplicate(table, on="name", source="year")
    assert found.select("cluster", "year").is_unique().all()
    assert (found["cluster"] == found["firm"])[:450].mean() > 0.95
    assert found["cluster"][450:].to_list() == [450, 451, 450, 451, 450]
    assert (found["probability"][450:] <= 0.5 + 1e-6).all()  # nothing tells the two shops apart


def linkage(edges, count, sources=None):
    first, second, odds = map(np.array, zip(*edges, strict=True))
    graph = PairGraph(first, second, odds.astype(float))
    owners = average_linkage(graph, np.ones(count), sources or [set() for _ in range(count)], 0.5).tolist()
    return [owners.index(owner) for owner in owners]


def test_a_chain_is_not_a_cluster():
    assert linkage([(0, 1, 5), (1, 2, 4), (2, 3, 5)], 4) == [0, 0, 2, 2]
    assert linkage([(0, 1, 5), (1, 2, 4), (0, 2, 0)], 3) == [0, 0, 0]


@pytest.mark.parametrize("seed", range(5))
def test_average_linkage_equals_merging_the_best_pair_again_and_again(seed):
    rng = random.Random(seed)
    edges = [(a, b, rng.gauss(1, 2)) for a, b in itertools.combinations(range(12), 2) if rng.random() < 0.6]
    chance, sources = {(a, b): 1 / (1 + np.exp(-odds)) for a, b, odds in edges}, [rng.randrange(8) for _ in range(12)]
    groups = [[node] for node in range(12)]
    while True:
        allowed = [
            (a, b) for a, b in itertools.combinations(groups, 2) if len({sources[n] for n in a + b}) == len(a + b)
        ]
        means = [
            np.mean([chance.get((min(pair), max(pair)), 0) for pair in itertools.product(*two)]) for two in allowed
        ]
        if max(means, default=0) < 0.5:
            break
        a, b = allowed[np.argmax(means)]
        groups = [group for group in groups if group not in (a, b)] + [a + b]
    expected = [next(min(group) for group in groups if node in group) for node in range(12)]
    assert linkage(edges, 12, [{source} for source in sources]) == expected
