"""Segmenting every page of a reading, and joining them into one glyph table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from homoglyph.books.cores import using_cores
from homoglyph.books.reading.files import BookReading, PageProblem, whole_pages
from homoglyph.books.segment.embedding import Embedder
from homoglyph.books.segment.glyph_table import GlyphTable
from homoglyph.books.segment.page import PageRecord, SegmentedPage, segment_page
from homoglyph.errors import HomoglyphError
from homoglyph.formats.images.pages import PageImage, match_pages
from homoglyph.glyphs.space import GlyphSpace
from homoglyph.kernels import threaded
from homoglyph.progress import progress


@dataclass(frozen=True, eq=False)
class SegmentedBook:
    """A reading laid on its book. The table's pages number `records`, which are in the order of the images."""

    reading: BookReading
    table: GlyphTable
    records: tuple[PageRecord, ...]
    problems: tuple[PageProblem, ...]


def segment_book(
    reading: BookReading,
    images: Sequence[PageImage],
    space: GlyphSpace,
    workers: int | None,
    *,
    find_missed: bool = True,
) -> SegmentedBook:
    pages, rows = whole_pages(reading.pages)
    if not any(rows.values()):
        cause = f" {reading.problems[0].page}: {reading.problems[0].message}" if reading.problems else ""
        raise HomoglyphError(f"The reading {reading.name} holds no text.{cause}")
    matched = match_pages(list(pages), images)
    if not matched:
        raise HomoglyphError(
            f"No page of the reading {reading.name} has an image: it names pages such as {next(iter(pages))!r}, "
            f"and the images have names such as {images[0].name!r}."
        )
    place = {image.name: number for number, image in enumerate(images)}
    names = sorted(pages, key=lambda name: place[matched[name].name] if name in matched else len(images))
    embedder = Embedder.for_texts(space, (page.text for page in pages.values()))

    def placed(name: str) -> SegmentedPage:
        return segment_page(pages[name], matched.get(name), embedder, find_missed=find_missed)

    parts, records, problems = [], [], list(reading.problems)
    with using_cores(), progress("Finding glyphs", len(names), "page") as bar:
        for number, (name, page) in enumerate(zip(names, threaded(placed, names, workers), strict=True)):
            in_book = np.array([*rows[name], -1], np.int32)[page.table.row]
            parts.append(replace(page.table, row=in_book, page=page.table.page + number))
            records.append(page.record)
            problems += page.problems
            bar.update()
    named = {image.name for image in matched.values()} | {problem.page for problem in reading.problems}
    unread = (image.name for image in images if image.name not in named)
    problems += [PageProblem(name, f"{reading.name} has no reading of it.") for name in unread]
    return SegmentedBook(reading, GlyphTable.joined(parts), tuple(records), tuple(problems))
