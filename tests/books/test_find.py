import json

import pyarrow.parquet
import pytest
from PIL import Image

import homoglyph
from books.bookmaking import COLUMNS, by_line, print_page, rewritten, rows_of

LINES = ["子曰明而時習之", *COLUMNS[1:3], "有朋明遠方來"]
COUNT = "".join(LINES).count("明")


@pytest.fixture(scope="module")
def flagged(tmp_path_factory):
    """A page that lies on its side, on which 明 was read as 朋 throughout."""
    folder = tmp_path_factory.mktemp("find")
    page = print_page(folder / "pages", LINES)
    Image.open(folder / "pages" / "p1.png").rotate(90, expand=True).save(folder / "pages" / "p1.png")
    homoglyph.flag(folder / "pages", [by_line(rewritten(page, "明", "朋"))]).save(folder / "out")
    return folder / "out"


@pytest.mark.parametrize("query", ["明", "⿰日月"])
def test_glyphs_are_found_by_their_shape_whatever_they_were_read_as(flagged, query):
    found, rows = homoglyph.find(flagged, query, top=5).to_pylist(), rows_of(flagged / "glyphs.csv")
    assert {"".join(LINES)[each["glyph"]] for each in found[:COUNT]} == {"明"}
    assert [each["cosine"] for each in found] == sorted((each["cosine"] for each in found), reverse=True)
    for each in found:
        assert all(str(each[name]) == rows[each["glyph"]][name] for name in ("page", "line", "x0", "y1", "text"))


def test_the_command_prints_or_writes_a_table_and_draws_the_glyphs_upright(flagged, run, tmp_path):
    printed = [line.split("\t") for line in run("find", flagged, "明", "--top", 3).stdout.splitlines()]
    assert len(printed) == 3 and printed[0][::3] == ["p1", "朋"]
    run("find", flagged, "明", "--top", 999, "-o", tmp_path / "found.csv", "--picture", tmp_path / "found.png")
    assert len(rows_of(tmp_path / "found.csv")) == len("".join(LINES))
    first = Image.open(tmp_path / "found.png").crop((4, 4, 100, 100))
    assert homoglyph.recognize([first], candidates=set("".join(LINES))).best == ["明"]


@pytest.mark.parametrize(
    ("notes", "message"),
    [
        ({"encoder": "0" * 64}, "another encoder"),
        ({"version": 2}, "format version 2"),
        ({"sources": 1}, "damaged"),
        ({"book": "elsewhere"}, "no longer at"),
        ({"sources": {"p1": ["p9", [1, 1], [0, 0]]}}, "gone or has changed"),
    ],
)
def test_a_folder_that_does_not_fit_is_refused(flagged, run, tmp_path, notes, message):
    table = pyarrow.parquet.read_table(flagged / "vectors.parquet")
    pages = {"book": str(flagged.parent / "pages")}  # absolute, as release 0.1 stored it
    changed = {"homoglyph": json.dumps(json.loads(table.schema.metadata[b"homoglyph"]) | pages | notes)}
    pyarrow.parquet.write_table(table.replace_schema_metadata(changed), tmp_path / "vectors.parquet")
    assert message in run("find", tmp_path, "明", "--picture", tmp_path / "found.png", code=2).stderr


def test_mistakes_are_named_and_nothing_is_written_over(flagged, run, tmp_path):
    assert "has no vectors.parquet" in run("find", tmp_path, "明", code=2).stderr
    assert "明月" in run("find", flagged, "明月", code=2).stderr
    assert "also an input" in run("find", flagged, "明", "-o", flagged / "glyphs.csv", code=2).stderr
    assert "also an input" in run("find", flagged, "明", "--picture", flagged.parent / "pages/p1.png", code=2).stderr


def test_a_book_with_no_glyph_checked_cannot_be_searched(tmp_path):
    page = print_page(tmp_path / "pages", LINES[:1])
    (tmp_path / "pages" / "p1.png").write_bytes(b"torn")
    homoglyph.flag(tmp_path / "pages", [page]).save(tmp_path / "out")
    with pytest.raises(homoglyph.HomoglyphError, match="No glyph"):
        homoglyph.find(tmp_path / "out", "明")
