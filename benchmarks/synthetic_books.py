"""Make books whose every glyph is known, read by real engines. `book_weights.py` fits on them.

    python benchmarks/synthetic_books.py TEXTS OUT

TEXTS is a folder of prose named for its script: zht_*.txt, zhs_*.txt, ja_*.txt and ko_*.txt. Each book in OUT has
pages/, and glyphs.parquet with each glyph's true box, its `truth`, and the engine's `text` and `confidence`.

Type is too regular to stand for a woodblock, so carved books mix faces, give each character a shape or two of its
own, bend every instance, and use some characters that no engine knows well.
"""

import argparse
from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pyarrow as pa
import regex
from PIL import Image
from rapidfuzz.distance import Levenshtein

from homoglyph.engines import load_engine
from homoglyph.formats.tables import write_table
from homoglyph.glyphs.fonts import find_faces, select_faces
from homoglyph.pages import Box, Glyph, Line, Page
from homoglyph.text.scripts import level, span
from homoglyph.text.variants import variants_of
from homoglyph_synth.degradation import Level, degrade
from homoglyph_synth.rendering import render_page
from homoglyph_synth.typesetting import EM, can_set, typeset

BRUSH = ("AR PL UKai TW", "TW-Kai", "cwTeXKai", "LXGW WenKai", "AR PL KaitiM Big5", "cwTeXFangSong", "AR PL UKai CN")
SONG = ("TW-Sung", "AR PL UMing TW", "HanaMinA", "Noto Serif CJK KR", "cwTeXMing", "BabelStone Han")
CELL = 64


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
def regular(family: str):
    return min(select_faces(find_faces(), [family]), key=lambda face: face.style != "Regular")


class Carver:
    def __init__(self, book: Carved, random: np.random.Generator) -> None:
        self.book, self.random, self.shapes = book, random, {}
        self.faces = [regular(name) for name in (*random.permutation(book.faces), "BabelStone Han")]
        self.weight, self.squat = random.uniform(0.0, 0.4), random.uniform(0.82, 1.0)

    def bent(self, ink, knots: int, pixels: float):
        grid = np.mgrid[:CELL, :CELL][::-1].transpose(1, 2, 0).astype(np.float32)
        shift = self.random.normal(0, pixels, (knots, knots, 2)).astype(np.float32)
        return cv2.remap(ink, grid + cv2.resize(shift, (CELL, CELL), interpolation=cv2.INTER_CUBIC), None, 1)

    def drawn(self, char: str):
        start = self.random.integers(len(self.faces) - 1) if self.random.random() < 0.5 else 0
        ink = typeset([char], next(face for face in self.faces[start:] if can_set(char, face))).ink
        x, y, width, height = cv2.boundingRect(ink)
        scale = min(46 / max(width, height), 1.2)
        centred = np.array(
            [[scale, 0, CELL / 2 - scale * (x + width / 2)], [0, scale, CELL / 2 - scale * (y + height / 2)]]
        )
        return cv2.warpAffine(ink, centred, (CELL, CELL))

    def shape(self, char: str):
        """The carver's own way with a character, which may be a form that no font has."""
        ink, chance = self.drawn(char), self.random.random()
        forms = [form for form in variants_of(char) if can_set(form, self.faces[-1])]
        if forms and chance < 0.1:
            ink = self.drawn(self.random.choice(forms))
        elif chance > 0.9 and ink.mean() > 25:
            x, y = self.random.integers(8, 38, 2)
            ink[y : y + 18, x : x + 18] = self.drawn(self.random.choice(list("林明音食金魚")))[y : y + 18, x : x + 18]
        return self.bent(self.bent(ink, 4, 0.8 + 1.2 * self.book.wear), 8, 0.4)

    def glyph(self, char: str):
        random, wear = self.random, self.book.wear
        if char not in self.shapes or (len(self.shapes[char]) < 3 and random.random() < 0.15):
            self.shapes.setdefault(char, []).append(self.shape(char))
        shapes = self.shapes[char]
        ink = self.bent(shapes[min(random.geometric(0.65), len(shapes)) - 1], 5, 0.4 + 0.7 * wear)
        turn = cv2.getRotationMatrix2D((CELL / 2, CELL / 2), random.normal(1.5, 2), random.uniform(0.93, 1.05))
        ink = cv2.warpAffine(ink, turn, (CELL, CELL))
        spread = np.clip(random.normal(self.weight, 0.25), 0, 1)
        ink = cv2.addWeighted(ink, 1 - spread, cv2.dilate(ink, np.ones((2, 2), np.uint8)), spread, 0)
        if random.random() < 0.05 * wear:  # a chip off the block, or a blot
            centre, tone = random.integers(12, 52, 2).tolist(), 255 * (random.random() < 0.3)
            cv2.circle(ink, centre, int(random.integers(3, 6 if tone else 10)), tone, cv2.FILLED)
        return cv2.resize(ink, (CELL, round(CELL * self.squat)), interpolation=cv2.INTER_AREA)

    def page(self, columns: list[str], name: str) -> tuple[Image.Image, Page]:
        step, gap, wear = EM * self.squat * 0.99, 66, self.book.wear
        ink = np.zeros((round(max(map(len, columns)) * step) + 2 * CELL, (len(columns) + 2) * gap), np.uint8)
        boxes = []
        for number, column in enumerate(columns):
            left = (len(columns) - number) * gap
            if self.book.faces == SONG:
                ink[CELL // 2 : -CELL // 2, left - 2 : left] = 255
            for place, char in enumerate(column):
                glyph = self.glyph(char)
                x, y = np.rint(self.random.normal((left, CELL // 2 + 4 + place * step), 1.2)).astype(int)
                area = ink[y : y + len(glyph), x : x + CELL]
                np.maximum(area, glyph, out=area)
                dx, dy, width, height = cv2.boundingRect((glyph > 100).view(np.uint8))
                boxes.append(
                    np.add((x + dx, y + dy, x + dx + width, y + dy + height), self.random.normal((-2, -1, 2, 1), 1.5))
                )
        ink[CELL // 2 - 4 : CELL // 2] = ink[-CELL // 2 : -CELL // 2 + 4] = 255
        worn = Level(
            (1, 1), 0.4, (-0.08, 0.1), 0.2 * max(wear - 0.5, 0), (0.005, 0.022), (0.55, 0.8), (0.01, 0.04), 0.05 * wear
        )
        grey, matrix = degrade(ink, worn, self.random, margin=0.5, size=self.book.size)
        mapped = np.rint(np.reshape(boxes, (-1, 2)) @ matrix[:, :2].T + matrix[:, 2]).astype(int).reshape(-1, 4)
        glyphs = iter(Glyph(char, Box(*box)) for char, box in zip("".join(columns), mapped.tolist(), strict=True))
        lines = (Line(str(number), tuple(next(glyphs) for _ in column)) for number, column in enumerate(columns))
        return Image.fromarray(grey), Page(name, tuple(lines))


def excerpt(folder: Path, lang: str, length: int, face, random: np.random.Generator, *, han_only=False) -> str:
    text = " ".join(random.choice(sorted(folder.glob(f"{lang}_*.txt"))).read_text("utf-8").split())
    text = regex.sub(r"\P{sc=Han}" if han_only else r"(?<=[^\p{ASCII}\p{Hangul}]) ", "", text)
    start = random.integers(max(len(text) - length, 1))
    return "".join(char for char in text[start : start + length] if char == " " or can_set(char, face))


def scripture(text: str, refrain: float, face, random: np.random.Generator) -> str:
    """`text` with phrases that come round again, and with some of its characters changed for rare ones throughout."""
    rare = [char for char in level("zht", 2)[::3] + span(0x5400, 0x56C0) + span(0x3400, 0x3500) if can_set(char, face)]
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


def chunks(items, size: int) -> list:
    return [items[start : start + size] for start in range(0, len(items), size)]


def pages_of(book: Carved | Printed, texts: Path, random: np.random.Generator):
    if isinstance(book, Carved):
        carver = Carver(book, random)
        text = excerpt(texts, "zht", int(book.glyphs * 1.25), carver.faces[-1], random, han_only=True)[: book.glyphs]
        for number, columns in enumerate(
            chunks(chunks(scripture(text, book.refrain, carver.faces[-1], random), 15), 20)
        ):
            yield carver.page(columns, f"p{number:03}")
        return
    face = regular(book.face)
    lines = [line.strip() for line in chunks(excerpt(texts, book.lang, book.glyphs, face, random), 22)]
    for number, page in enumerate(chunks([line for line in lines if line], 16)):
        seed = int(random.integers(1 << 30))
        yield render_page(page, face, name=f"p{number:03}", level=book.level, seed=seed, vertical=book.vertical)


def read_rows(truth: Page, reading: Page) -> list[dict]:
    """The engine's character for each true glyph: empty where it dropped one, and none for a line that it missed."""
    found = [
        [(char, glyph.confidence) for glyph in line.glyphs for char in glyph.text if char != " "]
        for line in reading.lines
    ]
    rows = []
    for line in truth.lines:
        glyphs = [glyph for glyph in line.glyphs if glyph.text != " "]
        wanted = [glyph.text for glyph in glyphs]
        read = max(found, key=lambda read: Levenshtein.normalized_similarity(wanted, [c for c, _ in read]), default=[])
        if Levenshtein.normalized_similarity(wanted, [char for char, _ in read]) < 0.4:
            continue
        for tag, start, end, first, _ in Levenshtein.opcodes(wanted, [char for char, _ in read]):
            for step, glyph in enumerate(glyphs[start:end]):
                text, confidence = ("", 0.0) if tag == "delete" else read[first + step]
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
        print(
            folder.name, len(rows), f"{np.mean([row['text'] != row['truth'] for row in rows]):.1%} differ", flush=True
        )


if __name__ == "__main__":
    main()
