"""The table that a workbook's sheets hold, whatever the workbook's format."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any

import pyarrow as pa

from homoglyph.formats.limits import MAX_COLUMNS, MAX_SHEET_CELLS, MAX_SHEET_ROWS, check_limit
from homoglyph.formats.tables.cells import typed_array
from homoglyph.formats.tables.headers import SEARCHED_ROWS, Header, filled, find_header, names_found, plain_name

log = logging.getLogger("homoglyph")

Row = list[Any]


@dataclass(frozen=True)
class Sheet:
    """`merged` holds each merged cell's rows and first column, counted from 0. A hidden sheet is given no rows."""

    name: str
    rows: list[Row]
    merged: Sequence[tuple[range, int]] = ()
    hidden: bool = False


@dataclass(frozen=True)
class SheetTable:
    sheet: str
    header: Header
    rows: list[Row]


def rows_of(cells: Iterable[tuple[int, int, Any]], path: Path) -> list[Row]:
    """The rows that hold these (row, column, value) cells, with None in the gaps."""
    rows: list[Row] = []
    width = 0
    for row, column, value in cells:
        if row >= len(rows) or column >= width:
            width = max(width, column + 1)
            check_limit(path, row + 1, MAX_SHEET_ROWS, "rows")
            check_limit(path, width, MAX_COLUMNS, "columns")
            check_limit(path, max(row + 1, len(rows)) * width, MAX_SHEET_CELLS, "cells in a sheet")
            rows += ([] for _ in range(row + 1 - len(rows)))
        rows[row] += [None] * (column + 1 - len(rows[row]))
        rows[row][column] = value
    return rows


def as_texts(row: Row) -> list[str]:
    return ["" if value is None else str(value) for value in row]


def find_tables(sheets: Sequence[Sheet], wanted: Sequence[str], path: Path) -> list[SheetTable]:
    """The first sheet that has most of `wanted`, and every sheet like it.

    Each sheet that is left is logged; as an error if it has those columns too, since it may be the one that was meant.
    """
    for sheet in sheets:
        if sheet.hidden:
            log.warning(f"Did not read the hidden sheet {sheet.name!r} of {path}.")
    tables = [_table(sheet, wanted) for sheet in sheets if sheet.rows]
    if not tables:
        return []
    first = max(tables, key=lambda table: names_found(table.header.names, wanted))
    needed = [name for name in wanted if names_found(first.header.names, [name])]
    read = []
    for table in tables:
        left = f"Did not read the sheet {table.sheet!r} of {path}"
        if names_found(table.header.names, needed) < names_found(first.header.names, needed):
            log.warning(f"{left}, which lacks a column that is needed.")
        elif table is first or _alike(table.header.names, first.header.names):
            read.append(table)
        else:
            log.error(f"{left}, whose header is unlike that of {first.sheet!r}. Hide the sheet that you do not mean.")
    if len(read) > 1:
        names = ", ".join(repr(table.sheet) for table in read)
        log.warning(f"Read the sheets {names} of {path} as one table. Hide a sheet to leave it out.")
    return read


def _alike(one: Sequence[str], other: Sequence[str]) -> bool:
    """Whether most names of each header are in the other. A sheet that explains the columns shares only one."""
    return 2 * names_found([name for name in one if name], other) > max(filled(one), filled(other))


def _table(sheet: Sheet, wanted: Sequence[str]) -> SheetTable:
    """A merged cell's value stands in each row that it covers and that has a value of its own."""
    top = [as_texts(row) for row in sheet.rows[:SEARCHED_ROWS]]
    header = find_header(top, wanted, [span for span, _ in sheet.merged])
    rows = list(sheet.rows)
    for span, column in sheet.merged:
        if header.height <= span.start < len(rows) and (value := rows[span.start][column : column + 1]):
            for number in range(span.start + 1, min(span.stop, len(rows))):
                if filled(as_texts(row := rows[number])):
                    rows[number] = row[:column] + [None] * (column - len(row)) + value + row[column + 1 :]
    return SheetTable(sheet.name, header, rows[header.height :])


def joined_columns(tables: Sequence[SheetTable]) -> tuple[list[str], list[pa.Array]]:
    """The names and columns of the tables, one table under another. Columns are matched by name."""
    columns: dict[tuple[str, int], tuple[str, Row]] = {}
    height = 0
    for table in tables:
        seen = Counter[str]()
        for name, cells in zip_longest(table.header.names, zip_longest(*table.rows), fillvalue=""):
            seen[key := plain_name(name)] += 1
            _, values = columns.setdefault((key, seen[key]), (name, []))
            values += [*[None] * (height - len(values)), *cells]
        height += len(table.rows)
    arrays = [typed_array(values + [None] * (height - len(values))) for _, values in columns.values()]
    return [name for name, _ in columns.values()], [a.fill_null("") if a.type == pa.string() else a for a in arrays]
