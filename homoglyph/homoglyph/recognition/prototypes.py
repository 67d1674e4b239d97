"""Naming a glyph by the nearest font prototype."""

import reprlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from homoglyph.errors import HomoglyphError
from homoglyph.files import PathLike
from homoglyph.formats.images.files import to_grey
from homoglyph.glyphs.nearest import nearest
from homoglyph.glyphs.neighbours import answer_codes
from homoglyph.glyphs.prepare import prepare_images
from homoglyph.glyphs.space import GlyphSpace, load_space
from homoglyph.recognition.ids import is_description, pieces, plain
from homoglyph.recognition.queries import description_vectors
from homoglyph.text.scripts import LANGS, Lang, code_points, from_code_points, optional_lang, tiers

# The log of how much less often a character of each tier is met than a common one.
_RARITY = np.array([0.0, 2.5, 4.0, 5.5, 7.5], np.float32)
_RARITY_OF_DESCRIBED = 4.0  # unencoded, but someone expects it here
_SHORTLIST = 48
# Cosine that one unit of rarity costs: for a perfect match, and more for each unit that the best match falls short.
_WEIGHT_WHEN_CLEAR, _WEIGHT_OF_DOUBT = 0.003, 0.05

Prototypes = tuple[list[str], NDArray[np.float32], NDArray[np.float32]]  # names, vectors and rarity


@dataclass(frozen=True)
class Recognition:
    """For each image: characters, likeliest first, and their cosines. An image without ink has none."""

    characters: list[list[str]]
    cosines: list[list[float]]

    def __repr__(self) -> str:
        return f"<Recognition of {len(self.characters):,} images: {reprlib.repr(self.best)}>"

    @property
    def best(self) -> list[str]:
        """The likeliest character of each image; "" for one without ink."""
        return [found[0] if found else "" for found in self.characters]


def _rarity(codes: NDArray[np.int32], lang: Lang | None) -> NDArray[np.float32]:
    """Of two common twins, the one that more scripts use is the commoner: 力 before カ."""
    scripts_without = np.sum([tiers(codes, each) > 0 for each in LANGS], axis=0, dtype=np.float32)
    return _RARITY[tiers(codes, lang)] + 0.3 * scripts_without


def split_candidates(candidates: Iterable[str]) -> list[str]:
    """Distinct characters and descriptions, from a list of them or from one string in which they follow each other."""
    listed = pieces(plain(candidates)) if isinstance(candidates, str) else map(plain, candidates)
    distinct = sorted(set(listed) - {""})
    if long := [each for each in distinct if len(each) > 1 and not is_description(each)]:
        raise HomoglyphError(f"Each candidate must be one character or a description, and {long[0]!r} is not.")
    if not distinct:
        raise HomoglyphError("There are no candidates.")
    return distinct


@lru_cache(maxsize=1)
def _drawn(chars: str, and_all: bool, space: GlyphSpace, lang: Lang | None) -> Prototypes:
    """Kept for the next call, since laying out all characters takes far longer than naming a glyph."""
    codes = np.union1d(code_points(chars), answer_codes(space)) if and_all else code_points(chars)
    return list(from_code_points(codes)), space.vectors(codes), _rarity(codes, lang)


def _prototypes(
    candidates: Iterable[str] | None, also: Iterable[str], space: GlyphSpace, lang: Lang | None
) -> Prototypes:
    listed = [*([] if candidates is None else split_candidates(candidates)), *(split_candidates(also) if also else [])]
    described = sorted(set(filter(is_description, listed)))
    codes = np.unique(code_points("".join(each for each in listed if not is_description(each))))
    if unknown := from_code_points(codes[space.rows(codes) < 0]):
        raise HomoglyphError(f"These candidates have no vector: {unknown[:20]}. Add them with `homoglyph vectors`.")
    names, vectors, rarity = _drawn(from_code_points(codes), candidates is None, space, lang)
    if not described:
        return names, vectors, rarity
    guessed, likeness = description_vectors(described, space)
    # A guessed vector misses the true one, so it would lose to any look-alike unless lengthened to make up for that.
    vectors = np.concatenate([vectors, guessed / likeness])
    return names + described, vectors, np.append(rarity, np.full(len(described), _RARITY_OF_DESCRIBED, np.float32))


def _dark_on_light(image: Image.Image) -> Image.Image:
    """A rubbing or a negative, known by a dark rim that goes all the way round, is inverted."""
    grey = to_grey(image)
    if not grey.size:
        raise HomoglyphError("An image has no pixels.")
    middle = (int(grey.min()) + int(grey.max())) / 2
    rim = np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])
    return Image.fromarray(255 - grey if (rim < middle).mean() > 0.97 and (grey < middle).mean() > 0.6 else grey)


def _ranked(
    vectors: NDArray[np.float32], prototypes: NDArray[np.float32], rarity: NDArray[np.float32], top: int
) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """The worse the match, the more commonness counts, so a clear picture of a rare character keeps its name."""
    cosines, rows = nearest(vectors, prototypes, top + _SHORTLIST)
    weight = _WEIGHT_WHEN_CLEAR + _WEIGHT_OF_DOUBT * (1 - cosines[:, :1]).clip(min=0)
    order = np.argsort(weight * rarity[rows] - cosines, axis=1, kind="stable")[:, :top]
    return np.take_along_axis(rows, order, 1), np.take_along_axis(cosines, order, 1).clip(max=1)


def rank_characters(
    vectors: NDArray[np.float32], codes: NDArray[np.int32], space: GlyphSpace, top: int, lang: Lang | None = None
) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """The `top` likeliest of `codes` for each glyph vector, and their cosines."""
    rows, cosines = _ranked(vectors, space.vectors(codes), _rarity(codes, lang), top)
    return codes[rows], cosines


def prepared_glyphs(images: Sequence[Image.Image], size: int) -> NDArray[np.uint8]:
    if isinstance(images, Image.Image) or not all(isinstance(image, Image.Image) for image in images):
        raise HomoglyphError("images must be a list of PIL images.")
    return prepare_images([_dark_on_light(image) for image in images], size)


def recognition_of(
    prepared: NDArray[np.uint8], names: Sequence[str], rows: NDArray[np.int64], scores: NDArray[np.float32]
) -> Recognition:
    inked = [glyph.any() for glyph in prepared]
    return Recognition(
        [[names[row] for row in found] if ink else [] for found, ink in zip(rows.tolist(), inked, strict=True)],
        [found if ink else [] for found, ink in zip(scores.tolist(), inked, strict=True)],
    )


def recognize(
    images: Sequence[Image.Image],
    *,
    candidates: Iterable[str] | None = None,
    also: Iterable[str] = (),
    top: int = 1,
    lang: str | None = None,
    workers: int | None = None,
    model: PathLike | None = None,
) -> Recognition:
    """Name the one glyph in each image, among `candidates` (by default all characters) and `also`.

    Both are strings or lists, of characters and of descriptions such as ⿰木⿱日月.
    """
    if top < 1:
        raise HomoglyphError(f"top must be 1 or more, not {top}.")
    space = load_space(model)
    names, prototypes, rarity = _prototypes(candidates, also, space, optional_lang(lang))
    prepared = prepared_glyphs(images, space.encoder.size)
    return recognition_of(prepared, names, *_ranked(space.encoder.embed(prepared, workers), prototypes, rarity, top))
