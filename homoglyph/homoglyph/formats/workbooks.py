"""Excel workbooks."""

import io
import re
import warnings
import zlib
from collections.abc import Sequence
from datetime import datetime, time
from itertools import zip_longest
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import pyarrow as pa

from homoglyph.errors import HomoglyphError
from homoglyph.formats.headers import SEARCHED_ROWS, find_header, names_found

MAX_ROWS, MAX_COLUMNS, MAX_CELL_LENGTH = 1_048_576, 16_384, 32_767
_EXACT_DIGITS = 15
_ESCAPED_CONTROL = re.compile("_x00([01][0-9A-F]|5F)_")
_DAMAGED = (
    BadZipFile,
    OSError,
    zlib.error,
    EOFError,
    LookupError,
    SyntaxError,
    TypeError,
    ValueError,
    NotImplementedError,
)


def read_workbook(path: Path, wanted: Sequence[str]) -> tuple[list[str], list[Sequence[Any]]]:
    """The header and columns of the first visible sheet that has most of `wanted`."""
    import openpyxl

    file = io.BytesIO(path.read_bytes())
    try:
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            tops = [[[str(value or "") for value in row] for row in _rows(sheet, SEARCHED_ROWS)] for sheet in sheets]
            merits = [max(((names_found(row, wanted), any(row)) for row in top), default=(0, False)) for top in tops]
            chosen = merits.index(max(merits))
            rows = _rows(sheets[chosen], None)[find_header(tops[chosen], wanted) :]
    except _DAMAGED as error:
        raise HomoglyphError(f"{path} is not an .xlsx workbook, or is damaged or locked: {error}") from None
    columns = list(zip_longest(*rows))
    return ["" if column[0] is None else str(column[0]) for column in columns], [column[1:] for column in columns]


def _rows(sheet: Any, count: int | None) -> list[list[Any]]:
    sheet.reset_dimensions()  # many programs state a wrong size, and rows past it would be lost
    return [[_shown(cell) for cell in row] for row in sheet.iter_rows(max_row=count)]


def _shown(cell: Any) -> Any:
    value = cell.value
    if isinstance(value, str):
        return _ESCAPED_CONTROL.sub(lambda code: chr(int(code[1], 16)), value) if "_x00" in value else value
    if type(value) is int and re.fullmatch("00+", cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))  # an id such as 007, kept as a number with a format
    return value.date() if isinstance(value, datetime) and value.time() == time() else value


def write_workbook(table: pa.Table, draft: Path, path: Path) -> None:
    """Write to `draft`, text as text. `path` is named in errors."""
    import xlsxwriter

    if table.num_rows >= MAX_ROWS or table.num_columns > MAX_COLUMNS:
        raise HomoglyphError(
            f"{path}: a sheet holds {MAX_ROWS - 1:,} rows of {MAX_COLUMNS:,} columns, not {table.num_rows:,} of "
            f"{table.num_columns:,}. Write .csv or .parquet."
        )
    rows = zip(*([name, *table[name].to_pylist()] for name in table.column_names), strict=True)
    with xlsxwriter.Workbook(draft, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for row, values in enumerate(rows):
            for column, value in enumerate(values):
                if isinstance(value, bool):
                    sheet.write_boolean(row, column, value)
                elif isinstance(value, int | float) and abs(value) < 10**_EXACT_DIGITS:
                    sheet.write_number(row, column, value)
                elif value is not None and value == value and value != "":
                    _write_text(sheet, row, column, str(value), path)


def _write_text(sheet: Any, row: int, column: int, text: str, path: Path) -> None:
    if len(text) > MAX_CELL_LENGTH:
        raise HomoglyphError(f"{path}, row {row + 1}: a cell holds {MAX_CELL_LENGTH:,} characters at most.")
    if text.startswith("<r>") and text.endswith("</r>"):
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])  # whole, the writer takes it for markup
    else:
        sheet.write_string(row, column, text)
