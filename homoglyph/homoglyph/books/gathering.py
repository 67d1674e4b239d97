"""Placing every page of a reading, and joining them into one ledger."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from homoglyph.books.cores import using_cores
from homoglyph.books.ledger import Ledger, Problem
from homoglyph.books.placing import Leaf, Placed, place_page
from homoglyph.books.readers import BookReading, whole_pages
from homoglyph.books.spots import Eye
from homoglyph.errors import HomoglyphError
from homoglyph.formats.page_images import PageImage, match_pages
from homoglyph.glyphs.space import GlyphSpace
from homoglyph.kernels import threaded
from homoglyph.progress import progress


@dataclass(frozen=True, eq=False)
class Gathered:
    """A reading laid on its book. The ledger's pages number `leaves`, which are in the order of the images."""

    reading: BookReading
    ledger: Ledger
    leaves: tuple[Leaf, ...]
    problems: tuple[Problem, ...]


def gather(
    reading: BookReading, images: Sequence[PageImage], space: GlyphSpace, workers: int | None, *, strays: bool = True
) -> Gathered:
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
    eye = Eye.for_texts(space, (page.text for page in pages.values()))

    def placed(name: str) -> Placed:
        return place_page(pages[name], matched.get(name), eye, strays=strays)

    parts, leaves, problems = [], [], list(reading.problems)
    with using_cores(), progress("Finding glyphs", len(names), "page") as bar:
        for number, (name, page) in enumerate(zip(names, threaded(placed, names, workers), strict=True)):
            in_book = np.array([*rows[name], -1], np.int32)[page.ledger.row]
            parts.append(replace(page.ledger, row=in_book, page=page.ledger.page + number))
            leaves.append(page.leaf)
            problems += page.problems
            bar.update()
    named = {image.name for image in matched.values()} | {problem.page for problem in reading.problems}
    problems += [
        Problem(image.name, f"{reading.name} has no reading of it.") for image in images if image.name not in named
    ]
    return Gathered(reading, Ledger.joined(parts), tuple(leaves), tuple(problems))
