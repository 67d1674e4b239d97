"""Python values as Arrow columns, and Arrow columns as text."""

import json
from array import array
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import pyarrow as pa


def string_array(cells: Sequence[str]) -> pa.Array:
    """As `pyarrow.array`, which spends a third of a second importing pandas wherever that is installed."""
    encoded = [cell.encode() for cell in cells]
    offsets = array("q", accumulate(map(len, encoded), initial=0))
    large = pa.LargeStringArray.from_buffers(len(cells), pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded)))
    return large.cast(pa.string())


def typed_array(values: Sequence[Any]) -> pa.Array:
    """A column of the values' one type, or of text where they have several."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds == {int, float} or (len(kinds) == 1 and not kinds & {list, dict}):
        try:
            return pa.array(values)
        except (OverflowError, pa.ArrowInvalid):
            pass  # a number too long for 64 bits keeps its digits as text
    return pa.array(map(_spelled, values), pa.string())


def as_strings(column: pa.Array) -> pa.Array:
    try:
        return column.cast(pa.string())
    except pa.ArrowException:
        return pa.array(map(_spelled, column.to_pylist()), pa.string())


def _spelled(value: Any) -> str | None:
    if isinstance(value, list | dict | bool):
        return json.dumps(value, ensure_ascii=False, default=str)
    return None if value is None else str(value)
