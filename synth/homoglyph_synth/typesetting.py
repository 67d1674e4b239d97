"""Setting text in rows or columns, as clean ink with a box for each glyph.

Each glyph is drawn once, at one size, and kept: a line is then a few array copies. Degradation scales it afterwards.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from homoglyph.errors import HomoglyphError
from homoglyph.glyphs.fonts import Face, coverage, load_font

EM = 48  # pixels
_BASELINE = 42  # CJK faces put it 88% of the way down the em square
_PAD = EM // 2
_NO_INK = np.zeros((0, 0), np.uint8)

# Vertical forms are made by geometry, so they need no shaping library and exist in every face.
_TURNED = frozenset("「」『』（）〈〉《》【】〔〕［］｛｝〖〗()[]{}…‥—―－-–＝=：ー〜～~")
_MIRRORED = frozenset("ー〜～")  # written top-down, these start with the same stroke as left to right
_STOPS = frozenset("、。，．")
_SMALL_KANA = frozenset("ぁぃぅぇぉっゃゅょゎゕゖァィゥェォッャュョヮヵヶ")


class _Sort(NamedTuple):
    """One piece of type: its ink, that ink's place in the em square, and how far the pen moves on."""

    ink: NDArray[np.uint8]
    x: int
    y: int
    advance: int


class Forme(NamedTuple):
    """Ink from 0 to 255, and (x0, y0, x1, y1) for each character of the text, line after line."""

    ink: NDArray[np.uint8]
    boxes: NDArray[np.int32]


def can_set(text: str, face: Face) -> bool:
    """Whether `text` has ink, and `face` puts ink on the page for every character of it but spaces."""
    known = coverage(face)
    return bool(text.strip()) and all(
        char.isspace() or (ord(char) in known and _sort(face, char).ink.size) for char in text
    )


def typeset(
    lines: Sequence[str], face: Face, *, vertical: bool = False, tracking: float = 0.0, leading: float = 1.5
) -> Forme:
    """Rows from the top, or columns from the right. `tracking` (between glyphs) and `leading` (pitch) are in ems."""
    if not can_set("".join(lines), face):
        lacking = [char for char in "".join(lines) if not char.isspace() and not can_set(char, face)]
        raise HomoglyphError(f"{face.name} cannot draw {lacking[0]!r}." if lacking else "There is no text to draw.")
    placed = []
    for number, line in enumerate(lines):
        across, along = round(number * leading * EM), 0
        for char in line:
            sort = _vertical_sort(face, char) if vertical else _sort(face, char)
            x, y = (sort.x - across, sort.y + along) if vertical else (sort.x + along, sort.y + across)
            placed.append((sort.ink, (x, y, x + sort.ink.shape[1], y + sort.ink.shape[0])))
            along += sort.advance + round(tracking * EM)
    x0s, y0s, x1s, y1s = zip(*(box for _, box in placed), strict=True)
    # The first em square is always inside, so that 一 alone gives a line of full height.
    left, top = min(0, *x0s), min(0, *y0s)
    boxes = [(x0 - left, y0 - top, x1 - left, y1 - top) for _, (x0, y0, x1, y1) in placed]
    ink = np.zeros((max(EM, *y1s) - top, max(EM, *x1s) - left), np.uint8)
    for (glyph, _), (x0, y0, x1, y1) in zip(placed, boxes, strict=True):
        np.maximum(ink[y0:y1, x0:x1], glyph, out=ink[y0:y1, x0:x1])
    return Forme(ink, np.array(boxes, np.int32))


@lru_cache(maxsize=16_384)  # about 40 MB
def _sort(face: Face, char: str) -> _Sort:
    if char.isspace():
        return _Sort(_NO_INK, 0, EM // 2, EM if char == "\u3000" else EM // 3)
    font, canvas = load_font(face, EM), Image.new("L", (2 * EM, 2 * EM))
    try:
        ImageDraw.Draw(canvas).text((_PAD, _PAD + _BASELINE), char, 255, font, anchor="ls")
    except OSError:  # FreeType refuses this one glyph's outline or hints
        return _Sort(_NO_INK, 0, 0, 0)
    box = canvas.getbbox() or (0, 0, 0, 0)
    return _Sort(np.asarray(canvas.crop(box)), box[0] - _PAD, box[1] - _PAD, round(font.getlength(char)))


def _vertical_sort(face: Face, char: str) -> _Sort:
    ink, x, y, advance = _sort(face, char)
    height, width = ink.shape
    if char.isspace():
        return _Sort(ink, EM // 2, 0, advance)
    if char in _TURNED:
        return _Sort(ink.T if char in _MIRRORED else np.rot90(ink, -1), EM - y - height, x, advance)
    if char in _STOPS and y > EM // 2:  # Taiwan's faces centre their stops, which then stay where they are
        return _Sort(ink, EM - x - width, EM - y - height, EM)
    nudge = EM // 10 if char in _SMALL_KANA else 0
    return _Sort(ink, x + (EM - advance) // 2 + nudge, y - nudge, EM)
