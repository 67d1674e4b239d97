"""Correcting one page at a time with the evidence of a whole book."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from homoglyph.books.detect.classifier import rankers_for
from homoglyph.books.detect.pipeline import detect_errors
from homoglyph.books.detect.policy import Texts
from homoglyph.books.reading.files import BookReading
from homoglyph.books.segment.book import segment_book
from homoglyph.books.segment.glyph_table import GlyphTable
from homoglyph.errors import HomoglyphError
from homoglyph.formats.images.files import on_paper, to_grey
from homoglyph.formats.images.pages import PageImage, page_images
from homoglyph.formats.ocr.results import is_result, require_boxes, result_pages
from homoglyph.formats.ocr.retexting import texts_of
from homoglyph.glyphs.space import GlyphSpace
from homoglyph.pages import Page
from homoglyph.progress import progress


def boxed_pages(result: Any) -> list[Page]:
    if not is_result(result) and texts_of(result):
        raise HomoglyphError("Checking text against a book needs its boxes. Ask the engine for them (detail=1).")
    pages = result_pages(result)
    require_boxes(pages)
    return pages


class Book:
    """The pages at `path` as an engine reads them, judged once. `read` takes a BGR array and returns its result."""

    def __init__(self, path: Path, read: Callable[[Any], Any], space: GlyphSpace, workers: int | None) -> None:
        self._space, self._workers = space, workers
        rankers_for(space)  # refused now, not after the book is read
        pages, names = [], {}
        with page_images(path) as images, progress("Reading the book", len(images), "page") as bar:
            for image in images:
                pixels = image.load()
                (page,) = boxed_pages(read(np.array(pixels.convert("RGB"))[:, :, ::-1].copy()))
                pages.append(replace(page, name=image.name))
                names[_fingerprint(pixels)] = image.name
                bar.update()
            book = segment_book(BookReading(path.name, tuple(pages)), images, space, workers, find_missed=False)
        self._table, self._corrected = book.table, self._judged(book.table)
        numbers = {record.name: number for number, record in enumerate(book.records)}
        self._numbers = {fingerprint: numbers[name] for fingerprint, name in names.items()}
        self._lines = {numbers[page.name]: _texts_and_boxes(page) for page in pages}

    def correct(self, page: Page, image: Image.Image) -> list[str]:
        """The text of each of the page's lines, with the corrections that are safe unseen."""
        number = self._numbers.get(_fingerprint(image), -1)
        if not page.text.strip():
            return [line.text for line in page.lines]
        if self._lines.get(number) == _texts_and_boxes(page):
            entries = self._table.on_page(number)
            return _line_texts(page, self._table.take(entries), self._corrected[entries])
        reading = BookReading("the page", (replace(page, name="page"),))
        images = [PageImage("page", Path("page"), lambda: on_paper(image))]
        own = segment_book(reading, images, self._space, self._workers, find_missed=False).table
        # An earlier reading of this very page would vote for its own mistakes.
        rest = self._table.take(np.flatnonzero(self._table.page != number))
        together = GlyphTable.joined([own, replace(rest, page=rest.page + 1)])
        return _line_texts(page, own, self._judged(together)[: len(own)])

    def _judged(self, table: GlyphTable) -> Texts:
        return detect_errors(table, self._space, "evidence", change_conventions=False)[0].corrected


def _fingerprint(image: Image.Image) -> bytes:
    return sha256(to_grey(image).tobytes()).digest()


def _texts_and_boxes(page: Page) -> Sequence[object]:
    return [[(glyph.text, glyph.box) for glyph in line.glyphs] for line in page.lines]


def _line_texts(page: Page, table: GlyphTable, corrected: Texts) -> list[str]:
    texts = {line.name: "" for line in page.lines}
    for entry in table.input_order().tolist():
        if table.row[entry] >= 0:
            texts[table.line[entry]] += corrected[entry]
    return list(texts.values())
