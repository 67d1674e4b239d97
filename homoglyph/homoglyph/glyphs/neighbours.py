"""Characters that look alike."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from homoglyph.errors import HomoglyphError
from homoglyph.files import PathLike
from homoglyph.glyphs.space import GlyphSpace, load_space
from homoglyph.text import blocks
from homoglyph.text.scripts import Lang, code_points, is_compatibility_ideograph, optional_lang, tiers

# Radicals, strokes, kanbun marks, combining jamo and half-width forms repeat shapes that have a character of their own.
_REPEATS = (
    blocks.JAMO,
    blocks.RADICALS_SUPPLEMENT.through(blocks.DESCRIPTION_OPERATORS),
    blocks.KANBUN,
    blocks.STROKES,
    blocks.VERTICAL_FORMS.through(blocks.WIDTH_FORMS),
)


def answer_codes(space: GlyphSpace, *, rarest: int = 4, lang: Lang | None = None) -> NDArray[np.int32]:
    """The characters worth giving as an answer: no duplicate encodings, and none of a tier above `rarest`."""
    codes = space.codes
    repeated = blocks.in_blocks(codes, *_REPEATS)
    return codes[~repeated & ~is_compatibility_ideograph(codes) & (tiers(codes, lang) <= rarest)]


class Lookalike(NamedTuple):
    """`cosine` is 1 for the same shape."""

    char: str
    cosine: float


def similar(
    char: str, *, top: int = 5, rare: bool = False, lang: str | None = None, model: PathLike | None = None
) -> list[Lookalike]:
    """The `top` look-alikes of `char` with their cosines, best first, without `char` itself.

    They come from the characters in ordinary use (in `lang`, if given); with `rare`, from all.

    >>> "末" in dict(similar("未"))
    True
    """
    from homoglyph.text.variants import fold_width

    space = load_space(model)
    glyph = char if len(char) == 1 else fold_width(char)
    if len(glyph) != 1 or top < 1:
        raise HomoglyphError(f"Give one character and a top of 1 or more, not {char!r} and {top}.")
    code = code_points(glyph)
    if space.rows(code)[0] < 0:
        raise HomoglyphError(f"{glyph} (U+{code[0]:04X}) has no vector. Add it from a font with `homoglyph vectors`.")
    others = answer_codes(space, rarest=4 if rare else 1, lang=optional_lang(lang))
    others = others[others != code[0]]
    cosines = space.vectors(others) @ space.vectors(code)[0]
    best = np.argsort(-cosines, kind="stable")[:top]
    return [Lookalike(chr(others[row]), min(float(cosines[row]), 1.0)) for row in best]
