"""What the real engines return, given to `link`, `score` and `flag`; and the same engines, wrapped."""

import copy
import re
import shutil
from importlib.resources import files
from pathlib import Path

import cv2
import numpy as np
import pandas
import polars
import pytest
from PIL import Image

import homoglyph
from books.bookmaking import COLUMNS, by_line, corrected_text, print_page
from homoglyph import HomoglyphError
from homoglyph.engines import load_engine
from homoglyph.formats.ocr.retexting import with_texts
from homoglyph_synth.rendering import render_line

LINES = COLUMNS[3:6]
# The list has 入 where the page has 人, so that a right reading has something to be corrected to.
WORDS = [LINES[0].replace("人", "入"), LINES[1], "東京都千代田区"]
QUAD = [[0, 0], [90, 0], [90, 20], [0, 20]]


@pytest.fixture(scope="module")
def scan(tmp_path_factory):
    folder = tmp_path_factory.mktemp("live")
    print_page(folder, LINES, level="clean")
    return folder / "p1.png"


@pytest.fixture(scope="module")
def rapid():
    from rapidocr import RapidOCR

    models = files("rapidocr") / "models"
    paths = {f"{kind}.model_path": str(models / f"PP-OCRv6_{kind.lower()}_small.onnx") for kind in ("Det", "Rec")}
    paths["Cls.model_path"] = str(models / "ch_ppocr_mobile_v2.0_cls_mobile.onnx")
    settings = {"Global.use_cls": False, "Global.log_level": "error", "Det.limit_side_len": 160}
    return RapidOCR(params=paths | settings | {"EngineConfig.onnxruntime.intra_op_num_threads": 1})


@pytest.fixture(scope="module")
def paddle(paddle_weights):
    return load_engine("paddleocr", weights=paddle_weights, threads=1)._pipeline


@pytest.fixture(scope="module", params=["rapid", "paddle"])
def result(request, scan):
    engine = request.getfixturevalue(request.param)
    return engine(scan) if request.param == "rapid" else engine.predict(str(scan), return_word_box=True)


def test_a_vertical_page_is_scored_in_reading_order(result, tmp_path):
    (tmp_path / "p1.txt").write_text("\n".join(LINES), "utf-8")
    for truth in ("".join(LINES), "\n".join(LINES), LINES, tmp_path / "p1.txt", tmp_path):
        score = homoglyph.score(truth, result)
        assert (score.folded.part, score.length) == (0, 36)
    assert homoglyph.score(["".join(LINES), "子曰"], [result, []]).item_errors[1] == 2


@pytest.mark.parametrize("frame", [pandas.DataFrame, polars.DataFrame])
def test_each_line_is_linked(result, frame):
    linked = homoglyph.link(result, frame({"name": LINES}), on="name")
    assert type(linked) is frame
    assert [LINES[row] for row in linked["right_row"]] == list(linked["name"])
    assert [name for _, name in sorted(zip(linked["x0"], linked["name"], strict=True))] == LINES[::-1]


def test_a_page_is_flagged(result, scan):
    for reading in (result, [result], {"p1.png": result}):
        flagged = homoglyph.flag(scan.parent, reading)
        assert not flagged.problems
        assert homoglyph.score(LINES, flagged.corrected).cer_folded == 0


OLDER_AND_OTHER_SHAPES = {
    "PaddleOCR 2": [[[QUAD, ("太和製鋼", 0.9)]]],
    "PaddleOCR 2 without detection": [[("太和製鋼", 0.9)]],
    "PaddleOCR 3 without detection": [{"rec_text": "太和製鋼", "rec_score": 0.9}],
    "RapidOCR 1": ([[QUAD, "太和製鋼", 0.9]], [0.1, 0.0, 0.2]),
    "EasyOCR": [([list(point) for point in np.array(QUAD, np.int32)], "太和製鋼", np.float64(0.9))],
    "EasyOCR's paragraphs": [[QUAD, "太和製鋼"]],
    "EasyOCR's dicts": [{"boxes": QUAD, "text": "太和製鋼", "confident": 0.9}],
}


@pytest.mark.parametrize("name", OLDER_AND_OTHER_SHAPES)
def test_other_shapes_are_read_and_come_back_as_they_were_but_for_the_text(name):
    shape = OLDER_AND_OTHER_SHAPES[name]
    assert homoglyph.score("大和製鋼", shape).confusions == {("大", "太"): 1}
    wrapped = homoglyph.wrap(lambda image: copy.deepcopy(shape), words=["大和製鋼", "山川商店"])
    assert repr(wrapped("scan.png")) == repr(shape).replace("太", "大")


def test_blank_pages(rapid):
    paper = np.full((64, 64, 3), 255, np.uint8)
    for blank in (rapid(paper), [], [None]):
        assert homoglyph.score("大和", blank).errors == 2
    assert homoglyph.wrap(rapid, words=WORDS)(paper).txts is None


def test_mistakes_get_a_message(scan, tmp_path):
    line, boxless = [(QUAD, "子曰", 0.9)], [[("子曰", 0.9)]]
    for name in ("a", "b"):
        (tmp_path / f"{name}.txt").write_text("子曰", "utf-8")
    table = pandas.DataFrame({"name": ["子曰"], "town": ["魯"]})
    mistakes = {
        "has 1 pages, and the results 2": lambda: homoglyph.flag(scan.parent, [line, line]),
        "needs its boxes": lambda: homoglyph.flag(scan.parent, boxless),
        "text line 2: not shaped": lambda: homoglyph.score("子曰", [*line, 7]),
        "dict from names to results": lambda: homoglyph.score(tmp_path, [line, line]),
        "on one column": lambda: homoglyph.link(line, table, on=["name", "town"]),
        "the words or the book": lambda: homoglyph.wrap(print),
        "not one string": lambda: homoglyph.wrap(print, words="words.txt"),
        "Wrap an object": lambda: homoglyph.wrap("rapidocr", words=WORDS),
        "does not exist": lambda: homoglyph.wrap(print, book=tmp_path / "absent"),
        "use homoglyph.flag": lambda: homoglyph.wrap(print, book=scan.parent)("book.pdf"),
        "detail=1": lambda: homoglyph.wrap(lambda image: ["子曰"], book=scan.parent)(scan),
    }
    for message, call in mistakes.items():
        with pytest.raises(HomoglyphError, match=message):
            call()
    assert homoglyph.score(tmp_path, {"b": line}).missing == ("a",)


def test_rapidocr_wrapped_returns_its_own_type_with_its_words_corrected_too(rapid, scan):
    plain = rapid(scan, return_word_box=True)
    corrected = homoglyph.wrap(rapid, words=WORDS)(scan, return_word_box=True)
    assert type(corrected) is type(plain)
    assert np.array_equal(corrected.boxes, plain.boxes)
    assert WORDS[0] in set(corrected.txts) - set(plain.txts)
    assert tuple("".join(word[0] for word in line) for line in corrected.word_results) == corrected.txts


@pytest.mark.parametrize(
    ("word", "pieces"), [("新大和 製鋼所", ["新大", "和", "製鋼所"]), ("大和 製", ["大", "和", "製"])]
)
def test_added_and_dropped_characters_reach_the_boxed_words(word, pieces):
    page = {"rec_texts": ["大和 製鋼"], "text_word": [["大", "和", "製鋼"]]}
    assert with_texts([page], [word]) == [{"rec_texts": [word], "text_word": [pieces]}]


def test_paddleocr_wrapped_saves_the_corrected_text(paddle, scan, tmp_path):
    wrapped = homoglyph.wrap(paddle, words=WORDS)
    (page,) = wrapped.predict(str(scan), return_word_box=True)
    assert list(map("".join, page["text_word"])) == page["rec_texts"]
    page.save_to_json(tmp_path / "p1.json")
    assert WORDS[0] in (tmp_path / "p1.json").read_text("utf-8")
    assert next(wrapped.predict_iter(input=str(scan)))["rec_texts"] == page["rec_texts"]
    assert wrapped.paddlex_pipeline is paddle.paddlex_pipeline


def test_easyocr_results_and_its_reader_wrapped(easy_weights, face, tmp_path):
    reader = load_engine("easyocr", lang="ja", weights=easy_weights)._reader
    line = np.asarray(render_line("田中山本の人", face, seed=2))
    Image.fromarray(line).save(tmp_path / "line.png")
    result = reader.recognize(line)
    ((box, text, confidence),) = result
    assert homoglyph.score(text, result).errors == 0
    assert homoglyph.flag(tmp_path, result).summary["characters"] == len(text)
    word = text.replace("本", "木")
    assert list(homoglyph.link(result, pandas.DataFrame({"name": ["東京", word]}), on="name")["name"]) == [word]
    wrapped = homoglyph.wrap(reader, words=[word, "東京"])
    assert wrapped.recognize(line) == [(box, word, confidence)] != result
    assert wrapped.recognize(line, detail=0) == [word]


def test_a_book_corrects_its_own_pages_and_new_ones(tmp_path):
    """The engine here knows the pages by their pixels, and misreads one character in each."""
    known, calls = {}, []
    for folder, name, first in (("book", "p1", 0), ("book", "p2", 6), ("new", "p3", 12)):
        page = by_line(print_page(tmp_path / folder, COLUMNS[first : first + 6], name, seed=first))
        known[cv2.imread(str(tmp_path / folder / f"{name}.png")).tobytes()] = page

    def engine(image, confidence):
        calls.append(confidence)
        page = known[(cv2.imread(image) if isinstance(image, str) else image).tobytes()]
        lines = [(list(line.box), line.text.replace("學", "魚", 1), confidence) for line in page.lines]
        return lines[::-1]

    wrapped = homoglyph.wrap(engine, book=tmp_path / "book")
    first, new = str(tmp_path / "book" / "p1.png"), cv2.imread(str(tmp_path / "new" / "p3.png"))
    assert [text for _, text, _ in wrapped(first, confidence=0.5)] == COLUMNS[5::-1]
    assert [text for _, text, _ in wrapped(image=new, confidence=0.5)] == COLUMNS[17:11:-1]
    assert len(calls) == 4
    misread = engine(first, 0.5)
    assert corrected_text(homoglyph.flag(tmp_path / "book", {"p1": misread})) == COLUMNS[:6]


def test_a_book_leaves_alone_what_it_cannot_check(scan):
    texts = ["", " 為人 ", "\u1112\u1161\u11ab 葛\U000e0100", "\ufa19"]
    lines = [([[900, 900], [990, 920]], text, 0.5) for text in texts]
    page = [(list(line.box), line.text, 0.9) for line in print_page(scan.parent, LINES, level="clean").lines]
    assert homoglyph.wrap(lambda image: page + lines, book=scan.parent)(scan) == page + lines


def test_a_table_with_a_column_named_as_an_engines_field_is_a_table():
    table = pandas.DataFrame({"txts": ["大和製鋼"]})
    assert list(homoglyph.link(table, table, on="txts")["right_row"]) == [0]


def test_the_examples_of_the_docs(rapid, scan, tmp_path, monkeypatch):
    shutil.copytree(scan.parent, tmp_path / "scans")
    monkeypatch.chdir(tmp_path)
    names = {"homoglyph": homoglyph, "engine": rapid, "truth": LINES, "registry": pandas.DataFrame({"name": WORDS})}
    page = (Path(__file__).resolve().parents[2] / "docs" / "hosts.md").read_text("utf-8")
    for block in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(block, names)
    assert WORDS[0] in names["listed"](scan).txts
    assert homoglyph.score(LINES, names["in_book"](Image.open(scan))).cer_folded == 0
