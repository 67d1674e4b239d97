"""A table's distinct records. Rows that differ only in encoding, width, spacing or shorthand are one record."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from homoglyph.linking.calibrated.normalisation import as_meant
from homoglyph.linking.records import NONE, Records
from homoglyph.matching.strings import starts_of


@dataclass(frozen=True, eq=False)
class Distinct:
    """`columns` and `blocks` are per record. `records[row]` is each row's record, NONE for a blank one.

    The rows of record `i`, in order, are `rows[starts[i]:starts[i + 1]]`.
    """

    columns: Sequence[list[str]]
    blocks: NDArray[np.int64]
    records: NDArray[np.int64]
    rows: NDArray[np.intp]
    starts: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.blocks)

    @property
    def copies(self) -> NDArray[np.int64]:
        return np.diff(self.starts)


def numbered(labels: Iterable[Hashable]) -> NDArray[np.int64]:
    """A number for each label, from 0, in the order in which they first appear."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(label, len(numbers)) for label in labels], np.int64)


def distinct(table: Records) -> Distinct:
    cleaned = table.cleaned(lambda column: as_meant(column, in_order=table.in_order))
    filled = np.flatnonzero(cleaned.blocks != NONE)
    texts = cleaned.take(filled).joined()
    records = np.full(len(table), NONE, np.int64)
    records[filled] = numbered(
        zip(texts, cleaned.blocks[filled].tolist(), strict=True) if table.blocks.any() else texts
    )
    rows, starts = filled[np.argsort(records[filled], kind="stable")], starts_of(np.bincount(records[filled]))
    firsts = cleaned.take(rows[starts[:-1]])
    return Distinct(firsts.columns, firsts.blocks, records, rows, starts)
