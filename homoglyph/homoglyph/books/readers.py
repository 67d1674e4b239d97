"""Readings of a book: from files, or made now by an engine."""

import json
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path

from homoglyph.books.ledger import Problem
from homoglyph.digests import value_digest
from homoglyph.engines import Engine
from homoglyph.errors import HomoglyphError
from homoglyph.files import write_text
from homoglyph.formats.page_images import PageImage
from homoglyph.formats.readings import read_pages
from homoglyph.kernels import threaded
from homoglyph.pages import Box, Glyph, Line, Page
from homoglyph.progress import progress

_SAVED_VERSION = 1


@dataclass(frozen=True)
class BookReading:
    """The glyphs of `pages`, as the reader listed them, are the rows. `sources` are its files or folders."""

    name: str
    pages: tuple[Page, ...]
    sources: tuple[Path, ...] = ()
    encoding: str | None = None
    problems: tuple[Problem, ...] = ()

    def digest(self) -> str:
        """Changes with any row's page, box or text, and with nothing else."""
        return value_digest(
            [(page.name, glyph.box, glyph.text) for page in self.pages for line in page.lines for glyph in line.glyphs]
        )


def reading_from(path: Path, encoding: str | None = None) -> BookReading:
    return BookReading(path.absolute().name, tuple(read_pages(path, encoding=encoding)), (path,), encoding)


def readings_from(paths: Sequence[Path], encoding: str | None = None) -> list[BookReading]:
    """A reading for each path; but a path with none of the pages before it continues them, as a shell's *.xml does."""
    readings: list[BookReading] = []
    seen: set[str] = set()
    for path in paths:
        reading = reading_from(path, encoding)
        names = {page.name for page in reading.pages}
        if readings and seen.isdisjoint(names):
            last = readings.pop()
            reading = replace(last, pages=last.pages + reading.pages, sources=(*last.sources, path))
            seen |= names
        else:
            seen = names
        readings.append(reading)
    return readings


def whole_pages(listed: Sequence[Page]) -> tuple[dict[str, Page], dict[str, list[int]]]:
    """Each page once, with its lines whole, even if a table scatters their rows; and the numbers of its rows."""
    lines: dict[str, dict[str, list[tuple[int, Glyph]]]] = {}
    row = 0
    for page in listed:
        own = lines.setdefault(page.name, {})
        for line in page.lines:
            own.setdefault(line.name, []).extend(enumerate(line.glyphs, row))
            row += len(line.glyphs)
    sizes = {page.name: page.size for page in listed}
    pages = {
        name: Page(
            name, tuple(Line(line, tuple(glyph for _, glyph in rows)) for line, rows in own.items()), sizes[name]
        )
        for name, own in lines.items()
    }
    return pages, {name: [row for rows in own.values() for row, _ in rows] for name, own in lines.items()}


def read_with_engine(
    name: str, make_engine: Callable[[], Engine], images: Sequence[PageImage], saved: Path | None, workers: int | None
) -> BookReading:
    """Each page's reading is kept in the folder `saved`, and used again while the image and the engine are the same."""
    spare, own = [make_engine()], threading.local()
    version = spare[0].version

    def read(image: PageImage) -> Page | Problem:
        try:
            pixels = image.load()
        except HomoglyphError as error:
            return Problem(image.name, str(error))
        key = value_digest(_SAVED_VERSION, version, image.name, pixels.size, sha256(pixels.tobytes()).hexdigest())
        file = saved / f"{key[:32]}.json" if saved else None
        if file and (page := _load(file, image.name)):
            return page
        if not hasattr(own, "engine"):
            with lock:
                own.engine = spare.pop() if spare else make_engine()
        try:
            page = own.engine.read_page(pixels, image.name)
        except Exception as error:  # an engine is foreign code, and one page must not cost the book
            return Problem(image.name, f"{name} failed on it: {error}")
        if file:
            lines = [(line.name, [(g.text, g.box, g.confidence) for g in line.glyphs]) for line in page.lines]
            write_text(file, json.dumps({"version": _SAVED_VERSION, "size": page.size, "lines": lines}))
        return page

    lock, results = threading.Lock(), []
    with progress(f"Reading with {name}", len(images), "page") as bar:
        for result in threaded(read, images, workers):
            results.append(result)
            bar.update()
    pages = tuple(result for result in results if isinstance(result, Page))
    return BookReading(name, pages, problems=tuple(result for result in results if isinstance(result, Problem)))


def _load(file: Path, name: str) -> Page | None:
    """None if the page was not saved, or its file is damaged: it is then read again."""
    try:
        stored = json.loads(file.read_bytes())
        lines = (
            Line(line, tuple(Glyph(text, Box(*box), confidence) for text, box, confidence in glyphs))
            for line, glyphs in stored["lines"]
        )
        return Page(name, tuple(lines), stored["size"] and tuple(stored["size"]))
    except (FileNotFoundError, LookupError, TypeError, ValueError):
        return None
