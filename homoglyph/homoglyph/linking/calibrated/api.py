"""The calibrated method's uses: linking two tables, clustering one, explaining a pair and learning from known pairs."""

from collections.abc import Iterable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from homoglyph.errors import HomoglyphError
from homoglyph.files import PathLike
from homoglyph.linking.calibrated import assignment, fitting, linker
from homoglyph.linking.calibrated.candidates import merged
from homoglyph.linking.calibrated.channel import starting_channel
from homoglyph.linking.calibrated.clustering import cluster_rows
from homoglyph.linking.calibrated.comparisons import TextComparison
from homoglyph.linking.calibrated.distinct import Distinct, distinct
from homoglyph.linking.calibrated.duplicates import PairGraph, duplicate_graph
from homoglyph.linking.calibrated.linker import Posterior
from homoglyph.linking.calibrated.problem import Problem, pose
from homoglyph.linking.channel import Channel
from homoglyph.linking.records import NONE, Clusters, Edit, Linkage, Reason, Records, Worth
from homoglyph.linking.settings import Settings
from homoglyph.matching.strings import as_texts


def _believed(left: Distinct, right: Distinct, settings: Settings) -> tuple[Problem, Posterior]:
    problem, start = pose(left, right, settings)
    model = fitting.fit(problem, start, fixed=settings.channel is not None)
    return problem, linker.believe(problem, model, settings.top, exclusive=settings.one_to_one)


def _reasons(
    problem: Problem, posterior: Posterior, rows: NDArray[np.integer], partners: NDArray[np.integer]
) -> list[list[Reason]]:
    """A column's weight depends on the row's other candidates, so they are all compared again, the partner first."""
    rows, partners = problem.left.records[rows], problem.right.records[partners]
    keys = merged([partners[:, None].astype(np.int32), posterior.weighed.claims.keys[rows]])
    reasons: list[list[Reason]] = [[] for _ in rows]
    keys = keys if len(problem.kinds) > 1 else keys[:, :1]
    for part, weights in linker.in_parts(problem, posterior.model, rows, keys):
        for column, compared in enumerate(weights.pairs.columns):
            filled, edits = compared.filled[:, 0], iter(list[list[Edit]]())
            if isinstance(compared, TextComparison):
                pairs = rows[part][filled], partners[part][filled], compared.odds.spellings[filled, 0]
                edits = iter(posterior.model.texts[column].edits(*pairs))
            for told, known, weight in zip(reasons[part], filled, weights.partner[column, :, 0].tolist(), strict=True):
                told.append(Reason(weight, next(edits, [])) if known else Reason(None, []))
    return reasons


def link_calibrated(left: Records, right: Records, settings: Settings) -> Linkage:
    names, keys, channel = distinct(left), distinct(right), settings.channel or starting_channel()
    if not (len(names) and len(keys)):
        return Linkage(assignment.empty_ranking(len(left), settings.top), lambda _rows, _keys: [], channel)
    problem, posterior = _believed(names, keys, settings)
    if settings.one_to_one:
        ranking = assignment.exclusive(problem, posterior, settings)
    else:
        ranking = assignment.likeliest(problem, posterior, settings.top)
    rates = posterior.model.rates.in_force
    worths = [Worth(kind, m[0], m[1:-1].sum(), m[-1]) for kind, m in zip(problem.kinds, rates.partners, strict=True)]
    channel = channel if rates.main is None else posterior.model.texts[rates.main].channel
    return Linkage(ranking, partial(_reasons, problem, posterior), channel, worths)


def cluster(table: Records, sources: NDArray[np.int64] | None, settings: Settings) -> Clusters:
    """The rows that name the same thing, with at most one from each of the `sources`."""
    records, none = distinct(table), np.empty(0, np.int64)
    graph = PairGraph(none, none, np.empty(0))
    if len(records) > 1:
        graph = duplicate_graph(_believed(records, records, settings)[1].weighed.claims)[0]
    return cluster_rows(records, graph, sources, settings.threshold)


def explain_pair(left: Records, right: Records, settings: Settings) -> list[Edit]:
    """Both tables have one cell. Nothing is fitted to them."""
    reading, key, first = distinct(left), distinct(right), np.zeros(1, np.intp)
    if not (len(reading) and len(key)):
        return []
    text = pose(reading, key, settings)[1].texts[0].reading(first, first[:, None])
    return text.edits(first, first, text.align(first, first).spellings)[0]


def fit_channel(
    readings: Iterable[str], keys: Iterable[str], *, workers: int | None = None, model: PathLike | None = None
) -> Channel:
    """Learn how an engine damages text from pairs known to be right: `readings[i]` is a reading of `keys[i]`."""
    left, right = Records.of(as_texts(readings, "readings")), Records.of(as_texts(keys, "keys"))
    if len(left) != len(right):
        raise HomoglyphError(f"There are {len(left):,} readings but {len(right):,} keys.")
    names, truths = distinct(left.within_limit("readings")), distinct(right.within_limit("keys"))
    known = (names.records != NONE) & (truths.records != NONE)
    if not known.any():
        raise HomoglyphError("No pair has text on both sides.")
    pairs = np.unique(np.column_stack([names.records, truths.records])[known], axis=0)
    text = pose(names, truths, Settings(workers=workers, model=model))[1].texts[0]
    return fitting.fit_pairs(text, pairs[:, 0], pairs[:, 1]).channel
