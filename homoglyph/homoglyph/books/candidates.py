"""The characters that a glyph might be: those of the book, and those of the fonts that the book never names."""

import numpy as np
from numpy.typing import NDArray

from homoglyph.books.metric import Classes, Floats, Indices, Metric
from homoglyph.glyphs.neighbours import nearest

_SHARPNESS = 0.2  # the likelihood treats 128 correlated dimensions as independent, so it is tempered against a prior


def font_candidates(points: Floats, metric: Metric, prototypes: Floats, prior: Floats, top: int) -> Indices:
    """For each point in adapted coordinates, the rows of the `top` likeliest `prototypes`, given their log `prior`."""
    if not len(points):
        return np.empty((0, top), np.int32)
    scale = 1 / np.sqrt(1 + metric.spread)
    table = np.empty((len(prototypes), prototypes.shape[1] + 1), np.float32)
    table[:, :-1] = metric.of_fonts(prototypes) * scale
    table[:, -1] = prior / _SHARPNESS - 0.5 * np.einsum("ij,ij->i", table[:, :-1], table[:, :-1])
    rows = nearest(np.hstack([points * scale, np.ones((len(points), 1), np.float32)]), table, top)[1]
    return np.pad(rows, ((0, 0), (0, top - rows.shape[1])), "edge").astype(np.int32)


def book_candidates(points: Floats, metric: Metric, classes: Classes, top: int) -> Indices:
    """For each point, the `top` likeliest of the characters that have glyphs in the book."""
    used = np.flatnonzero(classes.weight > 0.02) if classes.weight.max() > 0.02 else np.arange(1)
    means, variances = Classes(classes.expected[used], classes.weight[used], classes.departure[used]).posterior(
        metric.spread
    )
    constant = np.log(classes.weight[used] + 0.1) / _SHARPNESS - 0.5 * (means**2 / variances + np.log(variances)).sum(1)
    table = np.hstack([means / variances, -0.5 / variances, constant[:, None]])
    found = []
    for block in np.split(points, range(20_000, len(points), 20_000)):
        found.append(nearest(np.hstack([block, block**2, np.ones((len(block), 1), np.float32)]), table, top)[1])
    rows = np.concatenate(found)
    return used[np.pad(rows, ((0, 0), (0, top - rows.shape[1])), "edge")].astype(np.int32)


def distinct(proposed: Indices, most: int) -> tuple[Indices, NDArray[np.bool_]]:
    """The first `most` different entries of each row, and which of those are real rather than padding."""
    repeated = np.zeros(proposed.shape, bool)
    for column in range(1, proposed.shape[1]):
        repeated[:, column] = (proposed[:, :column] == proposed[:, column, None]).any(axis=1)
    order = np.argsort(repeated, axis=1, kind="stable")[:, :most]
    return np.take_along_axis(proposed, order, axis=1), ~np.take_along_axis(repeated, order, axis=1)
