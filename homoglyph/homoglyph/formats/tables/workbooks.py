"""The sheets of .xlsx, .xls and .ods workbooks, with their cells as they are shown.

Each format has a library of its own, because those that read all three give no number formats.
"""

import io
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import openpyxl
import xlrd
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH
from openpyxl.worksheet._reader import WorkSheetParser

from homoglyph.errors import HomoglyphError
from homoglyph.formats.limits import check_unpacked
from homoglyph.formats.tables.number_formats import builtin_formats, shown, value_or_text
from homoglyph.formats.tables.sheets import Sheet, rows_of
from homoglyph.formats.text import read_bytes

Cells = Iterator[tuple[int, int, Any]]
_ESCAPED_CONTROL = re.compile("_x00([01][0-9A-F]|5F)_")


def read_sheets(path: Path) -> list[Sheet]:
    """The content tells the format, since programs often save one under another's suffix."""
    if not (data := read_bytes(path)):
        return []
    try:
        with warnings.catch_warnings(action="ignore"):
            if not data.startswith(b"PK"):
                return list(_xls_sheets(data, path))
            check_unpacked(path, archive := ZipFile(file := io.BytesIO(data)))
            return list((_ods_sheets if "content.xml" in archive.namelist() else _xlsx_sheets)(file, path))
    except (HomoglyphError, MemoryError):
        raise
    except Exception as error:  # on a damaged file, these libraries raise nearly every kind
        kind = path.suffix.lower()
        raise HomoglyphError(f"{path} is not an {kind} workbook, or is damaged or locked: {error}") from None


def _xlsx_sheets(file: io.BytesIO, path: Path) -> Iterator[Sheet]:
    """Through openpyxl's parser: its public reader gives merged cells only after making an object of every cell."""
    book = openpyxl.load_workbook(file, read_only=True)
    codes = builtin_formats(font.charset for font in book._fonts) | dict(enumerate(book._number_formats, 164))
    formats = [codes.get(style.numFmtId, "General") for style in book._cell_styles]

    def cells(parser: Any) -> Cells:
        for cell in (cell for _, row in parser.parse() for cell in row if cell["value"] is not None):
            if isinstance(value := cell["value"], str) and "_x00" in value:
                value = _ESCAPED_CONTROL.sub(lambda code: chr(int(code[1], 16)), value)
            yield cell["row"] - 1, cell["column"] - 1, shown(value, formats[cell["style_id"] or 0], book.epoch)

    for sheet in book.worksheets:
        if sheet.sheet_state != "visible":
            yield Sheet(sheet.title, [], hidden=True)
            continue
        parser = WorkSheetParser(sheet._get_source(), sheet._shared_strings, data_only=True)
        rows = rows_of(cells(parser), path)
        merged = parser.merged_cells.mergeCell if parser.merged_cells else []
        yield Sheet(sheet.title, rows, [(range(area.min_row - 1, area.max_row), area.min_col - 1) for area in merged])


def _xls_sheets(data: bytes, path: Path) -> Iterator[Sheet]:
    book = xlrd.open_workbook(file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    stated = {number: format.format_str for number, format in book.format_map.items() if number >= 164}
    codes = builtin_formats(font.character_set for font in book.font_list) | stated
    formats = [codes.get(style.format_key) or "General" for style in book.xf_list]

    def value(cell: Any) -> Any:
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return bool(cell.value)
        return shown(cell.value, formats[cell.xf_index], MAC_EPOCH if book.datemode else WINDOWS_EPOCH)

    for sheet in book.sheets():
        rows = enumerate([] if sheet.visibility else sheet.get_rows())
        cells = ((y, x, value(cell)) for y, row in rows for x, cell in enumerate(row) if cell.value != "")
        merged = [(range(top, bottom), left) for top, bottom, left, _ in sheet.merged_cells]
        yield Sheet(sheet.name, rows_of(cells, path), merged, bool(sheet.visibility))


def _ods_sheets(file: io.BytesIO, path: Path) -> Iterator[Sheet]:
    import odfdo

    document = odfdo.Document(file)
    for number, table in enumerate(document.body.tables):
        merged: list[tuple[range, int]] = []
        hidden = not document.get_table_displayed(number)
        yield Sheet(table.name or "", [] if hidden else rows_of(_ods_cells(table, merged), path), merged, hidden)


def _ods_cells(table: Any, merged: list[tuple[range, int]]) -> Cells:
    """Adds to `merged` as it goes. Repeats are spelled out only where filled: a sheet ends in a million empty rows."""
    rows = table.get_elements("table:table-row | */table:table-row | table:table-row-group/*//table:table-row")
    for ys, row in _repeats(rows):
        for xs, cell in _repeats(row.children):
            # The file holds each cell's text as it is shown. A comment's paragraphs lie one level further down.
            text = "\n".join(paragraph.inner_text for paragraph in cell.get_elements("text:p"))
            if text and cell.tag == "table:table-cell":
                merged += [(range(ys.start, ys.start + cell.span_area()[1]), xs.start)] * (cell.span_area()[1] > 1)
                value = text if cell.type in (None, "string") else value_or_text(cell.get_value(), text.strip())
                yield from ((y, x, value) for y in ys for x in xs)


def _repeats(elements: list[Any]) -> Iterator[tuple[range, Any]]:
    start = 0
    for element in elements:
        yield range(start, start := start + (element.repeated or 1)), element
