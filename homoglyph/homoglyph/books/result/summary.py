"""What `summary.json` holds."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import TypedDict

import numpy as np

from homoglyph.books.detect.policy import KINDS
from homoglyph.books.result.comparison import Convention, agrees, side_by_side
from homoglyph.books.result.tables import Result

SUMMARY_VERSION = 1
_FEWEST_SYSTEMATIC = 3  # glyphs; with fewer, a wrong one's neighbours are of other readings
_VOTERS = 5  # the look-alikes that the review page shows


class Confusion(TypedDict):
    """Errors of one reading and one suggestion. `systematic` if their look-alikes mostly have that reading too."""

    text: str
    suggestion: str
    count: int
    times_read: int
    systematic: bool


class Summary(TypedDict):
    """`encoder` and `reading` are hashes. Each reader after the first has counts of the corrections it agrees with."""

    version: int
    book: str
    method: str
    encoder: str
    reading: str
    readers: list[dict[str, str | int]]
    pages: int
    characters: int
    kinds: dict[str, int]
    findings: int
    corrections: int
    problems: list[dict[str, str]]
    confusions: list[Confusion]
    conventions: list[Convention]


def summarise(result: Result) -> Summary:
    table, verdicts = result.book.table, result.verdicts
    kinds, changed = Counter(verdicts.kind), verdicts.corrected != table.text
    readers: list[dict[str, str | int]] = [{"name": result.book.reading.name}]
    for name, texts in result.others:
        verdict = Counter(map(agrees, texts[changed], verdicts.corrected[changed]))
        readers.append({"name": name, "agrees_with_corrections": verdict[True], "disagrees": verdict[False]})
    return Summary(
        version=SUMMARY_VERSION,
        book=result.name,
        method=result.method,
        encoder=result.encoder,
        reading=result.book.reading.digest(),
        readers=readers,
        pages=len(result.book.records),
        characters=int((table.text != "").sum()),
        kinds={kind: kinds[kind] for kind in KINDS},
        findings=len(result.listed),
        corrections=int(changed.sum()),
        problems=[problem._asdict() for problem in result.problems],
        confusions=list(_confusions(result)),
        conventions=side_by_side(verdicts, [table.text, *(texts for _, texts in result.others)]),
    )


def _confusions(result: Result) -> Iterator[Confusion]:
    """Commonest first."""
    texts, verdicts = result.book.table.text, result.verdicts
    groups, uses = defaultdict(list), Counter(texts)
    for i in np.flatnonzero(~np.isin(verdicts.kind, ("ok", "convention"))).tolist():
        groups[texts[i], verdicts.suggestion[i]].append(i)
    for (text, new), group in sorted(groups.items(), key=lambda item: -len(item[1])):
        near = result.graph.indices[group, : min(len(group) - 1, _VOTERS)]
        outvoted = bool(
            text and len(group) >= _FEWEST_SYSTEMATIC and np.mean((texts[near] == text) & (near >= 0)) > 0.5
        )
        yield Confusion(text=text, suggestion=new, count=len(group), times_read=uses[text], systematic=outvoted)
