"""Look-alikes as a picture."""

from collections.abc import Mapping, Sequence

from PIL import Image, ImageDraw, ImageFont

from homoglyph.glyphs.fonts import Face, draw_glyph, find_faces

_CELL, _CAPTION, _EM = 104, 40, 80

Cell = tuple[Image.Image | None, str]


def glyph_cell(char: str, cosine: float | None, faces: Sequence[Face]) -> Cell:
    """`char` in the first face that draws it. Where none does, its caption stands alone."""
    glyph = next(filter(None, (draw_glyph(face, char, _EM) for face in faces)), None)
    return glyph, f"U+{ord(char):04X}" + ("" if cosine is None else f"\n{cosine:.2f}")


def draw_lookalikes(found: Mapping[str, Sequence[tuple[str, float]]]) -> Image.Image:
    """A row for each character, and after it what `similar` found."""
    faces = find_faces()
    return contact_sheet([[glyph_cell(*cell, faces) for cell in [(char, None), *own]] for char, own in found.items()])


def contact_sheet(rows: Sequence[Sequence[Cell]], *, ruled: bool = True) -> Image.Image:
    """Rows of captioned glyphs, with a rule after the first of each if `ruled`."""
    sheet = Image.new("L", (_CELL * max(map(len, rows)), (_CELL + _CAPTION) * len(rows)), 255)
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(14)
    for down, cells in enumerate(rows):
        for across, (glyph, caption) in enumerate(cells):
            x, y = across * _CELL + _CELL // 2, down * (_CELL + _CAPTION)
            if glyph:
                sheet.paste(glyph, (x - glyph.width // 2, y + (_CELL - glyph.height) // 2))
            pen.multiline_text((x, y + _CELL), caption, 90, font, anchor="ma", align="center")
    if ruled:
        pen.line([(_CELL, 0), (_CELL, sheet.height)], 190)
    return sheet
