"""Files that version 1 of each format wrote. Never make them again: users hold their like, and they must still open."""

import gzip
import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest

import homoglyph
from books.bookmaking import COLUMNS, by_line, face, print_page, rewritten
from homoglyph.books.store.vectors import read_index
from homoglyph.glyphs.space import SHIPPED
from homoglyph.recognition.queries import query_vector
from homoglyph_bench.store import IMAGES, READINGS
from homoglyph_synth.rendering import render_line
from homoglyph_synth.train.tasks import load_training

UNKNOWN = "has format version 2; this homoglyph reads 1"


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("version-1"), tmp_path / "stored"))
    Path("channel.json").write_bytes(gzip.decompress(Path("channel.json.gz").read_bytes()))


def loaded(path):
    return json.loads(Path(path).read_bytes())


def fields(value):
    """The path of every key in a JSON value."""
    if isinstance(value, dict):
        return {(key, *rest) for key, inner in value.items() for rest in {(), *fields(inner)}}
    return set().union(*map(fields, value)) if isinstance(value, list) else set()


def as_version_2(data):
    return data.replace(b'"version": 1', b'"version": 2').replace(b"version = 1", b"version = 2")


def raise_version(path):
    Path(path).write_bytes(as_version_2(Path(path).read_bytes()))


def test_a_model(run):
    assert homoglyph.similar("未", model="model")[0][0] == "末"
    assert homoglyph.recognize([render_line("口", face("JP"))], model="model").best == ["口"]
    with np.load("model/vectors.npz") as stored:
        arrays = dict(stored, version=2)
    np.savez("model/vectors.npz", **arrays)
    assert UNKNOWN in run("similar", "未", "--model", "model", code=2).stderr


def test_flag_weighs_evidence_only_with_the_encoder_that_its_networks_were_fitted_for():
    reading = [print_page(Path("pages"), COLUMNS[1:2])]
    with pytest.raises(homoglyph.HomoglyphError, match="fitted for another encoder"):
        homoglyph.flag("pages", reading, model="model")
    assert homoglyph.flag("pages", reading, model="model", method="vote").summary["characters"] == 12


def test_a_models_encoder_of_descriptions():
    assert query_vector("⿰口未", model="model")[:3] == pytest.approx([0.2924, 0.4757, 0.5273], abs=1e-3)
    shutil.copy(SHIPPED / "descriptions.onnx", "model")
    with pytest.raises(homoglyph.HomoglyphError, match="was not trained for the encoder"):
        query_vector("⿰口未", model="model")


def test_a_recogniser(run):
    pytest.importorskip("timm", reason="needs the train extra")
    render_line("癌", face("SC")).save("glyph.png")
    arguments = "recognize", "glyph.png", "--recogniser", "recogniser", "--ids", "recogniser/ids.txt"
    assert run(*arguments, "--candidates", "啊阿埃哀癌").stdout.split("\t")[1] == "癌"
    stored = Path("recogniser/recogniser.json")
    stored.write_text(json.dumps(loaded(stored) | {"version": 2}), "utf-8")
    assert UNKNOWN in run(*arguments, code=2).stderr


def test_a_channel():
    assert homoglyph.correct(["大和製鋼"], ["太和製鋼"], channel=homoglyph.load_channel("channel.json")) == ["太和製鋼"]
    raise_version("channel.json")
    with pytest.raises(homoglyph.HomoglyphError, match=UNKNOWN):
        homoglyph.load_channel("channel.json")


def test_a_checkpoint():
    torch = pytest.importorskip("torch")
    from homoglyph_synth.train import checkpoints

    model, path = torch.nn.Linear(2, 1), Path("last.safetensors")
    checkpoints.restore(path, model, [optimiser := torch.optim.AdamW(model.parameters())])
    assert (model.weight.tolist(), checkpoints.standing_of(path).step) == ([[1, 2]], 1)
    assert optimiser.state[model.weight]["step"] == 1
    path.write_bytes(path.read_bytes().replace(b'"version":"1"', b'"version":"2"'))
    with pytest.raises(homoglyph.HomoglyphError, match=UNKNOWN):
        checkpoints.standing_of(path)


def test_a_flagged_book_and_its_decisions(run):
    run("apply", "flagged", "--decisions", "decisions.json", "-o", "book.txt")
    assert Path("book.txt").read_text("utf-8") == "朋自逺方來不亦樂乎人不知\n"
    raise_version("decisions.json")
    assert UNKNOWN in run("apply", "flagged", "--decisions", "decisions.json", "-o", "book.txt", code=2).stderr
    manifest = zipfile.Path("flagged/book.zip", "manifest.json").read_bytes()
    with zipfile.ZipFile("flagged/book.zip", "w") as archive:
        archive.writestr("manifest.json", as_version_2(manifest))
    assert UNKNOWN in run("apply", "flagged", "-o", "book.txt", code=2).stderr


def test_a_flagged_book_loads():
    flagged = homoglyph.Flagged.load("flagged")
    assert homoglyph.apply(flagged, decisions="decisions.json").pages[0].text == "朋自逺方來不亦樂乎人不知"
    raise_version("flagged/summary.json")
    with pytest.raises(homoglyph.HomoglyphError, match=UNKNOWN):
        homoglyph.Flagged.load("flagged")


def test_a_flagged_books_vectors():
    assert "".join(read_index(Path("flagged")).glyphs["text"].to_pylist()) == "朋自達方來不亦樂乎人不知"
    table = pq.read_table("flagged/vectors.parquet")
    notes = {key: as_version_2(value) for key, value in table.schema.metadata.items()}
    pq.write_table(table.replace_schema_metadata(notes), "flagged/vectors.parquet")
    with pytest.raises(homoglyph.HomoglyphError, match=UNKNOWN):
        read_index(Path("flagged"))


def test_a_books_summary_keeps_its_fields():
    reading = by_line(rewritten(print_page(Path("pages"), COLUMNS[1:2]), "遠", "達"))
    assert fields(loaded("flagged/summary.json")) <= fields(homoglyph.flag("pages", [reading]).summary)


def test_scores_keep_their_fields(run):
    Path("t.txt").write_text("大未人", "utf-8")
    Path("r.txt").write_text("末人", "utf-8")
    assert fields(loaded("scores.json")) <= fields(json.loads(run("score", "t.txt", "r.txt", "--json").stdout))


def test_a_benchmark_goes_on_and_its_results_keep_their_fields(run):
    for part, schema in (("images", IMAGES), ("readings", READINGS)):
        assert pq.read_schema(next(Path("bench/dataset", part).rglob("*.parquet"))).equals(schema)
    earlier = loaded("bench/results.json")
    run("bench", "bench.toml", "-o", "bench", "--export-images", "lines")
    for image in Path("lines").glob("*.png"):
        image.with_suffix(".txt").write_text("出川", "utf-8")
    run("bench", "bench.toml", "-o", "bench", "--reading", "lines")
    assert fields(earlier) <= fields(loaded("bench/results.json"))
    Path("bench/dataset/manifest.json").write_text('{"homoglyph_format": 2}')
    assert UNKNOWN in run("bench", "bench.toml", "-o", "bench", code=2).stderr


def test_recipes(run):
    assert load_training(Path("train.toml")).network.size == 32
    for command in ("bench", "train"):
        raise_version(f"{command}.toml")
        assert UNKNOWN in run(command, f"{command}.toml", code=2).stderr
