"""What the engines have in common: naming weights, checking scripts, and turning boxes into pages."""

from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from homoglyph.digests import file_digest
from homoglyph.errors import HomoglyphError
from homoglyph.formats.images.files import to_grey
from homoglyph.formats.reading_order import in_reading_order
from homoglyph.pages import Box, Glyph, Line, Page
from homoglyph.text.scripts import Lang, level

# Models for another Han script still know up to two thirds of this one's common characters.
_LEAST_COVERAGE = 0.8


def describe(package: str, weights: Iterable[Path]) -> str:
    """An engine's `version`: its package's, and each model file's name and hash."""
    return ", ".join([f"{package} {version(package)}", *(f"{path.name} {file_digest(path)[:12]}" for path in weights)])


def knows_script(characters: Iterable[str], lang: Lang | None) -> bool:
    """Whether a model with this alphabet can write `lang`. One that cannot returns nothing, and no error."""
    if lang is None:
        return True
    common = level(lang, 1)
    return len(set(characters).intersection(common)) >= _LEAST_COVERAGE * len(common)


def require_lang(engine: str, lang: Lang | None) -> Lang:
    if lang is None:
        raise HomoglyphError(f"{engine} has a model for each script. Name yours with --lang: zhs, zht, ja or ko.")
    return lang


def as_bgr(image: Image.Image, vertical: bool = False) -> NDArray[np.uint8]:
    """Three equal channels. PP-OCR models read a column lying on its left side."""
    grey = to_grey(image)
    return np.repeat((np.rot90(grey) if vertical else grey)[:, :, None], 3, axis=2)


def box_around(corners: ArrayLike, size: tuple[int, int]) -> Box:
    """The upright box around some (x, y) points, within an image of `size`."""
    points = np.clip(np.asarray(corners, float).reshape(-1, 2), 0, size)
    return Box(*map(int, np.floor(points.min(axis=0))), *map(int, np.ceil(points.max(axis=0))))


def assemble_page(name: str, size: tuple[int, int], found: Iterable[Sequence[Glyph]]) -> Page:
    """A page from each line's glyphs. Blank lines are dropped, and the rest numbered in reading order."""
    lines = (Line("", tuple(glyphs)) for glyphs in found)
    ordered = in_reading_order(line for line in lines if line.text.strip())
    return Page(name, tuple(Line(str(number), line.glyphs) for number, line in enumerate(ordered)), size)
