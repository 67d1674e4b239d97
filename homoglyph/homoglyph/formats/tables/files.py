"""Reading and writing tables. The suffix chooses the format."""

import codecs
import os
from collections.abc import Sequence
from functools import reduce
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from homoglyph.errors import HomoglyphError
from homoglyph.files import PathLike, written_whole
from homoglyph.formats.limits import MAX_BYTES, check_limit, check_shape
from homoglyph.formats.suffixes import TABLE_SUFFIXES, WORKBOOK_SUFFIXES, table_suffix
from homoglyph.formats.tables import formulas
from homoglyph.formats.tables.cells import as_strings, plain_schema, string_array
from homoglyph.formats.tables.delimited import split_columns
from homoglyph.formats.tables.headers import column_names
from homoglyph.formats.tables.headers import find_column as find_column
from homoglyph.formats.tables.json_lines import read_json_lines, write_json_lines
from homoglyph.formats.tables.sheets import find_tables, joined_columns
from homoglyph.formats.tables.stata import read_stata
from homoglyph.formats.tables.writing_workbooks import write_workbook
from homoglyph.formats.text import decode, read_bytes

READ_SUFFIXES = (*TABLE_SUFFIXES, ".txt")
WRITTEN_SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet", ".jsonl")


def read_table(
    path: PathLike, *, encoding: str | None = None, columns: Sequence[str] = (), keep_empty_rows: bool = False
) -> pa.Table:
    """Read a table. CSV, TSV and .txt give strings as typed, workbooks what they show, and the others their own types.

    `columns` are names that the caller will look for, with `find_column` or `text_column`. They help to find the
    separator, the sheets, and the header under a title; all columns are returned, whether or not these are there.
    `keep_empty_rows` is for a caller that pairs rows by position.
    """
    path = Path(path)
    suffix = table_suffix(path)
    if suffix not in READ_SUFFIXES:
        raise HomoglyphError(f"{path} is not a table that can be read. Save it as one of {', '.join(READ_SUFFIXES)}.")
    if suffix == ".parquet":
        return _read_parquet(path)
    if suffix == ".dta":
        return read_stata(path, encoding)
    if suffix in (".jsonl", ".ndjson"):
        return read_json_lines(path, encoding)
    if suffix in WORKBOOK_SUFFIXES:
        from homoglyph.formats.tables.workbooks import read_sheets  # openpyxl is slow to import

        header, arrays = joined_columns(find_tables(read_sheets(path), columns, path))
    else:
        header, arrays = _read_delimited(path, encoding, columns)
    return _without_empty_parts(header, arrays, columns, path, keep_empty_rows)


def text_column(table: pa.Table, wanted: str, source: PathLike) -> list[str]:
    """The cells of the column that `find_column` picks, as text; "" for an empty one."""
    cells = table[find_column(table.column_names, wanted, source)]
    return [cell or "" for cell in as_strings(cells).to_pylist()]


def _read_delimited(path: Path, encoding: str | None, wanted: Sequence[str]) -> tuple[list[str], list[pa.Array]]:
    data = read_bytes(path)
    text = decode(data, path, encoding)
    if not text or text.isspace():
        return [], []
    header, columns = split_columns(text, path, wanted)
    if data.startswith(codecs.BOM_UTF8) and "\"'" in text:  # as `write_csv` leaves an escaped cell
        names, *columns = formulas.unescape([string_array(header), *columns])
        header = names.to_pylist()
    return header, columns


def _without_empty_parts(
    header: list[str], columns: list[pa.Array], wanted: Sequence[str], path: Path, keep_empty_rows: bool
) -> pa.Table:
    names = column_names(header, wanted, path)
    used = {name: _has_value(column) for name, column in zip(names, columns, strict=True)}
    kept = [name for name, typed in zip(names, header, strict=True) if typed.strip() or pc.any(used[name]).as_py()]
    if not kept:
        raise HomoglyphError(f"{path} is empty.")
    table = pa.Table.from_arrays(columns, names).select(kept)
    # In a single column an empty row is a blank value, and dropping it would shift the rows below.
    return table if keep_empty_rows or len(kept) == 1 else table.filter(reduce(pc.or_, used.values()))


def _has_value(column: pa.Array) -> pa.Array:
    if column.type != pa.string():
        return pc.is_valid(column)
    return pc.and_not(pc.binary_length(column).cast(pa.bool_()), pc.utf8_is_space(column))


def _read_parquet(path: Path) -> pa.Table:
    from pyarrow import parquet

    with pa.OSFile(os.fsencode(path)) as stream:
        try:
            file = parquet.ParquetFile(stream)
            stated = file.metadata
            check_shape(path, stated.num_rows, stated.num_columns)
            size = sum(stated.row_group(number).total_byte_size for number in range(stated.num_row_groups))
            check_limit(path, size, MAX_BYTES, "bytes once unpacked")
            table = file.read()
            return table.cast(plain_schema(table.schema))
        except MemoryError:
            raise
        except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
            raise HomoglyphError(f"{path} is not a Parquet file, or is damaged: {error}") from None


def check_table_path(path: PathLike) -> None:
    """Refuse a suffix that `write_table` does not know, before the work starts."""
    if Path(path).suffix.lower() not in WRITTEN_SUFFIXES:
        raise HomoglyphError(f"{path} must end in one of {', '.join(WRITTEN_SUFFIXES)}, which chooses its format.")


def write_table(table: pa.Table, path: PathLike) -> None:
    """Write `table`, whole or not at all."""
    check_table_path(path)
    suffix = Path(path).suffix.lower()
    with written_whole(Path(path)) as draft, draft.open("wb") as stream:
        if suffix == ".xlsx":
            write_workbook(table, stream, Path(path))
        elif suffix == ".parquet":
            from pyarrow import parquet

            parquet.write_table(table, stream)
        elif suffix == ".jsonl":
            write_json_lines(table, stream)
        else:
            write_csv(table, stream, separator="\t" if suffix == ".tsv" else ",")


def write_csv(table: pa.Table, stream: BinaryIO, *, separator: str = ",", byte_order_mark: bool = True) -> None:
    """UTF-8 for spreadsheets, with an apostrophe before any text that one would run as a formula."""
    numeric = (pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean, pa.types.is_decimal)
    columns = [
        column if any(test(column.type) for test in numeric) else formulas.escape(as_strings(column))
        for column in table.columns
    ]
    names = formulas.escape(string_array(table.column_names)).to_pylist()
    stream.write(codecs.BOM_UTF8 * byte_order_mark)
    pyarrow.csv.write_csv(pa.Table.from_arrays(columns, names), stream, pyarrow.csv.WriteOptions(delimiter=separator))
