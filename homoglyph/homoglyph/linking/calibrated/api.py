"""The calibrated method's three uses: linking two tables, clustering one, and learning from known pairs."""

from collections.abc import Iterable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from homoglyph.errors import HomoglyphError
from homoglyph.files import PathLike
from homoglyph.glyphs.space import load_space
from homoglyph.linking.calibrated import choosing, linker
from homoglyph.linking.calibrated.channel import STOP, Channel, starting_channel
from homoglyph.linking.calibrated.distinct import distinct
from homoglyph.linking.calibrated.linker import Problem
from homoglyph.linking.calibrated.paths import TAKES, WRITES, Scorer
from homoglyph.linking.groups import first_of_group
from homoglyph.linking.records import NONE, Edit, Linkage, Records
from homoglyph.linking.settings import Settings
from homoglyph.matching.strings import Strings, as_texts
from homoglyph.text.scripts import from_code_points

_LEAST_SHARE = 0.1  # of a row's belief, for a candidate to join its cluster


def _fitted(problem: Problem, settings: Settings) -> tuple[Channel, Scorer]:
    if settings.channel is None:
        return linker.fit(problem)
    return settings.channel, linker.scorer_of(problem, settings.channel)


def _text(strings: Strings) -> str:
    return from_code_points(np.append(strings.alphabet, 0)[strings.letters])


def _edits(problem: Problem, scorer: Scorer, rows: NDArray[np.integer], keys: NDArray[np.integer]) -> list[list[Edit]]:
    pairs, filled = linker.cell_pairs(problem, problem.left.names[rows], problem.right.names[keys])
    moves = scorer.moves(pairs[filled], np.ones(filled.sum()), greedy=True)
    reads, written = _text(problem.sides.readings), _text(problem.sides.keys)
    edits: list[list[Edit]] = [[] for _ in range(len(rows))]
    steps = filled.nonzero()[1][moves.pair], moves.move, moves.key_place, moves.read_place, moves.cost
    for link, move, key, read, cost in zip(*(step.tolist() for step in steps), strict=True):
        if move != STOP:
            edits[link].append(Edit(written[key : key + TAKES[move]], reads[read : read + WRITES[move]], cost))
    return edits


def link_calibrated(left: Records, right: Records, settings: Settings) -> Linkage:
    names, keys = distinct(left), distinct(right)
    if not (len(names) and len(keys)):
        channel = settings.channel or starting_channel()
        return Linkage(choosing.empty_ranking(len(left), settings.top), lambda _rows, _keys: [], channel)
    problem = linker.pose(names, keys, load_space(settings.model), settings.workers)
    channel, scorer = _fitted(problem, settings)
    mirror = None
    if settings.one_to_one and settings.channel is None:  # only then are the two tables alike in their roles
        swapped = linker.pose(keys, names, load_space(settings.model), settings.workers)
        mirror = swapped, linker.fit(swapped)[1]
    weighed, beliefs = linker.believe(problem, scorer, settings.top, exclusive=settings.one_to_one, mirror=mirror)
    if settings.one_to_one:
        ranking = choosing.exclusive(problem, scorer, weighed, beliefs, settings)
    else:
        ranking = choosing.likeliest(problem, weighed, beliefs, settings.top)
    return Linkage(ranking, partial(_edits, problem, scorer), channel)


def cluster(table: Records, settings: Settings) -> NDArray[np.int64]:
    """For each row, the first row of those that are the same name. A blank row stands alone."""
    names, firsts = distinct(table), np.arange(len(table))
    groups = np.arange(len(names))
    if len(names) > 1:
        problem = linker.pose(names, names, load_space(settings.model), settings.workers)
        weighed, beliefs = linker.believe(problem, _fitted(problem, settings)[1], 1, exclusive=False)
        # With several duplicates, belief is spread among them, so the test is on having any partner.
        matched = beliefs.sum(axis=1, keepdims=True)
        row, place = np.nonzero((matched >= settings.threshold) & (beliefs > _LEAST_SHARE * matched))
        groups = first_of_group(len(names), row, weighed.claims.keys[row, place])
    firsts[names.rows] = names.rows[names.starts[groups[names.names[names.rows]]]]
    return firsts


def fit_channel(
    readings: Iterable[str], keys: Iterable[str], *, workers: int | None = None, model: PathLike | None = None
) -> Channel:
    """Learn how an engine damages text from pairs known to be right: `readings[i]` is a reading of `keys[i]`."""
    left, right = Records.of(as_texts(readings, "readings")), Records.of(as_texts(keys, "keys"))
    if len(left) != len(right):
        raise HomoglyphError(f"There are {len(left):,} readings but {len(right):,} keys.")
    names, truths = distinct(left.within_limit("readings")), distinct(right.within_limit("keys"))
    known = (names.names != NONE) & (truths.names != NONE)
    if not known.any():
        raise HomoglyphError("No pair has text on both sides.")
    pairs = np.unique(np.column_stack([names.names, truths.names])[known], axis=0)
    problem = linker.pose(names, truths, load_space(model), workers)
    return linker.fit_pairs(problem, pairs[:, 0], pairs[:, 1], starting_channel())
