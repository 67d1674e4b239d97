"""Laying a column's glyphs out as a row, for engines that were taught rows only."""

from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

# Against ink on the cut, which runs from 0 to 1: what it costs for a cell to be wholly the wrong height.
_SHAPE_COST = 1.0
_PITCH = 1.25  # from glyph to glyph, in widths of the ink


def column_to_row(column: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The column cut into near-square cells through as little ink as possible, with the cells set side by side."""
    ink = cv2.threshold(column, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    rows = np.flatnonzero(ink.any(axis=1))
    if not 0 < ink.mean() < 1:
        return np.rot90(column)
    # Specks in the margin must not widen the em.
    left, right = np.quantile(np.nonzero(ink)[1], [0.01, 0.99])
    em = max(right - left + 1, 0.6 * column.shape[1])
    cuts = rows[0] + _cuts(ink[rows[0] : rows[-1] + 1].sum(axis=1) / em, _PITCH * em)
    band = slice(max(0, round(left - em / 8)), round(right + 1 + em / 8))
    cells = [column[top:bottom, band] for top, bottom in pairwise(cuts)]
    height, paper = max(column.shape[1], *map(len, cells)), int(np.median(column[ink == 0]))
    spare = [height - len(cell) for cell in cells]
    return np.hstack(
        [np.pad(c, ((s // 2, s - s // 2), (0, 0)), constant_values=paper) for c, s in zip(cells, spare, strict=True)]
    )


def _cuts(ink: NDArray[np.float64], pitch: float) -> NDArray[np.intp]:
    """The cheapest rows to cut at, from 0 to len(ink), by dynamic programming."""
    cost, previous = np.append(ink, 0.0), np.zeros(len(ink) + 1, np.intp)
    cost[0] = 0
    for end in range(1, len(cost)):
        starts = np.arange(max(0, end - round(1.5 * pitch) - 1), end)
        totals = cost[starts] + _SHAPE_COST * ((end - starts) / pitch - 1) ** 2
        previous[end] = starts[totals.argmin()]
        cost[end] += totals.min()
    cuts = [len(ink)]
    while cuts[-1]:
        cuts.append(previous[cuts[-1]])
    return np.array(cuts[::-1])
