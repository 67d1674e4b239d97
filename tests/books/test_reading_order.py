import random

import pytest

from homoglyph.formats.reading_order import in_reading_order, is_vertical
from homoglyph.pages import Box, Glyph, Line


def column(x, y, count, size=20):
    return Line(f"{x},{y}", (Glyph("字" * count, Box(x, y, x + size, y + count * size)),))


def row(x, y, count, size=20):
    return Line(f"{x},{y}", (Glyph("字" * count, Box(x, y, x + count * size, y + size)),))


LAYOUTS = {
    "columns": [column(200 - 30 * i, 10 + 15 * (i % 3), 12) for i in range(6)],
    "rows": [row(10 + 15 * (i % 3), 30 * i, 12) for i in range(6)],
    "verse": [column(200 - 30 * i, y, 5) for i in range(6) for y in (10, 150, 290)],
    "two tiers": [column(200 - 30 * i, y, 12) for y in (10, 300) for i in range(5)],
    "heading over two columns": [row(10, 0, 26)] + [row(x, 40 + 30 * i, 12) for x in (10, 300) for i in range(5)],
    "double-column note": [
        column(130, 0, 14),
        column(100, 0, 5),
        column(110, 102, 8, size=10),
        column(100, 101, 7, size=10),
        column(100, 190, 4),
        column(70, 0, 14),
    ],
    "slanted columns": [Line(str(i), (Glyph("字" * 30, Box(200 - 26 * i, i, 260 - 26 * i, 600)),)) for i in range(6)],
    "one character": [column(0, 0, 1)],
    "nothing": [],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_listing_comes_back_in_reading_order(layout):
    lines = LAYOUTS[layout]
    for seed in range(5):
        assert list(in_reading_order(random.Random(seed).sample(lines, len(lines)))) == lines


def test_a_running_head_does_not_turn_a_vertical_page():
    assert is_vertical([row(0, 0, 6), *LAYOUTS["columns"]])
    assert not is_vertical(LAYOUTS["rows"])


def test_loose_glyphs_listed_downwards_are_columns():
    glyphs = [column(x, y, 1) for x in (0, 30) for y in (0, 22, 44)]
    assert list(in_reading_order(glyphs)) == glyphs[3:] + glyphs[:3]


def test_a_line_without_glyphs_is_kept():
    assert in_reading_order([Line("empty", ()), row(0, 0, 3)]) == (row(0, 0, 3), Line("empty", ()))
