"""Groups of rows that links join."""

import numpy as np
from numpy.typing import NDArray


def first_of_group(count: int, rows: NDArray[np.integer], others: NDArray[np.integer]) -> NDArray[np.int64]:
    """For each of `count` rows, the first row that it is joined to, directly or through others."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    groups = connected_components(coo_array((np.ones(len(rows)), (rows, others)), (count, count)), directed=False)[1]
    return np.unique(groups, return_index=True)[1][groups]
