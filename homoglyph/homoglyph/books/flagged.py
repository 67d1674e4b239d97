"""`homoglyph.Flagged`."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pyarrow as pa

from homoglyph.books.reading.files import PageProblem
from homoglyph.books.result.findings import Finding, corrected_pages, safe_corrections
from homoglyph.books.result.summary import Confusion, Summary, summarise
from homoglyph.books.result.tables import Result
from homoglyph.books.store.archive import open_archive
from homoglyph.books.store.folder import copy_folder, read_glyphs, read_graph, read_summary, write_folder
from homoglyph.files import PathLike
from homoglyph.pages import Page


@dataclass(frozen=True, eq=False)
class Flagged:
    """What `homoglyph.flag` found in a book.

    `findings` are the glyphs worth a look, most suspicious first. `corrected` is the reading with the safe corrections
    made, in reading order. `summary` is as summary.json. `source` is the run itself, or the folder it was loaded from.
    """

    findings: list[Finding]
    corrected: list[Page]
    summary: Summary
    source: Result | Path

    @classmethod
    def of(cls, result: Result) -> "Flagged":
        corrected = corrected_pages(result.book.reading.pages, safe_corrections(result.findings), result.layout)
        return cls(result.findings, corrected, summarise(result), result)

    @classmethod
    def load(cls, folder: PathLike) -> "Flagged":
        """Open what `save` or `homoglyph flag -o` wrote. Neither the pages nor the reading's files are needed."""
        with open_archive(Path(folder)) as archive:
            corrected = corrected_pages(archive.pages, safe_corrections(archive.findings), archive.layout)
            return cls(archive.findings, corrected, read_summary(Path(folder)), Path(folder).resolve())

    @cached_property
    def glyphs(self) -> pa.Table:
        """As glyphs.csv: a row for each character read, in input order, and for each glyph that was not read."""
        return read_glyphs(self.source) if isinstance(self.source, Path) else self.source.glyphs

    @property
    def problems(self) -> tuple[PageProblem, ...]:
        """The pages that could not be checked, or only in part."""
        return tuple(PageProblem(**problem) for problem in self.summary["problems"])

    @property
    def confusions(self) -> list[Confusion]:
        """The errors, grouped by what was read and what is suggested, commonest first."""
        return self.summary["confusions"]

    def neighbours(self) -> pa.Table:
        """As graph.parquet: `glyph` and `neighbour` are positions in `glyphs`, and `rank` counts from 1."""
        return read_graph(self.source) if isinstance(self.source, Path) else self.source.neighbours()

    def save(self, folder: PathLike, *, graph: bool = False) -> None:
        """Write what `homoglyph flag` writes."""
        if isinstance(self.source, Path):
            copy_folder(self.source, Path(folder), graph=graph)
        else:
            write_folder(self.source, self.corrected, self.summary, Path(folder), graph=graph)

    def __repr__(self) -> str:
        counts = "{pages:,} pages, {findings:,} findings, {corrections:,} corrections".format_map(self.summary)
        return f"<Flagged {self.summary['book']!r}: {counts}>"
