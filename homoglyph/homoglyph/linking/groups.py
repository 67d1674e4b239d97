"""Groups of rows that links join."""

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
