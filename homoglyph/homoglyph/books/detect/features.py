"""The evidence for each candidate reading of each glyph, with the glyph left out of all that speaks about it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from homoglyph.books.detect.adaptation import Floats, Indices, adapt, distances, log_variance
from homoglyph.books.detect.candidates import book_candidates, distinct
from homoglyph.books.detect.ngrams import NgramCounts, Tally
from homoglyph.books.detect.observations import UNREAD, Observations
from homoglyph.text.scripts import tiers

CANDIDATES = 10
_TWIN = 0.85  # a cosine between prototypes
_BLOCK = 2048  # glyphs


class Labelling(NamedTuple):
    """For each glyph, the character that it is now taken for and how surely."""

    labels: Indices
    weights: Floats


class Features(NamedTuple):
    """For N glyphs. The first candidate is the reading; `real` is False for padding.

    `for_candidate` is N x CANDIDATES x features, and `about_glyph` N x features.
    """

    candidates: Indices
    real: NDArray[np.bool_]
    for_candidate: Floats
    about_glyph: Floats


class FeatureExtractor:
    """The metric, the classes and the counts that one labelling about the whole book gives."""

    def __init__(self, book: Observations, labelling: Labelling, workers: int | None = 1) -> None:
        self._book, self._labelling = book, labelling
        labels, weights = labelling
        size = len(book.alphabet)
        self._metric, self._classes = adapt(book.vectors, labels, weights, book.prototypes)
        self._points = self._metric.of_glyphs(book.vectors)
        self._from_book = book_candidates(self._points, self._metric, self._classes, 4, workers)

        text, sure = book.text.copy(), np.full(len(book.text), 0.8, np.float32)
        text[book.places], sure[book.places] = labels, weights
        self._context = NgramCounts(book.family[text], sure, size)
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
        self._about_book = 4 * (soundness - 0.8), 8 * (book.usual_cosine - 0.78), length, 3 * float(self._unsure.mean())

    def blocks(self) -> list[NDArray[np.intp]]:
        """All the glyphs, in blocks small enough to ask `about`."""
        return np.split(np.arange(len(self._points)), range(_BLOCK, len(self._points), _BLOCK))

    def about(self, glyphs: NDArray[np.intp]) -> Features:
        book, (labels, weights) = self._book, self._labelling
        read, near, affinity = book.read[glyphs, None], book.graph.indices[glyphs], book.affinity[glyphs]
        from_book, from_fonts = self._from_book[glyphs], book.from_fonts[glyphs]
        proposed = [
            read,
            labels[glyphs, None],
            from_book[:, :2],
            from_fonts[:, :2],
            labels[near[:, :1]],
            from_fonts[:, -1:],
        ]
        proposed += [from_book[:, 2:3], from_fonts[:, 2:3], labels[near[:, 1:3]], from_book[:, 3:], from_fonts[:, 3:]]
        candidates, real = distinct(np.hstack(proposed), CANDIDATES)
        prototypes = book.prototypes[candidates]
        likeness = (prototypes @ prototypes[:, 0, :, None])[:, :, 0]
        # A rare twin of the character read is most likely a form of it that no table lists, and no ink could tell.
        is_twin = (likeness > _TWIN) & (tiers(book.alphabet[candidates]) > 2) & (candidates != read)
        real &= (candidates != UNREAD) & ~is_twin

        def lead(scores: Floats, scale: float) -> Floats:
            """Each candidate's lead over the best of the others, compressed."""
            ranked = np.sort(np.where(real, scores, np.float32(-1e3)), axis=1)
            return np.arcsinh(
                np.maximum(scores - np.where(scores >= ranked[:, -1:], ranked[:, -2:-1], ranked[:, -1:]), -2).clip(
                    None, 2
                )
                * scale
            )

        own = weights[glyphs, None] * (candidates == labels[glyphs, None])
        others = np.maximum(self._classes.weight[candidates] - own, 0)
        found = np.log(self._distances(glyphs, candidates, self._pooled(glyphs)) + 1e-6)
        to_class, to_font, from_pool, pool_to_class = found - self._usual[:, None, None]
        variance = log_variance(others, self._metric.spread)
        cosine = (prototypes @ book.vectors[glyphs, :, None])[:, :, 0]

        family = book.family[candidates]
        backing = book.family[labels[near]][:, None, :] == family[:, :, None]
        votes = backing * (affinity * weights[near])[:, None, :]
        behind = np.minimum(book.graph.cosines[glyphs, :1] - book.graph.cosines[glyphs], np.float32(0.3))
        heard = affinity.sum(axis=1)
        size = len(book.alphabet)
        keys = read.astype(np.int64) * size
        confused = self._confusions.without(keys + candidates, keys[:, 0] + labels[glyphs], weights[glyphs])
        familiar = book.familiarity[candidates]
        frequency, *context = self._context.evidence(book.places[glyphs], family, np.exp(familiar))
        class_unsure = (self._class_unsure[candidates] - own * self._unsure_rank[glyphs, None] + 0.5) / (others + 1)
        class_read = self._class_read[candidates] - own * (candidates == read)
        by_class, by_font, by_pool = lead(-to_class - variance, 10), lead(-to_font, 10), lead(-from_pool, 10)
        for_candidate = [
            candidates == read,
            book.are_forms(candidates, read),
            *(by_class, by_font, by_pool, lead(cosine, 12)),
            *(to_class.clip(-1.5, 2.5), to_font.clip(-1.5, 2.5), variance, 3 * (cosine - 0.6)),
            # A cluster that stands apart from the rest of its reading is likely another character.
            pool_to_class.clip(-2, 3) / 2,
            lead(-pool_to_class - variance, 4),
            np.log1p(others) / 2,
            np.minimum(others, 1),
            np.minimum(class_read, 2).clip(0) / 2,
            class_unsure,
            (frequency + 8) / 3,
            (familiar + 3) / 3,
            *(part / 2 for part in context),
            votes.sum(axis=2) / (heard[:, None] + 0.5),
            votes.max(axis=2),
            8 * np.where(backing, behind[:, None, :], np.float32(0.3)).min(axis=2),
            2 * likeness,
            np.log1p(confused) / 2,
            np.log((confused + 0.1) / (others + 1)) / 3,
        ]
        same_reading = affinity * (book.read[near] == read)
        known, unsure = ~np.isnan(book.confidence[glyphs]) & (read[:, 0] != UNREAD), self._unsure[glyphs]
        doubt = [np.log(unsure + 0.002) / 3 + 1, 2 * unsure, self._unsure_rank[glyphs]]
        about_glyph = [
            read[:, 0] == UNREAD,
            *(part * (known & ~book.shared[glyphs]) for part in (1, *doubt)),
            *(part * (known & book.shared[glyphs]) for part in (1, *doubt)),
            *(part[:, 0] * real[:, 0] for part in (by_class, by_font, by_pool)),
            np.where(real, to_class, 9).min(axis=1).clip(-1.5, 2.5),
            np.log1p(heard),
            same_reading.sum(axis=1) / (heard + 0.5),
            2 * (affinity * self._unsure[near]).sum(axis=1) / (heard + 0.5),
            *(np.full(len(glyphs), figure) for figure in self._about_book),
        ]
        return Features(
            candidates, real, np.stack(for_candidate, 2, dtype=np.float32), np.stack(about_glyph, 1, dtype=np.float32)
        )

    def _pooled(self, glyphs: NDArray[np.intp]) -> Floats:
        """Each glyph averaged with its close neighbours. Their noise cancels, so a cluster misread whole shows."""
        near, affinity = self._book.graph.indices[glyphs].clip(0), self._book.affinity[glyphs]
        starts = np.arange(0, near.size + 1, near.shape[1])
        sums = (
            csr_array((affinity.ravel(), near.ravel(), starts), shape=(len(glyphs), len(self._points))) @ self._points
        )
        return (sums + self._points[glyphs]) / (affinity.sum(axis=1, keepdims=True) + 1)

    def _distances(self, glyphs: NDArray[np.intp], candidates: Indices, pooled: Floats) -> Floats:
        (labels, weights), classes = self._labelling, self._classes
        own = weights[glyphs, None] * (candidates == labels[glyphs, None])
        columns = classes.expected, classes.weight, classes.departure, self._metric.spread
        return distances(self._points[glyphs], pooled, np.ascontiguousarray(candidates), own, *columns)
