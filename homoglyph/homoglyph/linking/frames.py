"""pandas, Polars and Arrow tables, handled alike and by position, with every column keeping its type."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from homoglyph.errors import HomoglyphError
from homoglyph.formats.tables.cells import plain_type, string_array
from homoglyph.formats.tables.headers import find_column
from homoglyph.linking.records import NONE

_LIBRARIES = {("pandas", "DataFrame"), ("polars", "DataFrame"), ("pyarrow", "Table")}


def _as_text(cell: object) -> str:
    """pandas turns whole numbers into floats when one is missing; 7.0 must still equal 7."""
    if isinstance(cell, float):
        return "" if cell != cell else str(int(cell)) if cell.is_integer() else str(cell)
    if isinstance(cell, bytes):  # some databases write their text to Parquet unmarked
        return cell.decode(errors="backslashreplace")
    return "" if cell is None else str(cell)


def arrow_array(values: NDArray[Any] | Sequence[str], present: NDArray[np.bool_] | None = None) -> pa.Array:
    """From buffers, because `pyarrow.array` imports pandas wherever that is installed, which is slower than a link."""
    if not isinstance(values, np.ndarray):
        return string_array(values)
    data = np.packbits(values, bitorder="little") if values.dtype == bool else np.ascontiguousarray(values)
    validity = None if present is None else pa.py_buffer(np.packbits(present, bitorder="little"))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [validity, pa.py_buffer(data)])


@dataclass(frozen=True, eq=False)
class Frame:
    """A user's table. `source` names it in messages."""

    native: Any
    source: str

    def __post_init__(self) -> None:
        if not self.library:
            raise HomoglyphError(
                f"{self.source} must be a pandas or Polars DataFrame, not a {type(self.native).__name__}."
            )
        if repeated := [name for name, count in Counter(self.names).items() if count > 1]:
            raise HomoglyphError(f"{self.source} has two columns named {repeated[0]!r}. Rename one.")

    def __len__(self) -> int:
        return len(self.native)

    @property
    def library(self) -> str:
        kinds = {(kind.__module__.split(".")[0], kind.__name__) for kind in type(self.native).__mro__}
        return next((library for library, _ in kinds & _LIBRARIES), "")

    @property
    def names(self) -> list[Any]:
        return list(self.native.column_names if self.library == "pyarrow" else self.native.columns)

    def find(self, wanted: Any) -> Any:
        spelled = list(map(str, self.names))
        return self.names[spelled.index(find_column(spelled, str(wanted), self.source))]

    def texts(self, wanted: Any) -> list[str]:
        """A column as text, with "" for missing cells."""
        column = self.native[self.find(wanted)]
        if self.library == "pandas":
            column = column.astype(object).where(column.notna(), None)
        cells = column.to_pylist() if self.library == "pyarrow" else column.to_list()
        return [cell if isinstance(cell, str) else _as_text(cell) for cell in cells]

    def take(self, rows: NDArray[np.int64]) -> dict[Any, Any]:
        """Each column at these rows. Row NONE is missing in every column."""
        positions = arrow_array(rows, rows != NONE)
        if self.library == "pandas":
            return {name: _take_pandas(self.native[name], rows) for name in self.names}
        if self.library == "polars":
            picks = self.column(positions)
            return {name: self.native[name].gather(picks) for name in self.names}
        return {name: _take_arrow(self.native[name], positions) for name in self.names}

    def column(self, array: pa.Array) -> Any:
        """An Arrow array as a column of this table's library."""
        if self.library == "pandas":
            import pandas

            return array.to_pandas(types_mapper={pa.int64(): pandas.Int64Dtype()}.get)
        if self.library == "polars":
            import polars

            return polars.Series(array)
        return array

    def like(self, columns: Mapping[Any, Any]) -> Any:
        """A new table of this one's library."""
        if self.library == "pyarrow":
            return pa.Table.from_arrays(list(columns.values()), list(columns))
        return __import__(self.library).DataFrame(dict(columns))


def _take_arrow(column: pa.ChunkedArray, positions: pa.Array) -> pa.ChunkedArray:
    return column.cast(plain_type(column.type)).take(positions).cast(column.type)


def _take_pandas(column: Any, rows: NDArray[np.int64]) -> Any:
    import pandas

    values = column.array
    if (rows == NONE).any() and isinstance(column.dtype, np.dtype) and column.dtype.kind in "iub":
        values = pandas.array(column.to_numpy())  # a type that can be missing, or long ids would become floats
    taken = values.take(rows, allow_fill=True)
    return pandas.Series(taken, dtype=object if column.dtype == object else None)
