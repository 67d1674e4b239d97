"""What the book commands do, from Python."""

import shutil
from importlib.metadata import version
from pathlib import Path
from zipfile import ZipFile

import pytest

import homoglyph
from books.bookmaking import COLUMNS, by_line, print_page, rewritten, save_reading
from homoglyph import Flagged, HomoglyphError
from homoglyph.formats.ocr.writers import write_pages
from homoglyph.outputs import RECORD

TRUE = COLUMNS[:4]


@pytest.fixture
def flagged(tmp_path, monkeypatch):
    """Saved in out/, with a second reader. 遠 is misread."""
    monkeypatch.chdir(tmp_path)
    page = print_page(Path("pages"), TRUE)
    readings = save_reading([by_line(rewritten(page, "遠", "馬"))], Path("a.csv")), save_reading([page], Path("b.csv"))
    return homoglyph.flag("pages", readings, output="out", graph=True)


def lines(pages):
    return [line.text for page in pages for line in page.lines]


def test_a_saved_book_loads_as_it_was_without_its_inputs(flagged):
    shutil.rmtree("pages")
    Path("a.csv").unlink()
    loaded = Flagged.load("out")
    for name in ("glyphs", "findings", "corrected", "summary", "problems", "confusions"):
        assert getattr(loaded, name) == getattr(flagged, name), name
    assert loaded.neighbours() == flagged.neighbours() and lines(homoglyph.apply(loaded).pages) == TRUE
    assert repr(loaded) == repr(flagged) == "<Flagged 'pages': 1 pages, 1 findings, 1 corrections>"


def test_a_loaded_book_saved_elsewhere_still_finds_its_pages(flagged):
    Flagged.load("out").save("deeper/copy")
    assert Flagged.load("deeper/copy").glyphs == flagged.glyphs
    assert homoglyph.find("deeper/copy", "遠", top=1, picture="found.png")["text"].to_pylist() == ["馬"]
    with pytest.raises(HomoglyphError, match="--graph"):
        Flagged.load("deeper/copy").neighbours()


def test_apply_takes_decisions_and_writes_only_when_asked(flagged):
    (finding,), before = flagged.findings, set(Path().rglob("*"))
    applied = homoglyph.apply(flagged, decisions={finding.id: "逺"})
    assert lines(applied.pages)[1] == TRUE[1].replace("遠", "逺") and set(Path().rglob("*")) == before
    assert [(change.new, change.by) for change in applied.changes] == [("逺", "reviewer")]
    assert not homoglyph.apply(flagged, reviewed_only=True).changes
    assert homoglyph.apply(flagged, "fixed.csv").log.is_file() and lines(homoglyph.read_pages("fixed.csv")) == TRUE
    for output, decisions, message in (("a.csv", None, "also an input"), (None, {"9.9": "逺"}, "did not list")):
        with pytest.raises(HomoglyphError, match=message):
            homoglyph.apply(flagged, output, decisions=decisions)


def test_apply_refuses_a_reading_or_a_folder_that_has_changed_since(flagged):
    loaded = Flagged.load("out")
    homoglyph.flag("pages", "b.csv", output="out")
    shutil.copy("b.csv", "a.csv")
    for book, message in ((flagged, "not the one that was flagged"), (loaded, "flagged again")):
        with pytest.raises(HomoglyphError, match=message):
            homoglyph.apply(book)


@pytest.mark.parametrize(("name", "content"), [("summary.json", '{"version": 1}'), ("glyphs.csv", "row,text\nx,y")])
def test_a_damaged_file_is_named(flagged, name, content):
    Path("out", name).write_text(content)
    with pytest.raises(HomoglyphError, match=f"{name} is damaged"):
        _ = Flagged.load("out").glyphs


def test_the_record_of_outputs_and_earlier_copies_are_no_pages_and_no_readings(tmp_path):
    pages, reading = tmp_path / "pages", tmp_path / "reading"
    page = print_page(pages, TRUE)
    for folder, read in ((reading, page), (reading / ".homoglyph-earlier-1", rewritten(page, "遠", "馬"))):
        write_pages([read], folder / "p1.hocr", format="hocr", images={"p1": "p1.png"})
    print_page(pages / ".homoglyph-earlier-1", TRUE[:1], "old")
    for folder in (pages, reading):
        (folder / RECORD).write_text('{"page": "p9", "x0": 0, "y0": 0, "x1": 9, "y1": 9, "text": "馬"}\n', "utf-8")
    flagged = homoglyph.flag(pages, reading, output=tmp_path / "out")
    assert lines(homoglyph.read_pages(reading)) == TRUE and not flagged.problems and not flagged.findings
    assert [name for name in ZipFile(tmp_path / "out/book.zip").namelist() if ".homoglyph" in name] == []


def test_the_promised_names_are_exported():
    for name in ("Page", "Line", "Glyph", "Flagged", "Channel", "read_pages", "load_engine", "apply"):
        assert getattr(homoglyph, name).__name__ == name
    assert homoglyph.__version__ == version("homoglyph")
