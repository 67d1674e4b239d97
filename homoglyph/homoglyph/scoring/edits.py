"""The edits of a shortest alignment, for texts of any length.

The alignment routine fills a whole table, which suits lines. Longer texts are first cut into windows at points
on one shortest alignment, which RapidFuzz finds in little memory; any such cuts leave the total as short.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from homoglyph.errors import HomoglyphError
from homoglyph.kernels import kernel
from homoglyph.matching.align import DELETED, INSERTED, PAIRED, Codes, PairCost, Positions, align
from homoglyph.scoring.likeness import GAP_COST
from homoglyph.scoring.symbols import Texts
from homoglyph.text.scripts import from_code_points

MAX_LENGTH = 2_000_000
NOTHING = -1
_WHOLE_CELLS = 50 * 50
_ANCHOR = 4  # so many matches in a row hold every shortest alignment, unless the text repeats itself
_WINDOW = 32


class Edits(NamedTuple):
    """Edit k is in text `item[k]`, at positions `i[k]` of the truth and `j[k]` of the reading.

    `truth` and `read` are the symbols there, or `NOTHING` for the missing side.
    """

    item: Positions
    i: Positions
    j: Positions
    truth: Codes
    read: Codes

    def where(self, chosen: NDArray[np.bool_] | Positions) -> "Edits":
        return Edits(self.item[chosen], self.i[chosen], self.j[chosen], self.truth[chosen], self.read[chosen])

    def replacing(self, items: NDArray[np.bool_], others: "Edits") -> "Edits":
        """With the edits of `others` in place of its own, in the texts marked in `items`."""
        parts: Iterator[Any] = zip(self.where(~items[self.item]), others.where(items[others.item]), strict=True)
        joined = Edits._make(np.concatenate(pair) for pair in parts)
        return joined.where(np.argsort(joined.item, kind="stable"))


def find_edits(
    truth: Texts, reading: Texts, costs: PairCost, *, items: Positions | None = None, classes: Codes | None = None
) -> Edits:
    """The edits of each of `items`, by default all, in order. A pairing that costs nothing is no edit.

    `classes` gives one number to symbols that may pair for nothing.
    """
    a, b = truth.symbols, reading.symbols
    items = np.arange(len(truth.spans)) if items is None else items
    spans = np.hstack([truth.spans[items], reading.spans[items]])
    if (spans[:, 1::2] - spans[:, ::2]).max(initial=0) > MAX_LENGTH:
        raise HomoglyphError(f"A text may hold {MAX_LENGTH:,} characters at most. Score it in pages or chapters.")
    trim_equal_ends(a, b, spans)
    long = (spans[:, 1] - spans[:, 0]) * (spans[:, 3] - spans[:, 2]) > _WHOLE_CELLS
    if long.any():
        keys = [from_code_points(side if classes is None else classes[side]) for side in (a, b)]
        rows = zip(items[long].tolist(), spans[long].tolist(), strict=True)
        cut = [(item, i0, i1, j0, j1) for item, span in rows for (i0, j0), (i1, j1) in pairwise(_cuts(keys, *span))]
        windows = np.vstack([np.column_stack([items, spans])[~long], cut])
        windows = windows[np.argsort(windows[:, 0], kind="stable")]
        items, spans = windows[:, 0], np.ascontiguousarray(windows[:, 1:])
        trim_equal_ends(a, b, spans)

    steps = align(a, b, costs, deletion=GAP_COST, insertion=GAP_COST, spans=spans)
    was = np.where(steps.move == INSERTED, NOTHING, np.append(a, np.int32(NOTHING))[steps.i])
    now = np.where(steps.move == DELETED, NOTHING, np.append(b, np.int32(NOTHING))[steps.j])
    differs = was != now
    if classes is not None:
        paired = differs & (steps.move == PAIRED)
        differs[paired] = costs(was[paired], now[paired]) > 0
    return Edits(items[steps.pair], steps.i, steps.j, was, now).where(differs)


def _cuts(keys: list[str], a0: int, a1: int, b0: int, b1: int) -> Iterator[tuple[int, int]]:
    """Points on a shortest alignment, from its start to its end, never far apart and where possible between matches."""
    # The hint makes RapidFuzz search a band that widens as needed, in place of the whole table.
    edits: list[Any] = Levenshtein.editops(keys[0][a0:a1], keys[1][b0:b1], score_hint=64).as_list()
    yield a0, b0
    matched_from = waiting = 0
    for move, i, j in [*edits, ("end", a1 - a0, b1 - b0)]:
        if i - matched_from >= _ANCHOR or waiting == _WINDOW:
            for back in range((i - matched_from - _ANCHOR) // _WINDOW * _WINDOW, 0, -_WINDOW):
                yield a0 + i - back, b0 + j - back
            yield a0 + i, b0 + j
            waiting = 0
        matched_from = i + (move != "insert")
        waiting += 1
    yield a1, b1


@kernel
def trim_equal_ends(a: Codes, b: Codes, spans: Positions) -> None:
    """Shrink each (a0, a1, b0, b1) past the symbols that both sides start with, then past those they end with."""
    for k in range(len(spans)):
        a0, a1, b0, b1 = spans[k, 0], spans[k, 1], spans[k, 2], spans[k, 3]
        while a0 < a1 and b0 < b1 and a[a0] == b[b0]:
            a0, b0 = a0 + 1, b0 + 1
        while a0 < a1 and b0 < b1 and a[a1 - 1] == b[b1 - 1]:
            a1, b1 = a1 - 1, b1 - 1
        spans[k, 0], spans[k, 1], spans[k, 2], spans[k, 3] = a0, a1, b0, b1


def edit_lines(edits: Edits, truth: Texts, reading: Texts) -> Positions:
    """The truth's line that each edit is charged to.

    Symbols inserted between two lines go to the earlier one if the reading has them on the same line as its end.
    """
    start, end = truth.spans[edits.item].T
    inserted = edits.truth == NOTHING
    goes_on = np.append(False, inserted[:-1] & (np.diff(edits.i) == 0) & (np.diff(edits.item) == 0))
    run_start = edits.j[np.maximum.accumulate(np.where(goes_on, 0, np.arange(len(inserted))))]
    read_line = np.append(reading.line, -1)
    trails = (read_line[edits.j] == read_line[run_start - 1]) | (edits.i == end)
    place = edits.i - (inserted & trails & (edits.i > start))
    return np.where(start == end, truth.first_line[edits.item], np.append(truth.line, 0)[place])
