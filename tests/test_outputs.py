"""The rule for outputs, in the commands that write them."""

import json
import shutil
import stat
import zipfile
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import homoglyph
from books.bookmaking import COLUMNS, print_page, rewritten, save_reading
from homoglyph.outputs import RECORD, Outputs

FLAG = "flag", "pages", "--reading", "reading.csv"
NAMES = "name\n大和製鋼\n山田商店\n"


@pytest.fixture(scope="module")
def flagged_project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    save_reading([rewritten(print_page(folder / "pages", COLUMNS[:3]), "遠", "達")], folder / "reading.csv")
    homoglyph.flag(folder / "pages", folder / "reading.csv").save(folder / "review")
    for name in ("a.csv", "b.csv", "t.txt", "r.txt"):
        (folder / name).write_text(NAMES, "utf-8")
    return folder


@pytest.fixture(autouse=True)
def project(flagged_project, tmp_path, monkeypatch):
    """A copy, so every test is also of a project that has moved."""
    monkeypatch.chdir(shutil.copytree(flagged_project, tmp_path / "project"))


def contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.fixture
def refused(run):
    """Run a command that must stop and leave everything as it was, and return its message."""

    def call(*arguments):
        before = contents()
        message = run(*arguments, code=2).stderr
        assert contents() == before
        return message

    return call


def mine(*names):
    for name in names:
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text("my own work")


def test_flag_beside_the_users_own_files(run, refused):
    mine("book.zip", "corrected.txt", "graph.parquet")
    message = refused(*FLAG, "-o", ".")
    assert "book.zip was not written" in message and "corrected.txt was not written" in message
    Path("book.zip").unlink()
    Path("corrected.txt").unlink()
    assert "graph.parquet" in refused(*FLAG, "-o", ".", "--graph")
    run(*FLAG, "-o", ".")
    assert Path("graph.parquet").read_text() == "my own work"


def test_flag_replaces_its_own_output_until_it_is_edited(run, refused):
    run(*FLAG, "-o", "review", "--graph")
    run(*FLAG, "-o", "review")
    assert not Path("review/graph.parquet").exists()
    mine("review/corrected.txt")
    assert "corrected.txt has changed" in refused(*FLAG, "-o", "review")
    with pytest.raises(homoglyph.HomoglyphError, match="has changed"):
        homoglyph.flag("pages", "reading.csv").save("review")


def test_one_command_does_not_replace_anothers_report(run, refused):
    assert "report.html was not written by `homoglyph score`" in refused("score", "t.txt", "r.txt", "-o", "review")
    for _ in range(2):
        run("score", "t.txt", "r.txt", "-o", "scores")
    assert "report.html" in refused(*FLAG, "-o", "scores")
    mine("site/report.html")
    for recipe in ("quick", "zero-shot"):
        assert "report.html was not written" in refused("bench", recipe, "-o", "site")


def test_a_moved_project_keeps_its_reading_and_finds_its_pages(run, refused, flagged_project):
    assert "also an input" in refused("apply", "review", "-o", "reading.csv")
    assert "also an input" in refused("apply", "review", "-o", ".")
    stored = zipfile.Path("review/book.zip", "manifest.json").read_text()
    assert str(flagged_project) not in stored + str(pq.read_schema("review/vectors.parquet").metadata)
    for _ in range(2):
        run("find", "review", "明", "--picture", "found.png")
    shutil.rmtree("pages")
    assert "no longer at" in refused("find", "review", "明", "--picture", "found.png")


def test_a_book_that_moved_alone_keeps_its_reading(refused):
    Path("far").mkdir()
    Path("review").rename("far/review")
    shutil.copy("reading.csv", "renamed.csv")
    for output in (".", "reading.csv", "renamed.csv"):
        assert ".csv was not written" in refused("apply", "far/review", "-o", output)


def test_apply_keeps_transcriptions_and_replaces_its_own_text(run, refused):
    mine("truth/p1.txt")
    assert "p1.txt was not written" in refused("apply", "review", "--format", "text", "-o", "truth")
    assert "p1.txt was not written" in refused("apply", "review", "-o", "truth/p1.txt")
    for output in ("text", "text", "book.txt", "book.txt"):
        run("apply", "review", "--format", "text", "-o", output)
    run("apply", "review", "-o", "a.csv")
    assert "遠" in Path("a.csv").read_text("utf-8")


@pytest.mark.parametrize("spelling", ["new/../a.csv", "new/deeper/../../a.csv", "hard.csv", "soft.csv", "here/a.csv"])
def test_an_input_is_known_however_it_is_spelled(run, spelling):
    Path("hard.csv").hardlink_to("a.csv")
    Path("soft.csv").symlink_to("a.csv")
    Path("here").symlink_to(".")
    assert "also an input" in run("link", "a.csv", "b.csv", "--on", "name", "-o", spelling, code=2).stderr
    assert Path("a.csv").read_text("utf-8") == NAMES and not Path("new").exists()


@pytest.mark.parametrize(
    "command",
    [
        "link a.csv b.csv --on name --report x.html",
        "link a.csv b.csv --on name --save-channel x.json",
        "fit a.csv --left-on name --right-on name -o x.json",
        "similar 未 --picture x.png",
    ],
)
def test_a_single_file_that_is_no_table(run, refused, command):
    for _ in range(2):
        run(*command.split())
    mine(command.split()[-1])
    assert "has changed" in refused(*command.split())


@pytest.mark.parametrize("mode", [0o600, 0o444, 0o664])
def test_a_replaced_file_keeps_its_mode(run, mode):
    mine("out.csv")
    paths = [Path("out.csv"), Path("review/glyphs.csv"), Path("review/book.zip")]
    for path in paths:
        path.chmod(mode)
    run("link", "a.csv", "b.csv", "--on", "name", "-o", "out.csv")
    run(*FLAG, "-o", "review")
    assert {stat.S_IMODE(path.stat().st_mode) for path in paths} == {mode}


def test_a_book_with_no_record_is_copied_before_it_is_replaced(run):
    run(*FLAG, "-o", "review", "--graph")
    Path("review", RECORD).unlink()
    mine("review/corrected.txt")
    for _ in range(2):
        run(*FLAG, "-o", "review")
    (kept,) = Path("review").glob(".homoglyph-earlier-*")
    assert (kept / "corrected.txt").read_text() == "my own work"
    assert (kept / "graph.parquet").exists() and not Path("review/graph.parquet").exists()


@pytest.mark.parametrize(
    "command", ["score t.txt r.txt -o out", "apply review -o out", "link a.csv b.csv --on name --report out/r.html"]
)
def test_other_outputs_with_no_record_are_replaced(run, command):
    run(*command.split())
    for record in list(Path().rglob(RECORD)):
        record.unlink()
    run(*command.split())
    assert list(Path("out/.homoglyph-earlier-1").iterdir())


def test_a_file_that_is_edited_during_the_work_is_kept():
    outputs = Outputs("score", [path := Path("scores.json")])
    mine(path)
    with pytest.raises(homoglyph.HomoglyphError, match="was not written"):
        outputs.write_texts({path: "{}"})
    assert path.read_text() == "my own work"


def test_a_torn_record_still_serves_and_a_newer_one_is_refused(run, refused):
    with Path("review", RECORD).open("a") as record:
        record.write('\n{"version": 1, "fi')
    for _ in range(2):
        run(*FLAG, "-o", "review")
    Path("review", RECORD).write_text(json.dumps({"version": 2}))
    assert "format version 2" in refused(*FLAG, "-o", "review")
