"""The features of each candidate reading of each glyph, with the glyph left out of all that speaks about it.

A name begins with its kind of evidence: `font`, `class` (the book's other glyphs of the candidate), `cluster` (the
glyph averaged with its neighbours), `votes`, `ngrams`, `frequency`, `confusions` or `confidence`. The constants only
bring each feature to about unit size. A ranker takes the features that its file names, so a new one needs a refit.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from homoglyph.books.detect.adaptation import Floats, Indices, adapt, distances, log_variance
from homoglyph.books.detect.candidates import book_candidates, distinct
from homoglyph.books.detect.ngrams import NgramCounts, Tally
from homoglyph.books.detect.observations import UNREAD, Observations
from homoglyph.books.detect.settings import CANDIDATES, PRIORS
from homoglyph.text.scripts import tiers

_BLOCK = 2048  # glyphs
Columns = dict[str, NDArray[Any]]


class Labelling(NamedTuple):
    """For each glyph, the character that it is now taken for and how surely."""

    labels: Indices
    weights: Floats


class Features(NamedTuple):
    """For N glyphs. The first candidate is the reading; `real` is False for padding.

    Each feature of `for_candidate` is N x candidates, and each of `about_glyph` has N values.
    """

    candidates: Indices
    real: NDArray[np.bool_]
    for_candidate: Columns
    about_glyph: Columns


class _Block(NamedTuple):
    """`own` is the weight that each glyph has in each candidate's class, and `others` the rest of that class's."""

    glyphs: NDArray[np.intp]
    read: Indices
    candidates: Indices
    real: NDArray[np.bool_]
    own: Floats
    others: Floats


def stacked(columns: Columns, names: Iterable[str]) -> Floats:
    """These features, along a new last axis."""
    return np.stack([columns[name] for name in names], -1, dtype=np.float32)


def _lead(scores: Floats, real: NDArray[np.bool_], scale: float) -> Floats:
    """Each candidate's lead over the best of the others, compressed."""
    ranked = np.sort(np.where(real, scores, np.float32(-1e3)), axis=1)
    best_other = np.where(scores >= ranked[:, -1:], ranked[:, -2:-1], ranked[:, -1:])
    return np.arcsinh((scores - best_other).clip(-2, 2) * scale)


class FeatureExtractor:
    """The metric, the classes and the counts that one labelling of the whole book gives."""

    def __init__(self, book: Observations, labelling: Labelling, workers: int | None = 1) -> None:
        self._book, self._labelling = book, labelling
        labels, weights = labelling
        size = len(book.alphabet)
        self._metric, self._classes = adapt(book.vectors, labels, weights, book.prototypes)
        self._points = self._metric.of_glyphs(book.vectors)
        self._from_book = book_candidates(self._points, self._metric, self._classes, 4, workers)

        text, sure = book.text.copy(), np.full(len(book.text), PRIORS.unjudged, np.float32)
        text[book.places], sure[book.places] = labels, weights
        self._ngrams = NgramCounts(book.family[text], sure, size)
        self._confusions = Tally.of(book.read.astype(np.int64) * size + labels, weights)

        self._unsure = np.nan_to_num(1 - book.confidence, nan=0.0)
        self._unsure_rank = np.searchsorted(np.sort(self._unsure), self._unsure).astype(np.float32) / len(labels)
        self._class_unsure = np.bincount(labels, weights * self._unsure_rank, size).astype(np.float32)
        self._class_read = np.bincount(labels, weights * (labels == book.read), size).astype(np.float32)
        # The book's usual distance from a glyph to its class; blocks are sampled so that long books stay cheap.
        sample = np.arange(0, len(labels), len(labels) // 3000 + 1)
        found = self._distances(sample, labels[sample, None], self._pooled(sample))[:, :, 0]
        self._usual = (np.log(found + 1e-6) @ weights[sample] / (weights[sample].sum() + 1)).astype(np.float32)
        soundness = np.float32(((weights * (labels == book.read)).sum() + 8) / ((book.read != UNREAD).sum() + 10))
        length = np.log10(np.clip(len(labels), 30, 10_000)) - 3
        # Type keeps close to the fonts and a carver's hand does not, so a departure from them means more in print.
        # And some engines are unsure of everything, right or wrong.
        self._about_book = {
            "book.soundness": 4 * (soundness - 0.8),
            "book.usual_cosine": 8 * (book.usual_cosine - 0.78),
            "book.length": length,
            "confidence.book": 3 * float(self._unsure.mean()),
        }

    def blocks(self) -> list[NDArray[np.intp]]:
        """All the glyphs, in blocks small enough to `extract`."""
        return np.split(np.arange(len(self._points)), range(_BLOCK, len(self._points), _BLOCK))

    def extract(self, glyphs: NDArray[np.intp]) -> Features:
        book, (labels, weights) = self._book, self._labelling
        read, (candidates, real) = book.read[glyphs, None], distinct(self._proposed(glyphs), CANDIDATES.per_glyph)
        prototypes = book.prototypes[candidates]
        likeness = (prototypes @ prototypes[:, 0, :, None])[:, :, 0]
        # A rare twin of the character read is most likely a form of it that no table lists.
        is_twin = (likeness > CANDIDATES.twin) & (tiers(book.alphabet[candidates]) > 2) & (candidates != read)
        real &= (candidates != UNREAD) & ~is_twin
        own = weights[glyphs, None] * (candidates == labels[glyphs, None])
        block = _Block(glyphs, read, candidates, real, own, np.maximum(self._classes.weight[candidates] - own, 0))

        for_candidate: Columns = {
            "reading.same": candidates == read,
            "reading.form": book.are_forms(candidates, read),
            "reading.likeness": 2 * likeness,
        }
        about_glyph = {name: np.full(len(glyphs), figure) for name, figure in self._about_book.items()}
        about_glyph["reading.none"] = read[:, 0] == UNREAD
        for each, about in (self._ink(block, prototypes), self._votes(block), self._text(block), self._engine(block)):
            for_candidate |= each
            about_glyph |= about
        return Features(candidates, real, for_candidate, about_glyph)

    def _proposed(self, glyphs: NDArray[np.intp]) -> Indices:
        """Candidates from every source, the likeliest sources first. Some repeat."""
        book, labels = self._book, self._labelling.labels
        near, seen, fonts = labels[book.graph.indices[glyphs, :3]], self._from_book[glyphs], book.from_fonts[glyphs]
        first = book.read[glyphs, None], labels[glyphs, None], seen[:, :2], fonts[:, :2], near[:, :1], fonts[:, -1:]
        return np.hstack([*first, seen[:, 2:3], fonts[:, 2:3], near[:, 1:], seen[:, 3:], fonts[:, 3:]])

    def _ink(self, block: _Block, prototypes: Floats) -> tuple[Columns, Columns]:
        glyphs, read, candidates, real, own, others = block
        found = np.log(self._distances(glyphs, candidates, self._pooled(glyphs)) + 1e-6)
        to_class, to_font, pool_to_font, pool_to_class = found - self._usual[:, None, None]
        variance = log_variance(others, self._metric.spread)
        cosine = (prototypes @ self._book.vectors[glyphs, :, None])[:, :, 0]
        leads = {
            "class.lead": _lead(-to_class - variance, real, 10),
            "font.lead": _lead(-to_font, real, 10),
            "cluster.font_lead": _lead(-pool_to_font, real, 10),
        }
        for_candidate = leads | {
            "font.distance": to_font.clip(-1.5, 2.5),
            "font.cosine": 3 * (cosine - 0.6),
            "font.cosine_lead": _lead(cosine, real, 12),
            "class.distance": to_class.clip(-1.5, 2.5),
            "class.variance": variance,
            "class.size": np.log1p(others) / 2,
            "class.exists": np.minimum(others, 1),
            "class.read_so": np.minimum(self._class_read[candidates] - own * (candidates == read), 2).clip(0) / 2,
            # A cluster that stands apart from the rest of its reading is likely another character.
            "cluster.class_distance": pool_to_class.clip(-2, 3) / 2,
            "cluster.class_lead": _lead(-pool_to_class - variance, real, 4),
        }
        about_glyph = {f"{name}_of_reading": lead[:, 0] * real[:, 0] for name, lead in leads.items()}
        return for_candidate, about_glyph | {"class.nearest": np.where(real, to_class, 9).min(axis=1).clip(-1.5, 2.5)}

    def _votes(self, block: _Block) -> tuple[Columns, Columns]:
        book, (labels, weights), glyphs = self._book, self._labelling, block.glyphs
        near, cosines, affinity = book.graph.indices[glyphs], book.graph.cosines[glyphs], book.affinity[glyphs]
        backing = book.family[labels[near]][:, None, :] == book.family[block.candidates][:, :, None]
        votes, total = backing * (affinity * weights[near])[:, None, :], affinity.sum(axis=1)
        behind = np.minimum(cosines[:, :1] - cosines, np.float32(0.3))
        for_candidate = {
            "votes.share": votes.sum(axis=2) / (total[:, None] + 0.5),
            "votes.strongest": votes.max(axis=2),
            "votes.behind_nearest": 8 * np.where(backing, behind[:, None, :], np.float32(0.3)).min(axis=2),
        }
        return for_candidate, {
            "votes.total": np.log1p(total),
            "votes.same_reading": (affinity * (book.read[near] == block.read)).sum(axis=1) / (total + 0.5),
            "confidence.neighbours": 2 * (affinity * self._unsure[near]).sum(axis=1) / (total + 0.5),
        }

    def _text(self, block: _Block) -> tuple[Columns, Columns]:
        book, familiar = self._book, self._book.familiarity[block.candidates]
        found = self._ngrams.evidence(book.places[block.glyphs], book.family[block.candidates], np.exp(familiar))
        alone = {"frequency.in_book": (found.pop("frequency") + 8) / 3, "frequency.of_its_kind": (familiar + 3) / 3}
        return alone | {f"ngrams.{name}": values / 2 for name, values in found.items()}, {}

    def _engine(self, block: _Block) -> tuple[Columns, Columns]:
        """What the engine confuses in this book, and how sure it was."""
        book, (labels, weights), (glyphs, read, candidates, _, own, others) = self._book, self._labelling, block
        keys, rank = read.astype(np.int64) * len(book.alphabet), self._unsure_rank[glyphs]
        confused = self._confusions.without(keys + candidates, keys[:, 0] + labels[glyphs], weights[glyphs])
        for_candidate = {
            "confusions.count": np.log1p(confused) / 2,
            "confusions.rate": np.log((confused + 0.1) / (others + 1)) / 3,
            "confidence.class": (self._class_unsure[candidates] - own * rank[:, None] + 0.5) / (others + 1),
        }
        known, unsure = ~np.isnan(book.confidence[glyphs]) & (read[:, 0] != UNREAD), self._unsure[glyphs]
        doubt = {"given": 1, "log_doubt": np.log(unsure + 0.002) / 3 + 1, "doubt": 2 * unsure, "rank": rank}
        scopes = {"glyph": known & ~book.shared[glyphs], "line": known & book.shared[glyphs]}
        return for_candidate, {f"confidence.{a}_{b}": doubt[b] * scopes[a] for a in scopes for b in doubt}

    def _pooled(self, glyphs: NDArray[np.intp]) -> Floats:
        """Each glyph averaged with its close neighbours. Their noise cancels, so a cluster misread whole shows."""
        near, affinity = self._book.graph.indices[glyphs].clip(0), self._book.affinity[glyphs]
        starts = np.arange(0, near.size + 1, near.shape[1])
        edges = csr_array((affinity.ravel(), near.ravel(), starts), shape=(len(glyphs), len(self._points)))
        return (edges @ self._points + self._points[glyphs]) / (affinity.sum(axis=1, keepdims=True) + 1)

    def _distances(self, glyphs: NDArray[np.intp], candidates: Indices, pooled: Floats) -> Floats:
        (labels, weights), classes = self._labelling, self._classes
        own = weights[glyphs, None] * (candidates == labels[glyphs, None])
        columns = classes.expected, classes.weight, classes.departure, self._metric.spread
        return distances(self._points[glyphs], pooled, np.ascontiguousarray(candidates), own, *columns)
