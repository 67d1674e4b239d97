"""Every character of a reading, and every glyph that it missed, as the columns of one table."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray


class State(IntEnum):
    GLYPH = 0  # on ink that the encoder can judge
    MARK = 1  # punctuation, a digit or a Latin letter: context for its neighbours, but not judged
    NO_INK = 2  # read, between characters that were found, with no ink left for it
    LOST = 3  # not found on the page, in a stretch too badly read to say that it is not there
    SKIPPED = 4  # a space, or part of a page that could not be checked


@dataclass(frozen=True, eq=False)
class GlyphTable:
    """Entries are in reading order.

    `row` and `offset` (in code points) place an entry in the reading. An unread glyph goes just before that place,
    and has row -1 if it belongs to no line; `boxed` says whether that row's box holds it. `box` is in the reading's
    pixels, and `scan_box` in those of the page's scan. `confidence` is NaN where the reader gave none, and
    `shared` where one figure covers several characters. `vector` is zero unless the state is GLYPH.
    """

    page: NDArray[np.int32]
    line: NDArray[np.object_]
    row: NDArray[np.int32]
    offset: NDArray[np.int32]
    boxed: NDArray[np.bool_]
    text: NDArray[np.object_]
    state: NDArray[np.int8]
    box: NDArray[np.int32]
    scan_box: NDArray[np.int32]
    confidence: NDArray[np.float32]
    shared: NDArray[np.bool_]
    vector: NDArray[np.float32]

    def __len__(self) -> int:
        return len(self.page)

    def take(self, entries: NDArray[np.intp]) -> "GlyphTable":
        return GlyphTable(*(getattr(self, column.name)[entries] for column in fields(self)))

    @classmethod
    def joined(cls, parts: Sequence["GlyphTable"]) -> "GlyphTable":
        return cls(*(np.concatenate([getattr(part, column.name) for part in parts]) for column in fields(cls)))

    def on_page(self, page: int) -> NDArray[np.intp]:
        return np.arange(*np.searchsorted(self.page, np.array([page, page + 1], self.page.dtype)))

    def input_order(self) -> NDArray[np.intp]:
        """The entries as the reading lists them; then the unread glyphs that belong to no line."""
        last = np.iinfo(np.int32).max
        return np.lexsort((self.text != "", self.offset, np.where(self.row < 0, last, self.row)))
