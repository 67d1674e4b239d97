"""The characters and faces of a recipe, their split, and their drawings."""

from dataclasses import dataclass, field
from typing import Literal
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from homoglyph.errors import HomoglyphError
from homoglyph.glyphs.fonts import Face, coverage, draw_glyph, find_faces, select_faces
from homoglyph.glyphs.prepare import prepare_images
from homoglyph.glyphs.prototypes import drawing_size
from homoglyph.text.blocks import Block
from homoglyph.text.scripts import ASCII, HANGUL, PUNCTUATION, code_points, repertoire
from homoglyph_synth.train.recipe import EncoderData, Fonts

Split = Literal["train", "validation", "test"]
_MOST_KEPT_BYTES = 3 << 30


def split_of(char: str) -> Split:
    """80/10/10 by the character alone, so that no recipe trains on what another tests."""
    tenth = crc32(char.encode()) % 10
    return "train" if tenth < 8 else "validation" if tenth == 8 else "test"


def recipe_codes(data: EncoderData) -> NDArray[np.int32]:
    rng = np.random.default_rng(0)
    codes = np.unique(code_points("".join(map(repertoire, data.scripts)) + ASCII + PUNCTUATION))
    others = np.setdiff1d(code_points(Block(0x3400, 0x4DB5).chars + Block(0x4E00, 0x9FA5).chars + HANGUL), codes)
    codes = np.union1d(codes, rng.permutation(others)[: data.rare])
    return np.sort(rng.permutation(codes)[: data.most_characters])


@dataclass(frozen=True, eq=False)
class GlyphSet:
    """`shares[c, f]` is how often face `f` draws character `c`: zero where it cannot."""

    codes: NDArray[np.int32]
    faces: list[Face]
    shares: NDArray[np.float32]
    reference: Face
    size: int
    _drawn: dict[tuple[Face, int], NDArray[np.uint8] | None] = field(default_factory=dict)

    def rows(self, split: Split) -> NDArray[np.intp]:
        return np.flatnonzero([split_of(chr(code)) == split for code in self.codes])

    def _draw(self, face: Face, code: int) -> NDArray[np.uint8] | None:
        if (face, code) in self._drawn:
            return self._drawn[face, code]
        glyph = draw_glyph(face, chr(code), drawing_size(self.size))
        prepared = None if glyph is None else prepare_images([glyph], self.size)[0].copy()
        if len(self._drawn) * self.size**2 < _MOST_KEPT_BYTES:
            self._drawn[face, code] = prepared
        return prepared

    def _glyph(self, face: Face, code: int) -> NDArray[np.uint8]:
        """A face that maps a character but draws it blank gives way to the reference face, and that to the others."""
        for candidate in (face, self.reference, *self.faces):
            if (glyph := self._draw(candidate, code)) is not None:
                return glyph
        raise HomoglyphError(f"The recipe's faces all draw U+{code:04X} blank.")

    def references(self, rows: NDArray[np.intp]) -> NDArray[np.uint8]:
        return np.stack([self._glyph(self.reference, code) for code in self.codes[rows].tolist()])

    def sample(self, rows: NDArray[np.intp], rng: np.random.Generator) -> NDArray[np.uint8]:
        """Each of these characters, prepared, in a face chosen by its share."""
        reach = self.shares[rows].cumsum(axis=1)
        chosen = (reach > rng.random((len(rows), 1)) * reach[:, -1:]).argmax(axis=1)
        pairs = zip(chosen.tolist(), self.codes[rows].tolist(), strict=True)
        return np.stack([self._glyph(self.faces[face], code) for face, code in pairs])


def weighted_faces(available: list[Face], shares: dict[str, float]) -> dict[Face, float]:
    """A family's share is divided among its styles."""
    styles = {name: select_faces(available, [name]) for name in shares}
    return {face: share / len(styles[name]) for name, share in shares.items() for face in styles[name]}


def drawable(data: Fonts, codes: NDArray[np.int32], size: int, *, in_reference: bool = True) -> GlyphSet:
    """Those of `codes` that a training face has; with `in_reference`, the reference face must have them too."""
    available = find_faces(data.font_folders)
    reference = select_faces(available, [data.reference_face, *data.faces])[0]
    weights = weighted_faces(available, data.faces)
    held_out = {family.casefold() for family in data.held_out_families}
    if leaked := [face.name for face in (*weights, reference) if face.family.casefold() in held_out]:
        raise HomoglyphError(f"These faces are held out, so they cannot be trained on: {', '.join(leaked)}.")
    shares = np.stack([np.isin(codes, list(coverage(face))) * share for face, share in weights.items()], axis=1)
    drawn = shares.any(axis=1) & (np.isin(codes, list(coverage(reference))) | (not in_reference))
    return GlyphSet(codes[drawn], list(weights), shares[drawn].astype(np.float32), reference, size)


def load_glyph_set(data: EncoderData, size: int) -> GlyphSet:
    glyphs = drawable(data, recipe_codes(data), size)
    if not (len(glyphs.rows("train")) and len(glyphs.rows("validation"))):
        raise HomoglyphError("The recipe's faces draw too few of its scripts' characters to train and validate.")
    return glyphs
