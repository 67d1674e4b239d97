"""From features to probabilities, in rounds.

A small network scores each candidate, and "none of these". The book's classes and counts are then estimated again
from the first round's answers, which lets a group of glyphs leave a wrong reading together, and a second network has
the last word. `homoglyph_synth.train.shipped.book_weights` fits both on synthetic books.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from homoglyph.books.detect.adaptation import Floats, Indices
from homoglyph.books.detect.features import FeatureExtractor, Features, Labelling, stacked
from homoglyph.books.detect.observations import UNREAD, Observations
from homoglyph.errors import HomoglyphError, require_version
from homoglyph.glyphs.space import GlyphSpace
from homoglyph.kernels import threaded

WEIGHTS = Path(__file__).with_name("weights.npz")
WEIGHTS_VERSION = 2
ROUNDS = 2
Names = NDArray[np.str_]


class Ranker(NamedTuple):
    """One hidden layer that sees a candidate and its glyph, a second above it, and a straight path past both."""

    from_candidate: Floats
    from_glyph: Floats
    first_bias: Floats
    second: Floats
    second_bias: Floats
    out: Floats
    straight: Floats
    for_none: Floats  # the features of "none of these"
    candidate_features: Names  # in the order of the rows of `from_candidate`
    glyph_features: Names


class Posteriors(NamedTuple):
    """N x K candidates, the reading first, with their probabilities. What these lack of 1 goes to "none of these"."""

    candidates: Indices
    probabilities: Floats

    @classmethod
    def joined(cls, parts: Iterable["Posteriors"]) -> "Posteriors":
        return cls(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def rankers_for(space: GlyphSpace) -> tuple[Ranker, ...]:
    """Another encoder's cosines are on another scale, so its probabilities would be wrong."""
    with np.load(WEIGHTS, allow_pickle=False) as stored:
        require_version(WEIGHTS, int(stored["version"]), WEIGHTS_VERSION)
        if str(stored["encoder"]) != space.digest:
            raise HomoglyphError(
                f"The networks that weigh a book's evidence were fitted for another encoder than {space.encoder_path}. "
                "Leave out --model, or use --method vote, which needs none."
            )
        return tuple(Ranker(*(stored[f"{name}{number}"] for name in Ranker._fields)) for number in range(ROUNDS))


def classify(book: Observations, rankers: Iterable[Ranker], workers: int | None) -> Posteriors:
    labelling = Labelling(book.read, book.trust)
    for ranker in rankers:
        posteriors = _classify_once(FeatureExtractor(book, labelling, workers), ranker, workers)
        labelling = labelling_from(book, posteriors)
    return posteriors


def plain_vote(book: Observations) -> Posteriors:
    """The baseline: each of a glyph's neighbours votes for its own reading, and nothing else counts."""
    voters = book.graph.indices
    votes = np.where(voters >= 0, book.read[voters], book.read[:, None])
    candidates = np.hstack([book.read[:, None], votes])
    first = ~np.tril(candidates[:, :, None] == candidates[:, None, :], -1).any(axis=2)
    shares = (candidates[:, :, None] == votes[:, None, :]).mean(axis=2, dtype=np.float32)
    return Posteriors(candidates, shares * first * (candidates != UNREAD))


def _classify_once(extractor: FeatureExtractor, ranker: Ranker, workers: int | None) -> Posteriors:
    blocks = threaded(lambda glyphs: posteriors_from(extractor.extract(glyphs), ranker), extractor.blocks(), workers)
    return Posteriors.joined(blocks)


def labelling_from(book: Observations, posteriors: Posteriors) -> Labelling:
    """Each glyph joins its likeliest character, and keeps the form that was read if that is one of its forms."""
    candidates, probabilities = posteriors
    best = candidates[np.arange(len(candidates)), probabilities.argmax(axis=1)]
    labels = np.where(book.are_forms(best, book.read), book.read, best)
    return Labelling(labels, chance_of(book, posteriors, labels) * (labels != UNREAD))


def chance_of(book: Observations, posteriors: Posteriors, characters: Indices) -> NDArray[np.float32]:
    """The probability that each glyph is its entry of `characters`, in any form."""
    return np.minimum(
        (posteriors.probabilities * book.are_forms(posteriors.candidates, characters[:, None])).sum(axis=1), 1
    )


def posteriors_from(features: Features, ranker: Ranker) -> Posteriors:
    inputs = stacked(features.for_candidate, ranker.candidate_features)
    count, _, width = inputs.shape
    flat = np.concatenate([inputs, np.broadcast_to(ranker.for_none, (count, 1, width))], axis=1).reshape(-1, width)
    hidden = (flat @ ranker.from_candidate).reshape(count, inputs.shape[1] + 1, -1)
    hidden += (stacked(features.about_glyph, ranker.glyph_features) @ ranker.from_glyph + ranker.first_bias)[:, None]
    above = np.maximum(hidden, 0, out=hidden).reshape(len(flat), -1) @ ranker.second + ranker.second_bias
    scores = (np.maximum(above, 0, out=above) @ ranker.out + flat @ ranker.straight).reshape(count, -1)
    scores[:, :-1][~features.real] = -np.inf
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return Posteriors(features.candidates, (odds / odds.sum(axis=1, keepdims=True))[:, :-1])
