"""Excel workbooks."""

import io
import re
import traceback
import warnings
import zlib
from collections.abc import Sequence
from datetime import datetime, time
from itertools import islice, zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO
from zipfile import BadZipFile, ZipFile

import pyarrow as pa

from homoglyph.errors import HomoglyphError
from homoglyph.formats.headers import SEARCHED_ROWS, find_header, names_found
from homoglyph.formats.limits import MAX_COLUMNS, MAX_SHEET_CELLS, check_limit, check_unpacked
from homoglyph.formats.text import read_bytes

MAX_ROWS, MAX_CELL_LENGTH = 1_048_576, 32_767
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

    file = io.BytesIO(read_bytes(path))
    try:
        check_unpacked(path, ZipFile(file))
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            tops = [[[str(v or "") for v in row] for row in _rows(sheet, SEARCHED_ROWS, path)] for sheet in sheets]
            merits = [max(((names_found(row, wanted), any(row)) for row in top), default=(0, False)) for top in tops]
            chosen = merits.index(max(merits))
            rows = _rows(sheets[chosen], MAX_ROWS + 1, path)[find_header(tops[chosen], wanted) :]
    except HomoglyphError:
        raise
    except _DAMAGED as error:
        raise HomoglyphError(f"{path} is not an .xlsx workbook, or is damaged or locked: {error}") from None
    columns = list(zip_longest(*rows))
    return ["" if column[0] is None else str(column[0]) for column in columns], [column[1:] for column in columns]


def _rows(sheet: Any, count: int, path: Path) -> list[list[Any]]:
    """The first `count` rows, without the cells to the right and below that have a format and no value."""
    sheet.reset_dimensions()  # many programs state a wrong size, and rows past it would be lost
    rows: list[list[Any]] = []
    height = width = visited = 0
    for cells in islice(sheet.iter_rows(), count):
        used = next((end for end in range(len(cells), 0, -1) if cells[end - 1].value is not None), 0)
        rows.append([_shown(cell) for cell in cells[:used]])
        height, width, visited = len(rows) if used else height, max(width, used), visited + len(cells)
        check_limit(path, max(height * width, visited), MAX_SHEET_CELLS, "cells in a sheet")
    check_limit(path, len(rows), MAX_ROWS, "rows")
    return rows[:height]


def _shown(cell: Any) -> Any:
    value = cell.value
    if isinstance(value, str):
        return _ESCAPED_CONTROL.sub(lambda code: chr(int(code[1], 16)), value) if "_x00" in value else value
    if type(value) is int and re.fullmatch("00+", cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))  # an id such as 007, kept as a number with a format
    return value.date() if isinstance(value, datetime) and value.time() == time() else value


def write_workbook(table: pa.Table, stream: BinaryIO, path: Path) -> None:
    """Write text as text. `path` is named in errors."""
    import xlsxwriter

    if table.num_rows >= MAX_ROWS or table.num_columns > MAX_COLUMNS:
        raise HomoglyphError(
            f"{path}: a sheet holds {MAX_ROWS - 1:,} rows of {MAX_COLUMNS:,} columns, not {table.num_rows:,} of "
            f"{table.num_columns:,}. Write .csv or .parquet."
        )
    packed = io.BytesIO()  # on a full disk, the writer would leave its zip open, to complain again at exit
    with TemporaryDirectory(ignore_cleanup_errors=True) as parts:
        book = xlsxwriter.Workbook(packed, {"constant_memory": True, "tmpdir": parts})
        _fill(book.add_worksheet(), table, path)
        try:
            book.close()  # not in a `with` block, which would pack all the rows before heeding Ctrl-C
        except xlsxwriter.exceptions.FileCreateError as error:
            traceback.clear_frames(error.args[0].__traceback__)  # closes that zip while `packed` is still open
            raise error.args[0] from None
    stream.write(packed.getbuffer())


def _fill(sheet: Any, table: pa.Table, path: Path) -> None:
    sheet.freeze_panes(1, 0)
    for row, values in enumerate(zip(*([name, *table[name].to_pylist()] for name in table.column_names), strict=True)):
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
