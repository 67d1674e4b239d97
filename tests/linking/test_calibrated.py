import json
import random

import numpy as np
import polars as pl
import pytest

import homoglyph
from homoglyph import HomoglyphError
from homoglyph.linking.methods import rank


def table(name, **others):
    return pl.DataFrame({"name": name, **others})


def partners(left, right, **options):
    return homoglyph.link(table(left), table(right), on="name", **options)["right_row"].fill_null(-1).to_numpy()


def test_halves_levenshteins_errors(names, misread):
    left, right = misread(names, 1), misread(names, 2)
    errors = {m: (rank(left, right, method=m).indices[:, 0] != range(600)).sum() for m in ("calibrated", "levenshtein")}
    assert errors["calibrated"] < errors["levenshtein"] / 2


def test_probabilities_allow_for_no_partner(names, misread):
    ranking = rank(misread(names, 1), misread(names[:300], 2))
    right, chance = ranking.indices[:, 0] == range(600), ranking.probabilities[:, 0]
    assert abs(chance.mean() - right.mean()) < 0.07
    assert right[chance > 0.9].mean() > 0.97
    assert (chance[300:] > 0.5).mean() < 0.1


def test_tables_with_nothing_in_common_stay_unlinked(names, misread):
    assert (partners(misread(names[:300]), names[300:]) >= 0).mean() < 0.02


def test_many_rows_may_share_one_key(names, misread):
    truth = np.array(random.Random(0).choices(range(40), [1 / (rank + 1) for rank in range(40)], k=500))
    assert (partners(misread([names[key] for key in truth]), names) == truth).mean() > 0.95


@pytest.mark.parametrize("method", ["calibrated", "homoglyph", "levenshtein"])
@pytest.mark.parametrize(("rows", "keys"), [(8, 600), (600, 8)])
def test_one_to_one_between_tables_of_very_different_sizes(names, misread, method, rows, keys):
    found = partners(misread(names[:rows], rate=0.1), names[:keys], one_to_one=True, method=method)
    assert found.tolist() == [*range(8), *[-1] * (rows - 8)]


def test_one_to_one_shares_out_identical_rows():
    assert partners(["山川商店"] * 3, ["山川商店", "東洋紡績", "山川商店"], one_to_one=True).tolist() == [0, 2, -1]


def test_one_to_one_without_a_threshold_uses_every_key(names):
    assert sorted(partners(names[:50], names[50:100], one_to_one=True, min_probability=0)) == list(range(50))


def test_results_do_not_depend_on_workers(names, misread):
    one, two = (rank(misread(names), names, workers=workers, top=2) for workers in (1, 2))
    assert np.array_equal(one.indices, two.indices)
    assert np.array_equal(one.probabilities, two.probabilities)


def test_a_second_column_is_evidence_and_a_blank_one_is_not():
    right = table(["山川商店", "山川商店", "東洋紡績"], town=["札幌市北区", "那覇市首里", "大阪市西区"])
    left = table(["山川商店", "東洋紡績", "東洋紡績"], town=["那覇市首星", "", "仙台市青葉区"])
    assert homoglyph.link(left, right, on=["name", "town"])["right_row"].to_list() == [1, 2, 2]


@pytest.mark.parametrize("method", ["calibrated", "homoglyph", "jamo"])
def test_blocks_are_exact(method):
    left, right = table(["山川商店"] * 4, ward=[2.0, 1.0, 3.0, None]), table(["山川商店"] * 3, ku=["1", "2", ""])
    linked = homoglyph.link(left, right, on="name", left_block="ward", right_block="ku", method=method)
    assert linked["right_row"].to_list() == [1, 0, None, None]


def test_long_cells_do_not_underflow(names, misread):
    texts = ["".join(names[start : start + 150]) for start in (0, 150)]
    assert partners(misread(texts, rate=0.4), texts[::-1]).tolist() == [1, 0]


def test_a_channel_learns_from_pairs_and_is_reused(names, tmp_path):
    keys = [f"{name}森" for name in names[:60]]
    channel = homoglyph.fit_channel([key.replace("森", "0") for key in keys], keys)
    homoglyph.save_channel(channel, tmp_path / "channel.json")
    assert partners(["0田屋"], ["口田屋", "森田屋"], min_probability=0).tolist() == [0]
    assert partners(["0田屋"], ["口田屋", "森田屋"], channel=tmp_path / "channel.json").tolist() == [1]

    stored = json.loads((tmp_path / "channel.json").read_text())
    for change, message in [({"version": 2}, "version 2"), ({"moves": [1]}, "moves"), ({"format": 0}, "not a channel")]:
        (tmp_path / "bad.json").write_text(json.dumps(stored | change))
        with pytest.raises(HomoglyphError, match=message):
            homoglyph.load_channel(tmp_path / "bad.json")


def test_correction_changes_only_what_is_safe(names, misread):
    readings = misread(names)
    corrected = np.array(homoglyph.correct(readings, names[:400]))
    assert (corrected[:400] == names[:400]).mean() > 0.9
    assert (corrected[400:] == readings[400:]).mean() > 0.98
    assert homoglyph.correct(["関西", "", "關西"], ["關西", "関西"]) == ["関西", "", "關西"]
    assert homoglyph.correct(["関西"], []) == ["関西"]


@pytest.mark.parametrize("method", ["calibrated", "homoglyph"])
def test_explanations(method):
    edits = homoglyph.explain("大和・製鋼", "太和製鋼所", method=method)
    assert "".join(edit.read for edit in edits) == "大和・製鋼"
    assert "".join(edit.key for edit in edits) == "太和製鋼所"
    assert (edits[0].key, edits[0].read) == ("太", "大")
    if method == "homoglyph":
        assert sum(edit.cost for edit in edits) == pytest.approx(homoglyph.distance("大和・製鋼", "太和製鋼所"))
