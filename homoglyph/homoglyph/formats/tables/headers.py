"""Finding a table's header, and columns by name."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest

from homoglyph.errors import HomoglyphError
from homoglyph.files import PathLike

SEARCHED_ROWS = 50
Rows = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Header:
    """A name for each column, "" where it has none, and the number of rows above the data."""

    names: list[str]
    height: int


def plain_name(name: str) -> str:
    """A name without the case, width and spacing that people do not mean."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


def find_column(names: Sequence[str], wanted: str, source: PathLike) -> str:
    """The one of `names` that is `wanted`, forgiving case, width and spaces. `source` is named in errors."""
    found = [name for name in names if name == wanted] or [n for n in names if plain_name(n) == plain_name(wanted)]
    if len(found) > 1:
        raise HomoglyphError(f"{source} has {len(found)} columns named {wanted!r}. Rename all but one.")
    if not found:
        shown = ", ".join(repr(name[:40]) for name in names[:30]) + (", …" if len(names) > 30 else "")
        raise HomoglyphError(f"{source} has no column {wanted!r}. Its columns: {shown or 'none'}.")
    return found[0]


def names_found(row: Sequence[str], wanted: Sequence[str]) -> int:
    return len(set(map(plain_name, row)) & set(map(plain_name, wanted)))


def filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def find_header(rows: Rows, wanted: Sequence[str], merged: Sequence[range] = ()) -> Header:
    """The header among a table's first `rows`. `merged` holds the rows that each merged cell of a sheet covers."""
    main = _main_row(rows, wanted)
    spans = [range(main, main + 1), *(span for span in merged if main in span and span.stop <= len(rows))]
    start, stop = min(span.start for span in spans), max(span.stop for span in spans)
    if stop - start == 1:
        if main and _has_subheadings(rows[main - 1], rows[main], ()):
            start -= 1
        elif stop < len(rows) and _has_subheadings(rows[main], rows[stop], wanted):
            stop += 1
    return Header(_joined(rows[start:stop], wanted), stop)


def _main_row(rows: Rows, wanted: Sequence[str]) -> int:
    """The row with most of `wanted`, or else the first that is no title."""
    found = [names_found(row, wanted) for row in rows]
    if any(found):
        return found.index(max(found))
    counts = sorted(count for count in map(filled, rows) if count)
    usual = counts[len(counts) // 2] if counts else 0
    # A title leaves most cells empty. A header may leave its first one empty, over row numbers.
    for number, row in enumerate(rows):
        if filled(row) and 2 * (filled(row) + (not row[0].strip())) > usual:
            return number
    return 0


def _has_subheadings(upper: Sequence[str], lower: Sequence[str], wanted: Sequence[str]) -> bool:
    """Whether each heading in `upper` has either nothing under it, or a subheading in each column up to the next one.

    A heading in `wanted` is taken to have data under it, not subheadings.
    """
    pairs = [(top, below.strip()) for top, below in zip_longest(upper, lower, fillvalue="") if (top + below).strip()]
    starts = [position for position, (top, _) in enumerate(pairs) if top.strip()]
    spans = [(pairs[a][0], [below for _, below in pairs[a:b]]) for a, b in pairwise([*starts, len(pairs)])]
    lone = [under for _, under in spans if len(under) == 1]
    groups = [under for top, under in spans if len(under) > 1 and all(under) and not names_found([top], wanted)]
    if starts[:1] != [0] or not groups or len(lone) + len(groups) < len(spans):
        return False
    # With no lone heading, only groups that repeat their subheadings tell a header from a title.
    return not any(map(any, lone)) if lone else len(groups) > 1 and groups[0] == groups[1]


def _joined(rows: Rows, wanted: Sequence[str]) -> list[str]:
    """Each column's headings from the top down, as one name; or the one of them that is wanted and names it alone."""
    columns: list[list[str]] = []
    above: list[str] = []
    for cells in zip_longest(*rows, fillvalue=""):
        first = next((level for level, cell in enumerate(cells) if cell.strip()), 0)
        above = [*above[:first], *(cell.strip() for cell in cells[first:])]  # a heading reaches right over blanks
        columns.append(list(dict.fromkeys(filter(None, above))))
    uses = Counter(part for parts in columns for part in parts)
    return [next((p for p in parts if uses[p] == 1 and names_found([p], wanted)), " ".join(parts)) for parts in columns]


def column_names(header: Sequence[str], wanted: Sequence[str], source: PathLike) -> list[str]:
    """The header's names, trimmed and made distinct. One of `wanted` that stands twice is refused."""
    trimmed = [name.strip() for name in header]
    for name in wanted:
        if names_found(trimmed, [name]):
            find_column(trimmed, name, source)
    typed, names = set(trimmed), dict[str, None]()
    for position, name in enumerate(trimmed, 1):
        if not name or name in names:
            name = f"{name or 'column'}_{position}"
            while name in typed or name in names:
                name += "_"
        names[name] = None
    return list(names)
