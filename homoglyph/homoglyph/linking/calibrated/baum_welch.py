"""From the moves in likely links to a better channel: the M step of Baum-Welch, by iterative scaling.

Each weight moves from the starting channel's by (seen + k) / (expected + k), so little evidence changes little.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from homoglyph.kernels import kernel
from homoglyph.linking.calibrated.alphabets import PART_VALUES, PARTS
from homoglyph.linking.calibrated.channel import INSERT, MERGE, MOVES, NO_CHARACTER, SPLIT, SWAP
from homoglyph.linking.calibrated.emissions import (
    Counts,
    Looks,
    Sides,
    by_char,
    fill_swap_weights,
    looks_of,
    runs,
    unseen_share,
)
from homoglyph.linking.calibrated.pair_hmm import Moves
from homoglyph.linking.channel import Channel, Table

_BELIEF = 4.0  # k above, in events
_LEAST_COUNT = 0.05


def _rescaled(start: Table, now: Table, seen: NDArray[Any], expected: Table) -> Table:
    """`expected` is under the weights `now`."""
    expected_at_start = expected * np.divide(start, now, out=np.zeros_like(start), where=now > 0)
    return start * (seen + _BELIEF) / (expected_at_start + _BELIEF)


def _fit_rates(start: Channel, now: Channel, sides: Sides, moves: Moves) -> Channel:
    alphabet, letters = sides.keys.alphabet, sides.keys.letters[moves.key_place].astype(np.int64)
    facts = np.stack([moves.state, sides.contexts[moves.key_place], letters])
    shape = len(now.moves), len(now.by_context), len(alphabet) + 1
    cases, case = np.unique(np.ravel_multi_index(facts, shape), return_inverse=True)
    seen = np.bincount(case * MOVES + moves.move, moves.amount, len(cases) * MOVES).reshape(-1, MOVES)
    states, contexts, letters = np.unravel_index(cases, shape)
    rows = [states, sides.alphabets.key_parts[0, letters], contexts, letters]
    starts, tables = (
        [each.moves, each.by_kind, each.by_context, by_char(each, alphabet)] for each in (start, now)
    )  # fmt: skip

    def summed(values: NDArray[Any], factor: int) -> Table:
        return np.column_stack([np.bincount(rows[factor], column, len(tables[factor])) for column in values.T])

    for factor in (0, 1, 2, 3, 0):
        weights = np.prod([table[row] for table, row in zip(tables, rows, strict=True)], axis=0)
        expected = weights * (seen.sum(axis=1) / weights.sum(axis=1))[:, None]
        tables[factor] = _rescaled(starts[factor], tables[factor], summed(seen, factor), summed(expected, factor))
    met = np.unique(letters[letters < len(alphabet)])
    chars = np.column_stack([alphabet[met], tables[3][met]])
    return replace(now, moves=tables[0], by_kind=tables[1], by_context=tables[2], by_char=chars)


@kernel
def _expect(looks: Looks, half: int, part: int, share: Table, unseen: float, swaps: Table, expected: Table) -> None:
    """Where each key letter's `swaps` would fall: by likeness (`part` -1, in row 0), or by the values of a part."""
    weights = np.empty(len(share))
    for key in range(len(swaps)):
        if not swaps[key]:
            continue
        fill_swap_weights(looks, key, half, weights)
        total = unseen
        for read in range(len(share)):
            total += share[read] * weights[read]
        row = expected[0 if part < 0 else looks.key_parts[part, key]]
        classes, scale = looks.likeness[key] if part < 0 else looks.read_parts[part], swaps[key] / total
        for read in range(len(share)):
            row[classes[read]] += share[read] * weights[read] * scale


def _fit_looks(
    start: Channel,
    now: Channel,
    sides: Sides,
    half: int,
    swaps: tuple[NDArray[np.int32], NDArray[np.int32], Table],
) -> Channel:
    keys, reads, amounts = swaps
    now = replace(now, likeness=now.likeness.copy(), parts=now.parts.copy())
    looks = looks_of(now, sides.alphabets)
    per_key = np.bincount(keys, amounts, len(looks.likeness)).astype(np.float64)
    parts = [] if half else range(PARTS if looks.key_parts[2].any() else 2)
    for part in (*parts, -1):
        if part < 0:
            first, table = start.likeness[half : half + 1], now.likeness[half : half + 1]
            cells = looks.likeness[keys, reads]
        else:
            first, table = start.parts[part], now.parts[part]
            cells = looks.key_parts[part, keys].astype(np.int64) * PART_VALUES + looks.read_parts[part, reads]
        expected = np.zeros_like(table)
        _expect(looks, half, part, sides.share, unseen_share(sides.share), per_key, expected)
        table[:] = _rescaled(first, table, np.bincount(cells, amounts, table.size).reshape(table.shape), expected)
    return now


def refit(start: Channel, now: Channel, sides: Sides, moves: Moves) -> tuple[Channel, Counts]:
    """The channel that these moves suggest, and the confusions that each place of the readings put into it."""
    reads, keys, nothing = sides.readings.letters, sides.keys.letters, len(sides.keys.alphabet)
    swapped = np.isin(moves.move, (SWAP, INSERT))
    places, amounts = moves.read_place[swapped], moves.amount[swapped]
    sources = np.where(moves.move == INSERT, nothing, keys[moves.key_place])[swapped].astype(np.int32)
    halved = np.flatnonzero(np.isin(moves.move, (SPLIT, MERGE)))
    both, second = np.tile(halved, 2), np.repeat([0, 1], len(halved))
    half_keys = keys[moves.key_place[both] + second * (moves.move[both] == MERGE)]
    half_reads = reads[moves.read_place[both] + second * (moves.move[both] == SPLIT)]

    channel = _fit_rates(start, now, sides, moves)
    channel = _fit_looks(start, channel, sides, 0, (sources, reads[places], amounts))
    channel = _fit_looks(start, channel, sides, 1, (half_keys, half_reads, moves.amount[both]))

    codes = np.append(sides.keys.alphabet, NO_CHARACTER)[sources], sides.readings.alphabet[reads[places]]
    counted = np.vstack([start.confusions, np.column_stack([*codes, amounts])])
    _, first, pair = np.unique(counted[:, 0] * 0x110000 + counted[:, 1], return_index=True, return_inverse=True)
    confusions = np.column_stack([counted[first, :2], np.bincount(pair, counted[:, 2], len(first))])
    own = runs(places, sources, amounts, len(reads))
    return replace(channel, confusions=confusions[confusions[:, 2] >= _LEAST_COUNT]), own
