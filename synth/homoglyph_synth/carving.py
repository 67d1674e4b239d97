"""Pages like a woodblock's.

Type is too regular to stand for one, so a carver mixes faces, gives each character a shape or two of its own, and bends
every instance.
"""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from homoglyph.glyphs.fonts import Face
from homoglyph.pages import Page
from homoglyph.text.variants import variants_of
from homoglyph_synth.degradation import Level, bent, chipped, degrade
from homoglyph_synth.rendering import boxed_page
from homoglyph_synth.typesetting import EM, can_set, typeset

Ink = NDArray[np.uint8]
CELL = 64  # pixels
_COLUMN = 66


class Carver:
    """One hand throughout a book. The last of `faces` must draw every character, and `wear` is from 0 to 1."""

    def __init__(self, faces: Sequence[Face], wear: float, random: np.random.Generator) -> None:
        self._faces, self._wear, self._random = faces, wear, random
        self._weight, self._squat = random.uniform(0.0, 0.4), random.uniform(0.82, 1.0)
        self._shapes: dict[str, list[Ink]] = {}

    def page(self, columns: Sequence[str], name: str, size: int, *, ruled: bool = False) -> tuple[Image.Image, Page]:
        """A page at `size` pixels to the em, and its true reading with a loose box round each glyph."""
        step, wear, random = EM * self._squat * 0.99, self._wear, self._random
        ink = np.zeros((round(max(map(len, columns)) * step) + 2 * CELL, (len(columns) + 2) * _COLUMN), np.uint8)
        boxes = []
        for number, column in enumerate(columns):
            left = (len(columns) - number) * _COLUMN
            if ruled:
                ink[CELL // 2 : -CELL // 2, left - 2 : left] = 255
            for place, char in enumerate(column):
                glyph = self._glyph(char)
                x, y = np.rint(random.normal((left, CELL // 2 + 4 + place * step), 1.2)).astype(int)
                area = ink[y : y + len(glyph), x : x + CELL]
                np.maximum(area, glyph, out=area)
                dx, dy, width, height = cv2.boundingRect((glyph > 100).view(np.uint8))
                boxes.append(
                    random.normal((-2, -1, 2, 1), 1.5) + np.add((x, y, x, y), (dx, dy, dx + width, dy + height))
                )
        ink[CELL // 2 - 4 : CELL // 2] = ink[-CELL // 2 : -CELL // 2 + 4] = 255
        blotch = 0.2 * max(wear - 0.5, 0)
        worn = Level((size, size), 0.4, (-0.08, 0.1), blotch, (0.005, 0.022), (0.55, 0.8), (0.01, 0.04), 0.05 * wear)
        grey, matrix = degrade(ink, worn, random, margin=0.5, size=size)
        mapped = np.rint(np.reshape(boxes, (-1, 2)) @ matrix[:, :2].T + matrix[:, 2])
        return boxed_page(grey, columns, mapped.reshape(-1, 4), name)

    def _glyph(self, char: str) -> Ink:
        random, shapes = self._random, self._shapes.setdefault(char, [])
        if not shapes or (len(shapes) < 3 and random.random() < 0.15):
            shapes.append(self._shape(char))
        ink = bent(shapes[min(random.geometric(0.65), len(shapes)) - 1], 5, 0.4 + 0.7 * self._wear, random)
        turn = cv2.getRotationMatrix2D((CELL / 2, CELL / 2), random.normal(1.5, 2), random.uniform(0.93, 1.05))
        ink = chipped(cv2.warpAffine(ink, turn, (CELL, CELL)), self._weight, 0.05 * self._wear, random)
        return cv2.resize(ink, (CELL, round(CELL * self._squat)), interpolation=cv2.INTER_AREA)

    def _shape(self, char: str) -> Ink:
        """The carver's own way with a character, which may be a form that no font has."""
        random, ink, chance = self._random, self._drawn(char), self._random.random()
        forms = [form for form in variants_of(char) if can_set(form, self._faces[-1])]
        if forms and chance < 0.1:
            ink = self._drawn(random.choice(forms))
        elif chance > 0.9 and ink.mean() > 25:
            x, y = random.integers(8, 38, 2)
            ink[y : y + 18, x : x + 18] = self._drawn(random.choice(list("林明音食金魚")))[y : y + 18, x : x + 18]
        return bent(bent(ink, 4, 0.8 + 1.2 * self._wear, random), 8, 0.4, random)

    def _drawn(self, char: str) -> Ink:
        start = int(self._random.integers(len(self._faces) - 1)) if self._random.random() < 0.5 else 0
        ink = typeset([char], next(face for face in self._faces[start:] if can_set(char, face))).ink
        x, y, width, height = cv2.boundingRect(ink)
        scale = min(46 / max(width, height), 1.2)
        left, top = CELL / 2 - scale * (x + width / 2), CELL / 2 - scale * (y + height / 2)
        return cv2.warpAffine(ink, np.array([[scale, 0, left], [0, scale, top]]), (CELL, CELL))
