"""Small synthetic books, and readings of them with chosen mistakes."""

import csv
from dataclasses import replace

import numpy as np

from homoglyph.formats.ocr.writers import as_table
from homoglyph.formats.tables.files import write_table
from homoglyph.glyphs.fonts import packaged_faces
from homoglyph.pages import Box, Glyph, Line
from homoglyph_synth.rendering import render_page

# The opening of the Analects.
ANALECTS = (
    "子曰學而時習之不亦說乎有朋自遠方來不亦樂乎人不知而不慍不亦君子乎有子曰其為人也孝弟而好犯上者鮮矣不好犯上而好作亂者"
    "未之有也君子務本本立而道生孝弟也者其為仁之本與子曰巧言令色鮮矣仁曾子曰吾日三省吾身為人謀而不忠乎與朋友交而不信乎傳不"
    "習乎子曰道千乘之國敬事而信節用而愛人使民以時子曰弟子入則孝出則弟謹而信汎愛眾而親仁行有餘力則以學文子夏曰賢賢易色事父"
    "母能竭其力事君能致其身與朋友交言而有信雖曰未學吾必謂之學矣子曰君子不重則不威學則不固主忠信無友不如己者過則勿憚改"
)
COLUMNS = [ANALECTS[start : start + 12] for start in range(0, 228, 12)]


def face(region="TC"):
    return next(each for each in packaged_faces() if each.family.endswith(region))


def print_page(folder, lines, name="p1", *, vertical=True, region="TC", level="scan", size=32, seed=0):
    """Save the page's image in `folder`, and return its true reading, a box a glyph."""
    folder.mkdir(exist_ok=True)
    image, page = render_page(lines, face(region), name=name, level=level, vertical=vertical, size=size, seed=seed)
    image.save(folder / f"{name}.png", compress_level=1)
    return page


def print_book(folder, pages=3):
    return [print_page(folder, COLUMNS[6 * n : 6 * n + 6], f"p{n + 1}", seed=n) for n in range(pages)]


def by_line(page, texts=None):
    """The page with one padded box a line. `texts` replaces the text of the lines that it numbers."""
    lines = (
        Line(line.name, (Glyph((texts or {}).get(i, line.text), Box(*np.add(line.box, (-3, -3, 3, 3)).tolist())),))
        for i, line in enumerate(page.lines)
    )
    return replace(page, lines=tuple(lines))


def changed(page, change):
    """The page with `change` applied to each glyph."""
    return replace(page, lines=tuple(replace(line, glyphs=tuple(map(change, line.glyphs))) for line in page.lines))


def rewritten(page, old, new, confidence=None):
    return changed(page, lambda g: Glyph(new, g.box, confidence) if g.text == old else g)


def save_reading(pages, path):
    write_table(as_table(pages), path)
    return path


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def errors(flagged):
    return [row for row in flagged.glyphs.to_pylist() if row["kind"] not in ("ok", "convention")]


def corrected_text(flagged):
    return [line.text for page in flagged.corrected for line in page.lines]
