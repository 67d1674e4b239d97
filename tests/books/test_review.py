import json
from dataclasses import replace

import numpy as np
import pytest

import homoglyph
from books.bookmaking import COLUMNS, changed, print_book, print_page, rewritten


@pytest.fixture(scope="module")
def flagged(tmp_path_factory):
    folder = tmp_path_factory.mktemp("review")
    pages = [
        rewritten(rewritten(rewritten(page, "而", "面"), "遠", "馬"), "學", "学")
        for page in print_book(folder / "pages")
    ]
    found = homoglyph.flag(folder / "pages", pages)
    found.save(folder / "out")
    return found, folder / "out"


@pytest.fixture
def open_report(browser):
    context, faults = browser.new_context(offline=True), []

    def opened(folder):
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.goto((folder / "report.html").as_uri())
        return page

    yield opened
    context.close()
    assert not faults


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def exported(page, path):
    with page.expect_download() as download:
        press(page, "e")
    download.value.save_as(path)
    return json.loads(path.read_bytes())["decisions"]


def test_decisions_by_keyboard_survive_a_reload_and_reach_the_corrected_text(flagged, open_report, run, tmp_path):
    _, out = flagged
    page = open_report(out)
    press(page, "g", "Enter", "r", "t")  # open the largest group; reject its first member and type its second
    page.keyboard.type("U+20BB7")
    press(page, "Enter", "Escape", "a")  # accept the rest of the group
    page.reload()
    count = "".join(COLUMNS[:18]).count("而")
    assert page.inner_text("#progress") == f"{count} decided."
    decisions = exported(page, tmp_path / "d.json")
    assert sorted(each["text"] for each in decisions) == ["而"] * (count - 2) + ["面", "𠮷"]
    run("apply", out, "--decisions", tmp_path / "d.json", "-o", tmp_path / "a.txt")
    text = (tmp_path / "a.txt").read_text("utf-8")
    assert [text.count(char) for char in "而面𠮷遠馬"] == [count - 2, 1, 1, 1, 0]

    page.evaluate("localStorage.clear()")
    page.reload()
    page.set_input_files("#file", tmp_path / "d.json")
    page.get_by_text(f"{count} decided.").wait_for()
    (tmp_path / "other.json").write_text(json.dumps({"version": 1, "reading": "0", "decisions": []}))
    page.set_input_files("#file", tmp_path / "other.json")
    page.get_by_text("made on another reading").wait_for()


def test_a_finding_shows_its_crop_its_column_and_its_look_alikes(flagged, open_report):
    found, out = flagged
    page = open_report(out)
    first, row = found.findings[0], page.locator(".row[aria-selected=true]")
    assert row.locator(".change").inner_text() == f"{first.text}→{first.suggestion}"
    assert row.locator("figure").count() == 5 and page.inner_text("#where") == f"{first.page}, column {first.line}"
    page.wait_for_timeout(200)
    shades = "c => new Set(c.getContext('2d').getImageData(0, 0, c.width, c.height).data).size"
    assert all(canvas.evaluate(shades) > 50 for canvas in [page.locator("#column"), *row.locator("canvas").all()])
    page.click("text=Conventions")
    assert "學\t学×" in page.inner_text("#conventions")


def test_rare_characters_are_pictures_and_markup_stays_text(open_report, tmp_path):
    name = "<b>&'p"
    page = print_page(tmp_path / "pages", ["王𠮷安君子務本"], region="JP")
    page = changed(replace(page, name=name), lambda g: replace(g, text="") if g.text == "𠮷" else g)
    page = replace(page, lines=(replace(page.lines[0], name="</script><b>"),))
    homoglyph.flag(tmp_path / "pages", [page]).save(tmp_path / "out")
    report = open_report(tmp_path / "out")
    assert report.inner_text("#where") == f"{name}, column </script><b>" and report.locator("b").count() == 0
    assert report.locator("#detail img[alt=𠮷]").evaluate("image => image.decode().then(() => image.naturalWidth)") > 20


def test_ten_thousand_findings_make_only_a_screenful_of_rows(flagged, open_report, tmp_path):
    many = replace(flagged[0].source)
    many.__dict__["listed"] = np.resize(flagged[0].source.listed, 10_000)
    many.__dict__["findings"] = [each._replace(row=i, corrected=each.text) for i, each in enumerate(many.findings)]
    homoglyph.Flagged.of(many).save(tmp_path)
    page = open_report(tmp_path)
    press(page, "End", "r", "Home", "Shift+A")
    assert page.locator(".row").count() < 20
    decisions = exported(page, tmp_path / "d.json")
    assert decisions[-1]["action"] == "reject" and len(decisions) > 100


def test_a_book_with_no_findings(open_report, tmp_path):
    homoglyph.flag(tmp_path / "pages", [print_page(tmp_path / "pages", ["君子務本"])]).save(tmp_path / "out")
    page = open_report(tmp_path / "out")
    press(page, "a", "j", "g", "t", "Enter")
    assert "Nothing was found" in page.inner_text("main")
