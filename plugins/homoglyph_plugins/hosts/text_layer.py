"""A page's reading as a PDF of invisible text, which needs no installed font and holds any character."""

import unicodedata
from collections.abc import Mapping, Sequence
from functools import cache
from io import BytesIO
from pathlib import Path

import numpy as np
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from pikepdf import Dictionary, Name, Object, Pdf

from homoglyph.formats.reading_order import is_vertical
from homoglyph.pages import Line, Page

_EM, _DESCENT = 1000, 120
_WIDTHS = (_EM, 0, _EM // 2)  # of the font's three blank glyphs
_FONT = "HomoglyphBlank"
_ENTRIES_A_BLOCK = 100  # the most that a CMap allows


def write_text_layer(page: Page, size: tuple[int, int], dpi: tuple[float, float], path: Path) -> None:
    """`size` is that of the page's image, in pixels. Each line is stretched over its box."""
    lines = [line for line in page.lines if line.text.strip()]
    characters = list(dict.fromkeys(" " + "".join(line.text for line in lines)))
    codes = {char: f"{code:04X}" for code, char in enumerate(characters, 1)}
    scale, vertical = [72 / float(dots) for dots in dpi], is_vertical(lines)
    shown = (_drawing(line, codes, size[1], vertical) for line in lines)
    content = "\n".join([f"q {scale[0]:.6f} 0 0 {scale[1]:.6f} 0 0 cm BT 3 Tr", *shown, "ET Q"])
    with Pdf.new() as pdf:
        sheet = pdf.add_blank_page()
        sheet.obj.MediaBox = [0, 0, size[0] * scale[0], size[1] * scale[1]]
        sheet.obj.Resources = Dictionary(Font=Dictionary(F1=_font(pdf, characters)))
        sheet.obj.Contents = pdf.make_stream(content.encode())
        pdf.save(path)


def _drawing(line: Line, codes: Mapping[str, str], page_height: int, page_is_vertical: bool) -> str:
    """A column is a row turned clockwise: viewers then select down it, and order columns from the right."""
    x0, y0, x1, y1 = line.box
    width, height = max(x1 - x0, 1), max(y1 - y0, 1)
    vertical = page_is_vertical if len(line.text.strip()) == 1 else height > width
    length, thickness = (height, width) if vertical else (width, height)
    ems = max(sum(_WIDTHS[_glyph(char)] for char in line.text) / _EM, 1e-3)
    # A box has a margin, and more if its line slants. Text as thick as that would overlap the next line's.
    size = min(thickness, 1.2 * length / ems)
    baseline = (thickness - size) / 2 + size * _DESCENT / _EM
    shown = f"/F1 {size:.2f} Tf {100 * length / ems / size:.2f} Tz <{''.join(codes[char] for char in line.text)}> Tj"
    if not vertical:
        return f"1 0 0 1 {x0} {page_height - y1 + baseline:.2f} Tm {shown}"
    # PDFium sorts from the left any strings that start at one height. A space at each column's foot parts them.
    return f"0 -1 1 0 {x0 + baseline:.2f} {page_height - y0} Tm {shown} <{codes[' ']}> Tj"


def _glyph(char: str) -> int:
    """A position in `_WIDTHS`."""
    if unicodedata.category(char) in ("Mn", "Me", "Cf"):
        return 1
    return 2 if unicodedata.east_asian_width(char) in ("Na", "H", "N") else 0


def _font(pdf: Pdf, characters: Sequence[str]) -> Object:
    """Code n stands for the nth of `characters`, from 1."""
    glyphs = [_glyph(char) for char in characters]
    descriptor = Dictionary(
        Type=Name.FontDescriptor,
        FontName=Name(f"/{_FONT}"),
        Flags=4,
        FontBBox=[0, -_DESCENT, _EM, _EM - _DESCENT],
        ItalicAngle=0,
        Ascent=_EM - _DESCENT,
        Descent=-_DESCENT,
        CapHeight=_EM - _DESCENT,
        StemV=80,
        FontFile2=pdf.make_stream(_blank_font(), Length1=len(_blank_font())),
    )
    descendant = Dictionary(
        Type=Name.Font,
        Subtype=Name.CIDFontType2,
        BaseFont=Name(f"/{_FONT}"),
        CIDSystemInfo=Dictionary(Registry="Adobe", Ordering="Identity", Supplement=0),
        FontDescriptor=pdf.make_indirect(descriptor),
        W=[0, [_EM, *(_WIDTHS[glyph] for glyph in glyphs)]],
        # Glyph 0 means a missing character, which PDF/A forbids.
        CIDToGIDMap=pdf.make_stream((np.array([-1, *glyphs]) + 1).astype(">u2").tobytes()),
    )
    font = Dictionary(
        Type=Name.Font,
        Subtype=Name.Type0,
        BaseFont=Name(f"/{_FONT}"),
        Encoding=Name("/Identity-H"),
        DescendantFonts=[pdf.make_indirect(descendant)],
        ToUnicode=pdf.make_stream(_unicode_map(characters).encode()),
    )
    return pdf.make_indirect(font)


def _unicode_map(characters: Sequence[str]) -> str:
    entries = [f"<{code:04X}> <{char.encode('utf-16-be').hex().upper()}>" for code, char in enumerate(characters, 1)]
    blocks = (entries[start : start + _ENTRIES_A_BLOCK] for start in range(0, len(entries), _ENTRIES_A_BLOCK))
    return "\n".join(
        [
            "/CIDInit /ProcSet findresource begin 12 dict begin begincmap",
            "/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def",
            "/CMapName /Adobe-Identity-UCS def /CMapType 2 def",
            "1 begincodespacerange <0000> <FFFF> endcodespacerange",
            *("\n".join([f"{len(block)} beginbfchar", *block, "endbfchar"]) for block in blocks),
            "endcmap CMapName currentdict /CMap defineresource pop end end",
        ]
    )


@cache
def _blank_font() -> bytes:
    """Each outline is a diagonal there and back: it has no ink, but gives a viewer the extent to highlight."""
    widths = {".notdef": _EM} | {f"blank{width}": width for width in _WIDTHS}
    outlines = {}
    for name, width in widths.items():
        pen = TTGlyphPen(None)
        pen.moveTo((0, -_DESCENT))
        pen.lineTo((width, _EM - _DESCENT))
        pen.closePath()
        outlines[name] = pen.glyph()
    builder = FontBuilder(_EM)
    builder.setupGlyphOrder(list(widths))
    builder.setupCharacterMap({})
    builder.setupGlyf(outlines)
    builder.setupHorizontalMetrics({name: (width, 0) for name, width in widths.items()})
    builder.setupHorizontalHeader(ascent=_EM - _DESCENT, descent=-_DESCENT)
    builder.setupNameTable({"familyName": _FONT, "styleName": "Regular", "psName": _FONT})
    builder.setupPost()
    builder.save(file := BytesIO())
    return file.getvalue()
