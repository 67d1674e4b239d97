"""Laying a column's glyphs out as a row, for engines that were taught rows only."""

from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from homoglyph.books.segment.first_cut import cut_by_shape
from homoglyph.books.segment.strips import Strip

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
    band = slice(max(0, round(left - em / 8)), round(right + 1 + em / 8))
    strip = Strip(True, 0, len(column), band.start, band.stop)
    boxes = [glyph.box for glyph in cut_by_shape([], strip, ink, _PITCH * em) if glyph.box]
    # Cells meet between the glyphs, so that no ink is lost, not even a stop that was passed over as dirt.
    cuts = rows[0], *((above.y1 + below.y0) // 2 for above, below in pairwise(boxes)), rows[-1] + 1
    cells = [column[top:bottom, band] for top, bottom in pairwise(cuts)]
    height, paper = max(column.shape[1], *map(len, cells)), int(np.median(column[ink == 0]))
    spare = [height - len(cell) for cell in cells]
    return np.hstack(
        [np.pad(c, ((s // 2, s - s // 2), (0, 0)), constant_values=paper) for c, s in zip(cells, spare, strict=True)]
    )
