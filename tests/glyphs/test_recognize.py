import pytest
from PIL import Image, ImageFilter, ImageOps

import homoglyph
from homoglyph import HomoglyphError
from homoglyph.glyphs.fonts import draw_glyph

TEXT = "森林未末己鬱한국あ國龘"


def test_names_glyphs_among_all_characters(face):
    found = homoglyph.recognize([draw_glyph(face, char, 48) for char in TEXT], top=3)
    assert found.best == list(TEXT)
    assert all(len(chars) == 3 for chars in found.characters)


def test_small_blurred_and_inverted_glyphs(face):
    glyphs = [
        ImageOps.expand(draw_glyph(face, char, 16), 4, 255).filter(ImageFilter.GaussianBlur(0.5)) for char in "東京都"
    ]
    assert homoglyph.recognize(glyphs + [ImageOps.invert(glyph) for glyph in glyphs]).best == list("東京都" * 2)


def test_twins_and_duplicates(face):
    strength, god = draw_glyph(face, "力", 48), draw_glyph(face, "\ufa19", 48)
    assert homoglyph.recognize([strength, god]).best == ["力", "\u795e"]
    assert homoglyph.recognize([strength], candidates="カ山").best == ["カ"]
    assert homoglyph.recognize([god], candidates=["\ufa19", "山"], top=5).characters == [["\u795e", "山"]]


def test_blank_images_and_mistakes():
    blank = Image.new("L", (20, 20), 255)
    assert homoglyph.recognize([blank]).best == [""]
    assert homoglyph.recognize([]).best == []
    for arguments in [{"candidates": []}, {"candidates": ["山川"]}, {"candidates": "\ue000"}, {"lang": "en"}]:
        with pytest.raises(HomoglyphError):
            homoglyph.recognize([blank], **arguments)


def test_command(run, face, tmp_path):
    draw_glyph(face, "末", 40).save(tmp_path / "字.png")
    (tmp_path / "book.txt").write_text("未来の\n週末。", "utf-8")
    assert run("recognize", tmp_path / "字.png").stdout.split("\t")[1] == "末"
    printed = run("recognize", tmp_path / "字.png", "--candidates-from", tmp_path / "book.txt", "--top", 2).stdout
    assert [line.split("\t")[1] for line in printed.splitlines()] == ["末", "未"]
    assert "book.txt cannot be read as an image" in run("recognize", tmp_path / "book.txt", code=2).stderr
