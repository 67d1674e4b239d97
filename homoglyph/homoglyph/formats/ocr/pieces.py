"""What the readers of page formats share: pages still tied to their markup, boxes, and the spaces between words."""

import math
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, NamedTuple

from homoglyph.pages import Box, Glyph, Page
from homoglyph.text.blocks import UNSPACED

NO_BOX = Box(0, 0, 0, 0)
# A saved book counts its rows as the readers of its day listed them. Version 1 put spaces between words by their script
# alone, kept PAGE's lines in the file's order, and numbered Google Vision's pages by position.
READER_VERSION = 2
_MAX_COORDINATE = 10**8


class Piece(NamedTuple):
    """A glyph, and the XML element that holds its text, if one does."""

    glyph: Glyph
    element: Any = None


Word = list[Piece]


class DraftLine(NamedTuple):
    name: str | None
    pieces: list[Piece]


Format = Literal["hocr", "alto", "page", "ndlocr", "tesseract", "json", "table"]


@dataclass(frozen=True)
class ReadingFile:
    """A file's pages. For XML, also its lxml `root` and, for each glyph in order, the element that holds its text.

    That is None for a space between words. Glyphs share an element where the file boxes characters without one each.
    """

    path: Path
    format: Format
    pages: tuple[Page, ...]
    root: Any = None
    elements: tuple[Any, ...] = ()
    subfolder: str = ""  # such as "vol1/", which also begins its pages' names


class DraftPage(NamedTuple):
    """`image` is the path of the page's image as the file gives it; `in_pdf` the path of its PDF, and its number."""

    lines: list[DraftLine]
    image: str | None = None
    size: tuple[int, int] | None = None
    in_pdf: tuple[str, int] | None = None


class Fault(Exception):
    """Something wrong inside a file. Whoever opened the file adds its name."""


def number(value: Any) -> float:
    try:
        result = float(unicodedata.normalize("NFKC", value) if isinstance(value, str) else value)
    except (TypeError, ValueError, OverflowError):
        result = math.nan
    if not abs(result) <= _MAX_COORDINATE:
        raise Fault(f"expected a number, not {str(value)[:40]!r}")
    return result


def fraction(cell: str) -> float:
    """A typed number that is meant to lie from 0 to 1, so that a comma in it can only be a decimal comma."""
    digits = cell.strip().replace(",", ".")
    return number(digits[:-1]) / 100 if digits.endswith(("%", "％")) else number(digits)


def box_around(coordinates: Sequence[Any]) -> Box:
    """The box round the points x, y, x, y, ..., which may come in any order."""
    if len(coordinates) < 2 or len(coordinates) % 2:
        raise Fault(f"expected pairs of coordinates, not {str(coordinates)[:40]}")
    xs, ys = list(map(number, coordinates[::2])), list(map(number, coordinates[1::2]))
    return Box(round(min(xs)), round(min(ys)), round(max(xs)), round(max(ys)))


def box_of_size(left: Any, top: Any, width: Any, height: Any) -> Box:
    return box_around([left, top, number(left) + number(width), number(top) + number(height)])


def page_size(width: Any, height: Any) -> tuple[int, int] | None:
    size = round(number(width or 0)), round(number(height or 0))
    return size if min(size) > 0 else None


def share(value: Any, full: float = 1) -> float | None:
    """A confidence out of `full`, as 0 to 1. Engines write a negative one for none."""
    return None if value in (None, "") or number(value) < 0 else min(number(value) / full, 1.0)


def finest(whole: Piece, parts: list[Piece]) -> list[Piece]:
    """`parts`, with the spaces of `whole` between them, if they spell it and each has a box; otherwise `whole`."""
    text = whole.glyph.text
    pieces: list[Piece] = []
    end = 0
    for part in parts:
        x0, y0, x1, y1 = part.glyph.box
        start = text.find(part.glyph.text, end)
        if start < 0 or text[end:start].strip() or x0 == x1 or y0 == y1:
            return [whole]
        if start > end:
            pieces.append(space((pieces or [part])[-1], part, text[end:start]))
        pieces.append(part)
        end = start + len(part.glyph.text)
    return pieces if pieces and not text[end:].strip() else [whole]


def script_gaps(words: Sequence[Word]) -> list[bool]:
    """For each two neighbours in a line, whether to put a space: neither is one, or is in a script that has none."""
    touching = (a[-1].glyph.text[-1:] + b[0].glyph.text[:1] for a, b in pairwise(words))
    return [len(pair.strip()) == 2 and not UNSPACED.search(pair) for pair in touching]


def spaced(words: Sequence[Word], gaps: Iterable[bool]) -> list[Piece]:
    """The words' pieces, with a space between those neighbours that `gaps` marks."""
    pieces = [piece for word in words[:1] for piece in word]
    for word, gap in zip(words[1:], gaps, strict=True):
        pieces += [space(pieces[-1], word[0]), *word] if gap else word
    return pieces


def space(before: Piece, after: Piece, text: str = " ") -> Piece:
    a, b = before.glyph.box, after.glyph.box
    return Piece(Glyph(text, box_around([max(a.x0, b.x0), max(a.y0, b.y0), min(a.x1, b.x1), min(a.y1, b.y1)])))
