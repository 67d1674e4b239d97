"""JSON Lines: one object a line."""

import json
import math
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa

from homoglyph.errors import HomoglyphError
from homoglyph.formats.limits import check_shape
from homoglyph.formats.tables.cells import typed_array
from homoglyph.formats.text import parse_json, read_text, split_lines


def read_json_lines(path: Path, encoding: str | None) -> pa.Table:
    records = []
    for number, line in enumerate(split_lines(read_text(path, encoding=encoding)), 1):
        if line.strip():
            if line.strip() == "[":
                raise HomoglyphError(f"{path} is one JSON array. JSON Lines has one object a line, and no brackets.")
            records.append(parse_json(line, path, first_line=number))
            if not isinstance(records[-1], dict):
                raise HomoglyphError(f'{path}, line {number}: expected an object, such as {{"name": "山川"}}.')
    if not records:
        raise HomoglyphError(f"{path} is empty.")
    names = dict.fromkeys(name for record in records for name in record)
    check_shape(path, len(records), len(names))
    try:
        return pa.table({name: typed_array([record.get(name) for record in records]) for name in names})
    except UnicodeEncodeError as error:
        raise HomoglyphError(f"{path} holds half a character, in {error.object[:40]!r}.") from None
    except RecursionError:
        raise HomoglyphError(f"{path} is nested too deeply.") from None


def write_json_lines(table: pa.Table, stream: BinaryIO) -> None:
    encode = json.JSONEncoder(ensure_ascii=False, default=str).encode
    for batch in table.to_batches(10_000):
        records = ({name: _finite(value) for name, value in row.items()} for row in batch.to_pylist())
        stream.write("".join(f"{encode(record)}\n" for record in records).encode())


def _finite(value: Any) -> Any:
    """JSON has no NaN or infinity."""
    return None if isinstance(value, float) and not math.isfinite(value) else value
