import pytest
from PIL import Image

import homoglyph
from homoglyph import HomoglyphError
from homoglyph.glyphs.fonts import draw_glyph

DESCRIBED = {"湘": "⿰氵⿰木目", "想": "⿱相心", "呆": "⿱口木", "杏": "⿱木口", "圓": "⿴囗員", "森": "⿱木⿰木木"}


def test_descriptions_stand_in_for_their_characters(face):
    glyphs = [draw_glyph(face, char, 48) for char in [*DESCRIBED, "山"]]
    expected = [*DESCRIBED.values(), "山"]
    assert homoglyph.recognize(glyphs, candidates=expected).best == expected
    assert homoglyph.recognize(glyphs, candidates="".join(expected)).best == expected


def test_a_character_that_no_font_draws_is_found_among_all(run, face, tmp_path):
    made = Image.new("L", (64, 64), 255)
    made.paste(draw_glyph(face, "魚", 64).resize((30, 64)), (0, 0))
    made.paste(draw_glyph(face, "電", 64).resize((34, 64)), (30, 0))
    made.save(tmp_path / "new.png")
    draw_glyph(face, "電", 48).save(tmp_path / "old.png")
    printed = run("recognize", tmp_path / "new.png", tmp_path / "old.png", "--also", "⿰魚電⿰電魚").stdout
    assert [line.split("\t")[1] for line in printed.splitlines()] == ["⿰魚電", "電"]


def test_a_malformed_candidate_is_named(face):
    with pytest.raises(HomoglyphError, match="⿰木, symbol 1"):
        homoglyph.recognize([draw_glyph(face, "林", 48)], candidates=["山", "⿰木"])
