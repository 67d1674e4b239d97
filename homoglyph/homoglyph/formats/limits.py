"""The most that is read. Each limit lies far above real files, and is checked before the memory is spent."""

from zipfile import ZipFile

from homoglyph.errors import HomoglyphError

MAX_BYTES = 4 * 10**9  # of a file that is held in memory, once unpacked
MAX_LIST_BYTES = 500 * 10**6  # of a list of names, whose size is not known until it has been unpacked
MAX_COLUMNS = 16_384
MAX_CELLS = 500_000_000  # rows times columns, empty cells included
MAX_SHEET_ROWS = 1_048_576  # as in Excel
MAX_SHEET_CELLS = 50_000_000  # in a workbook, which is read far more slowly
MAX_PAGES = 10_000  # of one PDF or TIFF
MAX_PIXELS = 85_000_000  # A2 paper at 450 dots an inch, and under the size at which Pillow warns


def check_limit(source: object, count: float, limit: int, unit: str) -> None:
    """`source` is named in the error."""
    if count > limit:
        raise HomoglyphError(f"{source} has more than {limit:,} {unit}, which is the limit.")


def check_shape(source: object, rows: int, columns: int) -> None:
    check_limit(source, columns, MAX_COLUMNS, "columns")
    check_limit(source, rows * columns, MAX_CELLS, "cells")


def check_unpacked(source: object, archive: ZipFile) -> None:
    """The stated sizes can be trusted: `zipfile` reads no further."""
    check_limit(source, sum(member.file_size for member in archive.infolist()), MAX_BYTES, "bytes once unpacked")
