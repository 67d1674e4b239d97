"""A reading of a book, from its files."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from homoglyph.digests import value_digest
from homoglyph.formats.readings import read_pages
from homoglyph.pages import Glyph, Line, Page


class PageProblem(NamedTuple):
    """Why a page, or part of one, was not checked."""

    page: str
    message: str


@dataclass(frozen=True)
class BookReading:
    """The glyphs of `pages`, as the reader listed them, are the rows. `sources` are its files or folders."""

    name: str
    pages: tuple[Page, ...]
    sources: tuple[Path, ...] = ()
    encoding: str | None = None
    problems: tuple[PageProblem, ...] = ()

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
