"""A user's costs for pairs of characters, from a table."""

from homoglyph.errors import HomoglyphError
from homoglyph.files import PathLike
from homoglyph.formats.tables.files import read_table
from homoglyph.linking.frames import Frame

_COLUMNS = ("a", "b", "cost")


def read_costs(path: PathLike, *, encoding: str | None = None) -> dict[tuple[str, str], float]:
    """The table has the columns `a`, `b` and `cost`."""
    table, costs = (
        Frame(read_table(path, encoding=encoding, columns=_COLUMNS), str(path)),
        dict[tuple[str, str], float](),
    )
    for row, (a, b, cell) in enumerate(zip(*map(table.texts, _COLUMNS), strict=True)):
        try:
            cost = float(cell.replace(",", "."))  # no cost has a thousands separator
        except ValueError:
            raise HomoglyphError(f"{path}, row {row} (from 0): the cost {cell!r} is not a number.") from None
        if costs.setdefault((a.strip(), b.strip()), cost) != cost:
            raise HomoglyphError(f"{path}, row {row} (from 0): {a} and {b} already have another cost.")
    return costs
