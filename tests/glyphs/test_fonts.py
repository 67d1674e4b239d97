import pytest

from homoglyph import HomoglyphError
from homoglyph.glyphs.fonts import coverage, draw_glyph, draws, faces_in, find_faces, packaged_faces, select_faces


def test_a_collection_gives_each_face():
    assert {"Noto Sans CJK JP", "Noto Sans CJK KR"} <= {face.family for face in packaged_faces()}


def test_a_mapped_character_may_have_no_ink(gaiji_font, face):
    [gaiji] = faces_in(gaiji_font.parent)
    assert ord("山") in coverage(gaiji)
    assert draw_glyph(gaiji, "山", 32) is None
    assert [draws(gaiji, text) for text in ("\ue000", "山", "한")] == [True, False, False]
    assert draws(face, "山 한국")


def test_faces_are_chosen_by_name_in_any_case(gaiji_font):
    faces = find_faces([gaiji_font])
    assert [face.path for face in select_faces(faces, ["gaiji regular"])] == [gaiji_font]
    with pytest.raises(HomoglyphError, match="not installed: Nonesuch"):
        select_faces(faces, ["Gaiji", "Nonesuch"])


def test_a_font_that_is_not_one(run, tmp_path):
    (tmp_path / "a.ttf").write_text("not a font")
    assert "a.ttf is not a font" in run("vectors", tmp_path / "a.ttf", "-o", tmp_path / "m", code=2).stderr
    assert not (tmp_path / "m").exists()
