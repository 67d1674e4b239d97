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


def plain_type(kind: pa.DataType) -> pa.DataType:
    """`kind` with ordinary strings in place of Arrow's views, which most of its own functions refuse."""
    if kind in (pa.string_view(), pa.binary_view()):
        return pa.large_string() if kind == pa.string_view() else pa.large_binary()
    if pa.types.is_dictionary(kind):
        return pa.dictionary(kind.index_type, plain_type(kind.value_type), kind.ordered)
    if pa.types.is_struct(kind):
        return pa.struct(map(_plain_field, kind))
    if pa.types.is_map(kind):
        return pa.map_(_plain_field(kind.key_field), _plain_field(kind.item_field), kind.keys_sorted)
    if pa.types.is_list(kind) or pa.types.is_fixed_size_list(kind):
        return pa.list_(_plain_field(kind.value_field), getattr(kind, "list_size", -1))
    return pa.large_list(_plain_field(kind.value_field)) if pa.types.is_large_list(kind) else kind


def plain_schema(schema: pa.Schema) -> pa.Schema:
    return pa.schema(map(_plain_field, schema), schema.metadata)


def _plain_field(field: pa.Field) -> pa.Field:
    return field.with_type(plain_type(field.type))


def as_strings(column: pa.Array) -> pa.Array:
    try:
        return column.cast(plain_type(column.type)).cast(pa.string())
    except pa.ArrowException:
        return pa.array(map(_spelled, column.to_pylist()), pa.string())


def _spelled(value: Any) -> str | None:
    if isinstance(value, list | dict | bool):
        return json.dumps(value, ensure_ascii=False, default=str)
    return None if value is None else str(value)
