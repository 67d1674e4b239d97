"""Writing a table as an Excel workbook."""

import io
import traceback
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import pyarrow as pa

from homoglyph.errors import HomoglyphError
from homoglyph.formats.limits import MAX_COLUMNS, MAX_SHEET_ROWS

MAX_CELL_LENGTH = 32_767
_EXACT_DIGITS = 15


def write_workbook(table: pa.Table, stream: BinaryIO, path: Path) -> None:
    """Write text as text. `path` is named in errors."""
    import xlsxwriter

    if table.num_rows >= MAX_SHEET_ROWS or table.num_columns > MAX_COLUMNS:
        raise HomoglyphError(
            f"{path}: a sheet holds {MAX_SHEET_ROWS - 1:,} rows of {MAX_COLUMNS:,} columns, not {table.num_rows:,} of "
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
