"""Two problems on the graph of links: its connected groups, and its best assignment."""

import numpy as np
from numpy.typing import NDArray


def first_of_group(count: int, rows: NDArray[np.integer], others: NDArray[np.integer]) -> NDArray[np.int64]:
    """For each of `count` rows, the first row that it is joined to, directly or through others."""
    firsts = np.arange(count)
    # scipy's connected components would do, but importing them takes longer than a small link.
    while (firsts[rows] != firsts[others]).any():
        ends = firsts[rows], firsts[others]
        np.minimum.at(firsts, np.maximum(*ends), np.minimum(*ends))
        while (firsts[firsts] != firsts).any():
            firsts = firsts[firsts]
    return firsts


def cheapest_assignment(
    keys: NDArray[np.integer], costs: NDArray[np.floating], passing: NDArray[np.floating]
) -> NDArray[np.bool_]:
    """Which candidates (rows x candidates) to take, one a row and each key once. A row may pass, at its own cost."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    allowed, rows = np.isfinite(costs), np.arange(len(keys))
    # Whole numbers, since the solver can cycle on rounding error; and none is zero, which would mean no edge.
    weights = np.rint(1e4 * np.concatenate([costs[allowed].clip(min=0), passing]).astype(np.float64)) + 1
    edges = np.concatenate([allowed.nonzero()[0], rows]), np.concatenate([keys[allowed], keys.max() + 1 + rows])
    return allowed & (keys == min_weight_full_bipartite_matching(csr_array((weights, edges)))[1][:, None])
