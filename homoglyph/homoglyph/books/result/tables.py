"""The outcome of flagging a book, as tables and findings."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from homoglyph.books.detect.neighbours import Graph
from homoglyph.books.detect.policy import Texts, Verdicts
from homoglyph.books.detect.settings import POLICY
from homoglyph.books.reading.files import PageProblem
from homoglyph.books.result.comparison import agrees
from homoglyph.books.result.findings import Finding, PageInfo
from homoglyph.books.segment.book import SegmentedBook
from homoglyph.books.segment.glyph_table import State
from homoglyph.pages import Box


@dataclass(frozen=True, eq=False)
class Result:
    """All that flagging works out about the book `name`. `encoder` is a hash; `inputs` are its pages, then readings.

    `graph` joins entries of the glyph table. `others` holds each further reader's name, and its text at each entry.
    """

    name: str
    method: str
    encoder: str
    inputs: tuple[Path, ...]
    book: SegmentedBook
    verdicts: Verdicts
    graph: Graph
    others: tuple[tuple[str, Texts], ...]
    problems: tuple[PageProblem, ...]

    @cached_property
    def glyphs(self) -> pa.Table:
        table, verdicts, order = self.book.table, self.verdicts, self.book.table.input_order()
        names = np.array([record.name for record in self.book.records], object)
        columns = {
            "row": np.ma.array(table.row, mask=~table.boxed | (table.row < 0)),
            "page": names[table.page],
            "line": table.line,
            **dict(zip(Box._fields, table.box.T, strict=True)),
            "text": table.text,
            "suspicion": verdicts.suspicion.astype(np.float64).round(6),
            "suggestion": verdicts.suggestion,
            "corrected": verdicts.corrected,
            "kind": verdicts.kind,
            "probability": verdicts.probability.astype(np.float64).round(4),
            "candidates": verdicts.candidates,
            "checked": table.state != State.SKIPPED,
        }
        for number, (_, texts) in enumerate(self.others, 2):
            agreement = np.full(len(table), None, object)
            agreement[self.listed] = list(map(agrees, texts[self.listed], verdicts.suggestion[self.listed]))
            columns |= {f"reader{number}_text": texts, f"reader{number}_agrees": agreement}
        return pa.table({name: column[order] for name, column in columns.items()})

    def neighbours(self) -> pa.Table:
        position = np.argsort(self.book.table.input_order())
        glyph, rank = np.nonzero(self.graph.indices >= 0)
        edges = {"glyph": position[glyph], "neighbour": position[self.graph.indices[glyph, rank]], "rank": rank + 1}
        return pa.table({**edges, "cosine": self.graph.cosines[glyph, rank]}).sort_by("glyph")

    @cached_property
    def listed(self) -> NDArray[np.intp]:
        """The table's entries for `findings`."""
        verdicts = self.verdicts
        entries = np.flatnonzero((verdicts.suspicion >= POLICY.listed) | (verdicts.kind == "convention"))
        return entries[np.lexsort((-verdicts.suspicion[entries], verdicts.kind[entries] == "convention"))]

    @cached_property
    def findings(self) -> list[Finding]:
        """The glyphs worth a look, most suspicious first, and then the conventions."""
        table, verdicts = self.book.table, self.verdicts
        return [
            Finding(
                page=self.book.records[table.page[i]].name,
                line=table.line[i],
                row=int(table.row[i]),
                offset=int(table.offset[i]),
                place=i,
                box=Box(*table.box[i].tolist()),
                text=table.text[i],
                suggestion=verdicts.suggestion[i],
                corrected=verdicts.corrected[i],
                kind=verdicts.kind[i],
                suspicion=round(float(verdicts.suspicion[i]), 4),
            )
            for i in self.listed.tolist()
        ]

    @cached_property
    def layout(self) -> list[PageInfo]:
        table = self.book.table
        return [
            PageInfo(page.name, page.file_name, page.size, list(dict.fromkeys(table.line[table.on_page(number)])))
            for number, page in enumerate(self.book.records)
        ]
