"""The images that an engine was given, in any of the forms that engines take."""

import os
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from homoglyph.errors import HomoglyphError
from homoglyph.formats.images.files import on_paper, open_image
from homoglyph.formats.suffixes import IMAGE_SUFFIXES

# By the number of channels: grey, grey with alpha, BGR and BGRA.
_RGB_ORDER = {1: [0, 0, 0], 2: [0, 1], 3: [2, 1, 0], 4: [2, 1, 0, 3]}


def given_images(given: Any) -> Iterator[Image.Image]:
    """Each page's image."""
    if isinstance(given, list | tuple) or (isinstance(given, np.ndarray) and given.ndim == 4):
        for each in given:
            yield from given_images(each)
    elif isinstance(given, np.ndarray):
        pixels = np.atleast_3d(given)
        yield on_paper(Image.fromarray(pixels[:, :, _RGB_ORDER[pixels.shape[2]]]))
    elif isinstance(given, Image.Image):
        yield on_paper(given)
    elif isinstance(given, bytes):
        yield on_paper(ImageOps.exif_transpose(Image.open(BytesIO(given))))
    elif isinstance(given, str | os.PathLike) and Path(given).suffix.lower() in IMAGE_SUFFIXES:
        yield open_image(Path(given))
    else:
        raise HomoglyphError(
            f"To be corrected against a book, a page must be an image, an array or an image's file, not {given!r:.60}. "
            "For a whole PDF or folder, use homoglyph.flag."
        )
