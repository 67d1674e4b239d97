"""Editing a reading table in place. Its other cells, its title and its other sheets stay as they are."""

import codecs
import re
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import pyarrow as pa

from homoglyph.errors import HomoglyphError
from homoglyph.formats import formulas
from homoglyph.formats.headers import SEARCHED_ROWS, find_column, names_found
from homoglyph.formats.reading_tables import COLUMNS, REQUIRED
from homoglyph.formats.readings import ReadingFile
from homoglyph.formats.rewriting import Revision
from homoglyph.formats.tables import read_table, write_table
from homoglyph.formats.text import decode, read_bytes
from homoglyph.pages import Box, Glyph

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
        path.write_bytes(_delimited(file.path, encoding, glyphs, cells))
    elif suffix == ".xlsx":
        _workbook(file.path, glyphs, cells).save(path)
    else:
        write_table(_columnar(read_table(file.path, encoding=encoding, columns=COLUMNS), cells, file.path), path)


def _layout_lost(path: Path) -> HomoglyphError:
    return HomoglyphError(f"The layout of {path.name} cannot be kept. Write the table under another suffix.")


def _positions(header: Sequence[str], path: Path) -> dict[str, int]:
    return {name: header.index(find_column(header, name, path)) for name in COLUMNS if names_found(header, [name])}


def _locate(
    rows: Sequence[Sequence[str]], glyphs: Sequence[Glyph], path: Path
) -> tuple[dict[str, int], list[int]] | None:
    """The place of each of our columns, and of each row of the reading, if these `rows` hold it."""
    top = next((i for i, row in enumerate(rows[:SEARCHED_ROWS]) if names_found(row, REQUIRED) == len(REQUIRED)), None)
    if top is None:
        return None
    columns = _positions(rows[top], path)
    data = [i for i in range(top + 1, len(rows)) if any(cell.strip() for cell in rows[i])]
    texts = ["".join(rows[i][columns["text"] :][:1]).lstrip("' ") for i in data]
    return (columns, data) if texts == [glyph.text.lstrip("' ") for glyph in glyphs] else None


def _delimited(path: Path, encoding: str | None, glyphs: Sequence[Glyph], cells: Cells) -> bytes:
    data = read_bytes(path)
    text = decode(data, path, encoding)
    for separator, quoted in product(",\t;|", (True, False)):
        records = list(_records(text, separator, quoted)) if separator in text[:10_000] else []
        values = [[_unquoted(cell) if quoted else cell for cell in record[:-1]] for record in records]
        if found := _locate(values, glyphs, path):
            break
    else:
        raise _layout_lost(path)
    columns, rows = found
    for row, changed in sorted(cells.items()):
        if row >= len(rows):
            records[-1][-1] = records[0][-1]
            rows.append(len(records))
            records.append([records[0][-1]])
        record = records[rows[row]]
        record[-1:-1] = [""] * (max(max(columns.values()) + 2, len(records[rows[0]])) - len(record))
        for name in changed.keys() & columns.keys():
            record[columns[name]] = _cell(str(changed[name]), record[columns[name]], separator, quoted)
    written = "".join(separator.join(record[:-1]) + record[-1] for record in records)
    return codecs.BOM_UTF8 * (data != text.encode()) + written.encode()


def _records(text: str, separator: str, quoted: bool) -> Iterator[list[str]]:
    """Each record's cells exactly as typed, and then its line end."""
    edge = re.escape(separator)
    in_quotes = rf' *"(?:[^"]++|"")*+" *(?![^{edge}\r\n])|' if quoted else ""
    record: list[str] = []
    for match in re.finditer(rf"({in_quotes}[^{edge}\r\n]*)({edge}|\r\n|\r|\n|\Z)", text):
        record.append(match[1])
        if match[2] != separator:
            if record != [""] or match[2]:
                yield [*record, match[2]]
            record = []


def _unquoted(cell: str) -> str:
    inner = cell.strip(" ")
    return inner[1:-1].replace('""', '"') if len(inner) > 1 and inner[0] == inner[-1] == '"' else cell


def _cell(value: str, old: str, separator: str, quoted: bool) -> str:
    """Quoted if the old cell was. A formula is escaped unless the file already had it bare."""
    if not value or value[0] != (_unquoted(old) or " ")[0]:
        value = formulas.escape(pa.array([value]))[0].as_py()
    needs_quotes = separator in value or (quoted and (_unquoted(old) != old or re.search('^"|[\r\n]', value)))
    return '"' + value.replace('"', '""') + '"' if needs_quotes else value


def _workbook(path: Path, glyphs: Sequence[Glyph], cells: Cells) -> Any:
    import openpyxl

    book, shown = (
        openpyxl.load_workbook(path, data_only=data_only, rich_text=not data_only) for data_only in (False, True)
    )
    for sheet in (each for each in book.worksheets if each.sheet_state == "visible"):
        values = [["" if value is None else str(value) for value in row] for row in shown[sheet.title].values]
        if found := _locate(values, glyphs, path):
            columns, rows = found
            for row, changed in cells.items():
                for name in changed.keys() & columns.keys():
                    cell = sheet.cell(
                        (rows[row] if row < len(rows) else rows[-1] + 1 + row - len(rows)) + 1, columns[name] + 1
                    )
                    cell.value = changed[name]
                    cell.data_type = "n" if name in Box._fields else "s"  # text that begins with = stays text
            return book
    raise _layout_lost(path)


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
