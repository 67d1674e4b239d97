"""One page on a linkage: how sure it is, what it learned, and what to check by eye."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from homoglyph.html import render_page
from homoglyph.linking.accuracy import accuracy
from homoglyph.linking.joining import Join
from homoglyph.linking.records import NONE

_DOUBTFUL, _CONFUSIONS, _ALIGNED = 100, 40, 20_000


def _spread(values: NDArray[np.float64], highest: float) -> list[tuple[str, int, str]]:
    counts, edges = np.histogram(values, 10, (0, highest or 1))
    return [
        (f"{low:.2f} to {high:.2f}", int(n), f"{n:,}") for low, high, n in zip(edges, edges[1:], counts, strict=False)
    ]


def _confusions(joined: Join, rows: NDArray[np.intp]) -> list[dict[str, Any]]:
    counts: Counter[tuple[str, str]] = Counter()
    costs: dict[tuple[str, str], float] = {}
    for reasons in joined.linkage.reasons(rows, joined.links[rows, 0]):
        for edit in (edit for reason in reasons for edit in reason.edits):
            if edit.key != edit.read:
                counts[edit.key, edit.read] += 1
                costs[edit.key, edit.read] = costs.get((edit.key, edit.read), 0) + edit.cost
    common = counts.most_common(_CONFUSIONS)
    return [{"key": key, "read": read, "count": n, "cost": costs[key, read] / n} for (key, read), n in common]


def render_report(joined: Join, truth: str | None = None) -> str:
    ranking, linked = joined.linkage.ranking, joined.links[:, 0] != NONE
    best, rows = ranking.indices[:, 0], np.flatnonzero(ranking.indices[:, 0] != NONE)
    sure = ranking.key_probabilities
    values = (ranking.distances if sure is None else sure)[:, 0]
    doubt = values[rows] if sure is None else -np.abs(values[rows] - max(joined.settings.threshold, 0.5))
    doubtful = rows[np.argsort(-doubt, kind="stable")[:_DOUBTFUL]]
    doubtful = doubtful[values[doubtful] > 0 if sure is None else values[doubtful] < 0.99]
    measured = None if truth is None else accuracy(joined, truth)
    names = joined.records[0].take(doubtful).joined(" / "), joined.records[1].take(best[doubtful]).joined(" / ")
    links = [
        {"row": row, "left": left, "right": right, "value": values[row], "linked": linked[row], "why": why}
        for row, left, right, why in zip(doubtful, *names, joined.explanations(doubtful, best[doubtful]), strict=True)
    ]
    aligned = np.flatnonzero(linked)[:: max(int(linked.sum()) // _ALIGNED, 1)]
    return render_page(
        Path(__file__).with_name("report.html"),
        settings=joined.settings,
        rows=len(linked),
        keys=len(joined.right.frame),
        linked=int(linked.sum()),
        measure="distance" if sure is None else "probability",
        spread=_spread(values[rows], values[rows].max(initial=0) if sure is None else 1),
        aligned=len(aligned),
        confusions=_confusions(joined, aligned),
        doubtful=links,
        columns=list(zip(joined.left.on, joined.linkage.columns, strict=False)),
        rates=measured.rates if measured else {},
    )
