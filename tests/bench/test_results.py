"""Recipes, figures and the report."""

import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from homoglyph.formats.tables.files import write_table
from homoglyph_bench.recipe import load_recipe
from homoglyph_synth.downloads import DOWNLOADS


def test_the_quick_recipe_runs_on_the_packaged_font_and_the_embedded_engine(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    printed = run("bench", "--count", 40, "--lang", "zhs", "--workers", 1).stdout
    results = json.loads(Path("bench-quick/results.json").read_bytes())
    script, manifest = results["scripts"]["zhs"], results["manifest"]["scripts"]["zhs"]
    assert [font["name"] for font in manifest["fonts"]] == ["Noto Sans CJK SC Regular"]
    assert "GeoNames" in manifest["credit"]
    assert "PP-OCRv6" in manifest["engines"]["rapidocr"]["version"]
    assert 0.03 < script["engines"]["rapidocr"]["cer"]["value"] < 0.4
    differing = script["linkage"][0]["differing"]
    assert list(differing["methods"]) == list(load_recipe("quick").methods)
    assert differing["methods"]["homoglyph"]["correct"] > max(differing["methods"]["levenshtein"]["correct"] - 1, 5)
    assert f"{differing['methods']['homoglyph']['top1']['value']:.3f}" in printed


@pytest.fixture
def outside(run, bench, recipe):
    """Results for readings that come from a file, and whose right figures are known by construction."""
    Path("names.txt").write_text("山川商店\n大和製鋼\n太平洋汽船\n北海道電力\n\u0e01山", "utf-8")
    run("bench", recipe("[engines]"), "-o", "out", "--export-images", "images", "--workers", 1)
    (folder,) = Path("out/dataset/images").iterdir()
    images = pq.read_table(folder).to_pylist()
    assert all(Path(f"images/{row['id']}.png").read_bytes() == row["image"]["bytes"] for row in images)
    wrong = {("山川商店", "a"): "山川 商唐", ("大和製鋼", "a"): "<b>", ("太平洋汽船", "b"): None}
    texts = {f"images\\{row['id']}.png": wrong.get((row["text"], row["view"]), row["text"]) for row in images}
    write_table(pa.Table.from_pylist([{"Image": i, "Text": t} for i, t in texts.items() if t]), "My Reader.csv")
    return bench("recipe.toml", "--reading", "My Reader.csv")


def test_figures_are_the_ones_counted_by_construction(outside, run, recipe):
    script = outside["scripts"]["ja"]
    assert (script["names"], script["skipped"]) == (4, 1)
    engine = script["engines"]["my-reader"]
    assert (engine["images"], engine["failed"], engine["characters"]) == (7, 1, 31)
    assert engine["cer"]["low"] < engine["cer"]["value"] == 5 / 31 < engine["cer"]["high"]
    assert engine["correction"]["fixed"] + engine["correction"]["missed"] == 5
    views, clean = script["linkage"]
    assert (views["all"]["pairs"], views["differing"]["pairs"], clean["all"]["pairs"]) == (3, 2, 4)
    # "<b>" is equally far from both keys, so it is right only if its own comes first.
    first = views["examples"][0]["truth"] == "大和製鋼"
    assert [views["differing"]["methods"]["levenshtein"][count] for count in ("correct", "tied")] == [1 + first, 1]
    stale = run("bench", recipe("[engines]", "seed = 2"), "-o", "out", "--reading", "My Reader.csv", code=2)
    assert "export and read them again" in stale.stderr


def test_the_report_shows_images_and_keeps_readings_as_text(browser, outside):
    page = browser.new_page()
    page.goto(Path("out/report.html").resolve().as_uri())
    assert page.locator(".examples img").evaluate_all("all => all.map(i => i.naturalWidth > 20)") == [True] * 4
    assert "<b>" in page.inner_text(".examples")
    assert page.locator(".bars svg").count() == 1
    assert "16.1%" in page.inner_text(".engines")
    assert "1 names skipped" in page.inner_text("body")


def test_a_folder_of_text_files_is_a_reading_too(run, bench, recipe):
    run("bench", recipe('[engines.mine]\nreadings = "read"'), "-o", "out", "--export-images", "read", "--workers", 1)
    for row in pq.read_table(next(Path("out/dataset/images").iterdir())).to_pylist():
        Path(f"read/{row['id']}.png.txt").write_text(f"{row['text']}\n\f", "utf-8")
    script = bench("recipe.toml")["scripts"]["ja"]
    assert script["engines"]["mine"]["cer"]["value"] == 0
    assert script["linkage"][0]["differing"] == {"pairs": 0, "methods": {}}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"top": "sead = 1"}, "sead: unknown key"),
        ({"engines": "[engines.hashing]\nweight = 'x'"}, "engines.hashing.weight: unknown key"),
        ({"top": "levels = ['fax']"}, "'fax' is not one of clean"),
        ({"top": "version = 2"}, "version"),
        ({"engines": '[engines."../up"]'}, "pattern"),
        ({"engines": "fonts = ['No Such Face']\n[engines.hashing]"}, "No Such Face"),
    ],
)
def test_a_faulty_recipe_is_refused_before_any_work(run, recipe, change, message):
    assert message in run("bench", recipe(**change), "-o", "out", code=2).stderr
    assert not Path("out").exists()


def test_the_larger_recipes_cover_four_scripts_from_sources_that_can_be_fetched():
    paper, four = load_recipe("paper"), load_recipe("four-scripts")
    assert list(paper.scripts) == list(four.scripts) == ["zhs", "zht", "ja", "ko"]
    assert list(paper.engines) == ["paddleocr", "easyocr"]
    assert {script.names.source for script in paper.scripts.values()} <= set(DOWNLOADS)


def test_doctor_tells_ready_engines_from_the_rest(run, recipe, tmp_path, monkeypatch):
    monkeypatch.setenv("HOMOGLYPH_CACHE", str(tmp_path))
    monkeypatch.setattr("homoglyph_bench.health.engine_names", lambda: ["rapidocr", "uninstalled"])
    printed = run("doctor").stdout
    assert "zhs zht ja: ready" in printed
    assert "ko: installed; fetches" in printed
    assert 'pip install ".[nothing]"' in printed
    assert "homoglyph data ids" in printed
