"""`homoglyph.flag`."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np

from homoglyph.books.comparing import read_by
from homoglyph.books.conventions import mark_conventions, restore_ideographs
from homoglyph.books.cores import using_cores
from homoglyph.books.engine_runs import read_with_engine
from homoglyph.books.findings import Flagged
from homoglyph.books.gathering import gather
from homoglyph.books.graph import Graph
from homoglyph.books.ledger import Ledger, State
from homoglyph.books.readers import BookReading, readings_from
from homoglyph.books.survey import survey
from homoglyph.books.verdicts import Verdicts, before_evidence, decide, plain_vote
from homoglyph.books.weighing import networks_for, weigh
from homoglyph.engines import load_engine
from homoglyph.errors import HomoglyphError
from homoglyph.files import PathLike, settled
from homoglyph.formats.page_images import page_images
from homoglyph.formats.results import is_result, pages_of_book
from homoglyph.glyphs.space import GlyphSpace, load_space
from homoglyph.pages import Page

Method = Literal["evidence", "vote"]


def flag(
    pages: PathLike,
    reading: PathLike | Sequence[PathLike] | Sequence[Page] | Any = (),
    *,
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

    The first reading is judged, and any others are set beside it. Pages that cannot be checked are listed in the
    result's `problems`, and the rest are still done. `method="vote"` is the baseline: neighbours' votes alone.
    """
    if method not in ("evidence", "vote"):
        raise HomoglyphError(f"The method must be evidence or vote, not {method!r}.")
    reading = pages_of_book(reading, Path(pages)) if is_result(reading) else reading
    space, readings = load_space(model), _given(reading, encoding)
    if method == "evidence":
        networks_for(space)  # refused now, not after the book is read
    engines = [engine] if isinstance(engine, str) else engine
    if not readings and not engines:
        raise HomoglyphError("Give a reading of the pages (--reading), or an engine to read them (--engine).")
    with page_images(Path(pages)) as images:
        for name in engines:
            make = partial(load_engine, name, lang=lang, weights=weights, threads=1)
            readings.append(read_with_engine(name, make, images, Path(resume_in) if resume_in else None, workers))
        book = gather(readings[0], images, space, workers)
        problems, others = list(book.problems), []
        for other in readings[1:]:
            gathered = gather(other, images, space, workers, strays=False)
            others.append((other.name, read_by(gathered, book)))
            problems += [
                each._replace(message=f"in {other.name}: {each.message}")
                for each in gathered.problems
                if each not in book.problems
            ]
    verdicts, graph = judge(book.ledger, space, method, change_conventions, workers)
    restore_ideographs(verdicts, book.ledger)
    inputs = tuple(map(settled, (Path(pages), *(path for each in readings for path in each.sources))))
    settings = {"book": Path(pages).absolute().name, "method": method, "encoder": space.digest}
    return Flagged(book, verdicts, graph, tuple(others), tuple(problems), inputs, settings)


def judge(
    ledger: Ledger, space: GlyphSpace, method: Method, change_conventions: bool, workers: int | None = None
) -> tuple[Verdicts, Graph]:
    """The verdict on each entry, and the graph between entries."""
    graph = Graph.empty(len(ledger))
    glyphs = np.flatnonzero(ledger.state == State.GLYPH)
    if not len(glyphs):
        return before_evidence(ledger), graph
    with using_cores():
        book = survey(ledger, space, workers)
        odds = plain_vote(book) if method == "vote" else weigh(book, networks_for(space), workers)
        verdicts = decide(ledger, book, odds)
        mark_conventions(verdicts, ledger, book, space, change=change_conventions)
    graph.indices[glyphs], graph.cosines[glyphs] = np.append(glyphs, -1)[book.graph.indices], book.graph.cosines
    return verdicts, graph


def _given(reading: PathLike | Sequence[PathLike] | Sequence[Page], encoding: str | None) -> list[BookReading]:
    listed = [reading] if isinstance(reading, str | os.PathLike) else reading
    pages = tuple(each for each in listed if isinstance(each, Page))
    paths = [Path(each) for each in listed if not isinstance(each, Page)]
    for path in paths:
        if not path.exists():
            raise HomoglyphError(f"The reading {path} does not exist.")
    return [BookReading("reading", pages)] * bool(pages) + readings_from(paths, encoding)
