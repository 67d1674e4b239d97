"""Engines' first downloads. Stand-ins take the place of all that would fetch, so nothing reaches the network."""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from homoglyph.engines import load_engine
from homoglyph.errors import HomoglyphError
from homoglyph_synth.rendering import render_page


@pytest.fixture(autouse=True)
def empty_caches(tmp_path, monkeypatch):
    monkeypatch.setenv("HOMOGLYPH_CACHE", str(tmp_path / "ours"))
    monkeypatch.setenv("PADDLE_PDX_CACHE_HOME", str(tmp_path / "paddlex"))
    monkeypatch.setenv("PADDLE_PDX_DISABLE_MODEL_SOURCE_CHECK", "True")


def test_paddleocrs_cached_models_serve_offline(paddle_weights, face, tmp_path):
    for kind in ("rec", "det"):
        folder = tmp_path / f"paddlex/official_models/PP-OCRv6_medium_{kind}_onnx"
        config = shutil.copytree(paddle_weights / kind, folder) / "inference.yml"
        config.write_text(config.read_text().replace("v6_small", "v6_medium"))
    page = render_page(["東京の大学生"], face)[0]
    assert load_engine("paddleocr", lang="ja", threads=1).read_page(page, "p").text == "東京の大学生"


@pytest.mark.parametrize(
    ("name", "package", "fetcher"),
    [
        ("paddleocr", "paddleocr", "TextRecognition"),
        ("easyocr", "easyocr", "Reader"),
        ("rapidocr", "pooch", "retrieve"),
    ],
)
def test_a_failed_download_is_one_message(name, package, fetcher, monkeypatch):
    def fail(*arguments, **options):
        raise Exception("no route")

    monkeypatch.setattr(pytest.importorskip(package), fetcher, fail)
    monkeypatch.delenv("HOMOGLYPH_OFFLINE")
    with pytest.raises(HomoglyphError, match=r"could not be downloaded.*no route"):
        load_engine(name, lang="ko")


def test_easyocrs_threads_take_turns_to_download(tmp_path, monkeypatch):
    def download():
        (tmp_path / "temp.zip").touch(exist_ok=False)
        time.sleep(0.05)
        (tmp_path / "temp.zip").unlink()

    class Reader:
        model_storage_directory, download_enabled = tmp_path, True

        def __init__(self, *arguments, **options):
            download()

        def setDetector(self, name):
            download()

    (tmp_path / "japanese_g2.pth").touch()
    monkeypatch.setattr(pytest.importorskip("easyocr"), "Reader", Reader)
    monkeypatch.delenv("HOMOGLYPH_OFFLINE")
    with ThreadPoolExecutor(3) as pool:
        assert all(pool.map(lambda _: load_engine("easyocr", lang="ja")._has_detector, range(3)))
