"""Reading a book with an engine, in a run that can stop and go on."""

import json
import threading
from collections.abc import Callable, Sequence
from hashlib import sha256
from pathlib import Path

from homoglyph.books.reading.files import BookReading, PageProblem
from homoglyph.digests import value_digest
from homoglyph.engines import Engine
from homoglyph.errors import HomoglyphError
from homoglyph.files import write_text
from homoglyph.formats.images.pages import PageImage
from homoglyph.kernels import threaded
from homoglyph.pages import Box, Glyph, Line, Page
from homoglyph.progress import progress

_SAVED_VERSION = 1


def read_with_engine(
    name: str, make_engine: Callable[[], Engine], images: Sequence[PageImage], saved: Path | None, workers: int | None
) -> BookReading:
    """Each page's reading is kept in the folder `saved`, and used again while the image and the engine are the same."""
    spare, own = [make_engine()], threading.local()
    version = spare[0].version

    def read(image: PageImage) -> Page | PageProblem:
        try:
            pixels = image.load()
        except HomoglyphError as error:
            return PageProblem(image.name, str(error))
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
            return PageProblem(image.name, f"{name} failed on it: {error}")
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
    return BookReading(name, pages, problems=tuple(result for result in results if isinstance(result, PageProblem)))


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
