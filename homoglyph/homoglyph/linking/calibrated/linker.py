"""Fitting the channel to two tables by expectation-maximisation, and weighing every row's candidates with it."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from homoglyph.glyphs.space import GlyphSpace
from homoglyph.linking.calibrated.background import Background, Grams, background, number_grams
from homoglyph.linking.calibrated.channel import SWAP, Channel, Table, starting_channel
from homoglyph.linking.calibrated.competition import Claims, Doubt, doubted, first_prior, link_beliefs
from homoglyph.linking.calibrated.distinct import Distinct
from homoglyph.linking.calibrated.features import compare_alphabets, key_contexts, with_ends
from homoglyph.linking.calibrated.fitting import refit
from homoglyph.linking.calibrated.paths import Scorer
from homoglyph.linking.calibrated.weights import STEPS_PER_NAT, Counts, Sides, runs, search_gains, spell_out
from homoglyph.linking.groups import first_of_group
from homoglyph.linking.records import NONE, rows_by_block
from homoglyph.matching.scan import best_keys
from homoglyph.progress import progress

CANDIDATES = 20
MARGIN = 16.0  # nats behind a row's best candidate at which another is no longer worth weighing
_ROUNDS = 6
# Learning from doubtful links would teach the channel that anything can become anything, which breeds more of them.
_LEARNED_FROM = 0.5
_SURE = 0.95
# So many rows that prefer one key by so many nats are no accident, though together they keep each other from seeming
# sure: the background learns their name.
_POPULAR, _CLEAR_LEAD = 5, 3.0
FEW_ROWS = 12_000  # as many as fitting needs, and as the costlier ways of choosing one to one can afford
_DIFFERENT_CELL = 0.03  # the chance that one of several columns truly differs, as an address does after a move
_WEIGHED_AT_ONCE = 4_000  # rows, each of which takes a few kilobytes meanwhile


@dataclass(frozen=True, eq=False)
class Problem:
    """With `within`, the two tables are the same one, and no name is its own candidate."""

    left: Distinct
    right: Distinct
    sides: Sides
    grams: Grams
    key_chances: NDArray[np.float32]
    workers: int | None
    within: bool
    doubt: Doubt


@dataclass(frozen=True, eq=False)
class Weighed:
    """Left names x candidates: `distances` are -log P(reading | key)."""

    claims: Claims
    distances: NDArray[np.float32]
    undoubted: NDArray[np.float32]  # the claims' evidence, for when every row is known to have a partner


# The tables swapped, with a channel fitted that way. Both ways estimate the same odds, each with errors of its own.
Mirror = tuple[Problem, Scorer]


def pose(left: Distinct, right: Distinct, space: GlyphSpace, workers: int | None) -> Problem:
    readings, keys = with_ends(left.cells), with_ends(right.cells)
    # Within one table, only a duplicate would vouch for a name, and every other name would pass for a misreading.
    contexts = np.zeros(len(keys.letters), np.uint8) if left is right else key_contexts(keys)
    sides = Sides(readings, keys, contexts, compare_alphabets(space, readings.alphabet, keys.alphabet))
    # Within one table, strong runners-up are further duplicates, not a crowd; and a wrong link spoils two clusters.
    doubt = Doubt(offset=0.0, most_crowding=0.0) if left is right else Doubt()
    key_chances = background(keys, number_grams(keys), _cells_of(right.namesakes, right.width)).in_context
    return Problem(left, right, sides, number_grams(readings), key_chances, workers, left is right, doubt)


def _cells_of(names: NDArray[np.int64], width: int) -> NDArray[np.int64]:
    return (names[:, None] * width + np.arange(width)).ravel()


def _background(problem: Problem, speakers: NDArray[np.int64]) -> Background:
    return background(problem.sides.readings, problem.grams, _cells_of(speakers, problem.left.width))


def scorer_of(problem: Problem, channel: Channel, names: Background | None = None, own: Counts | None = None) -> Scorer:
    names, nothing = names or _background(problem, problem.left.namesakes), np.empty(0, np.int64)
    own = own or runs(nothing, nothing, np.empty(0), len(problem.sides.readings.letters))
    return Scorer(problem.sides, names, spell_out(channel, problem.sides, names), own, problem.workers)


def candidates(
    problem: Problem, scorer: Scorer, rows: NDArray[np.intp], top: int = 1, among: NDArray[np.intp] | None = None
) -> NDArray[np.int32]:
    """For these left names, the right names (of `among`) worth weighing to find the `top` likeliest.

    They are the best under the channel without its memory, for which search is exact.
    """
    gains, letter_bias = search_gains(scorer.weights, problem.sides)
    readings, keys = problem.left.whole, problem.right.whole
    bias = keys.sums(letter_bias[keys.letters]).astype(np.int64)
    among = np.arange(len(keys)) if among is None else among
    # A name is its own best match by far, and runners-up that were asked for are owed however weak they are.
    margin = 1 << 40 if problem.within or top > 1 else int(MARGIN * STEPS_PER_NAT)
    found = np.full((len(rows), min(CANDIDATES + top - 1, len(among))), NONE, np.int32)
    with progress("Searching", len(rows), "name") as bar:
        for here, there in rows_by_block(problem.left.blocks[rows], problem.right.blocks[among]):
            block = among[there]
            best = best_keys(
                readings.take(rows[here]),
                keys.take(block),
                gains,
                bias[block],
                top=found.shape[1],
                margin=margin,
                workers=problem.workers,
                advance=bar.update,
            )[1]
            found[here] = np.where(best == NONE, NONE, block[best])
    return np.where(problem.within & (found == rows[:, None]), NONE, found)


def cell_pairs(
    problem: Problem, rows: NDArray[np.integer], keys: NDArray[np.integer]
) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """The pairs of cells of these pairs of names, columns x pairs x 2, and which have text on both sides."""
    width = problem.left.width
    pairs = np.column_stack([rows, keys]).astype(np.int64) * width + np.arange(width)[:, None, None]
    return pairs, (problem.left.cells.lengths[pairs[..., 0]] > 0) & (problem.right.cells.lengths[pairs[..., 1]] > 0)


def _commonplace(problem: Problem, scorer: Scorer, rows: NDArray[np.intp], keys: NDArray[np.integer]) -> Table:
    """Nats of each link's evidence that any key with the same stock phrases would get too.

    The background model is surprised by a garbled 股份有限公司, but a key explains it, whichever firm it names. So each
    character read is taken to be at least as likely as its key's character is in context, times the misreading.
    """
    pairs, filled = cell_pairs(problem, rows, keys)
    moves = scorer.moves(pairs[filled], np.ones(filled.sum()))
    by_keys = np.log(problem.key_chances[moves.key_place]) - moves.cost
    surplus = (by_keys - np.log(scorer.background.in_context[moves.read_place])).clip(0) * (moves.move <= SWAP)
    return np.bincount(filled.nonzero()[1][moves.pair], surplus * moves.amount, len(rows)).astype(np.float64)


def _pair_odds(problem: Problem, scorer: Scorer, rows: NDArray[np.integer], keys: NDArray[np.integer]) -> Table:
    """Each pair's log odds against chance, and its distance.

    Columns are independent evidence. A blank cell says nothing, and no column alone can veto a link.
    """
    pairs, filled = cell_pairs(problem, rows, keys)
    logs, odds = np.zeros((2, *filled.shape))
    logs[filled] = scorer.log_chances(pairs[filled])
    odds[filled] = logs[filled] - scorer.by_chance[pairs[filled][:, 0]]
    if len(filled) > 1:
        odds = np.logaddexp(odds + np.log1p(-_DIFFERENT_CELL), np.log(_DIFFERENT_CELL))
    return np.stack([odds.sum(axis=0), -logs.sum(axis=0)])


def weigh(
    problem: Problem, scorer: Scorer, rows: NDArray[np.intp], keys: NDArray[np.int32], mirror: Mirror | None = None
) -> Weighed:
    evidence, distances = np.full(keys.shape, -np.inf, np.float32), np.full(keys.shape, np.inf, np.float32)
    _, block, sizes = np.unique(problem.left.blocks, return_inverse=True, return_counts=True)
    for first in range(0, len(rows), _WEIGHED_AT_ONCE):
        row, place = np.nonzero(keys[first : first + _WEIGHED_AT_ONCE] != NONE)
        row += first
        odds, distances[row, place] = _pair_odds(problem, scorer, rows[row], keys[row, place])
        if mirror:
            order = np.argsort(keys[row, place], kind="stable")
            odds[order] = (odds[order] + _pair_odds(*mirror, keys[row, place][order], rows[row][order])[0]) / 2
        # Being in the same block is evidence too, and the more so the smaller the block.
        evidence[row, place] = odds + np.log(len(block) / sizes[block[rows[row]]])
        row = np.unique(row)
        best = keys[row, evidence[row].argmax(axis=1)] if len(row) else row
        evidence[row] -= _commonplace(problem, scorer, rows[row], best)[:, None]
    claims = Claims(keys, evidence, np.ones(len(rows)), problem.right.copies.astype(np.float64))
    return Weighed(doubted(claims, problem.doubt), distances, evidence)


def _learn(
    problem: Problem,
    start: Channel,
    now: Channel,
    scorer: Scorer,
    links: tuple[NDArray[np.intp], NDArray[np.integer], NDArray[np.floating]],
) -> tuple[Channel, Counts]:
    rows, keys, beliefs = links
    pairs, filled = cell_pairs(problem, rows, keys)
    moves = scorer.moves(pairs[filled], np.broadcast_to(beliefs, filled.shape)[filled].astype(np.float64))
    return refit(start, now, problem.sides, scorer.background.share, moves)


def _regrouped(problem: Problem, rows: NDArray[np.intp], claims: Claims, beliefs: NDArray[np.float32]) -> Background:
    """The background with the readings of one key counted as one name, or they would explain each other away."""
    place, own = claims.evidence.argmax(axis=1), np.arange(len(rows))
    keys = claims.keys[own, place]
    clear = (claims.evidence > claims.evidence[own, place, None] - _CLEAR_LEAD).sum(axis=1) == 1
    popular = clear & (np.bincount(keys + 1, clear)[keys + 1] >= _POPULAR)
    grouped = (keys != NONE) & ((beliefs[own, place] > _SURE) | (popular & (not problem.within)))
    rows, leaders, names = rows[grouped], keys[grouped].astype(np.int64), np.arange(len(problem.left))
    if not problem.within:
        _, first, group = np.unique(leaders, return_index=True, return_inverse=True)
        leaders = rows[first][group]
    speakers = first_of_group(len(names), np.append(rows, names), np.append(leaders, problem.left.namesakes))
    return _background(problem, speakers)


def fit(problem: Problem) -> tuple[Channel, Scorer]:
    """The channel that best explains the tables, on a fixed sample of the left names if they are many."""
    channel = start = starting_channel()
    rows = np.sort(np.random.default_rng(0).permutation(len(problem.left))[:FEW_ROWS])
    scorer, prior = scorer_of(problem, channel), None
    keys = candidates(problem, scorer, rows)
    with progress("Fitting", _ROUNDS, "round") as bar:
        for _ in range(_ROUNDS):
            claims = weigh(problem, scorer, rows, keys).claims
            beliefs, prior = link_beliefs(claims, prior or first_prior(claims), sweeps=18)
            row, place = np.nonzero(beliefs > _LEARNED_FROM)
            channel, own = _learn(problem, start, channel, scorer, (rows[row], keys[row, place], beliefs[row, place]))
            scorer = scorer_of(problem, channel, _regrouped(problem, rows, claims, beliefs), own)
            bar.update()
    return channel, scorer


def fit_pairs(problem: Problem, rows: NDArray[np.intp], keys: NDArray[np.integer], start: Channel) -> Channel:
    """The channel that best explains links known to be right."""
    channel, scorer = start, scorer_of(problem, start)
    for _ in range(_ROUNDS):
        channel, own = _learn(problem, start, channel, scorer, (rows, keys, np.ones(len(rows))))
        scorer = scorer_of(problem, channel, scorer.background, own)
    return channel


def believe(
    problem: Problem, scorer: Scorer, top: int, *, exclusive: bool, mirror: Mirror | None = None
) -> tuple[Weighed, NDArray[np.float32]]:
    """Every left name's candidates, and the probability of each."""
    rows = np.arange(len(problem.left))
    if exclusive and len(rows) <= FEW_ROWS:  # once the good keys are taken, a distant one may be all that is left
        top = 3 * CANDIDATES
    weighed = weigh(problem, scorer, rows, candidates(problem, scorer, rows, top), mirror)
    claims = weighed.claims
    if exclusive:  # otherwise a name typed twice is one piece of evidence, not two
        claims = replace(claims, row_copies=problem.left.copies.astype(np.float64))
    return weighed, link_beliefs(claims, first_prior(claims), sweeps=60, exclusive=exclusive)[0]
