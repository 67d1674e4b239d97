"""A reading of a page: `Page` > `Line` > `Glyph`."""

import reprlib
import unicodedata
from dataclasses import dataclass
from typing import NamedTuple


def printed_length(text: str) -> int:
    """About how many glyphs `text` stands for: decomposed Hangul has two or three code points for each."""
    return len(unicodedata.normalize("NFC", text))


class Box(NamedTuple):
    """Pixels from the image's top left corner; `x1` and `y1` lie just outside."""

    x0: int
    y0: int
    x1: int
    y1: int


@dataclass(frozen=True, slots=True)
class Glyph:
    """The smallest piece that the reader boxed: one glyph, or a run of them up to a whole line.

    Empty `text` is ink that was not read. `confidence` is from 0 to 1.
    """

    text: str
    box: Box
    confidence: float | None = None


@dataclass(frozen=True, slots=True)
class Line:
    """A row or column of text. `name` is its id in the file that it came from, or its number."""

    name: str
    glyphs: tuple[Glyph, ...]

    def __repr__(self) -> str:
        return f"<Line {self.name!r}: {reprlib.repr(self.text)}>"

    @property
    def text(self) -> str:
        """The glyphs' texts, end to end."""
        return "".join(glyph.text for glyph in self.glyphs)

    @property
    def box(self) -> Box:
        """The smallest box that holds every glyph."""
        x0, y0, x1, y1 = zip(*(glyph.box for glyph in self.glyphs), strict=True)
        return Box(min(x0), min(y0), max(x1), max(y1))


@dataclass(frozen=True, slots=True)
class Page:
    """`name` is the image's file name without its suffix; `size` its width and height, where the reading says."""

    name: str
    lines: tuple[Line, ...]
    size: tuple[int, int] | None = None

    def __repr__(self) -> str:
        return f"<Page {self.name!r}: {len(self.lines):,} lines, {reprlib.repr(self.text)}>"

    @property
    def text(self) -> str:
        """The lines' texts, one a line."""
        return "\n".join(line.text for line in self.lines)
