"""Collections of labelled glyph pictures: CASIA's .gnt files, folders of images, and arrays in an .npz."""

import re
import struct
import unicodedata
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from homoglyph.errors import HomoglyphError
from homoglyph.formats.images.files import open_image
from homoglyph.formats.suffixes import IMAGE_SUFFIXES
from homoglyph.glyphs.prepare import prepare_images

_GNT_HEADER = struct.Struct("<I2sHH")
_LABEL = re.compile(r"(?:[Uu]\+?(?P<code>[0-9A-Fa-f]{4,5})|(?P<char>[^\x00-\x7f]))(?:[\s_.(-].*|\d*)")

Labelled = Iterator[tuple[str, Image.Image]]


@dataclass(frozen=True, eq=False)
class Collection:
    """Prepared glyphs, N x size x size, and the character of each."""

    glyphs: NDArray[np.uint8]
    labels: list[str]


def _gnt(path: Path) -> Labelled:
    with path.open("rb") as file:
        number, length = 0, path.stat().st_size
        while header := file.read(_GNT_HEADER.size):
            number += 1
            place = f"{path}, sample {number:,} at byte {file.tell() - len(header):,}"
            if len(header) < _GNT_HEADER.size:
                raise HomoglyphError(f"{place}: the file is cut off in the sample's header.")
            size, tag, width, height = _GNT_HEADER.unpack(header)
            if size != _GNT_HEADER.size + width * height or not width * height:
                raise HomoglyphError(f"{place}: {size:,} bytes do not fit {width} by {height} pixels. Is it a .gnt?")
            if len(pixels := file.read(min(width * height, length))) < width * height:
                raise HomoglyphError(f"{place}: the file is cut off, {len(pixels):,} of {width * height:,} pixels in.")
            try:
                label = tag.decode("gbk").strip("\0")
            except UnicodeDecodeError:
                raise HomoglyphError(f"{place}: the label {tag.hex()} is not GBK.") from None
            yield label, Image.frombytes("L", (width, height), pixels)


def _arrays(path: Path) -> Labelled:
    try:
        with path.open("rb") as file:
            stored = np.load(file, allow_pickle=False)
            images, labels = stored["images"], stored["labels"]
    except (BadZipFile, EOFError, LookupError, ValueError):
        raise HomoglyphError(f"{path} is damaged, or lacks plain arrays named images and labels.") from None
    if images.ndim != 3 or images.dtype != np.uint8 or labels.dtype.kind != "U" or labels.shape != images.shape[:1]:
        raise HomoglyphError(f"{path}: images must be N x height x width bytes, and labels N strings.")
    return zip(labels.tolist(), map(Image.fromarray, images), strict=True)


def _label_of(image: Path) -> str:
    """The character that names the file, or else its folder."""
    for name in (image.stem, image.absolute().parent.name):
        if named := _LABEL.fullmatch(unicodedata.normalize("NFC", name)):
            return named["char"] or chr(int(named["code"], 16))
    raise HomoglyphError(
        f"{image} has no label. Name it or its folder for its character: 山/1.png, 山_1.png, U+5C71.png."
    )


def _labelled(path: Path) -> Labelled:
    suffix = path.suffix.lower()
    if path.is_dir():
        for inner in sorted(path.iterdir()):
            known = inner.is_dir() or inner.suffix.lower() in {".gnt", ".npz", *IMAGE_SUFFIXES}
            if known and not inner.name.startswith((".", "__MACOSX")):
                yield from _labelled(inner)
    elif not path.exists():
        raise HomoglyphError(f"{path} does not exist.")
    elif suffix in IMAGE_SUFFIXES:
        yield _label_of(path), open_image(path)
    elif suffix in (".gnt", ".npz"):
        yield from _gnt(path) if suffix == ".gnt" else _arrays(path)
    else:
        raise HomoglyphError(f"{path} is not a .gnt file, an .npz file or a folder of images.")


def read_collection(paths: Iterable[Path], size: int, only: Container[str] | None = None) -> Collection:
    """The pictures, dark on light, under `paths`; with `only`, just those of these characters."""
    pixels = bytearray()
    labels: list[str] = []
    for path in paths:
        before = len(labels)
        for label, image in _labelled(path):
            label = unicodedata.normalize("NFC", label)
            if len(label) == 1 and (only is None or label in only):
                pixels += prepare_images([image], size).tobytes()
                labels.append(label)
        if len(labels) == before:
            raise HomoglyphError(f"{path} holds no picture of {'a character' if only is None else 'those characters'}.")
    return Collection(np.frombuffer(pixels, np.uint8).reshape(-1, size, size), labels)
