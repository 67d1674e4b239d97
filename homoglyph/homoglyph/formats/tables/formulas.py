"""Keeping text from being run as a formula when a spreadsheet opens a CSV file, reversibly."""

import pyarrow as pa
import pyarrow.compute as pc

# Cells that already begin with apostrophes get one more, so that taking one off always restores the text.
# Japanese Excel also runs the full-width signs.
_FORMULA = r"^'*(?:[\t\r]|[\s　]*[-=+@－＝＋＠])"
_NUMBER = r"^'*[-+](?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?$"


def _needs_escape(cells: pa.Array) -> pa.Array:
    found = pc.match_substring_regex(cells, _FORMULA)
    return pc.and_not(found, pc.match_substring_regex(cells, _NUMBER)) if pc.any(found).as_py() else found


def escape(cells: pa.Array) -> pa.Array:
    marked = _needs_escape(cells)
    if not pc.any(marked).as_py():
        return cells
    return pc.if_else(marked, pc.utf8_replace_slice(cells, 0, 0, "'"), cells)


def unescape(columns: list[pa.Array]) -> list[pa.Array]:
    """Undo `escape`, unless a bare formula shows that the apostrophes are somebody's own."""
    marks = [_needs_escape(cells) for cells in columns]
    pairs = list(zip(marks, columns, strict=True))
    if any(pc.any(pc.and_not(marked, pc.starts_with(cells, "'"))).as_py() for marked, cells in pairs):
        return columns
    return [pc.if_else(marked, pc.utf8_slice_codeunits(cells, 1), cells) for marked, cells in pairs]
