import hashlib
import importlib.util
import re
import shutil

import numpy as np
import pytest
from PIL import Image

from homoglyph import errors
from homoglyph.engines import engine_names, load_engine
from homoglyph.errors import HomoglyphError
from homoglyph_synth.rendering import render_line, render_page

NAMES = {"zhs": "中国人民银行", "zht": "中華民國政府", "ja": "東京の大学生", "ko": "대한민국정부"}
PAGE = ["東京の大学で日本語を学ぶ", "山と川の間に小さな町がある", "今日は天気がとても良い"]
SIX = ["山田の", "中本人", "田中山本の人"]


def tesseract(lang):
    try:
        engine = load_engine("tesseract", lang=lang)
        engine.read_lines([], vertical=True)
    except HomoglyphError as error:
        pytest.skip(str(error))
    return engine


@pytest.fixture(scope="module", params=["rapidocr", "tesseract", "paddleocr"])
def engine(request):
    if request.param == "tesseract":
        return tesseract("ja")
    weights = request.getfixturevalue("paddle_weights") if request.param == "paddleocr" else None
    return load_engine(request.param, lang="ja", weights=weights, threads=1)


def texts(engine, lines, face, vertical=False):
    images = [render_line(line, face, seed=seed, vertical=vertical) for seed, line in enumerate(lines)]
    readings = engine.read_lines(images, vertical)
    assert all(0 < reading.confidence <= 1 for reading in readings)
    return [reading.text for reading in readings]


def undoubled(text):
    """A recogniser trained in seconds sometimes writes a character twice."""
    return re.sub(r"(.)\1+", r"\1", text)


def check_page(engine, lines, face, vertical, tidy=str):
    image, truth = render_page(lines, face, vertical=vertical, size=28)
    page = engine.read_page(image, "p1")
    assert (page.name, page.size, tidy(page.text)) == ("p1", image.size, truth.text)
    for read, true in zip(page.lines, truth.lines, strict=True):
        assert np.abs(np.subtract(read.box, true.box)).max() < 16


@pytest.mark.parametrize("vertical", [False, True])
def test_lines_come_back_in_their_own_order(engine, face, vertical):
    lines = [PAGE[0], "大学", PAGE[2], "日本語"]
    assert texts(engine, lines, face, vertical) == lines
    assert engine.read_lines([], vertical) == []


@pytest.mark.parametrize("vertical", [False, True])
def test_a_page_is_read_in_reading_order_with_its_boxes(engine, face, vertical):
    check_page(engine, PAGE, face, vertical)


def test_a_blank_page_has_no_lines(engine):
    assert engine.read_page(Image.new("RGBA", (90, 120)), "blank").lines == ()


@pytest.mark.parametrize("vertical", [False, True])
@pytest.mark.parametrize("lang", ["zhs", "zht", "ko"])
def test_tesseract_reads_the_other_scripts(face, lang, vertical):
    assert texts(tesseract(lang), [NAMES[lang]], face, vertical) == [NAMES[lang]]


def test_rapidocr_keeps_narrow_and_doubled_characters_in_a_long_line(face):
    lines = ["2000年11月11日東京都1111番地", NAMES["zhs"], NAMES["zht"]]
    assert texts(load_engine("rapidocr", threads=1), lines, face) == lines


def test_rapidocr_boxes_each_glyph(face):
    image, truth = render_page(PAGE[:1], face, size=28)
    (line,) = load_engine("rapidocr", threads=1).read_page(image, "p").lines
    for read, true in zip(line.glyphs, truth.lines[0].glyphs, strict=True):
        assert read.text == true.text
        assert read.box.x0 < (true.box.x0 + true.box.x1) / 2 < read.box.x1


def test_rapidocr_refuses_korean_without_a_model_that_has_hangul(tmp_path, monkeypatch):
    monkeypatch.setenv("HOMOGLYPH_CACHE", str(tmp_path))
    with pytest.raises(HomoglyphError, match=r"cannot read ko.*HOMOGLYPH_OFFLINE"):
        load_engine("rapidocr", lang="ko")
    (bundled,) = importlib.util.find_spec("rapidocr").submodule_search_locations
    with pytest.raises(HomoglyphError, match="cannot read ko"):
        load_engine("rapidocr", lang="ko", weights=f"{bundled}/models")


def test_paddleocr_refuses_korean_without_a_model_that_has_hangul(paddle_weights):
    with pytest.raises(HomoglyphError, match="cannot read ko"):
        load_engine("paddleocr", lang="ko", weights=paddle_weights)
    with pytest.raises(HomoglyphError, match="korean_PP-OCRv5_mobile_rec must be downloaded"):
        load_engine("paddleocr", lang="ko")


@pytest.mark.parametrize("vertical", [False, True])
def test_easyocr_reads_lines_and_pages_with_a_users_recogniser(easy_weights, face, vertical):
    engine = load_engine("easyocr", lang="ja", weights=easy_weights, threads=1)
    assert list(map(undoubled, texts(engine, SIX, face, vertical))) == SIX
    check_page(engine, SIX, face, vertical, undoubled)
    assert "tiny_crnn.pth" in engine.version


def test_easyocr_refuses_a_script_that_its_folder_lacks(easy_weights):
    with pytest.raises(HomoglyphError, match="cannot read ko"):
        load_engine("easyocr", lang="ko", weights=easy_weights)


def test_easyocr_finds_rows_with_its_own_detector_where_that_is_on_disk(easy_weights, face, tmp_path, monkeypatch):
    """The real CRAFT network, with weights set so that it passes on the ink, smeared."""
    import torch
    from easyocr import config, craft

    folder, network = shutil.copytree(easy_weights, tmp_path / "weights"), craft.CRAFT()
    for name, layer in network.named_modules():
        if isinstance(layer, torch.nn.Conv2d):
            layer.weight.data.zero_(), layer.bias.data.zero_()
            middle, source = layer.kernel_size[0] // 2, 64 if name == "upconv4.conv.0" else 0
            reach = slice(None) if name == "conv_cls.0" else middle
            layer.weight.data[0, source, reach, reach] = -1 if name == "basenet.slice1.0" else 1
    torch.save(network.state_dict(), file := folder / "craft_mlt_25k.pth")
    monkeypatch.setitem(config.detection_models["craft"], "md5sum", hashlib.md5(file.read_bytes()).hexdigest())
    engine = load_engine("easyocr", lang="ja", weights=folder, threads=1)
    monkeypatch.setattr(engine, "_read_box", None)  # the other way to a page
    # EasyOCR pads a page with black to a multiple of 32 pixels, and to this detector that is ink.
    page = render_page(SIX[:1], face, size=28)[0].crop((0, 0, 160, 96))
    assert undoubled(engine.read_page(page, "p").text) == SIX[0]


@pytest.mark.parametrize("name", ["paddleocr", "easyocr", "tesseract"])
def test_a_missing_package_names_its_extra(name, monkeypatch):
    monkeypatch.setattr(errors, "find_spec", lambda module: None)
    with pytest.raises(HomoglyphError, match=rf'pip install "\.\[{name}\]"'):
        load_engine(name, lang="ja")


def test_an_unknown_engine_lists_the_known_ones():
    with pytest.raises(HomoglyphError, match=", ".join(engine_names())):
        load_engine("abbyy")
