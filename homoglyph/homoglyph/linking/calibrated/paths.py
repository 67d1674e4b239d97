"""The chance of a reading given a key, summed over every way to get from one to the other, and the moves taken."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from homoglyph.kernels import kernel, threaded
from homoglyph.linking.calibrated.background import Background
from homoglyph.linking.calibrated.channel import (
    DROPPED,
    FLAWLESS,
    INSERT,
    INSERTED,
    KEEP,
    KEPT,
    MERGE,
    MOVES,
    SPLIT,
    START,
    STATES,
    STOP,
    SWAP,
    SWAPPED,
    Table,
)
from homoglyph.linking.calibrated.features import PARTS, SAME, VARIANT
from homoglyph.linking.calibrated.weights import PRIOR_CONFUSIONS, Counts, Sides, Weights
from homoglyph.progress import progress

# For each move: the characters that it writes of the reading, those it takes of the key, and the state it leads to.
WRITES = (1, 1, 1, 0, 2, 1, 0)
TAKES = (1, 1, 0, 1, 1, 2, 0)
_LEADS_TO = (KEPT, SWAPPED, INSERTED, DROPPED, SWAPPED, SWAPPED, START)
_CONTEXT_SHARE = 0.35  # how far a wrong character follows the reading's own context: engines and true names both do
_LEAST_FLOW = 0.01
_RESCALE = 1e100
_CELLS_A_JOB = 250_000


class _Texts(NamedTuple):
    reads: NDArray[np.int32]
    read_starts: NDArray[np.int64]
    alone: NDArray[np.float32]
    in_context: NDArray[np.float32]
    keys: NDArray[np.int32]
    key_starts: NDArray[np.int64]
    contexts: NDArray[np.uint8]


class _Grid(NamedTuple):
    """Scratch for one pair. `ahead[i, j, state]` is the chance of all that remains from there."""

    rates: Table
    writes: Table
    halves: Table
    ahead: Table
    onward: Table
    flow: Table
    counted: NDArray[np.float32]
    confused: Table


@dataclass(frozen=True, eq=False)
class Moves:
    """Moves in pairs' alignments: where in the two tables' letters, how surely (`amount`), and at what cost in nats."""

    pair: NDArray[np.int64]
    read_place: NDArray[np.int64]
    key_place: NDArray[np.int64]
    state: NDArray[np.int64]
    move: NDArray[np.int64]
    amount: Table
    cost: Table


@kernel
def _fill_writes(w: Weights, texts: _Texts, grid: _Grid, r0: int, n: int, k0: int, m: int) -> None:
    """Each move's chance by state and key place, and the chance that it writes what was read, by cell."""
    rates, writes, halves, looks = grid.rates, grid.writes, grid.halves, w.looks
    for j in range(m + 1):
        key, context = texts.keys[k0 + j], texts.contexts[k0 + j]
        for state in range(STATES):
            total = 1e-300
            for move in range(MOVES):
                rates[j, state, move] = w.moves[state, move] * w.by_letter[key, move] * w.by_context[context, move]
                total += rates[j, state, move]
            for move in range(MOVES):
                rates[j, state, move] *= 1 / total
        trust, per_swap, per_half = (
            1 / (PRIOR_CONFUSIONS + grid.confused[key]),
            1 / w.totals[0, key],
            1 / w.totals[1, key],
        )
        for i in range(n):
            read = texts.reads[r0 + i]
            alike = looks.likeness[key, read]
            weight = looks.by_parts[0, looks.key_parts[0, key], looks.read_parts[0, read]]
            halves[i, j] = weight * looks.by_likeness[1, alike] * per_half
            for part in range(1, PARTS if looks.key_parts[2, key] else 2):
                weight *= looks.by_parts[part, looks.key_parts[part, key], looks.read_parts[part, read]]
            usual = (1 - _CONTEXT_SHARE) * texts.alone[r0 + i] + _CONTEXT_SHARE * texts.in_context[r0 + i]
            expected = min(weight * looks.by_likeness[0, alike] * per_swap * usual, 1.0)
            writes[i, j, SWAP] = (max(grid.counted[i, key], 0.0) + PRIOR_CONFUSIONS * expected) * trust
            writes[i, j, KEEP] = ((alike == SAME) + w.share[read] / w.forms[key]) / 2 if alike >= VARIANT else 0.0
            writes[i, j, STOP] = usual  # held here until the loop below
    for i in range(n):
        for j in range(m):
            first = min(halves[i, j] * writes[i, m, STOP], 0.5)
            writes[i, j, INSERT] = writes[i, m, SWAP]
            writes[i, j, SPLIT] = first * min(halves[i + 1, j] * writes[i + 1, m, STOP], 0.5) if i + 1 < n else 0.0
            writes[i, j, MERGE] = min(halves[i, j] * halves[i, j + 1] * writes[i, m, STOP], 0.5) if j + 1 < m else 0.0
        writes[i, m, INSERT] = writes[i, m, SWAP]


@kernel
def _sum_paths(grid: _Grid, n: int, m: int) -> float:
    """The log of the chance of the whole reading. `onward[i, j, move]` is a move's writing times all after it."""
    rates, writes, ahead, onward, rescaled = grid.rates, grid.writes, grid.ahead, grid.onward, 0
    for i in range(n, -1, -1):
        most = 0.0
        for j in range(m, -1, -1):
            both = i < n and j < m
            keep = writes[i, j, KEEP] * ahead[i + 1, j + 1, KEPT] if both else 0.0
            flawless = writes[i, j, KEEP] * ahead[i + 1, j + 1, FLAWLESS] if both else 0.0
            swap = writes[i, j, SWAP] * ahead[i + 1, j + 1, SWAPPED] if both else 0.0
            insert = writes[i, j, INSERT] * ahead[i + 1, j, INSERTED] if i < n else 0.0
            drop = ahead[i, j + 1, DROPPED] if j < m else 0.0
            split = writes[i, j, SPLIT] * ahead[i + 2, j + 1, SWAPPED] if both and i + 1 < n else 0.0
            merge = writes[i, j, MERGE] * ahead[i + 1, j + 2, SWAPPED] if both and j + 1 < m else 0.0
            stop = 1.0 if i == n and j == m else 0.0
            chances = (keep, swap, insert, drop, split, merge, stop, flawless)
            for move in range(MOVES + 1):
                onward[i, j, move] = chances[move]
            for state in range(STATES):
                total = rates[j, state, KEEP] * (flawless if state <= FLAWLESS else keep)
                for move in range(1, MOVES):
                    total += rates[j, state, move] * chances[move]
                ahead[i, j, state] = total
            most = max(most, ahead[i, j, SWAPPED])
        if most < 1 / _RESCALE:  # or a long string's chance would underflow
            rescaled += 1
            for row in range(i, min(i + 2, n + 1)):
                for j in range(m + 1):
                    for state in range(STATES):
                        ahead[row, j, state] *= _RESCALE
    return np.log(ahead[0, 0, START] + 1e-300) - rescaled * np.log(_RESCALE)


@kernel
def _follow(grid: _Grid, n: int, m: int, amount: float, greedy: bool, found: Table, count: int) -> int:
    """Send `amount` down the paths in proportion to their chances, or all down the likeliest, noting each move."""
    rates, onward, flow = grid.rates, grid.onward, grid.flow
    for i in range(n + 1):
        for j in range(m + 1):
            for state in range(STATES):
                flow[i, j, state] = 0.0
    flow[0, 0, START] = amount
    shares = np.empty(MOVES)
    for i in range(n + 1):
        for j in range(m + 1):
            for state in range(STATES):
                if flow[i, j, state] < _LEAST_FLOW:
                    continue
                total, best = 1e-320, 0
                for move in range(MOVES):
                    shares[move] = rates[j, state, move] * onward[i, j, move if move or state > FLAWLESS else MOVES]
                    total += shares[move]
                    best = move if shares[move] > shares[best] else best
                for move in range(MOVES):
                    taken = flow[i, j, state] * (1.0 * (move == best) if greedy else shares[move] / total)
                    if taken < _LEAST_FLOW or not shares[move]:
                        continue
                    if count < len(found):
                        chance = rates[j, state, move] * (grid.writes[i, j, move] if WRITES[move] else 1.0)
                        found[count, 1], found[count, 2], found[count, 3], found[count, 4] = i, j, state, move
                        found[count, 5], found[count, 6] = taken, -np.log(chance)
                    count += 1
                    after = _LEADS_TO[move] if move or state > FLAWLESS else FLAWLESS
                    flow[i + WRITES[move], j + TAKES[move], after] += taken if move != STOP else 0.0
    return count


@kernel
def _set_counts(w: Weights, texts: _Texts, own: Counts, grid: _Grid, reading: int, on: bool) -> None:
    """Lay out, or clear, the confusions counted for a reading's letters, less those that it supplied itself."""
    first, last = texts.read_starts[reading], texts.read_starts[reading + 1] - 1
    for place in range(first, last):
        read, counted = texts.reads[place], grid.counted[place - first]
        for entry in range(w.confusions.starts[read], w.confusions.starts[read + 1]):
            counted[w.confusions.letters[entry]] = w.confusions.amounts[entry] if on else 0.0
        for entry in range(own.starts[place], own.starts[place + 1]):
            counted[own.letters[entry]] -= own.amounts[entry] if on else 0.0
            grid.confused[own.letters[entry]] -= own.amounts[entry] if on else -own.amounts[entry]


@kernel
def _run(
    w: Weights,
    texts: _Texts,
    own: Counts,
    grid: _Grid,
    pairs: NDArray[np.int64],
    amounts: Table,
    greedy: bool,
    chances: Table,
    found: Table,
) -> int:
    count = 0
    for pair in range(len(pairs)):
        reading, key = pairs[pair, 0], pairs[pair, 1]
        r0, k0 = texts.read_starts[reading], texts.key_starts[key]
        n, m = texts.read_starts[reading + 1] - 1 - r0, texts.key_starts[key + 1] - 1 - k0
        fresh, last = (
            pair == 0 or pairs[pair - 1, 0] != reading,
            pair + 1 == len(pairs) or pairs[pair + 1, 0] != reading,
        )
        if fresh:
            _set_counts(w, texts, own, grid, reading, fresh)
        _fill_writes(w, texts, grid, r0, n, k0, m)
        chances[pair] = _sum_paths(grid, n, m)
        if last:
            _set_counts(w, texts, own, grid, reading, not last)
        if len(amounts):
            before, count = count, _follow(grid, n, m, amounts[pair], greedy, found, count)
            for row in range(before, min(count, len(found))):
                found[row, 0], found[row, 1], found[row, 2] = pair, found[row, 1] + r0, found[row, 2] + k0
    return count


@dataclass(frozen=True, eq=False)
class Scorer:
    """A channel ready to score pairs of (reading, key) positions. Pairs of one reading are quickest side by side.

    `own` has a run for each place of the readings: the confusions that it added to the channel, to be left out for it.
    """

    sides: Sides
    background: Background
    weights: Weights
    own: Counts
    workers: int | None

    @cached_property
    def by_chance(self) -> Table:
        """log P(reading) under the background, for each reading."""
        return self.sides.readings.sums(np.log(self.background.in_context))

    def _job(self, pairs: NDArray[np.int64], amounts: Table, greedy: bool) -> tuple[Table, Table]:
        readings, keys, w = self.sides.readings, self.sides.keys, self.weights
        chances = (self.background.alone, self.background.in_context)
        texts = _Texts(readings.letters, readings.starts, *chances, keys.letters, keys.starts, self.sides.contexts)
        n, m = (side.starts[rows + 1] - side.starts[rows] for side, rows in zip((readings, keys), pairs.T, strict=True))
        cells = int(n.max()), int(m.max())
        grid = _Grid(
            rates=np.empty((cells[1], STATES, MOVES)),
            writes=np.empty((*cells, MOVES)),
            halves=np.empty(cells),
            ahead=np.empty((*cells, STATES)),
            onward=np.empty((*cells, MOVES + 1)),
            flow=np.empty((*cells, STATES)),
            counted=np.zeros((cells[0], len(w.confused)), np.float32),
            confused=w.confused.copy(),
        )
        logs, room = np.empty(len(pairs)), 3 * int(n.sum()) if len(amounts) else 0
        while True:
            found = np.empty((room, 7))
            room = _run(w, texts, self.own, grid, pairs, amounts, greedy, logs, found)
            if room <= len(found):
                return logs, found[:room]

    def _jobs(self, pairs: NDArray[np.int64], amounts: Table, greedy: bool) -> list[tuple[int, Table, Table]]:
        pairs = np.ascontiguousarray(pairs, np.int64)
        work = self.sides.readings.lengths[pairs[:, 0]] * self.sides.keys.lengths[pairs[:, 1]]
        cuts = [*np.flatnonzero(np.diff(np.cumsum(work) // _CELLS_A_JOB, prepend=-1)).tolist(), len(pairs)]

        def job(number: int) -> tuple[int, Any, Any]:
            part = slice(cuts[number], cuts[number + 1])
            return part.start, *self._job(pairs[part], amounts[part], greedy)

        done = []
        with progress("Weighing", len(pairs), "pair") as bar:
            for result in threaded(job, range(len(cuts) - 1), self.workers):
                done.append(result)
                bar.update(len(result[1]))
        return done

    def log_chances(self, pairs: NDArray[np.int64]) -> Table:
        """log P(reading | key) for each pair."""
        return np.concatenate([np.empty(0), *(logs for _, logs, _ in self._jobs(pairs, np.empty(0), False))])

    def moves(self, pairs: NDArray[np.int64], amounts: Table, *, greedy: bool = False) -> Moves:
        """The expected moves, each pair's weighted by its amount; with `greedy`, one likely path's, in order."""
        parts = [found + first * np.eye(7)[0] for first, _, found in self._jobs(pairs, amounts, greedy)]
        found = np.concatenate([np.empty((0, 7)), *parts]).T
        pair, read_place, key_place, state, move = found[:5].astype(np.int64)
        return Moves(pair, read_place, key_place, state, move, found[5].copy(), found[6].copy())
