"""Each glyph's nearest neighbours across the book."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from homoglyph.books.detect.adaptation import sums_by
from homoglyph.books.detect.settings import NEIGHBOURS
from homoglyph.glyphs.nearest import Found, largest, nearest
from homoglyph.glyphs.space import unit
from homoglyph.kernels import threaded

_SAMPLE, _ROUNDS = 30, 5  # glyphs a cell, and rounds, of k-means


class Graph(NamedTuple):
    """N x neighbours, nearest first and without the glyph itself. Where there are too few: index -1, cosine -1."""

    indices: NDArray[np.int32]
    cosines: NDArray[np.float32]

    @classmethod
    def empty(cls, count: int) -> "Graph":
        shape = count, NEIGHBOURS.per_glyph
        return cls(np.full(shape, -1, np.int32), np.full(shape, -1, np.float32))


def neighbour_graph(vectors: NDArray[np.float32], workers: int | None = 1) -> Graph:
    """Exact for a short book. A long one is searched cell by cell, as all pairs would take quadratic time."""
    count, wanted = len(vectors), min(NEIGHBOURS.per_glyph + 1, len(vectors))
    exact = count <= NEIGHBOURS.most_for_exact
    cosines, indices = nearest(vectors, vectors, wanted, workers) if exact else _by_cells(vectors, wanted, workers)
    # Among identical printed glyphs, a glyph need not come first in its own list, or be in it at all.
    others = np.argsort(indices == np.arange(count)[:, None], axis=1, kind="stable")[:, : wanted - 1]
    graph = Graph.empty(count)
    graph.indices[:, : wanted - 1] = np.take_along_axis(indices, others, axis=1)
    graph.cosines[:, : wanted - 1] = np.take_along_axis(cosines, others, axis=1)
    graph.cosines[graph.indices < 0] = -1
    return graph


def _by_cells(vectors: NDArray[np.float32], top: int, workers: int | None) -> Found:
    """Inverted lists: a glyph belongs to the cell of its nearest centre, and is sought among those of the next few."""
    probed = nearest(vectors, _centres(vectors, workers), NEIGHBOURS.probes, workers)[1]
    cells = int(probed.max()) + 1
    members = _grouped(probed[:, 0], cells)
    askers = [found // NEIGHBOURS.probes for found in _grouped(probed.ravel(), cells)]
    searches = threaded(lambda cell: nearest(vectors[askers[cell]], vectors[members[cell]], top), range(cells), workers)
    cosines, indices = np.full((len(vectors), top), -np.inf, np.float32), np.full((len(vectors), top), -1, np.int64)
    for asking, own, (scores, rows) in zip(askers, members, searches, strict=True):
        both = np.hstack([indices[asking], own[rows]])
        cosines[asking], columns = largest(np.hstack([cosines[asking], scores]), top)
        indices[asking] = np.take_along_axis(both, columns, axis=1)
    return cosines, indices


def _centres(vectors: NDArray[np.float32], workers: int | None) -> NDArray[np.float32]:
    """Spherical k-means, seeded."""
    cells = len(vectors) // NEIGHBOURS.cell
    sample = vectors[np.random.default_rng(0).choice(len(vectors), cells * _SAMPLE, replace=False)]
    centres, ones = sample[:cells], np.ones(len(sample), np.float32)
    for _ in range(_ROUNDS):
        sums = sums_by(nearest(sample, centres, 1, workers)[1][:, 0].astype(np.int32), ones, sample, cells)
        centres = np.where(sums.any(axis=1, keepdims=True), unit(sums), centres)
    return centres


def _grouped(labels: NDArray[np.int64], count: int) -> list[NDArray[np.intp]]:
    """The positions of each label."""
    return np.split(np.argsort(labels, kind="stable"), np.bincount(labels, minlength=count).cumsum()[:-1])
