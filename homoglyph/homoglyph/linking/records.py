"""What a method is given, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from homoglyph.errors import HomoglyphError
from homoglyph.linking.channel import Channel

NONE = -1
MAX_CELL_LENGTH = 1000


@dataclass(frozen=True, eq=False)
class Records:
    """One table's linking columns, of equal length. Rows link only within a block; NONE is no block.

    The rows of a table are `in_order`, so that a ditto mark has a cell above it. Those of a list are not.
    """

    columns: Sequence[list[str]]
    blocks: NDArray[np.int64]
    in_order: bool = False

    @classmethod
    def of(cls, *columns: list[str]) -> "Records":
        return cls(columns, np.zeros(len(columns[0]), np.int64))

    def __len__(self) -> int:
        return len(self.blocks)

    def take(self, rows: NDArray[np.integer]) -> "Records":
        listed = rows.tolist()
        return Records([[column[row] for row in listed] for column in self.columns], self.blocks[rows])

    def within_limit(self, source: str) -> "Records":
        """These records, unless a cell is too long to be a name. `source` is named in the error."""
        for column in self.columns:
            if max(map(len, column), default=0) > MAX_CELL_LENGTH:
                row = next(row for row, cell in enumerate(column) if len(cell) > MAX_CELL_LENGTH)
                fault = f"{len(column[row]):,} characters, past the limit of {MAX_CELL_LENGTH:,}"
                raise HomoglyphError(f"{source}, row {row} (from 0): {fault}.")
        return self

    def joined(self, separator: str = " ") -> list[str]:
        return self.columns[0] if len(self.columns) == 1 else list(map(separator.join, zip(*self.columns, strict=True)))

    def cleaned(self, clean: Callable[[list[str]], list[str]] = list) -> "Records":
        """With `clean` applied to each column, and rows that are then blank put in block NONE."""
        records = replace(self, columns=[clean(column) for column in self.columns])
        blank = np.array([not text or text.isspace() for text in records.joined()], bool)
        return replace(records, blocks=np.where(blank, NONE, self.blocks))


@dataclass(frozen=True, eq=False)
class Ranking:
    """Left rows x top, best first, with index NONE and distance infinite where there is no candidate.

    `tied` is whether another right row scored the same. `probabilities` are for the very row; `key_probabilities` for
    any right row with its key. Only the calibrated method has those.
    """

    indices: NDArray[np.int64]
    distances: NDArray[np.float64]
    tied: NDArray[np.bool_]
    probabilities: NDArray[np.float64] | None = None
    key_probabilities: NDArray[np.float64] | None = None


@dataclass(frozen=True)
class Edit:
    """One step from a right name to a left one: `key` became `read`. Either may be empty, or two characters.

    A step that `spelling` names, such as "right to left", holds for the whole name, and has its legal forms if any.
    """

    key: str
    read: str
    cost: float
    spelling: str = ""


@dataclass(frozen=True)
class Reason:
    """What one column says of a link: its `weight` in nats, None for a blank or where there are none, and its steps."""

    weight: float | None
    edits: list[Edit]


@dataclass(frozen=True)
class Worth:
    """What was learned of a column: its kind, and how often partners agree in it, are close, or are independent."""

    kind: str
    agree: float
    close: float
    independent: float


@dataclass(frozen=True, eq=False)
class Clusters:
    """Per row: the `first` row of its cluster, the row that it `joined` or NONE, and the `probability` of its place."""

    first: NDArray[np.int64]
    joined: NDArray[np.int64]
    probability: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Linkage:
    """`reasons(left rows, right rows)` explains those links. The rest is the calibrated method's."""

    ranking: Ranking
    reasons: Callable[[NDArray[np.integer], NDArray[np.integer]], list[list[Reason]]]
    channel: Channel | None = None
    columns: Sequence[Worth] = ()


def rows_by_block(left: NDArray[np.int64], right: NDArray[np.int64]) -> list[tuple[NDArray[np.intp], NDArray[np.intp]]]:
    """The left and right rows, in order, of each block that both tables have."""
    shared = np.setdiff1d(np.intersect1d(left, right), [NONE])
    sides = []
    for blocks in (left, right):
        order = np.argsort(blocks, kind="stable")
        firsts, lasts = (np.searchsorted(blocks[order], shared, side) for side in ("left", "right"))
        sides.append([order[first:last] for first, last in zip(firsts, lasts, strict=True)])
    return list(zip(*sides, strict=True))


def equal_to_neighbour(scores: NDArray[np.floating]) -> NDArray[np.bool_]:
    """In sorted rows: the finite scores that equal the one before or after."""
    same = np.isclose(scores[:, 1:], scores[:, :-1], rtol=1e-6, atol=1e-9) & np.isfinite(scores[:, 1:])
    return np.pad(same, ((0, 0), (1, 0))) | np.pad(same, ((0, 0), (0, 1)))
