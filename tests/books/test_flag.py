import json
from dataclasses import replace

import pyarrow.parquet
import pytest
from PIL import Image

import homoglyph
from books.bookmaking import (
    COLUMNS,
    by_line,
    changed,
    corrected_text,
    errors,
    print_book,
    print_page,
    rewritten,
    rows_of,
    save_reading,
)
from homoglyph.pages import Box, Line, Page


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    folder = tmp_path_factory.mktemp("book")
    return folder, print_book(folder)


def test_a_perfect_reading_is_left_alone(book):
    folder, pages = book
    for reading in (pages, [by_line(page) for page in pages]):
        flagged = homoglyph.flag(folder, reading)
        assert corrected_text(flagged) == COLUMNS[:18] and not errors(flagged) and not flagged.problems


def test_the_command_writes_a_row_for_each_character_in_input_order(book, run, tmp_path):
    folder, pages = book
    listed = [replace(page, lines=page.lines[::-1]) for page in map(by_line, pages[::-1])]
    listed[2] = rewritten(listed[2], COLUMNS[0], COLUMNS[0].replace("學", "馬"), 1.0)
    result = run(
        "flag", folder, "--reading", save_reading(listed, tmp_path / "r.csv"), "-o", tmp_path / "out", "--graph"
    )
    rows = rows_of(tmp_path / "out" / "glyphs.csv")
    lines = [line.text for page in listed for line in page.lines]
    assert [(int(row["row"]), row["text"]) for row in rows] == [
        (i, char) for i, text in enumerate(lines) for char in text
    ]
    assert [(row["kind"], row["corrected"]) for row in rows if row["text"] == "馬"] == [("hallucination", "學")]
    # The columns were listed from left to right, and the pages backwards.
    assert (tmp_path / "out" / "corrected.txt").read_text("utf-8").split() == COLUMNS[:18]
    assert json.loads((tmp_path / "out" / "summary.json").read_bytes())["corrections"] == 1
    assert "1 corrected" in result.stdout
    edges = pyarrow.parquet.read_table(tmp_path / "out" / "graph.parquet").to_pylist()
    nearest = [
        rows[edge["neighbour"]]["text"] for edge in edges if edge["rank"] == 1 and rows[edge["glyph"]]["text"] == "而"
    ]
    assert len(edges) == 15 * len(rows) and set(nearest) == {"而"}


def test_a_character_misread_everywhere_is_found_as_a_group_where_the_plain_vote_agrees_with_it(book):
    folder, pages = book
    reading = [rewritten(page, "而", "面") for page in pages]
    count = "".join(COLUMNS[:18]).count("而")
    expected = {"text": "面", "suggestion": "而", "count": count, "times_read": count, "systematic": True}
    assert homoglyph.flag(folder, reading).confusions == [expected]
    assert "面" not in {row["text"] for row in errors(homoglyph.flag(folder, reading, method="vote"))}


def test_the_plain_vote_corrects_a_lone_error(book):
    folder, pages = book
    first = pages[0].lines[0].glyphs[3]
    reading = [changed(pages[0], lambda g: replace(g, text="面") if g is first else g), *pages[1:]]
    row = homoglyph.flag(folder, reading, method="vote").glyphs.to_pylist()[3]
    assert (row["suspicion"], row["suggestion"]) == (1, "而")


def test_an_empty_row_is_read(book):
    folder, pages = book
    found = errors(homoglyph.flag(folder, [rewritten(pages[0], "遠", ""), *pages[1:]]))
    assert [(row["row"], row["kind"], row["corrected"]) for row in found] == [(14, "unread", "遠")]


def test_variant_forms_are_conventions_and_change_only_when_asked(book):
    folder, pages = book
    reading = [rewritten(page, "學", "学") for page in pages]
    flagged = homoglyph.flag(folder, reading)
    rows = [row for row in flagged.glyphs.to_pylist() if row["text"] == "学"]
    assert {(row["kind"], row["suggestion"], row["corrected"]) for row in rows} == {("convention", "學", "学")}
    assert max(row["suspicion"] for row in rows) < 0.5
    assert corrected_text(homoglyph.flag(folder, reading, change_conventions=True)) == COLUMNS[:18]


def test_a_form_that_is_nothing_like_its_standard_is_no_hallucination(tmp_path):
    lines = [column[:5] + "㠯呂"[number > 1] + column[5:] for number, column in enumerate(COLUMNS[:18])]
    flagged = homoglyph.flag(tmp_path, [rewritten(print_page(tmp_path, lines), "㠯", "以")], method="vote")
    rows = [flagged.glyphs.to_pylist()[place] for place in (5, 18)]
    assert {(row["kind"], row["suggestion"], row["corrected"]) for row in rows} == {("convention", "㠯", "以")}


def test_a_second_reader_is_set_beside_the_first(book, run, tmp_path):
    folder, pages = book
    first = [rewritten(rewritten(rewritten(page, "學", "学"), "遠", "馬"), "謀", "馬") for page in pages]
    second = [by_line(rewritten(page, "謀", "某")) for page in pages]
    run(
        "flag",
        folder,
        "--reading",
        save_reading(first, tmp_path / "a.csv"),
        save_reading(second, tmp_path / "b.csv"),
        "-o",
        tmp_path / "out",
    )
    rows = [row for row in rows_of(tmp_path / "out" / "glyphs.csv") if row["text"] == "馬"]
    assert [(row["corrected"], row["reader2_text"], row["reader2_agrees"]) for row in rows] == [
        ("遠", "遠", "true"),
        ("謀", "某", "false"),
    ]
    count = "".join(COLUMNS[:18]).count("學")
    assert {"printed": "學", "written": [{"学": count}, {"學": count}]} in json.loads(
        (tmp_path / "out" / "summary.json").read_bytes()
    )["conventions"]


def test_files_with_different_pages_are_one_reading(book, tmp_path):
    folder, pages = book
    flagged = homoglyph.flag(folder, [save_reading([page], tmp_path / f"{page.name}.csv") for page in pages])
    assert len(flagged.summary["readers"]) == 1 and not flagged.problems and corrected_text(flagged) == COLUMNS[:18]


@pytest.mark.parametrize(
    ("suffix", "names"), [(".pdf", ["1", "2"]), (".tif", ["book_0001", "book_0002"]), (".pdf", ["scan-00", "scan-01"])]
)
def test_pages_inside_one_file(book, tmp_path, suffix, names):
    folder, pages = book
    first, second = (Image.open(folder / f"{page.name}.png") for page in pages[:2])
    first.save(tmp_path / f"book{suffix}", save_all=True, append_images=[second], resolution=150)
    reading = [
        replace(rewritten(page, "謀", "馬"), name=name, size=None) for page, name in zip(pages, names, strict=False)
    ]
    flagged = homoglyph.flag(tmp_path / f"book{suffix}", reading)
    assert not flagged.problems and corrected_text(flagged) == COLUMNS[:12]


def test_a_tiff_of_several_pages_inside_a_folder(book, tmp_path):
    folder, pages = book
    first, second, third = (Image.open(folder / f"{page.name}.png") for page in pages)
    first.save(tmp_path / "a.TIF", save_all=True, append_images=[second])
    third.save(tmp_path / "b.png")
    flagged = homoglyph.flag(
        tmp_path, [replace(p, name=n) for p, n in zip(pages, ["a_0001", "a_0002", "B.png"], strict=True)]
    )
    assert not flagged.problems and corrected_text(flagged) == COLUMNS[:18]


def test_a_habit_of_mixing_three_look_alikes_is_a_convention_but_one_slip_is_not(tmp_path):
    columns = [column[:4] + "巳" + column[4:8] + "巳" for column in COLUMNS[:16]]
    page = print_page(tmp_path, columns)
    for count, kind in ((5, "convention"), (1, "misreading")):
        reading = by_line(page, {i: columns[i].replace("巳", "己") for i in range(count)})
        rows = homoglyph.flag(tmp_path, [reading], method="vote").glyphs.to_pylist()
        assert {row["kind"] for row in rows if row["text"] == "己"} - {"ok"} == {kind}


def test_bad_pages_are_named_and_the_rest_is_done(run, tmp_path):
    folder = tmp_path / "pages"
    good, corrupt, outside = print_book(folder)
    print_page(folder, COLUMNS[:2], "unread")
    other = replace(print_page(folder, COLUMNS[6:9], "other"), lines=good.lines[:3])
    (folder / "p2.png").write_bytes((folder / "p2.png").read_bytes()[:2000])
    outside = changed(outside, lambda g: replace(g, box=Box(5000, 5000, 5030, 5030)) if g.text == "夏" else g)
    reading = [rewritten(good, "遠", "馬"), corrupt, outside, other, replace(good, name="absent")]
    result = run("flag", folder, "--reading", save_reading(reading, tmp_path / "r.csv"), "-o", tmp_path / "out", code=1)
    for message in (
        "p2: ",
        "p3: 1 of its boxes lie outside",
        "unread: r.csv has no reading",
        "absent: ",
        "other: hardly any",
    ):
        assert f"Page {message}" in result.stderr
    rows = [row for row in rows_of(tmp_path / "out" / "glyphs.csv") if row["row"]]
    assert len(rows) == sum(len(line.glyphs) for page in reading for line in page.lines)
    assert [(row["text"], row["corrected"]) for row in rows if row["text"] != row["corrected"]] == [("馬", "遠")]
    assert {row["checked"] for row in rows if row["page"] in ("p2", "other", "absent")} == {"false"}


def test_a_blank_page_and_a_box_on_blank_paper(tmp_path):
    Image.new("L", (200, 200), 255).save(tmp_path / "blank.png")
    page = print_page(tmp_path, ["王安"])
    ghost = replace(page.lines[0].glyphs[0], text="之", box=Box(50, 120, 80, 150))
    flagged = homoglyph.flag(
        tmp_path, [Page("blank", ()), replace(page, lines=(Line("1", (*page.lines[0].glyphs, ghost)),))]
    )
    assert not flagged.problems and [(row["text"], row["kind"]) for row in errors(flagged)] == [("之", "hallucination")]


def test_mistakes_get_a_message(book, run, tmp_path):
    folder, pages = book
    reading, out = save_reading(pages, tmp_path / "corrected.csv"), tmp_path / "out"
    (tmp_path / "broken.pdf").write_bytes(b"%PDF-1.4 nothing")
    strangers = save_reading([replace(page, name=f"x{page.name}") for page in pages], tmp_path / "x.csv")
    for arguments, message in [
        ((folder, "-o", out), "--engine"),
        ((folder, "--engine", "nonesuch", "-o", out), "no engine named"),
        ((folder, "--reading", reading, "-o", tmp_path), "also an input"),
        ((folder, "--reading", strangers, "-o", out), "'xp1'"),
        ((tmp_path, "--reading", reading, "-o", out), "no page images"),
        ((tmp_path / "broken.pdf", "--reading", reading, "-o", out), "broken.pdf cannot be read"),
    ]:
        assert message in run("flag", *arguments, code=2).stderr
    assert not out.exists()


def test_an_engine_reads_the_pages_once(run, tmp_path):
    print_page(tmp_path / "pages", COLUMNS[:3])
    (tmp_path / "pages" / "torn.jpg").write_bytes(b"not an image")
    arguments = ("flag", tmp_path / "pages", "--engine", "rapidocr", "-o", tmp_path / "out", "--change-conventions")
    assert run(*arguments, code=1).stderr.count("Page torn") == 1
    assert (tmp_path / "out" / "corrected.txt").read_text("utf-8").split() == COLUMNS[:3]
    (saved,) = (tmp_path / "out" / "engine").iterdir()
    saved.write_text(saved.read_text().replace(json.dumps("朋"), json.dumps("馬")))
    (tmp_path / "out" / "decisions.json").write_text("kept")
    run(*arguments, code=1)
    assert "馬" in {row["text"] for row in rows_of(tmp_path / "out" / "glyphs.csv")}
    assert (tmp_path / "out" / "decisions.json").read_text() == "kept"
    run("apply", tmp_path / "out", "-o", tmp_path / "book.txt")
    assert (tmp_path / "book.txt").read_text("utf-8").split() == COLUMNS[:3]


@pytest.mark.parametrize("reading", ["tesseract/agmu2_006.hocr", "tesseract/agmu2_006.xml", "rapidocr/agmu2_006.json"])
def test_real_engines_files_come_out_in_reading_order(shared_data, reading):
    flagged = homoglyph.flag(shared_data / "formats/tesseract/agmu2_006.jpg", shared_data / "formats" / reading)
    lines = corrected_text(flagged)
    assert not flagged.problems and lines[0].startswith("分言我當更") and lines[3].startswith("修行念佛")
