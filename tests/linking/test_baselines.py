import sys
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from rapidfuzz.distance import JaroWinkler, Levenshtein
from scipy.optimize import linear_sum_assignment
from simstring.feature_extractor.character_ngram import CharacterNgramFeatureExtractor
from simstring.measure.cosine import CosineMeasure
from simstring.measure.dice import DiceMeasure
from simstring.measure.jaccard import JaccardMeasure

import homoglyph
from homoglyph.linking import nearest
from homoglyph.linking.methods import rank


def simstring(measure):
    grams = CharacterNgramFeatureExtractor(2).features
    return lambda a, b: 1 - measure.similarity(grams(a), grams(b))


def assert_ranked(method, left, right, matrix):
    for top in (3, 12):
        ranking, order = rank(left, right, method=method, top=top), np.argsort(matrix.round(6), 1, kind="stable")
        assert ranking.indices.tolist() == order[:, :top].tolist()
        assert ranking.distances == pytest.approx(np.sort(matrix)[:, :top], abs=1e-6)


@pytest.mark.parametrize(
    ("method", "original"),
    [
        ("homoglyph", homoglyph.distance),
        ("levenshtein", Levenshtein.distance),
        ("jaro-winkler", JaroWinkler.distance),
        ("simstring-cosine", simstring(CosineMeasure())),
        ("simstring-dice", simstring(DiceMeasure())),
        ("simstring-jaccard", simstring(JaccardMeasure())),
    ],
)
def test_equal_to_the_original(names, misread, method, original):
    left, right = [*misread(names[:15]), "山", "山山山山"], [*names[:30], "山山"]
    assert_ranked(method, left, right, np.array([[original(a, b) for b in right] for a in left]))


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("analyzer", ["char", "stroke"])
def test_equal_to_fuzzychinese(names, misread, analyzer, monkeypatch):
    if not (spec := find_spec("fuzzychinese")):
        pytest.skip("needs fuzzychinese, from the dev group")
    # It finds its own tables through a module that setuptools no longer has.
    locate = SimpleNamespace(resource_filename=lambda _, name: str(Path(spec.origin).with_name(name)))
    monkeypatch.setitem(sys.modules, "pkg_resources", locate)
    from fuzzychinese import FuzzyChineseMatch

    left, right = [*misread(names[:15]), "山", "あ山A川"], [*names[:30], "山川"]
    original = FuzzyChineseMatch(ngram_range=(3, 3), analyzer=analyzer)
    original.fit_transform(right, left)
    assert_ranked(f"fuzzychinese-{analyzer}", left, right, 1 - original.sim_matrix_)


def test_jamo_counts_letters_not_syllables():
    ranking = rank(["한국"], ["중국", "한극"], method="jamo", top=2)
    assert (ranking.indices.tolist(), ranking.distances.tolist()) == ([[1, 0]], [[1, 3]])


def link(left, right, **options):
    return homoglyph.link(pl.DataFrame({"name": left}), pl.DataFrame({"name": right}), on="name", **options)


def test_the_three_weights(names, misread):
    weights = {"substitution": 0.5, "insertion": 0.2, "deletion": 1.8}
    left, right = [name[1:] for name in misread(names[:20])], names[:40]
    least = [min(homoglyph.distance(a, b, **weights) for b in right) for a in left]
    assert link(left, right, method="homoglyph", **weights)["distance"].to_list() == pytest.approx(least, abs=0.03)


@pytest.mark.parametrize(("rows", "keys"), [(12, 40), (40, 12), (25, 25)])
def test_one_to_one_is_the_optimal_assignment(names, misread, rows, keys):
    left, right = misread(names[5 : 5 + rows], rate=0.6), names[:keys]
    costs = np.array([[homoglyph.distance(a, b) for b in right] for a in left])
    linked = link(left, right, method="homoglyph", one_to_one=True).drop_nulls("right_row")
    assert len(linked) == linked["right_row"].n_unique() == min(rows, keys)
    assert linked["distance"].sum() == pytest.approx(costs[linear_sum_assignment(costs)].sum())


def test_rows_whose_candidates_are_taken_look_again(monkeypatch):
    monkeypatch.setattr(nearest, "_CANDIDATE_PAIRS", 1)
    assert sorted(link(["山川"] * 50, ["山川"] * 60, method="levenshtein", one_to_one=True)["right_row"]) == list(
        range(50)
    )


@pytest.mark.parametrize("one_to_one", [False, True])
def test_max_distance(one_to_one):
    linked = link(
        ["東洋紡", "山川店", "北"],
        ["山川商店", "東北水産会社"],
        method="levenshtein",
        max_distance=1,
        one_to_one=one_to_one,
    )
    assert linked["right_row"].to_list() == [None, 0, None]
