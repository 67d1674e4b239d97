"""From two tables to the table of their links."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from homoglyph.errors import HomoglyphError
from homoglyph.formats.tables.headers import find_column
from homoglyph.linking.calibrated.normalisation import plain
from homoglyph.linking.explanation import describe
from homoglyph.linking.frames import Frame, arrow_array
from homoglyph.linking.methods import accepted, link_records
from homoglyph.linking.records import NONE, Linkage, Records
from homoglyph.linking.settings import Settings

Columns = str | Sequence[Any] | None


@dataclass(frozen=True, eq=False)
class Side:
    """A table, the columns to link on, and those to block on."""

    frame: Frame
    on: Sequence[Any]
    block: Sequence[Any]


@dataclass(frozen=True, eq=False)
class Join:
    left: Side
    right: Side
    records: tuple[Records, Records]
    settings: Settings
    linkage: Linkage

    @property
    def links(self) -> NDArray[np.int64]:
        """Left rows x top: the right rows that pass the thresholds, or NONE."""
        return accepted(self.linkage.ranking, self.settings).indices

    def explanations(self, rows: NDArray[np.integer], keys: NDArray[np.integer]) -> list[str]:
        return [describe(reasons, self.left.on) for reasons in self.linkage.reasons(rows, keys)]


def listed(columns: Columns) -> list[Any]:
    return [] if columns is None else list(columns) if isinstance(columns, list | tuple) else [columns]


def paired_columns(kind: str, both: Columns, left: Columns, right: Columns) -> tuple[list[Any], list[Any]]:
    """The left and the right names of the columns given as, say, `on`, `left_on` and `right_on`."""
    if len(listed(left)) != len(listed(right)):
        raise HomoglyphError(f"Give as many left-{kind} as right-{kind} columns: they pair up in order.")
    if kind == "on" and not listed(both) + listed(left):
        raise HomoglyphError("Name the column to link on (--on, or --left-on and --right-on).")
    return listed(both) + listed(left), listed(both) + listed(right)


def records_of(*sides: Side) -> list[Records]:
    """Blocks are numbered alike across the sides. A row with a blank blocking cell is in none."""
    numbers: dict[tuple[str, ...], int] = {}
    found = []
    for side in sides:
        frame = side.frame
        columns = [
            Records.of(frame.texts(name)).within_limit(f"{frame.source}, column {name!r}").columns[0]
            for name in side.on
        ]
        if not len(frame):
            raise HomoglyphError(f"{frame.source} is empty: it has no rows.")
        labels = zip(*(plain(frame.texts(name)) for name in side.block), strict=True)
        blocks = [numbers.setdefault(label, len(numbers)) if all(label) else NONE for label in labels]
        found.append(
            Records(columns, np.array(blocks) if side.block else np.zeros(len(frame), np.int64), in_order=True)
        )
    return found


def kinds_of(kinds: Mapping[str, str] | None, *sides: Side) -> list[str | None]:
    """The kind that the user gave for each linking column, under its heading in any of the tables."""
    if not isinstance(kinds, Mapping | None):
        raise HomoglyphError(f"kinds must be a dict such as {{'founded': 'year'}}, not a {type(kinds).__name__}.")
    headings = [str(name) for side in sides for name in side.on]
    found: list[str | None] = [None] * len(sides[0].on)
    for name, kind in (kinds or {}).items():
        heading = find_column(list(dict.fromkeys(headings)), str(name), "The list of columns to link on")
        found[headings.index(heading) % len(found)] = str(kind).lower()
    return found


def join(left: Side, right: Side, settings: Settings) -> Join:
    if left.frame.library != right.frame.library:
        raise HomoglyphError(
            f"The left table is {left.frame.library} and the right {right.frame.library}. Convert one."
        )
    here, there = records_of(left, right)
    return Join(left, right, (here, there), settings, link_records(here, there, settings))


def unused_name(name: str, suffix: str, taken: Collection[Any]) -> str:
    while name in taken:
        name += suffix
    return name


def linked_table(joined: Join, *, explain: bool = False) -> Any:
    """A row for each link, and one for each left row that has none."""
    ranking, links, frame = joined.linkage.ranking, joined.links, joined.left.frame
    shown = links != NONE
    shown[~shown.any(axis=1), 0] = True
    rows, keys = shown.nonzero()[0].astype(np.int64), links[shown]
    found = keys != NONE
    probabilities = np.zeros(len(rows)) if ranking.probabilities is None else ranking.probabilities[shown]
    first = {"left_row": arrow_array(rows), "right_row": arrow_array(keys, found)}
    last = {
        "distance": arrow_array(ranking.distances[shown].round(6), found),
        "probability": arrow_array(probabilities.round(6), found & (ranking.probabilities is not None)),
        "tied": arrow_array(ranking.tied[shown] & found),
    }
    if explain:
        told = iter(joined.explanations(rows[found], keys[found]))
        last["explanation"] = arrow_array([next(told) if linked else "" for linked in found.tolist()])
    columns = {name: frame.column(array) for name, array in first.items()}
    clashes = {*first, *last} | (set(frame.names) & set(joined.right.frame.names))
    taken = {*clashes, *frame.names, *joined.right.frame.names}
    for side, picks, suffix in ((frame, rows, "_left"), (joined.right.frame, keys, "_right")):
        for name, column in side.take(picks).items():
            columns[unused_name(f"{name}{suffix}", suffix, {*taken, *columns}) if name in clashes else name] = column
    return frame.like(columns | {name: frame.column(array) for name, array in last.items()})


def with_columns(frame: Frame, columns: Mapping[str, pa.Array]) -> Any:
    """The table with more columns, whose names get underscores until they are new."""
    added = {unused_name(name, "_", frame.names): frame.column(array) for name, array in columns.items()}
    table = frame.like(frame.take(np.arange(len(frame))) | added)
    return table.set_axis(frame.native.index) if frame.library == "pandas" else table
