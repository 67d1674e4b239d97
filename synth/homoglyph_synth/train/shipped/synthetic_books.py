"""Make books whose every glyph is known, read by real engines. `book_weights.py` fits on them.

    python -m homoglyph_synth.train.shipped.synthetic_books TEXTS OUT

TEXTS is a folder of prose named for its script: zht_*.txt, zhs_*.txt, ja_*.txt and ko_*.txt. Each book in OUT has
pages/, and glyphs.parquet with each glyph's true box, its `truth`, and the engine's `text` and `confidence`.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa
import regex
from numpy.random import Generator
from PIL import Image
from rapidfuzz.distance import Levenshtein

from homoglyph.engines import load_engine
from homoglyph.formats.tables.files import write_table
from homoglyph.glyphs.fonts import Face, find_faces, select_faces
from homoglyph.pages import Page
from homoglyph.text.blocks import Block
from homoglyph.text.scripts import level
from homoglyph_synth.carving import Carver
from homoglyph_synth.rendering import render_page
from homoglyph_synth.typesetting import can_set

BRUSH = ("AR PL UKai TW", "TW-Kai", "cwTeXKai", "LXGW WenKai", "AR PL KaitiM Big5", "cwTeXFangSong", "AR PL UKai CN")
SONG = ("TW-Sung", "AR PL UMing TW", "HanaMinA", "Noto Serif CJK KR", "cwTeXMing", "BabelStone Han")


@dataclass(frozen=True)
class Carved:
    """`size` is in pixels to the em, `wear` from 0 to 1, and `refrain` the share of the text that repeats itself."""

    glyphs: int
    size: int
    wear: float
    refrain: float
    faces: tuple[str, ...] = BRUSH
    engine: str = "rapidocr"
    lang: str = "zht"


@dataclass(frozen=True)
class Printed:
    glyphs: int
    lang: str
    face: str
    level: str
    vertical: bool
    engine: str = "rapidocr"


BOOKS = (
    Carved(18_000, 21, 0.7, 0.3),
    Carved(14_000, 36, 0.45, 0.55),
    Carved(12_000, 19, 0.5, 0.1),
    Carved(10_000, 23, 1.0, 0.4),
    Carved(8_000, 26, 0.8, 0.0, SONG),
    Carved(8_000, 28, 0.7, 0.2),
    Carved(5_000, 21, 0.6, 0.5, SONG),
    Carved(4_000, 32, 0.2, 0.2, engine="tesseract"),
    Printed(4_000, "zhs", "AR PL SungtiL GB", "newsprint", False),
    Printed(3_000, "zht", "Noto Serif CJK TC", "photocopy", True),
    Printed(4_000, "ja", "IPAexMincho", "newsprint", True),
    Printed(3_000, "ja", "Noto Sans CJK JP", "photocopy", False, "tesseract"),
    Printed(4_000, "ko", "NanumMyeongjo", "photocopy", False, "tesseract"),
    Printed(3_000, "ko", "UnDotum", "scan", False, "tesseract"),
    Printed(4_000, "zht", "Noto Sans CJK TC", "scan", True),
    Printed(3_000, "zht", "TW-Kai", "scan", True),
    Printed(3_000, "zhs", "Noto Serif CJK SC", "clean", False),
)


@cache
def regular(family: str) -> Face:
    return min(select_faces(find_faces(), [family]), key=lambda face: face.style != "Regular")


def excerpt(folder: Path, lang: str, length: int, face: Face, random: Generator, *, han_only: bool = False) -> str:
    files = sorted(folder.glob(f"{lang}_*.txt"))
    text = " ".join(files[random.integers(len(files))].read_text("utf-8").split())
    text = regex.sub(r"\P{sc=Han}" if han_only else r"(?<=[^\p{ASCII}\p{Hangul}]) ", "", text)
    start = random.integers(max(len(text) - length, 1))
    return "".join(char for char in text[start : start + length] if char == " " or can_set(char, face))


def scripture(text: str, refrain: float, face: Face, random: Generator) -> str:
    """`text` with phrases that come round again, and with some of its characters changed for rare ones throughout."""
    rare = [
        char
        for char in level("zht", 2)[::3] + Block(0x5400, 0x56C0).chars + Block(0x3400, 0x3500).chars
        if can_set(char, face)
    ]
    middling = [char for char, count in Counter(text).items() if count < 40 and random.random() < 0.025]
    text, made = text.translate({ord(char): random.choice(rare) for char in middling}), ""
    fresh = iter(text)
    while len(made) < len(text) - 12:
        length = random.integers(2, 12)
        if len(made) > 50 and random.random() < refrain:
            start = max(len(made) - 12 - int(random.exponential(1500)) % len(made), 0)
            made += made[start : start + length]
        else:
            made += "".join(next(fresh) for _ in range(length))
    return made


def pages_of(book: Carved | Printed, texts: Path, random: Generator) -> Iterator[tuple[Image.Image, Page]]:
    if isinstance(book, Carved):
        faces = [regular(name) for name in (*random.permutation(book.faces), "BabelStone Han")]
        carver = Carver(faces, book.wear, random)
        text = excerpt(texts, "zht", int(book.glyphs * 1.25), faces[-1], random, han_only=True)[: book.glyphs]
        for number, columns in enumerate(paged(scripture(text, book.refrain, faces[-1], random), 15, 20)):
            yield carver.page(columns, f"p{number:03}", book.size, ruled=book.faces == SONG)
        return
    face = regular(book.face)
    for number, lines in enumerate(paged(excerpt(texts, book.lang, book.glyphs, face, random), 22, 16)):
        seed = int(random.integers(1 << 30))
        yield render_page(lines, face, name=f"p{number:03}", level=book.level, seed=seed, vertical=book.vertical)


def paged(text: str, width: int, height: int) -> list[list[str]]:
    """Pages of `height` lines of `width` characters."""
    lines = [line for start in range(0, len(text), width) if (line := text[start : start + width].strip())]
    return [lines[start : start + height] for start in range(0, len(lines), height)]


def read_rows(truth: Page, reading: Page) -> list[dict[str, object]]:
    """The engine's character for each true glyph: empty where it dropped one, and none for a line that it missed."""
    found = [[(char, g.confidence) for g in line.glyphs for char in g.text if char != " "] for line in reading.lines]
    rows = []
    for line in truth.lines:
        glyphs = [glyph for glyph in line.glyphs if glyph.text != " "]
        wanted = [glyph.text for glyph in glyphs]
        read = max(found, key=lambda read: Levenshtein.normalized_similarity(wanted, [c for c, _ in read]), default=[])
        if Levenshtein.normalized_similarity(wanted, [char for char, _ in read]) < 0.4:
            continue
        for edit in Levenshtein.opcodes(wanted, [char for char, _ in read]):
            for step, glyph in enumerate(glyphs[edit.src_start : edit.src_end]):
                text, confidence = ("", 0.0) if edit.tag == "delete" else read[edit.dest_start + step]
                place = {"page": truth.name, "line": line.name, **glyph.box._asdict()}
                rows.append({**place, "text": text, "confidence": confidence, "truth": glyph.text})
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("texts", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--only", type=int, nargs="*", default=range(len(BOOKS)), help="numbers of the books to make")
    arguments = parser.parse_args()
    for number in arguments.only:
        book, folder, rows = BOOKS[number], arguments.out / f"book{number:02}", []
        (folder / "pages").mkdir(parents=True, exist_ok=True)
        engine = load_engine(book.engine, lang=book.lang, threads=1)
        for image, truth in pages_of(book, arguments.texts, np.random.default_rng(number)):
            path = folder / "pages" / f"{truth.name}.jpg"
            image.save(path, quality=80)
            with Image.open(path) as saved:
                rows += read_rows(truth, engine.read_page(saved, truth.name))
        write_table(pa.Table.from_pylist(rows), folder / "glyphs.parquet")
        differing = np.mean([row["text"] != row["truth"] for row in rows])
        print(folder.name, len(rows), f"{differing:.1%} differ", flush=True)


if __name__ == "__main__":
    main()
