"""Editing a reading table in place. Its other cells, its title and its other sheets stay as they are."""

import codecs
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from homoglyph.errors import HomoglyphError
from homoglyph.formats.ocr.pieces import ReadingFile
from homoglyph.formats.ocr.reading_tables import COLUMNS
from homoglyph.formats.ocr.rewriting import Revision
from homoglyph.formats.tables import formulas
from homoglyph.formats.tables.delimited import Layout, find_layout, lines_of, records
from homoglyph.formats.tables.files import read_table, write_table
from homoglyph.formats.tables.headers import filled, find_column, names_found
from homoglyph.formats.tables.sheets import as_texts, find_tables
from homoglyph.formats.text import decode, read_bytes
from homoglyph.pages import Box

# The new values of some of a row's cells, by the number of the row; numbers past the last row add rows.
Cells = dict[int, dict[str, Any]]


def rewrite_table(file: ReadingFile, revision: Revision, encoding: str | None, path: Path) -> None:
    """Write `file` to `path` with `revision` made. Under another suffix, all of its columns still carry over."""
    glyphs = [glyph for page in file.pages for line in page.lines for glyph in line.glyphs]
    cells: Cells = {}
    for row in revision.edits:
        new = revision.revised(row, glyphs[row])
        cells[row] = {"text": new.text, **(new.box._asdict() if new.box != glyphs[row].box else {})}
    added = ((page, line.name, glyph) for page, line in revision.new_lines for glyph in line.glyphs)
    for row, (page, line, glyph) in enumerate(added, len(glyphs)):
        cells[row] = {"page": page, "line": line, "text": glyph.text, **glyph.box._asdict()}

    suffix = path.suffix.lower() if path.suffix.lower() == file.path.suffix.lower() else None
    if suffix in (".csv", ".tsv", ".txt"):
        path.write_bytes(_delimited(file.path, encoding, cells))
    elif suffix == ".xlsx":
        _workbook(file.path, cells).save(path)
    else:
        write_table(_columnar(read_table(file.path, encoding=encoding, columns=COLUMNS), cells, file.path), path)


def _positions(header: Sequence[str], path: Path) -> dict[str, int]:
    return {name: header.index(find_column(header, name, path)) for name in COLUMNS if names_found(header, [name])}


def _delimited(path: Path, encoding: str | None, cells: Cells) -> bytes:
    data = read_bytes(path)
    text = decode(data, path, encoding)
    layout = find_layout(text, path, COLUMNS)
    columns, lines = _positions(layout.names, path), lines_of(text)
    rows = [(span, row) for span, row in records(lines, layout, path) if filled(row)]
    usual_end = _line_end(lines[0])
    for number, changed in sorted(cells.items()):
        if number < len(rows):
            span, row = rows[number]
            record = "".join(lines[span.start : span.stop])
            typed, end = _as_typed(record, row, layout), _line_end(record)
        else:
            lines[-1] += "" if _line_end(lines[-1]) else usual_end
            span, typed, end = range(len(lines), len(lines) + 1), [], usual_end
        typed += [""] * (len(layout.names) - len(typed))
        for name in changed.keys() & columns.keys():
            typed[columns[name]] = _cell(str(changed[name]), typed[columns[name]], layout)
        lines[span.start : span.stop] = [""] * (len(span) - 1) + [layout.separator.join(typed) + end]
    return codecs.BOM_UTF8 * (data != text.encode()) + "".join(lines).encode()


def _line_end(record: str) -> str:
    return record[len(record.rstrip("\r\n")) :]


def _as_typed(record: str, row: Sequence[str], layout: Layout) -> list[str]:
    """The cells of `row` with the padding and quotes that they have in `record`, from which they were parsed."""
    typed, start = [], 0
    for cell in row:
        padding = len(record[start:]) - len(record[start:].lstrip(" ")) if layout.padded else 0
        in_quotes = layout.quoted and record.startswith('"', start + padding)
        typed.append(" " * padding + (_quoted(cell) if in_quotes else cell))
        start += len(typed[-1]) + 1
    return typed


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'


def _cell(value: str, old: str, layout: Layout) -> str:
    """Padded and quoted if the old cell was. A formula is escaped unless the file already had it bare."""
    bare = old.lstrip(" ") if layout.padded else old
    was_quoted = layout.quoted and bare.startswith('"')
    if value[:1] != bare[was_quoted:][:1]:
        value = formulas.escape(pa.array([value]))[0].as_py()
    needs_quotes = was_quoted or layout.separator in value or (layout.quoted and re.search('^[" ]|[\r\n]', value))
    return old.removesuffix(bare) + (_quoted(value) if needs_quotes else value)


def _workbook(path: Path, cells: Cells) -> Any:
    import openpyxl

    from homoglyph.formats.tables.workbooks import read_sheets

    tables = find_tables(read_sheets(path), COLUMNS, path)
    places = [
        (table, number)
        for table in tables
        for number, row in enumerate(table.rows, table.header.height + 1)
        if filled(as_texts(row))
    ]
    end = tables[-1].header.height + len(tables[-1].rows)
    book = openpyxl.load_workbook(path, rich_text=True)
    for row, changed in cells.items():
        table, number = places[row] if row < len(places) else (tables[-1], end + 1 + row - len(places))
        columns, sheet = _positions(table.header.names, path), book[table.sheet]
        for name in changed.keys() & columns.keys():
            cell = sheet.cell(number, columns[name] + 1)
            if cell.coordinate in sheet.merged_cells:
                raise HomoglyphError(f"{path.name}: {cell.coordinate} must change, but is a merged cell. Write .csv.")
            cell.value = changed[name]
            cell.data_type = "n" if name in Box._fields else "s"  # text that begins with = stays text
    return book


def _columnar(table: pa.Table, cells: Cells, path: Path) -> pa.Table:
    more = max(max(cells, default=0) + 1 - table.num_rows, 0)
    table = table.take(pa.array([*range(table.num_rows), *[None] * more], pa.int64()))
    for name, position in _positions(table.column_names, path).items():
        changed = {row: values[name] for row, values in cells.items() if name in values}
        if changed:
            old = table.column(position)
            values = [changed.get(row, value) for row, value in enumerate(old.to_pylist())]
            kind = old.type if name in Box._fields or pa.types.is_large_string(old.type) else pa.string()
            texts = pa.array([None if value is None else str(value) for value in values], pa.string())
            table = table.set_column(position, table.column_names[position], texts.cast(kind))
    return table
