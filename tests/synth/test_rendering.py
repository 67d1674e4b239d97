import numpy as np
import pytest

from homoglyph.errors import HomoglyphError
from homoglyph.glyphs.fonts import find_faces, packaged_faces, select_faces
from homoglyph_synth.degradation import LEVELS
from homoglyph_synth.rendering import render_line, render_page
from homoglyph_synth.typesetting import EM, can_set, typeset

(FACE,) = select_faces(packaged_faces(), ["Noto Sans CJK JP"])


@pytest.mark.parametrize("level", LEVELS)
def test_the_seed_alone_decides_the_pixels(level):
    first, again, other = (render_line("山川商店", FACE, level=level, seed=seed).tobytes() for seed in (1, 1, 2))
    assert first == again != other


def test_a_missing_glyph_is_refused_and_never_drawn_as_a_box():
    assert can_set("한국 山", FACE)
    for text in ("山\U00030edd\u0e01", "山\u3164", " "):  # not in the face; in it, but blank; no ink at all
        assert not can_set(text, FACE)
        with pytest.raises(HomoglyphError, match=r"cannot draw|no text"):
            render_line(text, FACE)


@pytest.mark.parametrize("level", LEVELS)
def test_a_lone_stroke_survives_beside_heavy_glyphs(level):
    serif = [face for face in find_faces() if face.name == "Noto Serif CJK JP Regular"]
    for face in [FACE, *serif]:
        for seed in range(25):
            image, page = render_page(["鬱一鬱"], face, level=level, seed=seed)
            x0, y0, x1, y1 = page.lines[0].glyphs[1].box
            grey = np.asarray(image, float)
            assert grey[y0:y1, x0:x1].min(axis=0).mean() < np.median(grey) - 8


@pytest.mark.parametrize("vertical", [False, True])
def test_page_boxes_hold_all_the_ink_in_reading_order(vertical):
    lines = ["第12卷、山川", "", "𠮷田「商店」"]
    image, page = render_page(lines, FACE, name="p1", level="clean", vertical=vertical, size=30)
    assert (page.name, page.size, page.text) == ("p1", image.size, "第12卷、山川\n𠮷田「商店」")
    ink = np.asarray(image) < 200
    for x0, y0, x1, y1 in (glyph.box for line in page.lines for glyph in line.glyphs):
        assert ink[y0:y1, x0:x1].any()
        ink[y0:y1, x0:x1] = False
    assert not ink.any()
    first, second = (line.box for line in page.lines)
    assert first.x0 > second.x1 if vertical else first.y1 < second.y0


def test_boxes_follow_a_skewed_page():
    image, page = render_page(["■" * 30] * 3, FACE, level="newsprint", seed=4, size=24)
    grey = np.asarray(image, float)
    boxes = [glyph.box for line in page.lines for glyph in line.glyphs]
    assert abs(boxes[0].y0 - boxes[29].y0) > 3
    assert all(grey[y0 + 3 : y1 - 3, x0 + 3 : x1 - 3].mean() < np.median(grey[:20]) - 70 for x0, y0, x1, y1 in boxes)


def test_columns_use_vertical_punctuation():
    (_, stop, dash, bracket), row = (typeset(["国。ー「"], FACE, vertical=v).boxes for v in (True, False))
    assert stop[0] > EM / 2
    assert stop[3] < 1.5 * EM
    assert dash[3] - dash[1] == row[2][2] - row[2][0] > 4 * (dash[2] - dash[0])
    assert bracket[2] - bracket[0] > bracket[3] - bracket[1]


def test_an_unknown_level_lists_the_known_ones():
    with pytest.raises(HomoglyphError, match="bad-microfilm"):
        render_line("山", FACE, level="fax")
