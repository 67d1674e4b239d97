from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

import homoglyph
from books.bookmaking import COLUMNS, by_line, changed, corrected_text, errors, face, print_page
from homoglyph.glyphs.fonts import load_font
from homoglyph.pages import Box, Glyph, Line, Page


def assert_boxes_on_their_ink(flagged, page):
    found = [row for row in flagged.glyphs.to_pylist() if row["text"].strip()]
    true = [glyph for line in page.lines for glyph in line.glyphs if glyph.text.strip()]
    for row, (text, (x0, y0, x1, y1)) in zip(found, ((glyph.text, glyph.box) for glyph in true), strict=True):
        across = page.lines[0].box.x1 - page.lines[0].box.x0 > page.lines[0].box.y1 - page.lines[0].box.y0
        edges = (row["x0"] - x0, row["x1"] - x1) if across else (row["y0"] - y0, row["y1"] - y1)
        assert row["text"] == text and max(map(abs, edges)) <= 5, row


def test_cuts_follow_the_ink_of_half_width_digits(tmp_path):
    page = print_page(tmp_path, ["第12卷"], vertical=False)
    flagged = homoglyph.flag(tmp_path, [by_line(page)])
    assert_boxes_on_their_ink(flagged, page)
    assert not errors(flagged)


@pytest.mark.parametrize(
    ("region", "vertical", "lines"),
    [
        ("JP", True, ["「今日は、いい天気ですね。」", "コーヒーを一杯ください。"]),
        ("JP", False, ["昭和36年(1961)に、川口の工場で", "ISO規格のボルトを作った。"]),
        ("KR", False, ["오늘은 날씨가 참 좋습니다.", "서울에서 부산까지 325km, 기차로 간다."]),
        ("SC", False, ["一二三，川小八。他们说：“好！”", "北京是中国的首都，人口2189万。"]),
    ],
)
def test_punctuation_spaces_and_latin_do_not_shift_a_line(tmp_path, region, vertical, lines):
    page = print_page(tmp_path, lines, vertical=vertical, region=region)
    flagged = homoglyph.flag(tmp_path, [by_line(page)])
    assert_boxes_on_their_ink(flagged, page)
    assert corrected_text(flagged) == lines


@pytest.mark.parametrize("vertical", [True, False])
def test_a_dropped_rare_character_is_found_between_its_neighbours(tmp_path, vertical):
    page = print_page(tmp_path, ["王𠮷安"], vertical=vertical, region="JP")
    rows = homoglyph.flag(tmp_path, [by_line(page, {0: "王安"})]).glyphs.to_pylist()
    assert [(row["text"], row["kind"]) for row in rows] == [("王", "ok"), ("", "unread"), ("安", "ok")]
    assert "𠮷" in rows[1]["candidates"]


def test_a_gap_between_glyph_boxes_is_unread_ink_outside_any_row(tmp_path):
    page = print_page(tmp_path, ["王道安"])
    first, _, last = page.lines[0].glyphs
    rows = homoglyph.flag(tmp_path, [replace(page, lines=(Line("1", (first, last)),))]).glyphs.to_pylist()
    assert [(row["row"], row["suggestion"] if row["kind"] == "unread" else row["text"]) for row in rows] == [
        (0, "王"),
        (None, "道"),
        (1, "安"),
    ]


@pytest.mark.parametrize("vertical", [True, False])
@pytest.mark.parametrize("boxes", ["line", "spread evenly"])
def test_an_invented_character_is_a_hallucination(tmp_path, vertical, boxes):
    page = by_line(print_page(tmp_path, ["王安"], vertical=vertical), {0: "王之安"})
    flagged = homoglyph.flag(tmp_path, [page if boxes == "line" else spread_evenly(page, vertical)])
    assert [(row["text"], row["kind"], row["corrected"]) for row in errors(flagged)] == [("之", "hallucination", "")]


def spread_evenly(page, vertical=True, drift=0.0):
    lines = []
    for line in page.lines:
        x0, y0, x1, y1 = line.box
        start, end = (y0, y1) if vertical else (x0, x1)
        edges = np.linspace(start, end, len(line.text) + 1)
        edges[1:-1] += drift * (edges[1] - edges[0])
        spans = zip(line.text, edges[:-1].astype(int).tolist(), edges[1:].astype(int).tolist(), strict=True)
        lines.append(
            Line(line.name, tuple(Glyph(c, Box(x0, a, x1, b) if vertical else Box(a, y0, b, y1)) for c, a, b in spans))
        )
    return replace(page, lines=tuple(lines))


def test_drifting_glyph_boxes_are_put_back_on_their_ink(tmp_path):
    page = print_page(tmp_path, COLUMNS[:3])
    flagged = homoglyph.flag(tmp_path, [spread_evenly(by_line(page), drift=0.45)])
    assert_boxes_on_their_ink(flagged, page)
    assert not errors(flagged)


def test_one_drop_and_one_invention_leave_the_rest_of_their_lines_alone(tmp_path):
    page = print_page(tmp_path, COLUMNS[:4])
    faults = {1: COLUMNS[1][:3] + COLUMNS[1][4:], 2: COLUMNS[2][:5] + "國" + COLUMNS[2][5:]}
    flagged = homoglyph.flag(tmp_path, [by_line(page, faults)])
    assert [(row["row"], row["kind"]) for row in errors(flagged)] == [(1, "unread"), (2, "hallucination")]
    assert corrected_text(flagged) == COLUMNS[:4]


def test_a_column_that_was_never_read_is_reported_but_not_inserted(tmp_path):
    page = by_line(print_page(tmp_path, COLUMNS[:4]))
    flagged = homoglyph.flag(tmp_path, [replace(page, lines=page.lines[:2] + page.lines[3:])])
    unread = errors(flagged)
    assert len(unread) >= 11 and all(row["row"] is None and row["corrected"] == "" for row in unread)
    assert sum(row["suggestion"] in COLUMNS[2] for row in unread) >= 10


def test_a_scrap_of_the_frame_is_not_taken_for_a_stroke(tmp_path):
    lines = ["一" + COLUMNS[0][:8], *COLUMNS[1:4]]
    page = print_page(tmp_path, lines, level="clean")
    x0, y0, x1, _ = page.lines[0].glyphs[0].box
    image = Image.open(tmp_path / "p1.png")
    ImageDraw.Draw(image).line([(x0 + 5, y0 - 15), (x1 - 5, y0 - 15)], 0)
    image.save(tmp_path / "p1.png")
    first = Line("0", (Glyph(lines[0], page.lines[0].box._replace(y0=y0 - 17)),))
    flagged = homoglyph.flag(tmp_path, [replace(page, lines=(first, *page.lines[1:]))])
    assert_boxes_on_their_ink(flagged, page)
    assert not errors(flagged)


def test_a_double_column_note_inside_one_line_box(tmp_path):
    image = Image.new("L", (220, 560), 235)
    draw, large, small = ImageDraw.Draw(image), load_font(face(), 48), load_font(face(), 24)
    for text, x, y, font in (
        ("君子務本", 140, 20, large),
        ("孝弟也者其為", 165, 232, small),
        ("仁之本與巧言", 139, 232, small),
        ("道生", 140, 400, large),
        (COLUMNS[0][:10], 60, 20, large),
    ):
        for number, char in enumerate(text):
            draw.text((x, y + number * font.size * 1.06), char, 20, font, anchor="lt")
    image.save(tmp_path / "p.png")
    text = "君子務本孝弟也者其為仁之本與巧言道生"
    lines = (
        Line("1", (Glyph(text, Box(135, 15, 193, 505)),)),
        Line("2", (Glyph(COLUMNS[0][:10], Box(55, 15, 113, 532)),)),
    )
    flagged = homoglyph.flag(tmp_path, [Page("p", lines)])
    note = flagged.glyphs.to_pylist()[4:16]
    assert not errors(flagged)
    assert [round((row["x0"] + row["x1"]) / 2 / 25) for row in note] == [7] * 6 + [6] * 6


def with_image(folder, change):
    change(Image.open(folder / "p1.png")).save(folder / "p1.png")


def assert_one_misreading_found(folder, page):
    found = errors(homoglyph.flag(folder, [page]))
    assert [(row["text"], row["suggestion"]) for row in found] == [("國", COLUMNS[1][4])]
    return found[0]


@pytest.fixture
def misread(tmp_path):
    page = print_page(tmp_path, COLUMNS[:4])
    return page, by_line(page, {1: COLUMNS[1][:4] + "國" + COLUMNS[1][5:]})


def test_rules_and_a_red_seal_are_not_text(tmp_path, misread):
    page, reading = misread

    def decorated(image):
        seal = Image.new("RGB", image.size, "white")
        ImageDraw.Draw(seal).text((70, 100), "印", (250, 70, 60), load_font(face(), 130))
        image = Image.fromarray(np.minimum(np.asarray(image.convert("RGB")), np.asarray(seal)))
        draw = ImageDraw.Draw(image)
        for line in page.lines:
            draw.line((line.box.x1 + 7, 38, line.box.x1 + 7, image.height - 38), "black", 2)
        draw.rectangle((30, 38, image.width - 30, image.height - 38), outline="black", width=3)
        return image

    with_image(tmp_path, decorated)
    padded = changed(reading, lambda g: replace(g, box=Box(*np.add(g.box, (-8, -12, 8, 12)).tolist())))
    assert_one_misreading_found(tmp_path, padded)


def test_a_rubbing_is_light_on_dark(tmp_path, misread):
    with_image(tmp_path, ImageOps.invert)
    assert_one_misreading_found(tmp_path, misread[1])


def turned(page, degrees, old_size, new_size):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))

    def turn(glyph):
        corners = np.array(glyph.box)[[[0, 1], [2, 1], [2, 3], [0, 3]]] - np.divide(old_size, 2)
        points = (corners @ [[cos, -sin], [sin, cos]] + np.divide(new_size, 2)).round().astype(int)
        return replace(glyph, box=Box(*points.min(axis=0).tolist(), *points.max(axis=0).tolist()))

    return replace(changed(page, turn), size=None)


@pytest.mark.parametrize("degrees", [-7, 4, 90, 180, 270])
def test_a_rotated_photograph(tmp_path, misread, degrees):
    page, reading = misread
    with_image(tmp_path, lambda image: image.rotate(degrees, Image.BICUBIC, True, fillcolor=image.getpixel((3, 3))))
    size = Image.open(tmp_path / "p1.png").size
    row = assert_one_misreading_found(tmp_path, turned(reading, degrees, page.size, size))
    x0, y0, x1, y1 = turned(page, degrees, page.size, size).lines[1].glyphs[4].box
    assert x0 < (row["x0"] + row["x1"]) / 2 < x1 and y0 < (row["y0"] + row["y1"]) / 2 < y1


@pytest.mark.parametrize("reader_turned_it", [True, False])
def test_a_photograph_that_is_upright_only_by_its_exif_tag(tmp_path, misread, reader_turned_it):
    page, reading = misread
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.open(tmp_path / "p1.png").rotate(90, expand=True).save(tmp_path / "p1.png", exif=exif)
    assert_one_misreading_found(
        tmp_path, reading if reader_turned_it else turned(reading, 90, page.size, page.size[::-1])
    )


def test_boxes_made_at_another_resolution(tmp_path, misread):
    with_image(tmp_path, lambda image: image.resize((3 * image.width, 3 * image.height), Image.BICUBIC))
    assert_one_misreading_found(tmp_path, misread[1])


def test_decomposed_hangul_and_a_variation_selector_are_one_character_each(tmp_path):
    page = print_page(tmp_path, ["한국辻本"], vertical=False, region="KR")
    read = ["\u1112\u1161\u11ab", "국", "辻\U000e0100", "本"]
    rows = homoglyph.flag(tmp_path, [by_line(page, {0: "".join(read)})]).glyphs.to_pylist()
    assert [row["corrected"] for row in rows] == read
