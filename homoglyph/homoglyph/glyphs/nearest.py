"""The nearest vectors by inner product: with NumPy, or on a GPU where the user has installed faiss-gpu.

faiss is not used on the processor. Its OpenMP threads spin for ever after a fork or under OMP_THREAD_LIMIT, and on
macOS clash with torch's.
"""

import os
import sys
import threading
from functools import cache
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from homoglyph.kernels import threaded

Found = tuple[NDArray[np.float32], NDArray[np.int64]]
_SCORES_AT_ONCE = 1 << 20  # 4 MB, which stays in the cache while the best are picked
_FEWEST_QUERIES = 64  # at a time; with fewer, reading the vectors costs more than multiplying them
_MOST_BY_PASSES = 6  # up to this many, a pass for each is quicker than partitioning
_MOST_ON_GPU = 2048  # faiss's limit on `top`
_FEWEST_FOR_GPU = 1 << 24  # pairs; fewer take milliseconds on the processor


class _Gpu(NamedTuple):
    resources: Any
    lock: threading.Lock  # the resources serve one thread at a time
    process: int  # CUDA does not survive a fork


@cache
def gpu_count() -> int:
    """The GPUs that faiss sees. faiss-gpu exists for Linux only, so elsewhere faiss is never imported."""
    if sys.platform != "linux" or find_spec("faiss") is None:
        return 0
    import faiss

    return faiss.get_num_gpus()


@cache
def _gpu() -> _Gpu | None:
    """Made once, since the resources reserve over a gigabyte."""
    if not gpu_count():
        return None
    import faiss

    return _Gpu(faiss.StandardGpuResources(), threading.Lock(), os.getpid())


def nearest(queries: NDArray[np.float32], vectors: NDArray[np.float32], top: int, workers: int | None = 1) -> Found:
    """The inner products and rows of each query's `top` nearest `vectors`, best first. Exact.

    More than one of `workers` helps only while BLAS is held to one thread.
    """
    top, pairs = min(top, len(vectors)), len(queries) * len(vectors)
    if not (top and pairs):
        return np.empty((len(queries), top), np.float32), np.empty((len(queries), top), np.int64)
    if pairs >= _FEWEST_FOR_GPU and top <= _MOST_ON_GPU and (gpu := _gpu()) and gpu.process == os.getpid():
        import faiss

        with gpu.lock:
            return faiss.knn_gpu(gpu.resources, queries, vectors, top, metric=faiss.METRIC_INNER_PRODUCT)
    step = max(_SCORES_AT_ONCE // len(vectors), _FEWEST_QUERIES)
    blocks = np.split(queries, range(step, len(queries), step))
    found = threaded(lambda block: largest(block @ vectors.T, top), blocks, workers if len(blocks) > 1 else 1)
    scores, rows = zip(*found, strict=True)
    return np.concatenate(scores), np.concatenate(rows)


def largest(scores: NDArray[np.float32], top: int) -> Found:
    """The `top` largest of each row and their columns, largest first. May overwrite `scores`."""
    if top > _MOST_BY_PASSES:
        columns = np.sort(np.argpartition(scores, -top, axis=1)[:, -top:], axis=1)
        order = np.argsort(-np.take_along_axis(scores, columns, axis=1), axis=1, kind="stable")
        columns = np.take_along_axis(columns, order, axis=1)
        return np.take_along_axis(scores, columns, axis=1), columns
    best, columns = np.empty((len(scores), top), np.float32), np.empty((len(scores), top), np.int64)
    rows = np.arange(len(scores))
    for rank in range(top):
        columns[:, rank] = scores.argmax(axis=1)
        best[:, rank] = scores[rows, columns[:, rank]]
        scores[rows, columns[:, rank]] = -np.inf
    return best, columns
