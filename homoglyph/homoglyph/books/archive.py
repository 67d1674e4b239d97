"""The archive that `apply` works from: an exact copy of the reading, and the findings."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile
from zlib import error as ZlibError

from homoglyph.books.editing import Finding, PageInfo
from homoglyph.books.readers import BookReading
from homoglyph.errors import HomoglyphError, require_version
from homoglyph.files import legible, relative_to
from homoglyph.formats.folders import subfolder_of
from homoglyph.formats.limits import check_unpacked
from homoglyph.formats.pieces import READER_VERSION
from homoglyph.formats.readings import ReadingFile, read_files, reading_files
from homoglyph.formats.tables import write_table
from homoglyph.formats.writers import as_table
from homoglyph.pages import Box

if TYPE_CHECKING:
    from homoglyph.books.findings import Flagged

ARCHIVE = "book.zip"
ARCHIVE_VERSION = 1


@dataclass(frozen=True)
class Saved:
    """`files` are exact copies, which last only inside `opened`; `originals` are where they were copied from."""

    digest: str
    files: list[ReadingFile]
    originals: list[Path]
    encoding: str | None
    findings: list[Finding]
    layout: list[PageInfo]


def write_archive(flagged: "Flagged", path: Path) -> None:
    reading = flagged.book.reading
    with (
        ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive,
        TemporaryDirectory() as temporary,
    ):
        sources = reading.sources or (Path(temporary, "reading.parquet"),)
        if not reading.sources:
            write_table(as_table(reading.pages), sources[0])
        for number, source in enumerate(sources):
            for file in reading_files(source):
                inner = subfolder_of(file, source) if source.is_dir() else ""
                archive.write(file, f"reading/{number}/{inner}{legible(file.name)}")
        originals = dict.fromkeys(each for given in flagged.inputs for each in (given, *reading_files(given)))
        manifest = {
            "version": ARCHIVE_VERSION,
            "reading": flagged.summary["reading"],
            "sources": [None if source.is_dir() else legible(source.name) for source in sources],
            "originals": [relative_to(path.parent, each) for each in originals],
            "encoding": reading.encoding,
            "readers": READER_VERSION,
            "findings": flagged.findings,
            "layout": flagged.layout,
        }
        archive.writestr("manifest.json", json.dumps(manifest))


@contextmanager
def opened(folder: Path) -> Iterator[Saved]:
    path = folder / ARCHIVE
    if not path.is_file():
        raise HomoglyphError(f"{folder} has no {ARCHIVE}. Give the folder that `homoglyph flag -o` wrote.")
    with TemporaryDirectory() as temporary:
        try:
            with ZipFile(path) as archive:
                check_unpacked(path, archive)
                manifest = json.loads(archive.read("manifest.json"))
                require_version(path, manifest["version"], ARCHIVE_VERSION)
                archive.extractall(temporary)
            sources = [
                Path(temporary, "reading", str(i), Path(name or "").name) for i, name in enumerate(manifest["sources"])
            ]
            read = partial(read_files, encoding=manifest["encoding"], version=manifest.get("readers", 1))
            saved = Saved(
                manifest["reading"],
                [file for source in sources for file in read(source)],
                [folder / name for name in manifest["originals"]],
                manifest["encoding"],
                [Finding(*fields)._replace(box=Box(*fields[5])) for fields in manifest["findings"]],
                [PageInfo(*fields) for fields in manifest["layout"]],
            )
        except HomoglyphError:
            raise
        except (BadZipFile, ZlibError, EOFError, LookupError, TypeError, ValueError) as error:
            raise HomoglyphError(f"{path} is damaged ({error}). Run `homoglyph flag` again.") from None
        if BookReading("", tuple(page for file in saved.files for page in file.pages)).digest() != saved.digest:
            raise HomoglyphError(f"The reading in {path} is not the one that was flagged. Run `homoglyph flag` again.")
        yield saved
