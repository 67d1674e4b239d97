"""Images of lines and of whole pages. The same arguments always give the same pixels."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from homoglyph.glyphs.fonts import Face
from homoglyph.pages import Box, Glyph, Line, Page
from homoglyph_synth.degradation import degrade, level_named
from homoglyph_synth.typesetting import typeset

# Raise this when the same arguments give other pixels, so that benchmarks render again.
RENDERING_VERSION = 1


def render_line(text: str, face: Face, *, level: str = "clean", seed: int = 0, vertical: bool = False) -> Image.Image:
    """One row, or one column, cropped as a line detector would. Raises if `face` cannot draw a character."""
    random = np.random.default_rng(seed)
    forme = typeset([text], face, vertical=vertical, tracking=random.uniform(0, 0.12))
    grey, _ = degrade(forme.ink, level_named(level), random, margin=random.uniform(0.1, 0.22))
    return Image.fromarray(grey)


def render_page(
    lines: Sequence[str],
    face: Face,
    *,
    name: str = "page",
    level: str = "clean",
    seed: int = 0,
    vertical: bool = False,
    size: float | None = None,
) -> tuple[Image.Image, Page]:
    """A page, and its true reading with a box around each glyph's ink. Columns run from right to left.

    `size` is in pixels to the em; by default the level chooses. A space gets a box with no ink.
    """
    forme = typeset(lines, face, vertical=vertical, tracking=0.08)
    grey, matrix = degrade(forme.ink, level_named(level), np.random.default_rng(seed), margin=1.5, size=size)
    corners = forme.boxes[:, [[0, 1], [2, 1], [2, 3], [0, 3]]] @ matrix[:, :2].T + matrix[:, 2]
    boxes = np.hstack([np.floor(corners.min(axis=1)), np.ceil(corners.max(axis=1))])
    return boxed_page(grey, lines, boxes, name)


def boxed_page(
    grey: NDArray[np.uint8], lines: Sequence[str], boxes: NDArray[np.float64], name: str
) -> tuple[Image.Image, Page]:
    """`boxes` has a row of whole numbers for each character."""
    glyphs = iter(
        [Glyph(char, Box(*box)) for char, box in zip("".join(lines), boxes.astype(int).tolist(), strict=True)]
    )
    read = tuple(Line(str(number), tuple(next(glyphs) for _ in line)) for number, line in enumerate(lines) if line)
    image = Image.fromarray(grey)
    return image, Page(name, read, image.size)
