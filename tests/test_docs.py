"""The docs' examples. Tutorials run whole, on examples/. Other pages' quick ones run on small files made here."""

import doctest
import re
import shlex
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import click
import pytest
from PIL import Image

import homoglyph
from books.bookmaking import COLUMNS, by_line, print_page, rewritten, rows_of, save_reading
from homoglyph.formats.ocr.writers import write_pages
from homoglyph_bench.recipe import load_recipe
from homoglyph_cli.main import main

ROOT = Path(__file__).resolve().parents[1]
PAGES = ["README.md", *sorted(page.relative_to(ROOT).as_posix() for page in ROOT.glob("docs/**/*.md"))]
TUTORIALS = [page for page in PAGES if "/tutorials/" in page]
SLOW = {"bench", "train", "data", "doctor", "vectors", "--engine", "--export", "--model", "--decisions", "--recogniser"}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def calls_in(script):
    """The arguments of each call of homoglyph."""
    calls = re.findall(r"(?m)^(?:uv run (?:--extra \S+ )*|\S*/bin/)?homoglyph (.*)", script.replace("\\\n", ""))
    return [shlex.split(call, comments=True) for call in calls]


def command_lines(page):
    return calls_in("".join(blocks(page, "sh")))


def comparable(text):
    """Without spacing, or the digits of cosines and probabilities, whose last places vary with the processor."""
    return " ".join(re.sub(r"\b[01]\.\d+\b(?!%)", "0.0", text).split())


def review_as_the_tutorial_says(browser):
    page = browser.new_page()
    page.goto(Path("flagged/report.html").resolve().as_uri())
    with page.expect_download() as download:
        for key in "jjjjjjjare":
            page.keyboard.press(key)
    download.value.save_as("decisions.json")
    page.close()


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    """A one-page book, and the other files that the examples name."""
    folder = tmp_path_factory.mktemp("samples")
    shutil.copytree(ROOT / "examples", folder / "examples")
    truth = print_page(folder / "scans", COLUMNS[:3])
    misread = by_line(rewritten(truth, "遠", "達"))
    for name in ("truth", "corrected", "raw", "paddle", "tesseract", "engine-a", "engine-b"):
        write_pages(
            [truth if name in ("truth", "corrected") else misread], folder / name / "p1.txt", format="text", images={}
        )
    for name, suffix in (("hocr", "hocr"), ("alto", "xml")):
        write_pages([misread], folder / name / f"p1.{suffix}", format=name, images={"p1": "p1.png"})
    homoglyph.flag(folder / "scans", save_reading([misread], folder / "reading.csv")).save(folder / "review")
    scan = Image.open(folder / "scans/p1.png")
    scan.save(folder / "scan.png")
    scan.save(folder / "book.pdf")
    scan.crop(misread.lines[0].box).save(folder / "column.png")
    (folder / "crops").mkdir()
    for name in ("glyph.png", "crops/1.png"):
        scan.crop(truth.lines[0].glyphs[0].box).save(folder / name)
    (folder / "book.txt").write_text(truth.text, "utf-8")
    (folder / "names.csv").write_text("name,ocr\n太和製鋼,大和製鋼\n", "utf-8")
    return folder


@pytest.fixture
def among_samples(samples, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(samples, tmp_path / "work"))


@pytest.mark.parametrize("page", [page for page in PAGES if command_lines(page)])
def test_command_lines_name_real_commands_and_options(page):
    for name, *arguments in command_lines(page):
        command = main.get_command(click.Context(main), name)
        assert command, name
        options = {option for parameter in command.params for option in (*parameter.opts, *parameter.secondary_opts)}
        assert {argument for argument in arguments if argument.startswith("-")} <= options, name


@pytest.mark.parametrize("page", TUTORIALS)
def test_a_tutorial_prints_what_it_shows(page, run, request, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    assert command_lines(page)
    printed = ""
    for language, block in re.findall(r"```(\w+)\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL):
        if language == "python":
            exec(block, {})
        elif language == "text":
            for line in block.splitlines():
                assert comparable(line) in comparable(printed)
        elif language == "sh":
            for words in calls_in(block):
                if "--decisions" in words:
                    review_as_the_tutorial_says(request.getfixturevalue("browser"))
                smaller = ["--count", 4, "--workers", 1] if words[0] == "bench" else []
                printed = run(*words, *smaller).output


def test_the_linking_tutorials_table_is_the_real_output(run, tmp_path):
    page = (ROOT / "docs/tutorials/link.md").read_text("utf-8")
    shown = re.findall(r"(?m)^\| ([^`\s]+) \| ?(\S*) \|", page)
    run("link", ROOT / "examples/scanned.csv", ROOT / "examples/registry.csv", "--on", "name", "-o", tmp_path / "a.csv")
    assert shown == [(row["name_left"], row["name_right"]) for row in rows_of(tmp_path / "a.csv")]


def test_the_readmes_picture_shows_only_right_suggestions():
    book = ROOT / "examples/book"
    flagged = homoglyph.flag(book / "pages", book / "rapidocr.csv")
    shown = {finding.id: finding.suggestion for finding in flagged.findings[:8]}
    before = homoglyph.score(book / "truth", book / "rapidocr.csv").errors
    assert homoglyph.score(book / "truth", homoglyph.apply(flagged, decisions=shown).pages).errors == before - 8


def test_the_api_page_has_every_public_name():
    listed = re.findall(r"(?m)^::: homoglyph\.(\w+)$", (ROOT / "docs/api.md").read_text("utf-8"))
    assert set(listed) == set(homoglyph.__all__) - {"__version__"}


@pytest.mark.usefixtures("among_samples")
@pytest.mark.parametrize(
    "page", ["README.md", "docs/books.md", "docs/linking.md", "docs/model.md", "docs/recognition.md", "docs/scoring.md"]
)
def test_quick_command_lines_run(page, run):
    quick = [words for words in command_lines(page) if SLOW.isdisjoint(words)]
    assert quick
    for words in quick:
        run(*(path for word in words for path in (Path().glob(word) if "*" in word else [word])))
    if "linked.csv" in (word for words in quick for word in words):
        assert '"・山.川商店","札幌市北区","004"' in Path("linked.csv").read_text("utf-8")


@pytest.mark.usefixtures("among_samples")
@pytest.mark.parametrize(
    "page",
    ["README.md", "docs/books.md", "docs/engines.md", "docs/linking.md", "docs/recognition.md", "docs/scoring.md"],
)
def test_python_examples_run(page):
    assert blocks(page, "python")
    for block in blocks(page, "python"):
        exec(block, {"homoglyph": homoglyph})


def test_the_benchmark_recipe_is_valid(tmp_path):
    (tmp_path / "recipe.toml").write_text(blocks("docs/benchmarks.md", "toml")[0], "utf-8")
    assert load_recipe(str(tmp_path / "recipe.toml")).scripts["ja"].names.files == (tmp_path / "firms.xlsx",)


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", (ROOT / page).read_text("utf-8")):
        path = (ROOT / page).parent / target if target else ROOT / page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "module",
    [
        "glyphs.neighbours",
        "matching.distance",
        "matching.search",
        "linking.correction",
        "linking.explanation",
        "recognition.ids",
        "recognition.codes",
    ],
)
def test_docstrings(module):
    failed, attempted = doctest.testmod(import_module(f"homoglyph.{module}"))
    assert attempted
    assert not failed


@pytest.mark.parametrize("command", main.list_commands(None))
def test_help_has_an_example(run, command):
    assert re.search(rf"Examples?:\n\s+homoglyph {command}", run(command, "--help").stdout)


def test_help_loads_nothing_heavy():
    program = "import sys, homoglyph_cli.main as c; c.main(['-h'], standalone_mode=False); exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, check=False).returncode == 0
