"""Characters at their places on a scan, and how well the ink there bears them out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from homoglyph.books.letters import are_letters, code_of
from homoglyph.books.preprocess.cleaning import Scan
from homoglyph.glyphs.prepare import prepare_boxes
from homoglyph.glyphs.space import GlyphSpace
from homoglyph.pages import Box
from homoglyph.text.scripts import LANGS, tiers

NO_ROW = -1
Vectors = NDArray[np.float32]


@dataclass(slots=True, eq=False)
class PlacedGlyph:
    """A character that was read, or with empty `text` a glyph that was not.

    `offset` counts code points into the text of the page's `row`. `box` is on the scan, and None where no ink was
    found. `cosine` is of the ink with the character read, and `best_cosine` with the letter that suits it best.
    """

    text: str
    row: int = NO_ROW
    offset: int = 0
    box: Box | None = None
    as_given: bool = False
    cosine: float = 0.0
    best_cosine: float = 0.0
    vector: Vectors | None = field(default=None, repr=False)


@dataclass(frozen=True, eq=False)
class Embedder:
    """The encoder, with the font prototypes of the letters read in the book, and the common ones of its script."""

    space: GlyphSpace
    known: Vectors

    @classmethod
    def for_texts(cls, space: GlyphSpace, texts: Iterable[str]) -> "Embedder":
        read = np.array([ord(char) for char in set().union(*texts)], np.int32)
        lang = max(LANGS, key=lambda lang: int((tiers(read, lang) == 0).sum()))
        codes = np.union1d(space.codes[tiers(space.codes, lang) == 0], read)
        return cls(space, space.vectors(codes[are_letters(codes)]))

    def embed(self, scan: Scan, boxes: NDArray[np.int64]) -> tuple[Vectors, Vectors]:
        """Each box's vector, zero where it is blank, and its cosine with the known character most like it."""
        if not len(boxes):
            return self.known[:0], np.empty(0, np.float32)
        prepared = prepare_boxes(scan.grey, boxes, self.space.encoder.size)
        vectors = self.space.encoder.embed(prepared, workers=1)
        vectors[~prepared.any(axis=(1, 2))] = 0
        best = [(block @ self.known.T).max(axis=1) for block in np.split(vectors, range(256, len(vectors), 256))]
        return vectors, np.concatenate(best)

    def prototypes(self, glyphs: Sequence[PlacedGlyph]) -> Vectors:
        return self.space.vectors(np.array([code_of(glyph.text) for glyph in glyphs], np.int32))

    def embed_new(self, scan: Scan, boxes: NDArray[np.int64], seen: Iterable[PlacedGlyph]) -> tuple[Vectors, Vectors]:
        """As `embed`, but a box that one of the glyphs already `seen` has is not embedded a second time."""
        by_box = {glyph.box: glyph for glyph in seen if glyph.vector is not None}
        twins = [by_box.get(Box(*box)) for box in boxes.tolist()]
        new = np.array([twin is None for twin in twins], bool)
        vectors, best = np.empty((len(boxes), self.known.shape[1]), np.float32), np.empty(len(boxes), np.float32)
        vectors[new], best[new] = self.embed(scan, boxes[new])
        for i, twin in enumerate(twins):
            if twin:
                vectors[i], best[i] = twin.vector, twin.best_cosine
        return vectors, best

    def measure(self, scan: Scan, glyphs: Iterable[PlacedGlyph]) -> None:
        """Fill in the vector and the cosines of each glyph that has a box."""
        boxed = [glyph for glyph in glyphs if glyph.box]
        vectors, best = self.embed(scan, np.array([glyph.box for glyph in boxed], np.int64))
        own = np.einsum("ij,ij->i", vectors, self.prototypes(boxed))
        for glyph, vector, its_own, its_best in zip(boxed, vectors, own.tolist(), best.tolist(), strict=True):
            glyph.vector, glyph.cosine, glyph.best_cosine = vector, its_own, its_best
