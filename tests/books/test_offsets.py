"""Readings that were made on an image with another border than the one that is flagged."""

from dataclasses import replace

import pypdfium2
import pytest
from PIL import Image, ImageOps

import homoglyph
from books.bookmaking import COLUMNS, by_line, corrected_text, print_page, rewritten, save_reading


@pytest.mark.parametrize("stated", [True, False], ids=["with a size", "with none"])
@pytest.mark.parametrize("lines", [True, False], ids=["line boxes", "glyph boxes"])
def test_the_offset_is_found(tmp_path, lines, stated):
    pages = []
    for border in (14, 48, 118, -20):
        page = rewritten(print_page(tmp_path, COLUMNS[:6], f"p{len(pages)}", vertical=border != 48), "遠", "達")
        with Image.open(path := tmp_path / f"{page.name}.png") as image:
            ImageOps.expand(image, border, 255).save(path)
        pages.append(replace(by_line(page) if lines else page, size=page.size if stated else None))
    flagged = homoglyph.flag(tmp_path, pages)
    assert (corrected_text(flagged), flagged.problems) == (COLUMNS[:6] * 4, ())


def test_a_scan_inside_a_pdfs_border_of_10_mm(run, tmp_path):
    page = print_page(tmp_path, COLUMNS[:12])
    width, height, border = *(side * 72 / 120 for side in page.size), 10 / 25.4 * 72
    with pypdfium2.PdfDocument.new() as pdf, Image.open(tmp_path / "p1.png") as image:
        sheet, scan = pdf.new_page(width + 2 * border, height + 2 * border), pypdfium2.PdfImage.new(pdf)
        scan.set_bitmap(pypdfium2.PdfBitmap.from_pil(image))
        scan.set_matrix(pypdfium2.PdfMatrix().scale(width, height).translate(border, border))
        sheet.insert_obj(scan)
        sheet.gen_content()
        pdf.save(tmp_path / "book.pdf")
    reading = save_reading([page], tmp_path / "reading.csv")
    run("flag", tmp_path / "book.pdf", "--reading", reading, "-o", tmp_path / "review")
    assert (tmp_path / "review/corrected.txt").read_text("utf-8").split() == COLUMNS[:12]

    found = homoglyph.find(tmp_path / "review", "遠", top=1, picture=tmp_path / "found.png").to_pylist()[0]
    (true,) = (glyph for line in page.lines for glyph in line.glyphs if glyph.text == "遠")
    assert [found[edge] for edge in true.box._fields] == pytest.approx(true.box, abs=4)
