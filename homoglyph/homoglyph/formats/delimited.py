"""Splitting CSV and TSV text into columns of strings."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.csv

from homoglyph.errors import HomoglyphError
from homoglyph.formats.cells import string_array
from homoglyph.formats.headers import SEARCHED_ROWS, filled, find_header, names_found
from homoglyph.formats.limits import check_shape
from homoglyph.formats.text import split_lines

_SEPARATORS = (",", "\t", ";", "|")
_SAMPLE = 1 << 18
_QUOTED = '"(?:[^"]++|"")*+"'


@dataclass(frozen=True)
class _Layout:
    separator: str
    header: list[str]
    lines_above_data: int
    # The layout that finds most of the wanted names wins, then one whose rows are as wide as its header.
    merit: tuple[int, bool]


def split_columns(text: str, path: Path, wanted: Sequence[str]) -> tuple[list[str], list[pa.Array]]:
    """The header and the columns under it. A .txt file with no header in sight is one column, a row a line."""
    csv.field_size_limit(2**31 - 1)
    suffix = path.suffix.lower()
    if text.startswith("```"):
        raise HomoglyphError(f"{path} begins with a Markdown code fence (```). Remove the fence's lines.")
    if hint := re.match(r'"?sep=(.)"?(?=[\r\n])', text, re.IGNORECASE):
        separators, text = [hint[1]], text[hint.end() :]
    else:
        separators = sorted(_SEPARATORS, key=lambda each: each != ("," if suffix == ".csv" else "\t"))
    layout = max((_layout(text[:_SAMPLE], each, wanted) for each in separators), key=lambda each: each.merit)
    if suffix == ".txt" and not layout.merit[0] and (layout.separator != "\t" or len(layout.header) < 2):
        return [wanted[0] if len(wanted) == 1 else "text"], [string_array(split_lines(text.rstrip("\r\n")))]

    above = re.match(rf"(?:[^\r\n]*+(?:\r\n?+|\n|\Z)){{{layout.lines_above_data}}}", text)
    start = above.end() if above else 0
    body = text[start:].rstrip("\r\n")
    check_shape(path, max(body.count("\n"), body.count("\r")) + 1, len(layout.header))
    quoted = layout.separator != "\t" or _quotes_its_cells(text[:start], body)
    padded = len(layout.header) > 1 and f"{layout.separator} " in text[:start] and _pads_cells(text[:start], layout)
    if quoted:
        _check_quotes(body, layout, padded, path)
    columns = None if padded else _split_regular(body, layout, quoted)
    return layout.header, columns or _split_ragged(body, layout, quoted, padded, path)


def _layout(sample: str, separator: str, wanted: Sequence[str]) -> _Layout:
    reader = csv.reader(io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True)
    rows, ends = [], []
    for row in islice(reader, SEARCHED_ROWS):
        rows.append(row)
        ends.append(reader.line_num)
    number = find_header(rows, wanted)
    header, below = rows[number], [row for row in rows[number + 1 :] if filled(row)]
    regular = len(header) > 1 and 2 * sum(len(row) == len(header) for row in below) >= len(below)
    # Under the wrong separator, one data row that holds it would pass for a header.
    regular = regular and (bool(below) or number == 0)
    return _Layout(separator, header, ends[number], (names_found(header, wanted), regular))


def _pads_cells(head: str, layout: _Layout) -> bool:
    """Whether the header has a space after each separator, which then is no part of the cells."""
    return split_lines(head.rstrip("\r\n"))[-1].count(f"{layout.separator} ") >= len(layout.header) - 1


def _quotes_its_cells(head: str, body: str) -> bool:
    """Spreadsheets quote the TSV cells that need it. Most programs quote none, and a reading may begin with `"`."""
    if '"' not in body:
        return False
    cells = re.findall(r'(?<![^\t\r\n])"[^\t\r\n]*', body)
    if all(re.fullmatch(_QUOTED, cell) for cell in cells):
        return '"' in head or all(cell == '""' or re.search('[",]', cell[1:-1]) for cell in cells)
    return len({line.count("\t") for line in [*split_lines(head.rstrip("\r\n"))[-1:], *split_lines(body)] if line}) > 1


def _check_quotes(body: str, layout: _Layout, padded: bool, path: Path) -> None:
    """Refuse a quote that opens a cell and never closes it, which would swallow the rows below."""
    edge = re.escape(layout.separator) + "\r\n"
    opening = edge + " " * padded
    sound = re.match(f'(?:[^"]++|(?<![^{opening}]){_QUOTED}(?= *(?![^{edge}]))|(?<=[^{opening}])")*+', body)
    if sound and sound.end() < len(body):
        line = layout.lines_above_data + len(split_lines(sound[0]))
        raise HomoglyphError(
            f"{path}, line {line}: a cell opens with a quotation mark and does not end with one. "
            'Put the cell in quotes and double those inside it: """like this".'
        )


def _split_regular(body: str, layout: _Layout, quoted: bool) -> list[pa.Array] | None:
    """Ten times quicker than `_split_ragged`, but only for rows as wide as the header."""
    names = [str(position) for position in range(len(layout.header))]
    # In Arrow's own memory: its reading thread may let go of a Python buffer as Python exits, which aborts.
    data = pa.BufferOutputStream()
    data.write(f"{body}\n".encode() if body else b"")
    try:
        return pyarrow.csv.read_csv(
            data.getvalue(),
            pyarrow.csv.ReadOptions(column_names=names, block_size=1 << 24, use_threads=False),
            pyarrow.csv.ParseOptions(
                delimiter=layout.separator,
                quote_char=quoted and '"',
                newlines_in_values=quoted,
                ignore_empty_lines=False,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        ).columns
    except pa.ArrowInvalid:
        return None


def _split_ragged(body: str, layout: _Layout, quoted: bool, padded: bool, path: Path) -> list[pa.Array]:
    width = len(layout.header)
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    reader = csv.reader(
        io.StringIO(body, newline=""), delimiter=layout.separator, quoting=quoting, skipinitialspace=padded
    )

    def cells() -> Iterator[str]:
        for row in reader:
            if filled(row[width:]):
                raise HomoglyphError(
                    f"{path}, line {layout.lines_above_data + reader.line_num}: {len(row)} cells under a header of "
                    f"{width}. Put quotes round a cell that holds {layout.separator!r}."
                )
            yield from row[:width] + [""] * (width - len(row))

    flat = list(cells())
    return [string_array(flat[position::width]) for position in range(width)]
