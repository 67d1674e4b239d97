"""The archive that `apply` works from: an exact copy of the reading, and the findings."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile
from zlib import error as ZlibError

from homoglyph.books.reading.files import BookReading
from homoglyph.books.result.findings import Finding, PageInfo
from homoglyph.books.result.tables import Result
from homoglyph.books.store.names import ARCHIVE, damaged, stored_file
from homoglyph.errors import HomoglyphError, require_version
from homoglyph.files import legible, relative_to
from homoglyph.formats.folders import subfolder_of
from homoglyph.formats.limits import check_unpacked
from homoglyph.formats.ocr.pieces import READER_VERSION, ReadingFile
from homoglyph.formats.ocr.writers import as_table
from homoglyph.formats.readings import read_files, reading_files
from homoglyph.formats.tables.files import write_table
from homoglyph.pages import Box, Page

ARCHIVE_VERSION = 1
UNFILED = "reading.parquet"  # holds a reading that came from no file


@dataclass(frozen=True)
class Archive:
    """`sources` hold the reading, and may last only inside `archive_of` or `open_archive`.

    `digest` is the reading's hash, `readers` the version that read it, and `originals` every input of the run.
    """

    digest: str
    sources: Sequence[Path]
    originals: list[Path]
    encoding: str | None
    readers: int
    findings: list[Finding]
    layout: list[PageInfo]

    @cached_property
    def files(self) -> list[ReadingFile]:
        files = [
            file for path in self.sources for file in read_files(path, encoding=self.encoding, version=self.readers)
        ]
        if BookReading("", tuple(page for file in files for page in file.pages)).digest() != self.digest:
            raise HomoglyphError("The reading is not the one that was flagged. Run `homoglyph flag` again.")
        return files

    @property
    def pages(self) -> list[Page]:
        return [page for file in self.files for page in file.pages]


@contextmanager
def archive_of(result: Result) -> Iterator[Archive]:
    reading = result.book.reading
    originals = list(dict.fromkeys(each for given in result.inputs for each in (given, *reading_files(given))))
    with TemporaryDirectory() as temporary:
        sources = reading.sources or (Path(temporary, UNFILED),)
        if not reading.sources:
            write_table(as_table(reading.pages), sources[0])
        yield Archive(
            reading.digest(), sources, originals, reading.encoding, READER_VERSION, result.findings, result.layout
        )


def write_archive(archive: Archive, path: Path) -> None:
    manifest = {
        "version": ARCHIVE_VERSION,
        "reading": archive.digest,
        "sources": [None if source.is_dir() else legible(source.name) for source in archive.sources],
        "originals": [relative_to(path.parent, each) for each in archive.originals],
        "encoding": archive.encoding,
        "readers": archive.readers,
        "findings": archive.findings,
        "layout": archive.layout,
    }
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as zipped:
        for number, source in enumerate(archive.sources):
            for file in reading_files(source):
                inner = subfolder_of(file, source) if source.is_dir() else ""
                zipped.write(file, f"reading/{number}/{inner}{legible(file.name)}")
        zipped.writestr("manifest.json", json.dumps(manifest))


@contextmanager
def open_archive(folder: Path) -> Iterator[Archive]:
    path = stored_file(folder, ARCHIVE)
    with TemporaryDirectory() as temporary:
        try:
            with ZipFile(path) as zipped:
                check_unpacked(path, zipped)
                manifest = json.loads(zipped.read("manifest.json"))
                require_version(path, manifest["version"], ARCHIVE_VERSION)
                zipped.extractall(temporary)
            names = (Path(name or "").name for name in manifest["sources"])
            archive = Archive(
                manifest["reading"],
                [Path(temporary, "reading", str(number), name) for number, name in enumerate(names)],
                [folder / name for name in manifest["originals"]],
                manifest["encoding"],
                manifest.get("readers", 1),
                [Finding(*fields)._replace(box=Box(*fields[5])) for fields in manifest["findings"]],
                [PageInfo(name, image, tuple(size), lines) for name, image, size, lines in manifest["layout"]],
            )
            _ = archive.files  # read now, so that damage is reported as such
        except HomoglyphError:
            raise
        except (BadZipFile, ZlibError, EOFError, LookupError, TypeError, ValueError) as error:
            raise damaged(path, error) from None
        yield archive
