import shutil

import numpy as np
import pyarrow.parquet
import pytest
from PIL import Image

import homoglyph
from homoglyph import HomoglyphError
from homoglyph.glyphs.encoder import VERSION_KEY, load_encoder
from homoglyph.glyphs.space import SHIPPED
from homoglyph.text.blocks import Block
from homoglyph.text.scripts import ASCII, HANGUL, KANA, PUNCTUATION, code_points


@pytest.fixture
def model(tmp_path):
    return shutil.copytree(SHIPPED, tmp_path / "model")


def test_the_table_covers_the_scripts():
    space = homoglyph.load_space()
    text = (
        Block(0x4E00, 0x9FEF).chars
        + Block(0x3400, 0x4DB5).chars
        + Block(0x20000, 0x2A6D6).chars
        + Block(0x3105, 0x312F).chars
    )
    assert len(space.codes) >= 85_000
    assert (space.rows(code_points(text + HANGUL + KANA + ASCII + PUNCTUATION)) >= 0).all()


def test_similar():
    found = homoglyph.similar("己", top=8)
    assert {"已", "巳"} <= set(dict(found[:3]))
    assert "己" not in dict(found)
    assert [cosine for _, cosine in found] == sorted(dict(found).values(), reverse=True)
    assert "𠮷" in dict(homoglyph.similar("吉", rare=True))
    for mistake in ("", "山川", "\ue000"):
        with pytest.raises(HomoglyphError):
            homoglyph.similar(mistake)


def test_similar_prints_and_draws(run, tmp_path):
    printed = run("similar", "未己", "--top", 3, "--picture", tmp_path / "a.png").stdout.splitlines()
    assert len(printed) == 6
    assert printed[0].startswith("未\t末\t")
    with Image.open(tmp_path / "a.png") as picture:
        assert picture.width > picture.height
        assert picture.getextrema() == (0, 255)


def test_exported_sets_agree_with_similar(run, tmp_path):
    run("similar", "--export", tmp_path / "sets.parquet", "--lang", "ja", "--top", 4)
    rows = pyarrow.parquet.read_table(tmp_path / "sets.parquet").to_pylist()
    assert all(row["char"] != row["neighbour"] for row in rows)
    expected = list(enumerate(dict(homoglyph.similar("未", top=4, lang="ja")), 1))
    assert [(row["rank"], row["neighbour"]) for row in rows if row["char"] == "未"] == expected


def test_characters_are_added_from_a_font(run, gaiji_font, tmp_path):
    assert "1 of them new" in run("vectors", gaiji_font, "-o", tmp_path / "own").stdout
    assert homoglyph.distance("\ue000", "十", model=tmp_path / "own") < 0.3 < homoglyph.distance("\ue000", "十")
    assert "十" in run("similar", "\ue000", "--model", tmp_path / "own").stdout
    assert "U+5C71" in run("vectors", gaiji_font, "--chars", "山", "-o", tmp_path / "other", code=2).stderr
    own = ("--model", tmp_path / "own", "-o", tmp_path / "own")
    assert "also an input" in run("vectors", gaiji_font, *own, code=2).stderr


def test_a_second_run_adds_to_the_model(run, gaiji_font, face, tmp_path):
    run("vectors", gaiji_font, "-o", tmp_path / "own")
    run("vectors", face.path, "--chars", "山", "-o", tmp_path / "own")
    own, shipped = homoglyph.load_space(tmp_path / "own"), homoglyph.load_space()
    assert own.rows(code_points("\ue000")) >= 0
    assert not np.array_equal(own.directions(code_points("山")), shipped.directions(code_points("山")))


@pytest.mark.parametrize("name", ["vectors.npz", "encoder.onnx"])
@pytest.mark.parametrize("kept", [0, 5000])
def test_weights_cut_short(run, model, name, kept):
    (model / name).write_bytes((model / name).read_bytes()[:kept])
    message = run("similar", "山", "--model", model, code=2).stderr
    assert name in message
    assert "cut short" in message


def test_weights_missing_mismatched_or_from_the_future(model):
    stored = dict(np.load(model / "vectors.npz"))
    for change, message in [({"version": 99}, "format version 99"), ({"encoder": "0" * 64}, "another encoder")]:
        np.savez(model / "vectors.npz", **stored | change)
        with pytest.raises(HomoglyphError, match=message):
            homoglyph.load_space(model)
    (model / "vectors.npz").unlink()
    with pytest.raises(HomoglyphError, match=r"vectors\.npz is missing"):
        homoglyph.load_space(model)
    mark = VERSION_KEY.encode() + b"\x12\x01"
    (model / "encoder.onnx").write_bytes((model / "encoder.onnx").read_bytes().replace(mark + b"1", mark + b"7"))
    with pytest.raises(HomoglyphError, match="format version 7"):
        load_encoder(model / "encoder.onnx")
