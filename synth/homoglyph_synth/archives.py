"""Reading a file that may be compressed, without unpacking it to disk."""

import csv
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, AnyStr, cast

from homoglyph.errors import HomoglyphError

ARCHIVE_SUFFIXES = (".zip", ".gz", ".xz")
_NOT_DATA = ("readme.txt", "iso-languagecodes.txt")
_LONGEST_LINE = 1 << 20


def members(path: Path, suffix: str) -> Iterator[IO[bytes]]:
    """The file itself, decompressed; or each file in a zip whose name ends in `suffix`, apart from GeoNames' notes."""
    kind = path.suffix.lower()
    if kind != ".zip":
        with gzip.open(path) if kind == ".gz" else lzma.open(path) if kind == ".xz" else path.open("rb") as stream:
            yield cast(IO[bytes], stream)
        return
    with zipfile.ZipFile(path) as archive:
        listed = (name for name in sorted(archive.namelist()) if not name.startswith("__MACOSX/"))
        names = [name for name in listed if name.lower().endswith(suffix) and Path(name).name.lower() not in _NOT_DATA]
        if not names:
            raise HomoglyphError(f"{path} holds no {suffix} file.")
        for name in names:
            with archive.open(name) as stream:
                yield stream


def lines_of(stream: IO[AnyStr]) -> Iterator[AnyStr]:
    """An endless line comes in pieces, none of which is a whole row, so it is refused before it fills the memory."""
    return iter(partial(stream.readline, _LONGEST_LINE), stream.read(0))


@contextmanager
def naming_damage(path: Path) -> Iterator[None]:
    """Turn a broken archive, or a wrong encoding, into a message that names the file."""
    try:
        yield
    except (zipfile.BadZipFile, gzip.BadGzipFile, lzma.LZMAError, zlib.error, EOFError, csv.Error) as error:
        raise HomoglyphError(f"{path} is damaged or incomplete: {error}") from None
    except RuntimeError as error:  # a password, or a kind of compression that Python lacks
        raise HomoglyphError(f"{path} cannot be unpacked: {error}. Unpack it yourself.") from None
    except UnicodeDecodeError as error:
        raise HomoglyphError(f"{path} is not {error.encoding} text.") from None
