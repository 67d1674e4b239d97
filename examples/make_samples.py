"""Make the tutorials' sample book and glyphs from book/truth/. Needs the `tesseract` extra.

    python examples/make_samples.py

The text is the first chapter of the Analects, which is in the public domain. The readings are the engines' own: no
error is planted.
"""

from pathlib import Path

from PIL import Image

import homoglyph
from homoglyph.formats.ocr.writers import write_pages
from homoglyph.glyphs.fonts import packaged_faces
from homoglyph_synth.rendering import render_page

HERE = Path(__file__).parent
BOOK, GLYPHS = HERE / "book", HERE / "glyphs"
FACE = next(face for face in packaged_faces() if face.family.endswith("TC"))
# Worn enough that the engines make mistakes, and large enough that a reader can see them.
LEVEL, SIZE = "newsprint", 34


def print_pages() -> None:
    for seed, truth in enumerate(sorted((BOOK / "truth").glob("*.txt"))):
        columns = truth.read_text("utf-8").split()
        image, page = render_page(columns, FACE, level=LEVEL, size=SIZE, vertical=True, seed=seed)
        image.save(BOOK / "pages" / f"{truth.stem}.jpg", quality=85)
        if seed == 0:
            image.crop(page.lines[0].glyphs[2].box).save(GLYPHS / "worn.png")


def read_with(name: str) -> None:
    engine = homoglyph.load_engine(name, lang="zht")
    pages = [engine.read_page(Image.open(path), path.stem) for path in sorted((BOOK / "pages").glob("*.jpg"))]
    write_pages(pages, BOOK / f"{name}.csv", format="table", images={})


def invent_glyph() -> None:
    """木 beside 日 over 月, which the font does not draw."""
    glyph = Image.new("L", (96, 96), "white")
    for char, (x0, y0, x1, y1) in {"木": (6, 6, 44, 90), "日": (52, 6, 86, 38), "月": (44, 43, 87, 90)}.items():
        image, page = render_page([char], FACE, size=96)
        glyph.paste(image.crop(page.lines[0].box).resize((x1 - x0, y1 - y0), Image.Resampling.LANCZOS), (x0, y0))
    glyph.save(GLYPHS / "invented.png")


if __name__ == "__main__":
    for folder in (BOOK / "pages", GLYPHS):
        folder.mkdir(exist_ok=True)
    print_pages()
    read_with("rapidocr")
    read_with("tesseract")
    invent_glyph()
