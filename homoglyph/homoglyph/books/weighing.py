"""From evidence to probabilities, in rounds.

A small network scores each candidate, and "none of these". The book's classes and counts are then estimated again
from the first round's answers, which lets a group of glyphs leave a wrong reading together, and a second network has
the last word. `benchmarks/book_weights.py` fits both on synthetic books.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from homoglyph.books.evidence import Belief, Evidence, Witnesses
from homoglyph.books.metric import Floats, Indices
from homoglyph.books.survey import UNREAD, Survey
from homoglyph.errors import HomoglyphError, require_version
from homoglyph.glyphs.space import GlyphSpace
from homoglyph.kernels import threaded

WEIGHTS = Path(__file__).with_name("weights.npz")
WEIGHTS_VERSION = 1
ROUNDS = 2


class Network(NamedTuple):
    """One hidden layer that sees a candidate and its glyph, a second above it, and a straight path past both."""

    from_candidate: Floats
    from_glyph: Floats
    first_bias: Floats
    second: Floats
    second_bias: Floats
    out: Floats
    straight: Floats
    for_none: Floats  # the features of "none of these"


class Odds(NamedTuple):
    """N x K candidates, the reading first, with their probabilities. What these lack of 1 goes to "none of these"."""

    candidates: Indices
    probabilities: Floats

    @classmethod
    def joined(cls, parts: Iterable["Odds"]) -> "Odds":
        return cls(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def networks_for(space: GlyphSpace) -> tuple[Network, ...]:
    """Another encoder's cosines are on another scale, so its probabilities would be wrong."""
    with np.load(WEIGHTS, allow_pickle=False) as stored:
        require_version(WEIGHTS, int(stored["version"]), WEIGHTS_VERSION)
        if str(stored["encoder"]) != space.digest:
            raise HomoglyphError(
                f"The networks that weigh a book's evidence were fitted for another encoder than {space.encoder_path}. "
                "Leave out --model, or use --method vote, which needs none."
            )
        return tuple(Network(*(stored[f"{name}{number}"] for name in Network._fields)) for number in range(ROUNDS))


def weigh(book: Survey, networks: Iterable[Network], workers: int | None) -> Odds:
    belief = first_belief(book)
    for network in networks:
        odds = _weigh_once(Witnesses(book, belief, workers), network, workers)
        belief = belief_from(book, odds)
    return odds


def _weigh_once(witnesses: Witnesses, network: Network, workers: int | None) -> Odds:
    return Odds.joined(
        threaded(lambda glyphs: odds_from(witnesses.about(glyphs), network), witnesses.blocks(), workers)
    )


def first_belief(book: Survey) -> Belief:
    return Belief(book.read, book.trust)


def belief_from(book: Survey, odds: Odds) -> Belief:
    """Each glyph joins its likeliest character, and keeps the form that was read if that is one of its forms."""
    candidates, probabilities = odds
    best = candidates[np.arange(len(candidates)), probabilities.argmax(axis=1)]
    labels = np.where(book.are_forms(best, book.read), book.read, best)
    return Belief(labels, chance_of(book, odds, labels) * (labels != UNREAD))


def chance_of(book: Survey, odds: Odds, characters: Indices) -> NDArray[np.float32]:
    """The probability that each glyph is its entry of `characters`, in any form."""
    return np.minimum((odds.probabilities * book.are_forms(odds.candidates, characters[:, None])).sum(axis=1), 1)


def odds_from(evidence: Evidence, network: Network) -> Odds:
    count, _, width = evidence.for_candidate.shape
    features = np.concatenate([evidence.for_candidate, np.broadcast_to(network.for_none, (count, 1, width))], axis=1)
    flat = features.reshape(-1, width)
    hidden = (flat @ network.from_candidate).reshape(count, features.shape[1], -1)
    hidden += (evidence.about_glyph @ network.from_glyph + network.first_bias)[:, None]
    above = np.maximum(hidden, 0, out=hidden).reshape(len(flat), -1) @ network.second + network.second_bias
    scores = (np.maximum(above, 0, out=above) @ network.out + flat @ network.straight).reshape(count, -1)
    scores[:, :-1][~evidence.real] = -np.inf
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return Odds(evidence.candidates, (odds / odds.sum(axis=1, keepdims=True))[:, :-1])
