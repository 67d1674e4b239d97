import os
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from homoglyph.glyphs import nearest as module
from homoglyph.glyphs.nearest import nearest


@pytest.mark.parametrize("seed", range(20))
def test_nearest_agrees_with_sorting_all_pairs(seed, monkeypatch):
    monkeypatch.setattr(module, "_SCORES_AT_ONCE", 100)
    rng = np.random.default_rng(seed)
    queries, vectors = (rng.integers(-3, 4, (rng.integers(200), 5)).astype(np.float32) for _ in range(2))
    top, products = rng.choice([1, 4, 7, 16, 300]), queries @ vectors.T
    scores, rows = nearest(queries, vectors, top, workers=1 + seed % 2)
    assert np.array_equal(scores, -np.sort(-products, axis=1)[:, :top])
    assert np.array_equal(scores, np.take_along_axis(products, rows, axis=1))
    assert all(len(set(row)) == len(row) for row in rows.tolist())


def test_a_gpus_resources_are_made_once_and_it_is_asked_only_what_it_can_do(monkeypatch):
    """With a stand-in for faiss-gpu."""
    made, asked = [], []
    faiss = SimpleNamespace(
        StandardGpuResources=lambda: made.append(1),
        knn_gpu=lambda resources, queries, vectors, top, metric: asked.append(top),
        METRIC_INNER_PRODUCT=0,
    )
    monkeypatch.setitem(sys.modules, "faiss", faiss)
    monkeypatch.setattr(module, "gpu_count", lambda: 1)
    monkeypatch.setattr(module, "_FEWEST_FOR_GPU", 1)
    monkeypatch.setattr(module, "_gpu", module.cache(module._gpu.__wrapped__))
    vectors = np.ones((3000, 2), np.float32)
    for top in (5, 2048):
        nearest(vectors[:1], vectors, top)
    assert nearest(vectors[:1], vectors, 2049)[1].shape == (1, 2049)
    with monkeypatch.context() as forked:
        forked.setattr(os, "getpid", lambda: -1)
        assert nearest(vectors[:1], vectors, 6)[1].shape == (1, 6)
    assert (made, asked) == ([1], [5, 2048])
