"""`homoglyph.flag`."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from homoglyph.books.detect.classifier import rankers_for
from homoglyph.books.detect.conventions import restore_ideographs
from homoglyph.books.detect.pipeline import Method, detect_errors
from homoglyph.books.flagged import Flagged
from homoglyph.books.reading.engine_runs import read_with_engine
from homoglyph.books.reading.files import BookReading, readings_from
from homoglyph.books.result.comparison import read_by
from homoglyph.books.result.tables import Result
from homoglyph.books.segment.book import segment_book
from homoglyph.books.store.folder import check_output
from homoglyph.engines import load_engine
from homoglyph.errors import HomoglyphError
from homoglyph.files import PathLike, settled
from homoglyph.formats.images.pages import page_images
from homoglyph.formats.ocr.results import is_result, pages_of_book
from homoglyph.glyphs.space import load_space
from homoglyph.pages import Page


def flag(
    pages: PathLike,
    reading: PathLike | Sequence[PathLike] | Sequence[Page] | Any = (),
    *,
    output: PathLike | None = None,
    graph: bool = False,
    engine: str | Sequence[str] = (),
    lang: str | None = None,
    weights: PathLike | None = None,
    resume_in: PathLike | None = None,
    method: Method = "evidence",
    change_conventions: bool = False,
    encoding: str | None = None,
    model: PathLike | None = None,
    workers: int | None = None,
) -> Flagged:
    """Find the likely misreadings in a book, with no transcription to compare with.

    `pages` is a folder of images, a PDF or a multi-page TIFF. `reading` is a file or folder in any format with boxes,
    several of them, or a list of `Page`. Or name an `engine` to read the pages now, with `lang` and `weights` if it
    needs them; each page that it reads is kept in the folder `resume_in`, so that a stopped run can go on.

    `reading` may also be the results of PaddleOCR, EasyOCR or RapidOCR: a list in page order, or a dict by image name.

    With an `output`, the result is saved in that folder, as by `save(output, graph=graph)`. A folder that may not be
    written is refused before the work, and `resume_in` is by default its `engine/`.

    The first reading is judged, and any others are set beside it. Pages that cannot be checked are listed in the
    result's `problems`, and the rest are still done. `method="vote"` is the baseline: neighbours' votes alone.
    """
    if method not in ("evidence", "vote"):
        raise HomoglyphError(f"The method must be evidence or vote, not {method!r}.")
    reading = pages_of_book(reading, Path(pages)) if is_result(reading) else reading
    space, readings = load_space(model), _given(reading, encoding)
    inputs = [Path(pages), *(path for each in readings for path in each.sources)]
    if output is not None:
        check_output(Path(output), inputs, graph=graph)
        resume_in = resume_in or Path(output, "engine")
    if method == "evidence":
        rankers_for(space)  # refused now, not after the book is read
    engines = [engine] if isinstance(engine, str) else engine
    if not readings and not engines:
        raise HomoglyphError("Give a reading of the pages (--reading), or an engine to read them (--engine).")
    with page_images(Path(pages)) as images:
        for name in engines:
            make = partial(load_engine, name, lang=lang, weights=weights, threads=1)
            readings.append(read_with_engine(name, make, images, Path(resume_in) if resume_in else None, workers))
        book = segment_book(readings[0], images, space, workers)
        problems, others = list(book.problems), []
        for other in readings[1:]:
            segmented = segment_book(other, images, space, workers, find_missed=False)
            others.append((other.name, read_by(segmented, book)))
            problems += [
                each._replace(message=f"in {other.name}: {each.message}")
                for each in segmented.problems
                if each not in book.problems
            ]
    verdicts, neighbours = detect_errors(book.table, space, method, change_conventions, workers)
    restore_ideographs(verdicts, book.table)
    name, paths = Path(pages).absolute().name, tuple(map(settled, inputs))
    result = Result(name, method, space.digest, paths, book, verdicts, neighbours, tuple(others), tuple(problems))
    flagged = Flagged.of(result)
    if output is not None:
        flagged.save(output, graph=graph)
    return flagged


def _given(reading: PathLike | Sequence[PathLike] | Sequence[Page], encoding: str | None) -> list[BookReading]:
    listed = [reading] if isinstance(reading, str | os.PathLike) else reading
    pages = tuple(each for each in listed if isinstance(each, Page))
    paths = [Path(each) for each in listed if not isinstance(each, Page)]
    for path in paths:
        if not path.exists():
            raise HomoglyphError(f"The reading {path} does not exist.")
    return [BookReading("reading", pages)] * bool(pages) + readings_from(paths, encoding)
