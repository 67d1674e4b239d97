"""Characters at their places on a sheet, and how well the ink there bears them out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from unicodedata import category, normalize

import numpy as np
import regex
from numpy.typing import NDArray

from homoglyph.books.sheets import Sheet
from homoglyph.glyphs.prepare import prepare_boxes
from homoglyph.glyphs.space import GlyphSpace
from homoglyph.pages import Box
from homoglyph.text.scripts import LANGS, tiers

NO_ROW = -1
Vectors = NDArray[np.float32]
# Where runs of kana, Han and Hangul begin and end.
_LETTER_EDGES: tuple[int, ...] = (
    0x3005,
    0x3008,
    0x3041,
    0x3097,
    0x309D,
    0x309F,
    0x30A1,
    0x30FB,
    0x30FD,
    0x30FF,
    0x3400,
    0x4DC0,
)
_LETTER_EDGES += (0x4E00, 0xA000, 0xAC00, 0xD7A4, 0xF900, 0xFB00, 0x20000, 0x40000)


@dataclass(slots=True, eq=False)
class Spot:
    """A character that was read, or with empty `text` a glyph that was not.

    `offset` counts code points into the text of the page's `row`. `box` is on the sheet, and None where no ink was
    found. `own` is the cosine of the ink with the character read, and `best` with whichever letter suits it best.
    """

    text: str
    row: int = NO_ROW
    offset: int = 0
    box: Box | None = None
    as_given: bool = False
    own: float = 0.0
    best: float = 0.0
    vector: Vectors | None = field(default=None, repr=False)


def characters(text: str) -> list[str]:
    """Grapheme clusters, so that decomposed Hangul and a character with its variation selector each stay whole."""
    return [text] if len(text) == 1 else regex.findall(r"\X", text)


@cache
def code_of(char: str) -> int:
    """The code point whose shape stands for a cluster; 0 for none."""
    return ord(normalize("NFC", char)[0]) if char else 0


@cache
def is_letter(char: str) -> bool:
    return bool(are_letters(np.array(code_of(char))))


def are_letters(codes: NDArray[np.integer]) -> NDArray[np.bool_]:
    """Which fill a square. The rest (punctuation, digits, Latin) are marks, told apart by size and place."""
    return np.searchsorted(_LETTER_EDGES, codes, "right") % 2 == 1


@cache
def is_blank(char: str) -> bool:
    return bool(char) and category(char[0]) in ("Zs", "Zl", "Zp", "Cc", "Cf")


@dataclass(frozen=True, eq=False)
class Eye:
    """The encoder, with the font prototypes of the letters read in the book, and the common ones of its script."""

    space: GlyphSpace
    known: Vectors

    @classmethod
    def for_texts(cls, space: GlyphSpace, texts: Iterable[str]) -> "Eye":
        read = np.array([ord(char) for char in set().union(*texts)], np.int32)
        lang = max(LANGS, key=lambda lang: int((tiers(read, lang) == 0).sum()))
        codes = np.union1d(space.codes[tiers(space.codes, lang) == 0], read)
        return cls(space, space.vectors(codes[are_letters(codes)]))

    def see(self, sheet: Sheet, boxes: NDArray[np.int64]) -> tuple[Vectors, Vectors]:
        """Each box's vector, zero where it is blank, and its cosine with the known character most like it."""
        prepared = prepare_boxes(sheet.grey, boxes, self.space.encoder.size)
        vectors = self.space.encoder.embed(prepared, workers=1)
        vectors[~prepared.any(axis=(1, 2))] = 0
        best = [(block @ self.known.T).max(axis=1) for block in np.split(vectors, range(256, len(vectors), 256))]
        return vectors, np.concatenate(best)

    def prototypes(self, spots: Sequence[Spot]) -> Vectors:
        return self.space.vectors(np.array([code_of(spot.text) for spot in spots], np.int32))

    def look(self, sheet: Sheet, spots: Iterable[Spot]) -> None:
        """Fill in the vector and the cosines of each spot that has a box."""
        boxed = [spot for spot in spots if spot.box]
        vectors, best = self.see(sheet, np.array([spot.box for spot in boxed], np.int64))
        own = np.einsum("ij,ij->i", vectors, self.prototypes(boxed))
        for spot, vector, its_own, its_best in zip(boxed, vectors, own.tolist(), best.tolist(), strict=True):
            spot.vector, spot.own, spot.best = vector, its_own, its_best
