"""Stata's .dta files."""

import io
from pathlib import Path
from typing import Any

import pyarrow as pa

from homoglyph.errors import HomoglyphError
from homoglyph.formats.limits import check_shape
from homoglyph.formats.tables.cells import typed_array
from homoglyph.formats.text import codec_of, read_bytes

# From Stata 14 on, text is UTF-8. Older files are in the encoding of their computer, and do not say which.
_UTF8_RELEASES = tuple(b"<stata_dta><header><release>%d" % release for release in range(118, 122))


def read_stata(path: Path, encoding: str | None) -> pa.Table:
    """The variables, with value labels in place of the numbers that have one."""
    data = read_bytes(path)
    if data.startswith(_UTF8_RELEASES):
        columns = _columns(data, path, None)
    else:
        columns = _recoded(_columns(data, path, "ISO-8859-1"), path, encoding)  # which keeps every byte as it is
    return pa.table({name: typed_array(values) for name, values in columns.items()})


def _columns(data: bytes, path: Path, encoding: str | None) -> dict[str, list[Any]]:
    import pyreadstat

    try:
        _, stated = pyreadstat.read_dta(io.BytesIO(data), encoding=encoding, output_format="dict", metadataonly=True)
        check_shape(path, stated.number_rows or 0, stated.number_columns or 0)
        columns, stated = pyreadstat.read_dta(io.BytesIO(data), encoding=encoding, output_format="dict")
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeDecodeError, OverflowError) as error:
        raise HomoglyphError(f"{path} is not a Stata file, or is damaged: {error}") from None
    labels = stated.variable_value_labels
    return {name: [labels.get(name, {}).get(value, value) for value in values] for name, values in columns.items()}


def _recoded(columns: dict[str, list[Any]], path: Path, encoding: str | None) -> dict[str, list[Any]]:
    texts = [*columns, *(value for values in columns.values() for value in values if isinstance(value, str))]
    codec = codec_of("\n".join([*texts, ""]).encode("latin-1"), path, encoding)
    try:
        decoded = {text: text.encode("latin-1").decode(codec) for text in texts}
    except UnicodeDecodeError as error:
        raise HomoglyphError(f"{path} holds {error.object[:40]!r}, which is not {codec}. Give --encoding.") from None
    return {decoded[name]: [decoded.get(value, value) for value in values] for name, values in columns.items()}
