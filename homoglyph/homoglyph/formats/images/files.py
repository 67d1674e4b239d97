"""Opening images as a person would see them."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from homoglyph.errors import HomoglyphError
from homoglyph.formats.limits import MAX_PIXELS


def open_image(path: Path, frame: int = 0) -> Image.Image:
    """One frame of `path`, turned upright by its EXIF tag, in mode "L" or "RGB"."""
    try:
        with Image.open(path) as image:
            image.seek(frame)
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            return on_paper(ImageOps.exif_transpose(image))
    except Image.DecompressionBombError:
        raise HomoglyphError(f"{path} has more than {MAX_PIXELS:,} pixels. Scale it down.") from None
    except UnidentifiedImageError:
        raise HomoglyphError(f"{path} cannot be read as an image. If it is one, save it as PNG or TIFF.") from None
    except (OSError, SyntaxError, EOFError, ValueError) as error:
        raise HomoglyphError(f"{path} cannot be read as an image: {error}") from None


def on_paper(image: Image.Image) -> Image.Image:
    """`image` in mode "L" or "RGB", with anything transparent white."""
    if image.has_transparency_data:
        return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert("RGB")
    if image.mode.startswith(("I", "F")):  # Pillow would clip deep samples at 255, leaving a blank page
        deep = np.asarray(image, np.float32)
        return Image.fromarray((deep * (255 / max(float(deep.max()), 1e-9))).clip(0).astype(np.uint8))
    return image if image.mode in ("L", "RGB") else image.convert("L" if image.mode == "1" else "RGB")


def to_grey(image: Image.Image) -> NDArray[np.uint8]:
    return np.asarray(on_paper(image).convert("L"))
