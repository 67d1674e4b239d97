import numpy as np
import pytest

from homoglyph import HomoglyphError
from homoglyph.glyphs.collections import read_collection
from homoglyph.glyphs.fonts import draw_glyph
from homoglyph.glyphs.prepare import prepare_images


def test_every_layout_gives_the_same_collection(tmp_path, face, gnt):
    glyphs = {char: draw_glyph(face, char, 40).resize((120, 110)) for char in "山川"}  # sizes that need two bytes
    (tmp_path / "1001-c.GNT").write_bytes(gnt(glyphs.items()))
    np.savez(tmp_path / "arrays.npz", images=np.stack(list(glyphs.values())), labels=list(glyphs))
    for name, char in [("a/山/1.png", "山"), ("a/川/0001.png", "川"), ("b/山_2.png", "山"), ("b/川3.PNG", "川")]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        glyphs[char].save(tmp_path / name)
    (tmp_path / "c").mkdir()
    for char, glyph in glyphs.items():
        glyph.save(tmp_path / "c" / f"U+{ord(char):X}.png")
    for name in ("1001-c.GNT", "arrays.npz", "a", "b", "c"):
        read = read_collection([tmp_path / name], 32)
        assert read.labels == ["山", "川"]
        assert np.array_equal(read.glyphs, prepare_images(list(glyphs.values()), 32))
    assert read_collection([tmp_path], 32, only="川").labels == ["川"] * 5


def test_damage_is_named_with_its_place(tmp_path, face, gnt):
    sample = gnt([("山", draw_glyph(face, "山", 40).resize((30, 30)))])
    for data, message in [
        (sample + sample[:-1], "sample 2 at byte 910: the file is cut off, 899 of 900"),
        (sample + sample[:4], "sample 2 at byte 910: the file is cut off in the sample's header"),
        (b"not a gnt file", "sample 1 at byte 0"),
        (b"", "holds no picture"),
    ]:
        (tmp_path / "cut.gnt").write_bytes(data)
        with pytest.raises(HomoglyphError, match=message):
            read_collection([tmp_path / "cut.gnt"], 32)
    np.savez(tmp_path / "objects.npz", images=np.zeros((1, 8, 8), np.uint8), labels=np.array(["山"], object))
    with pytest.raises(HomoglyphError, match="plain arrays"):
        read_collection([tmp_path / "objects.npz"], 32)
    draw_glyph(face, "山", 40).save(tmp_path / "scan.png")
    with pytest.raises(HomoglyphError, match="has no label"):
        read_collection([tmp_path / "scan.png"], 32)
