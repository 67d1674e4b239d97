"""The outcome of flagging a book, as tables, findings and a summary."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from homoglyph.books.comparing import agrees, side_by_side
from homoglyph.books.editing import Finding, PageInfo, corrected_pages, safe_changes
from homoglyph.books.gathering import Gathered
from homoglyph.books.graph import Graph
from homoglyph.books.ledger import Problem, State
from homoglyph.books.verdicts import KINDS, Texts, Verdicts
from homoglyph.files import PathLike
from homoglyph.pages import Box, Page

SUMMARY_VERSION = 1
WORTH_A_LOOK = 0.15  # the suspicion from which a glyph is listed for review
_FEWEST_SYSTEMATIC = 3


@dataclass(frozen=True, eq=False)
class Flagged:
    """What `homoglyph.flag` found: see `glyphs`, `findings`, `corrected`, `summary`, `problems` and `save`.

    `graph` joins entries of the ledger. `others` holds each further reader's name, and its text at each entry.
    """

    book: Gathered
    verdicts: Verdicts
    graph: Graph
    others: tuple[tuple[str, Texts], ...]
    problems: tuple[Problem, ...]
    inputs: tuple[Path, ...]
    settings: dict[str, Any]

    @cached_property
    def glyphs(self) -> pa.Table:
        """A row for each character read, in input order, and for each glyph that was not read."""
        ledger, verdicts, order = self.book.ledger, self.verdicts, self.book.ledger.input_order()
        names = np.array([leaf.name for leaf in self.book.leaves], object)
        columns = {
            "row": np.ma.array(ledger.row, mask=~ledger.boxed | (ledger.row < 0)),
            "page": names[ledger.page],
            "line": ledger.line,
            **dict(zip(Box._fields, ledger.box.T, strict=True)),
            "text": ledger.text,
            "suspicion": verdicts.suspicion.astype(np.float64).round(6),
            "suggestion": verdicts.suggestion,
            "corrected": verdicts.corrected,
            "kind": verdicts.kind,
            "probability": verdicts.probability.astype(np.float64).round(4),
            "candidates": verdicts.candidates,
            "checked": ledger.state != State.SKIPPED,
        }
        for number, (_, texts) in enumerate(self.others, 2):
            agreement = np.full(len(ledger), None, object)
            agreement[self.listed] = list(map(agrees, texts[self.listed], verdicts.suggestion[self.listed]))
            columns |= {f"reader{number}_text": texts, f"reader{number}_agrees": agreement}
        return pa.table({name: column[order] for name, column in columns.items()})

    def neighbours(self) -> pa.Table:
        """The graph's edges: `glyph` and `neighbour` are positions in `glyphs`, and `rank` counts from 1."""
        position = np.argsort(self.book.ledger.input_order())
        glyph, rank = np.nonzero(self.graph.indices >= 0)
        edges = {"glyph": position[glyph], "neighbour": position[self.graph.indices[glyph, rank]], "rank": rank + 1}
        return pa.table({**edges, "cosine": self.graph.cosines[glyph, rank]}).sort_by("glyph")

    @cached_property
    def listed(self) -> NDArray[np.intp]:
        """The ledger's entries for `findings`."""
        verdicts = self.verdicts
        entries = np.flatnonzero((verdicts.suspicion >= WORTH_A_LOOK) | (verdicts.kind == "convention"))
        return entries[np.lexsort((-verdicts.suspicion[entries], verdicts.kind[entries] == "convention"))]

    @cached_property
    def findings(self) -> list[Finding]:
        """The glyphs worth a look, most suspicious first, and then the conventions."""
        ledger, verdicts = self.book.ledger, self.verdicts
        return [
            Finding(
                page=self.book.leaves[ledger.page[i]].name,
                line=ledger.line[i],
                row=int(ledger.row[i]),
                offset=int(ledger.offset[i]),
                place=i,
                box=Box(*ledger.box[i].tolist()),
                text=ledger.text[i],
                suggestion=verdicts.suggestion[i],
                corrected=verdicts.corrected[i],
                kind=verdicts.kind[i],
                suspicion=round(float(verdicts.suspicion[i]), 4),
            )
            for i in self.listed.tolist()
        ]

    @cached_property
    def layout(self) -> list[PageInfo]:
        lines = (self.book.ledger.line[self.book.ledger.on_page(number)] for number in range(len(self.book.leaves)))
        return [
            PageInfo(
                leaf.name, leaf.image.file_name if leaf.image else leaf.name, leaf.size, list(dict.fromkeys(names))
            )
            for leaf, names in zip(self.book.leaves, lines, strict=True)
        ]

    @cached_property
    def corrected(self) -> list[Page]:
        """The reading with the safe corrections made, in reading order."""
        return corrected_pages(self.book.reading.pages, safe_changes(self.findings), self.layout)

    @cached_property
    def confusions(self) -> list[dict[str, Any]]:
        """The errors, grouped by what was read and what is suggested, commonest first.

        A group is systematic when most of its glyphs' look-alikes carry the same wrong reading, and would outvote it.
        """
        ledger, verdicts = self.book.ledger, self.verdicts
        groups = defaultdict(list)
        for i in np.flatnonzero(~np.isin(verdicts.kind, ("ok", "convention"))).tolist():
            groups[ledger.text[i], verdicts.suggestion[i]].append(i)
        uses, confusions = Counter(ledger.text), []
        for (text, suggestion), members in sorted(groups.items(), key=lambda group: -len(group[1])):
            near = self.graph.indices[members, : min(len(members) - 1, 5)]
            outvoted = len(members) >= _FEWEST_SYSTEMATIC and np.mean((ledger.text[near] == text) & (near >= 0)) > 0.5
            counts = {"count": len(members), "times_read": uses[text], "systematic": bool(outvoted and text)}
            confusions.append({"text": text, "suggestion": suggestion, **counts})
        return confusions

    @cached_property
    def summary(self) -> dict[str, Any]:
        ledger, verdicts = self.book.ledger, self.verdicts
        kinds, changed = Counter(verdicts.kind), verdicts.corrected != ledger.text
        readers = [{"name": self.book.reading.name}]
        for name, texts in self.others:
            verdict = Counter(map(agrees, texts[changed], verdicts.corrected[changed]))
            readers.append({"name": name, "agrees_with_corrections": verdict[True], "disagrees": verdict[False]})  # type: ignore[dict-item]
        return {
            "version": SUMMARY_VERSION,
            **self.settings,
            "reading": self.book.reading.digest(),
            "readers": readers,
            "pages": len(self.book.leaves),
            "characters": int((ledger.text != "").sum()),
            "kinds": {kind: kinds[kind] for kind in KINDS},
            "findings": len(self.listed),
            "corrections": int(changed.sum()),
            "problems": [problem._asdict() for problem in self.problems],
            "confusions": self.confusions,
            "conventions": side_by_side(verdicts, [ledger.text, *(texts for _, texts in self.others)]),
        }

    def save(self, folder: PathLike, *, graph: bool = False) -> None:
        """Write what `homoglyph flag` writes."""
        from homoglyph.books.saving import save

        save(self, Path(folder), graph=graph)
