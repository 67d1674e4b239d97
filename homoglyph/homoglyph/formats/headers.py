"""Finding a table's header, and columns by name."""

import unicodedata
from collections.abc import Sequence

from homoglyph.errors import HomoglyphError
from homoglyph.files import PathLike

SEARCHED_ROWS = 50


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


def find_header(rows: Sequence[Sequence[str]], wanted: Sequence[str]) -> int:
    """Which of the first `rows` is the header: the one with most of `wanted`, or else the first that is no title."""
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
