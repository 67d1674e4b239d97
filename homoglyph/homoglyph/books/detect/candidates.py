"""The characters that a glyph might be: those of the book, and those of the fonts that the book never names."""

import numpy as np
from numpy.typing import NDArray

from homoglyph.books.detect.adaptation import Classes, Floats, Indices, Metric
from homoglyph.books.detect.settings import CANDIDATES
from homoglyph.glyphs.nearest import nearest
from homoglyph.glyphs.space import GlyphSpace

_BLOCK = 30_000  # points copied at a time
_PROTOTYPES = 4096  # at a time; the whole table's floats would not stay in the cache


def font_candidates(
    vectors: Floats,
    metric: Metric,
    space: GlyphSpace,
    codes: NDArray[np.int32],
    prior: Floats,
    top: int,
    workers: int | None,
) -> NDArray[np.int32]:
    """For each glyph's vector, the `top` likeliest of `codes`. `prior` is a log chance for every code point."""
    points, scores, found = metric.of_glyphs(vectors), [], []
    for part in np.split(codes, range(_PROTOTYPES, len(codes), _PROTOTYPES)):
        centres = metric.of_fonts(space.vectors(part))
        own, rows = _likeliest(points, centres, 1 + metric.spread, prior[part], top, workers)
        scores.append(own)
        found.append(part[rows])
    best = np.argsort(-np.hstack(scores), axis=1, kind="stable")[:, :top]
    return _padded(np.take_along_axis(np.hstack(found), best, axis=1), top)


def book_candidates(points: Floats, metric: Metric, classes: Classes, top: int, workers: int | None) -> Indices:
    """For each point, the `top` likeliest of the characters that have glyphs in the book."""
    used = np.flatnonzero(classes.weight >= min(CANDIDATES.least_weight, classes.weight.max()))
    weight = classes.weight[used]
    centres = classes.expected[used] + classes.departure[used] * metric.spread / (1 + weight[:, None] * metric.spread)
    variance = 1 + metric.spread / (1 + 2 * metric.spread)  # that of a character seen twice stands for all
    _, rows = _likeliest(points, centres, variance, 0.5 * np.log(weight + 0.1), top, workers)
    return _padded(used[rows], top)


def _likeliest(
    points: Floats,
    centres: NDArray[np.floating],
    variance: NDArray[np.floating],
    prior: NDArray[np.floating],
    top: int,
    workers: int | None,
) -> tuple[Floats, NDArray[np.int64]]:
    """Scores and rows. A Gaussian's log density is an inner product, once one more axis carries its constant terms."""
    table = np.empty((len(centres), centres.shape[1] + 1), np.float32)
    np.divide(centres, variance, out=table[:, :-1])
    table[:, -1] = prior / CANDIDATES.sharpness - 0.5 * np.einsum("ij,ij->i", table[:, :-1], centres)
    parts = np.split(points, range(_BLOCK, len(points), _BLOCK))
    blocks = (np.pad(part, ((0, 0), (0, 1)), constant_values=1) for part in parts)
    scores, rows = zip(*(nearest(block, table, top, workers) for block in blocks), strict=True)
    return np.concatenate(scores), np.concatenate(rows)


def _padded(ranked: NDArray[np.integer], top: int) -> Indices:
    return np.pad(ranked, ((0, 0), (0, top - ranked.shape[1])), "edge").astype(np.int32)


def distinct(proposed: Indices, most: int) -> tuple[Indices, NDArray[np.bool_]]:
    """The first `most` different entries of each row, and which of those are real rather than padding."""
    repeated = np.zeros(proposed.shape, bool)
    for column in range(1, proposed.shape[1]):
        repeated[:, column] = (proposed[:, :column] == proposed[:, column, None]).any(axis=1)
    order = np.argsort(repeated, axis=1, kind="stable")[:, :most]
    return np.take_along_axis(proposed, order, axis=1), ~np.take_along_axis(repeated, order, axis=1)
