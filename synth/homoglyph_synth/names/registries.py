"""Firms' names from the national registries."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path

from homoglyph.errors import HomoglyphError
from homoglyph.formats.text import codec_of
from homoglyph_synth.archives import lines_of, members, naming_damage

TAIWAN_NAME_COLUMN = "公司名稱"
# Columns of the National Tax Agency's corporate-number file, which has no header.
_NUMBER, _NAME, _NAME_IMAGE, _CLOSED, _LATEST, _HIDDEN, _COLUMNS = 1, 6, 7, 18, 23, 29, 30


def japan_firm_names(path: Path, encoding: str | None = None) -> Iterator[str]:
    """Current names of open firms, from either edition. The national file is over a gigabyte, so it is streamed.

    A name that the registry shows as an image is left out: its text has stand-ins for the real characters.
    """
    with naming_damage(path):
        for stream in members(path, ".csv"):
            text = io.TextIOWrapper(stream, codec_of(stream.read(1 << 16), path, encoding or "cp932"), newline="")
            text.seek(0)
            for number, row in enumerate(csv.reader(lines_of(text)), 1):
                if any(row) and len(row) < _COLUMNS:
                    raise HomoglyphError(f"{path}, row {number}: corporate numbers have 30 columns, not {len(row)}.")
                is_firm = any(row) and row[_NUMBER][:1].isdigit()
                if is_firm and not (row[_NAME_IMAGE] or row[_CLOSED] or row[_LATEST] == "0" or row[_HIDDEN] == "1"):
                    yield row[_NAME]
