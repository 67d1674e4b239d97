"""What holds for the whole public interface."""

import pytest
from PIL import Image

import homoglyph
from homoglyph.glyphs.fonts import packaged_faces


@pytest.fixture
def table(tmp_path):
    (tmp_path / "ids.txt").write_text("林\t⿰木木\n骨\t⿱冎月(G)\t⿱冖月(J)\n", "utf-8")
    return homoglyph.load_ids(tmp_path / "ids.txt")


def test_every_public_name_loads():
    assert {"compare", "apply", "Page", "HomoglyphError"} <= set(dir(homoglyph))
    assert all(callable(getattr(homoglyph, name)) for name in homoglyph.__all__)
    assert not hasattr(homoglyph, "no_such_name")


def test_lang_is_taken_alike_everywhere(table):
    calls = [
        lambda lang: homoglyph.similar("未", lang=lang),
        lambda lang: homoglyph.look_up("⿱冖月", table, lang=lang),
        lambda lang: homoglyph.describe("骨", table, fineness="written", lang=lang),
        lambda lang: homoglyph.score("山", "出", lang=lang).accuracy_by_frequency,
    ]
    for call in calls:
        assert call("JA") == call("ja") and call(None)
        with pytest.raises(homoglyph.HomoglyphError, match="must be one of"):
            call("english")
    assert [(tree.name, str(tree)) for tree in calls[2]("JA")] == [("骨", "⿱冖月")]


def test_large_results_have_short_reprs(table):
    line = homoglyph.Line("1", (homoglyph.Glyph("山", homoglyph.Box(0, 0, 9, 9)),) * 500)
    recognised = homoglyph.recognize([Image.new("L", (20, 20), 255)] * 40, candidates="山川")
    for result in (line, homoglyph.Page("p", (line,) * 50), table, homoglyph.load_space(), recognised):
        assert type(result).__name__ in repr(result) and len(repr(result)) < 80


def test_characters_are_added_with_paths_as_strings(tmp_path):
    added = homoglyph.add_characters(str(packaged_faces()[0].path), str(tmp_path / "model"), chars="未")
    assert (added.new, len(added.space.codes)) == (0, len(homoglyph.load_space().codes))
    assert "末" in [each.char for each in homoglyph.similar("未", model=str(tmp_path / "model"))]
