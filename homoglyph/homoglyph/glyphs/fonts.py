"""Finding faces, and drawing the characters that they really have."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import count
from pathlib import Path

from fontTools.ttLib import TTFont
from PIL import Image, ImageDraw, ImageFont

from homoglyph.cache import cache_folder
from homoglyph.errors import HomoglyphError

FONT_SUFFIXES = frozenset({".ttf", ".otf", ".ttc", ".otc"})
_INK_TEST_SIZE = 16


@dataclass(frozen=True, slots=True)
class Face:
    """One typeface. `index` is its place in a collection file."""

    path: Path
    index: int
    family: str
    style: str

    @property
    def name(self) -> str:
        return f"{self.family} {self.style}"


def _faces_of(path: Path) -> Iterator[Face]:
    for index in count():
        try:
            # Not `truetype`, which answers a damaged file with a system font of the same name.
            family, style = ImageFont.FreeTypeFont(path, _INK_TEST_SIZE, index).getname()
        except OSError:
            return
        yield Face(path, index, family or path.stem, style or "Regular")


def _faces_under(folder: Path) -> list[Face]:
    files = sorted(path for path in folder.rglob("*") if path.suffix.lower() in FONT_SUFFIXES)
    return [face for path in files for face in _faces_of(path)]


def faces_in(path: Path) -> list[Face]:
    """The faces of a font file, or of all the font files under a folder. There must be one."""
    faces = _faces_under(path) if path.is_dir() else list(_faces_of(path))
    if not faces:
        fault = "holds no font" if path.is_dir() else "is not a font" if path.exists() else "does not exist"
        raise HomoglyphError(f"{path} {fault}. Give a TrueType or OpenType file, or a folder of them.")
    return faces


def packaged_faces() -> list[Face]:
    """Noto Sans CJK in its regional forms, which every install has."""
    from noto_cjk_sans_otc import FONT_PATH

    return faces_in(Path(str(FONT_PATH)))


def cached_font_folder() -> Path:
    """Where `homoglyph data` keeps the fonts that it downloads."""
    return cache_folder() / "fonts"


def installed_faces() -> list[Face]:
    """The faces in the usual font folders of Linux, macOS and Windows."""
    folders = ["/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts"]
    folders += ["/System/Library/Fonts", "/Library/Fonts", "~/Library/Fonts"]
    folders += ["$WINDIR/Fonts", "$LOCALAPPDATA/Microsoft/Windows/Fonts"]
    return [face for folder in folders for face in _faces_under(Path(os.path.expandvars(folder)).expanduser())]


def find_faces(folders: Iterable[Path] = ()) -> list[Face]:
    """The faces in `folders`, then packaged, downloaded and installed ones. The first of each name is kept."""
    own = [face for folder in folders for face in faces_in(folder)]
    named: dict[str, Face] = {}
    for face in (*own, *packaged_faces(), *_faces_under(cached_font_folder()), *installed_faces()):
        named.setdefault(face.name, face)
    return list(named.values())


def select_faces(faces: Sequence[Face], names: Iterable[str]) -> list[Face]:
    """The faces with these names, in their order. A family's name stands for all of its styles."""
    found = {name: [f for f in faces if name.casefold() in (f.name.casefold(), f.family.casefold())] for name in names}
    if missing := [name for name, matches in found.items() if not matches]:
        raise HomoglyphError(f"These fonts are not installed: {', '.join(missing)}.")
    return list(dict.fromkeys(face for matches in found.values() for face in matches))


@cache
def coverage(face: Face) -> frozenset[int]:
    """The code points that the face maps to a glyph. Some may still be blank: see `draws`."""
    try:
        with TTFont(face.path, fontNumber=face.index, lazy=True) as font:
            # Numbered glyphs spare fontTools from parsing the outlines' table just for their names.
            font.setGlyphOrder([str(number) for number in range(font["maxp"].numGlyphs)])
            return frozenset(code for code, glyph in (font.getBestCmap() or {}).items() if glyph != "0")
    except Exception as error:  # fontTools raises whatever its parser met
        raise HomoglyphError(f"{face.path} is a damaged font: {error}") from None


@lru_cache(maxsize=256)
def load_font(face: Face, size: int) -> ImageFont.FreeTypeFont:
    """The face at `size` pixels to the em. Layout is basic, so that pictures are the same on every machine."""
    return ImageFont.FreeTypeFont(face.path, size, face.index, layout_engine=ImageFont.Layout.BASIC)


def draw_glyph(face: Face, char: str, size: int) -> Image.Image | None:
    """`char`, dark on white within a thin margin; None if the face lacks it or draws it blank."""
    if ord(char) not in coverage(face):
        return None
    canvas = Image.new("L", (2 * size, 2 * size))
    try:
        ImageDraw.Draw(canvas).text((size // 2, size * 11 // 8), char, 255, load_font(face, size), anchor="ls")
    except OSError:  # FreeType refuses this one glyph's outline or hints
        return None
    if (ink := canvas.getbbox()) is None:
        return None
    glyph = Image.new("L", (ink[2] - ink[0] + 4, ink[3] - ink[1] + 4), 255)
    glyph.paste(0, (2, 2), canvas.crop(ink))
    return glyph


@lru_cache(maxsize=1 << 18)
def _has_ink(face: Face, char: str) -> bool:
    return draw_glyph(face, char, _INK_TEST_SIZE) is not None


def draws(face: Face, text: str) -> bool:
    """Whether the face has every character of `text`, each with ink unless it is a space."""
    return all(ord(char) in coverage(face) if char.isspace() else _has_ink(face, char) for char in text)
