"""Naming a glyph by the nearest font prototype."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from homoglyph.errors import HomoglyphError
from homoglyph.files import PathLike
from homoglyph.formats.images import to_grey
from homoglyph.glyphs.neighbours import answer_codes, nearest
from homoglyph.glyphs.prepare import prepare_images
from homoglyph.glyphs.space import GlyphSpace, load_space
from homoglyph.text.scripts import LANGS, Lang, as_lang, code_points, from_code_points, tiers
from homoglyph.text.variants import without_selectors

# The log of how much less often a character of each tier is met than a common one.
_RARITY = np.array([0.0, 2.5, 4.0, 5.5, 7.5], np.float32)
_SHORTLIST = 48
# Cosine that one unit of rarity costs: for a perfect match, and more for each unit that the best match falls short.
_WEIGHT_WHEN_CLEAR, _WEIGHT_OF_DOUBT = 0.003, 0.05


@dataclass(frozen=True)
class Recognition:
    """For each image: characters, likeliest first, and their cosines. An image without ink has none."""

    characters: list[list[str]]
    cosines: list[list[float]]

    @property
    def best(self) -> list[str]:
        """The likeliest character of each image; "" for one without ink."""
        return [found[0] if found else "" for found in self.characters]


def _rarity(codes: NDArray[np.int32], lang: Lang | None) -> NDArray[np.float32]:
    """Of two common twins, the one that more scripts use is the commoner: 力 before カ."""
    scripts_without = np.sum([tiers(codes, each) > 0 for each in LANGS], axis=0, dtype=np.float32)
    return _RARITY[tiers(codes, lang)] + 0.3 * scripts_without


def _candidate_codes(candidates: Iterable[str], space: GlyphSpace) -> NDArray[np.int32]:
    listed = [without_selectors(unicodedata.normalize("NFC", candidate)).strip() for candidate in candidates]
    if long := [candidate for candidate in listed if len(candidate) > 1]:
        raise HomoglyphError(f"Each candidate must be one character, and {long[0]!r} is not.")
    codes = np.unique(code_points("".join(listed)))
    if not len(codes):
        raise HomoglyphError("There are no candidates.")
    if unknown := from_code_points(codes[space.rows(codes) < 0]):
        raise HomoglyphError(f"These candidates have no vector: {unknown[:20]}. Add them with `homoglyph vectors`.")
    return codes


def _dark_on_light(image: Image.Image) -> Image.Image:
    """A rubbing or a negative, known by a dark rim that goes all the way round, is inverted."""
    grey = to_grey(image)
    if not grey.size:
        raise HomoglyphError("An image has no pixels.")
    middle = (int(grey.min()) + int(grey.max())) / 2
    rim = np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])
    return Image.fromarray(255 - grey if (rim < middle).mean() > 0.97 and (grey < middle).mean() > 0.6 else grey)


def rank_characters(
    vectors: NDArray[np.float32], codes: NDArray[np.int32], space: GlyphSpace, top: int, lang: Lang | None = None
) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """The `top` likeliest of `codes` for each glyph vector, and their cosines. The worse the match, the more
    commonness counts, so a clear picture of a rare character keeps its name."""
    cosines, rows = nearest(vectors, space.vectors(codes), top + _SHORTLIST)
    weight = _WEIGHT_WHEN_CLEAR + _WEIGHT_OF_DOUBT * (1 - cosines[:, :1])
    order = np.argsort(weight * _rarity(codes, lang)[rows] - cosines, axis=1, kind="stable")[:, :top]
    return codes[np.take_along_axis(rows, order, 1)], np.take_along_axis(cosines, order, 1)


def recognize(
    images: Sequence[Image.Image],
    *,
    candidates: Iterable[str] | None = None,
    top: int = 1,
    lang: str | None = None,
    workers: int | None = None,
    model: PathLike | None = None,
) -> Recognition:
    """Name the one glyph in each image, among `candidates` (a string or a list of characters) or all characters."""
    if isinstance(images, Image.Image) or not all(isinstance(image, Image.Image) for image in images):
        raise HomoglyphError("images must be a list of PIL images.")
    if top < 1:
        raise HomoglyphError(f"top must be 1 or more, not {top}.")
    space, script = load_space(model), as_lang(lang) if lang else None
    codes = answer_codes(space) if candidates is None else _candidate_codes(candidates, space)
    prepared = prepare_images([_dark_on_light(image) for image in images], space.encoder.size)
    found, cosines = rank_characters(space.encoder.embed(prepared, workers), codes, space, top, script)
    inked = [glyph.any() for glyph in prepared]
    return Recognition(
        [list(from_code_points(row)) if ink else [] for row, ink in zip(found, inked, strict=True)],
        [row.tolist() if ink else [] for row, ink in zip(cosines, inked, strict=True)],
    )
