"""Characters at their places on a sheet, and how well the ink there bears them out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from unicodedata import category, east_asian_width, normalize

import numpy as np
import regex
from numpy.typing import NDArray

from homoglyph.books.sheets import Sheet
from homoglyph.glyphs.prepare import prepare_boxes
from homoglyph.glyphs.space import GlyphSpace
from homoglyph.pages import Box
from homoglyph.text.scripts import tiers

NO_ROW = -1
Vectors = NDArray[np.float32]
_LETTER = regex.compile(r"[\p{Han}\p{Hangul}\p{Hiragana}\p{Katakana}]")


@dataclass(slots=True, eq=False)
class Spot:
    """A character that was read, or with empty `text` a glyph that was not.

    `offset` counts code points into the text of the page's `row`. `box` is on the sheet, and None where no ink was
    found. `own` is the cosine of the ink with the character read, and `best` with whichever character suits it best.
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
    """Whether it fills a square. The rest (punctuation, digits, Latin) are marks, told apart by size and place."""
    return bool(_LETTER.match(char)) and east_asian_width(chr(code_of(char))) == "W"


@cache
def is_blank(char: str) -> bool:
    return bool(char) and category(char[0]) in ("Zs", "Zl", "Zp", "Cc", "Cf")


@dataclass(frozen=True, eq=False)
class Eye:
    """The encoder, with the font prototypes of the common characters and of all those read in the book."""

    space: GlyphSpace
    known: Vectors

    @classmethod
    def for_texts(cls, space: GlyphSpace, texts: Iterable[str]) -> "Eye":
        read = np.array([ord(char) for char in set().union(*texts)], np.int32)
        return cls(space, space.vectors(np.union1d(space.codes[tiers(space.codes) == 0], read)))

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
