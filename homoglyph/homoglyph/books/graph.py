"""Each glyph's nearest neighbours across the book."""

from typing import NamedTuple

import faiss
import numpy as np
from numpy.typing import NDArray

from homoglyph.glyphs.neighbours import nearest, on_gpu_if_any

NEIGHBOURS = 15
_MOST_FOR_EXACT = 6_000
_CELL = 150  # glyphs; cells of one size keep the time for each glyph nearly the same in a book of any length
_PROBES = 6


class Graph(NamedTuple):
    """N x NEIGHBOURS, nearest first and without the glyph itself. Where there are too few: index -1, cosine -1."""

    indices: NDArray[np.int32]
    cosines: NDArray[np.float32]

    @classmethod
    def empty(cls, count: int) -> "Graph":
        return cls(np.full((count, NEIGHBOURS), -1, np.int32), np.full((count, NEIGHBOURS), -1, np.float32))


def neighbour_graph(vectors: NDArray[np.float32]) -> Graph:
    """Exact for a short book. A long one is searched cell by cell, as all pairs would take quadratic time."""
    count, wanted = len(vectors), min(NEIGHBOURS + 1, len(vectors))
    cosines, indices = nearest(vectors, vectors, wanted) if count <= _MOST_FOR_EXACT else _by_cells(vectors, wanted)
    # Among identical printed glyphs, a glyph need not come first in its own list, or be in it at all.
    others = np.argsort(indices == np.arange(count)[:, None], axis=1, kind="stable")[:, : wanted - 1]
    graph = Graph.empty(count)
    graph.indices[:, : wanted - 1] = np.take_along_axis(indices, others, axis=1)
    graph.cosines[:, : wanted - 1] = np.take_along_axis(cosines, others, axis=1)
    graph.cosines[graph.indices < 0] = -1
    return graph


def _by_cells(vectors: NDArray[np.float32], top: int) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    index = faiss.index_factory(vectors.shape[1], f"IVF{len(vectors) // _CELL},Flat", faiss.METRIC_INNER_PRODUCT)
    index.nprobe = _PROBES
    index.cp.niter, index.cp.max_points_per_centroid, index.cp.min_points_per_centroid = 5, 30, 1
    index = on_gpu_if_any(index)
    index.train(vectors)
    index.add(vectors)
    return index.search(vectors, top)
