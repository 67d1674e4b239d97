"""The steps of detection, in order."""

from typing import Literal

import numpy as np

from homoglyph.books.cores import using_cores
from homoglyph.books.detect.classifier import classify, plain_vote, rankers_for
from homoglyph.books.detect.conventions import mark_conventions
from homoglyph.books.detect.neighbours import Graph
from homoglyph.books.detect.observations import observe
from homoglyph.books.detect.policy import Verdicts, before_evidence, decide
from homoglyph.books.segment.glyph_table import GlyphTable, State
from homoglyph.glyphs.space import GlyphSpace

Method = Literal["evidence", "vote"]


def detect_errors(
    table: GlyphTable, space: GlyphSpace, method: Method, change_conventions: bool, workers: int | None = None
) -> tuple[Verdicts, Graph]:
    """The verdict on each entry, and the graph between entries."""
    graph = Graph.empty(len(table))
    glyphs = np.flatnonzero(table.state == State.GLYPH)
    if not len(glyphs):
        return before_evidence(table), graph
    with using_cores():
        book = observe(table, space, workers)
        posteriors = plain_vote(book) if method == "vote" else classify(book, rankers_for(space), workers)
        verdicts = decide(table, book, posteriors)
        mark_conventions(verdicts, table, book, space, change=change_conventions)
    graph.indices[glyphs], graph.cosines[glyphs] = np.append(glyphs, -1)[book.graph.indices], book.graph.cosines
    return verdicts, graph
