import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen

from homoglyph.glyphs.fonts import packaged_faces


@pytest.fixture(scope="session")
def face():
    return packaged_faces()[0]


@pytest.fixture
def gaiji_font(tmp_path):
    """A font that draws U+E000 as a cross, and maps 山 to a blank."""
    pen = TTGlyphPen(None)
    for x0, y0, x1, y1 in [(100, 350, 900, 430), (460, 0, 540, 800)]:
        pen.moveTo((x0, y0))
        for point in [(x0, y1), (x1, y1), (x1, y0)]:
            pen.lineTo(point)
        pen.closePath()
    glyphs = {".notdef": TTGlyphPen(None).glyph(), "blank": TTGlyphPen(None).glyph(), "cross": pen.glyph()}
    font = FontBuilder(1000)
    font.setupGlyphOrder(list(glyphs))
    font.setupCharacterMap({ord("山"): "blank", 0xE000: "cross"})
    font.setupGlyf(glyphs)
    font.setupHorizontalMetrics(dict.fromkeys(glyphs, (1000, 100)))
    font.setupHorizontalHeader(ascent=880, descent=-120)
    font.setupNameTable({"familyName": "Gaiji", "styleName": "Regular"})
    font.setupPost()
    font.save(tmp_path / "GAIJI.TTF")
    return tmp_path / "GAIJI.TTF"
