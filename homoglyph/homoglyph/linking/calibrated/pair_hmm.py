"""The pair HMM: the chance of a reading given a key, summed over all alignments, and the moves taken."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from homoglyph.kernels import kernel, threaded
from homoglyph.linking.calibrated import alignment_features
from homoglyph.linking.calibrated.alignment_features import ALONE, APART, IN_CONTEXT, Letters, count_features
from homoglyph.linking.calibrated.alphabets import HANGUL, PARTS, SAME, VARIANT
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
)
from homoglyph.linking.calibrated.emissions import PRIOR_CONFUSIONS, Counts, Emissions, Sides
from homoglyph.linking.calibrated.related_names import SHAPES, weigh_relatives
from homoglyph.linking.channel import Table

# For each move: the characters that it writes of the reading, those it takes of the key, and the state it leads to.
WRITES = (1, 1, 1, 0, 2, 1, 0)
TAKES = (1, 1, 0, 1, 1, 2, 0)
_LEADS_TO = (KEPT, SWAPPED, INSERTED, DROPPED, SWAPPED, SWAPPED, START)
_CONTEXT_SHARE = 0.35  # how far a wrong character follows the reading's own context: engines and true names both do
_LEAST_FLOW = 0.01
_FINE_FLOW = 30.0  # sent down the paths of a pair that is described, so that one path in 3,000 is still followed
_RESCALE = 1e100
_CELLS_A_JOB = 100_000
_DESCRIBED = 1 + SHAPES + alignment_features.COUNT

# The columns of an array of pairs: a reading, where the stretch of it that is compared starts, and its length; the
# same of a key; whether the key is read backwards; and whether a Hanja is kept as its Hangul.
READING, READ_START, READ_LENGTH, KEY_START, KEY_LENGTH, BACKWARDS, BY_SOUND = range(7)


class _Texts(NamedTuple):
    reads: NDArray[np.int32]
    read_starts: NDArray[np.int64]
    chances: NDArray[np.float32]
    keys: NDArray[np.int32]
    contexts: NDArray[np.uint8]
    key_chances: NDArray[np.float32]


class _Grid(NamedTuple):
    """Scratch for one pair. `ahead[i, j, state]` is the chance of all that remains from there.

    Row `i` of it is on a scale `lifts[i]` times that of the next, or a long string's chance would underflow.
    """

    key_places: NDArray[np.int64]
    key: Letters
    lifts: Table
    gaps: Table
    rates: Table
    writes: Table
    halves: Table
    ahead: Table
    onward: Table
    flow: Table
    taken: Table
    shares: Table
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
def _sounded(w: Emissions, key: int, read: int, alone: float) -> float:
    """The chance that a key letter is written as this read letter, when Hanja are put into Hangul or back."""
    hangul = w.looks.read_parts[0, read] == HANGUL
    if hangul == (w.looks.key_parts[0, key] == HANGUL):
        return 0.0
    syllable = w.read_roles.sounds[read, 0] if hangul else w.key_roles.sounds[key, 0]
    for sound in w.key_roles.sounds[key] if hangul else w.read_roles.sounds[read]:
        if sound and sound == syllable:
            return 1.0 if hangul else min(alone / w.homophones[key], 1.0)
    return 0.0


@kernel
def _fill_writes(w: Emissions, texts: _Texts, grid: _Grid, pair: NDArray[np.int64]) -> None:
    """Each move's chance by state and key place, and the chance that it writes what was read, by cell."""
    rates, writes, halves, looks = grid.rates, grid.writes, grid.halves, w.looks
    r0, n, k0, m = pair[READ_START], pair[READ_LENGTH], pair[KEY_START], pair[KEY_LENGTH]
    skipped, end = r0 - texts.read_starts[pair[READING]], k0 + m
    while texts.keys[end] != len(w.forms) - 1:
        end += 1
    for j in range(m + 1):
        grid.key_places[j] = end if j == m else k0 + m - 1 - j if pair[BACKWARDS] else k0 + j
        key, context = texts.keys[grid.key_places[j]], texts.contexts[grid.key_places[j]]
        grid.key.letters[j] = key
        for kind in range(texts.key_chances.shape[1]):
            grid.key.chances[j, kind] = texts.key_chances[grid.key_places[j], kind]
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
            usual = (1 - _CONTEXT_SHARE) * texts.chances[r0 + i, ALONE] + _CONTEXT_SHARE * texts.chances[
                r0 + i, IN_CONTEXT
            ]
            expected = min(weight * looks.by_likeness[0, alike] * per_swap * usual, 1.0)
            writes[i, j, SWAP] = (max(grid.counted[skipped + i, key], 0.0) + PRIOR_CONFUSIONS * expected) * trust
            writes[i, j, KEEP] = ((alike == SAME) + w.share[read] / w.forms[key]) / 2 if alike >= VARIANT else 0.0
            if w.read_roles.placeholder[read] or w.key_roles.placeholder[key]:  # no evidence either way
                writes[i, j, KEEP] = texts.chances[r0 + i, APART]
            elif pair[BY_SOUND] and alike < VARIANT:
                writes[i, j, KEEP] = _sounded(w, key, read, texts.chances[r0 + i, ALONE])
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
        grid.lifts[i + 1] = 1.0
        if most < 1 / _RESCALE:
            rescaled, grid.lifts[i + 1] = rescaled + 1, _RESCALE
            for row in range(i, min(i + 2, n + 1)):
                for j in range(m + 1):
                    for state in range(STATES):
                        ahead[row, j, state] *= _RESCALE
    grid.lifts[0] = 1.0
    return np.log(ahead[0, 0, START] + 1e-300) - rescaled * np.log(_RESCALE)


@kernel
def _follow(grid: _Grid, n: int, m: int, amount: float, greedy: bool, found: Table, count: int) -> int:
    """Send `amount` down the paths in proportion to their chances, or all down the likeliest, noting each move."""
    rates, onward, flow, shares = grid.rates, grid.onward, grid.flow, grid.shares
    for i in range(n + 1):
        for j in range(m + 1):
            for state in range(STATES):
                flow[i, j, state] = 0.0
            for move in range(MOVES):
                grid.taken[i, j, move] = 0.0
    flow[0, 0, START] = amount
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
                    grid.taken[i, j, move] += taken
                    after = _LEADS_TO[move] if move or state > FLAWLESS else FLAWLESS
                    flow[i + WRITES[move], j + TAKES[move], after] += taken if move != STOP else 0.0
    return count


@kernel
def _set_counts(w: Emissions, texts: _Texts, own: Counts, grid: _Grid, reading: int, on: bool) -> None:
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
    w: Emissions,
    texts: _Texts,
    own: Counts,
    grid: _Grid,
    pairs: NDArray[np.int64],
    amounts: Table,
    greedy: bool,
    logs: Table,
    found: Table,
) -> int:
    """Fill `logs`, or if there are `amounts`, note the moves in `found` and say how many there were."""
    count = 0
    for number, pair in enumerate(pairs):
        reading, r0, n, m = pair[READING], pair[READ_START], pair[READ_LENGTH], pair[KEY_LENGTH]
        fresh = number == 0 or pairs[number - 1, READING] != reading
        last = number + 1 == len(pairs) or pairs[number + 1, READING] != reading
        if fresh:
            _set_counts(w, texts, own, grid, reading, fresh)
        _fill_writes(w, texts, grid, pair)
        logs[number] = _sum_paths(grid, n, m)
        if last:
            _set_counts(w, texts, own, grid, reading, not last)
        if len(amounts):
            before, count = count, _follow(grid, n, m, amounts[number], greedy, found, count)
            for step in found[before:count]:
                step[0], step[1], step[2] = number, step[1] + r0, grid.key_places[int(step[2])]
            continue
        _follow(grid, n, m, _FINE_FLOW, greedy, found, count)
        read = Letters(texts.reads[r0 : r0 + n], texts.chances[r0 : r0 + n])
        key = Letters(grid.key.letters[:m], grid.key.chances[:m])
        weigh_relatives(w, read, key, grid.ahead, grid.lifts, grid.flow, grid.gaps, logs[number, 1 : 1 + SHAPES])
        count_features(w, read, key, grid.rates, grid.taken, _FINE_FLOW, logs[number, 1 + SHAPES :])
    return count


@dataclass(frozen=True, eq=False)
class PairHMM:
    """A channel ready to score pairs. Those of one reading are quickest side by side.

    `own` has a run for each place of the readings: the confusions that it added to the channel, to be left out for it.
    """

    sides: Sides
    chances: NDArray[np.float32]
    key_chances: NDArray[np.float32]
    emissions: Emissions
    own: Counts
    workers: int | None

    def _job(self, pairs: NDArray[np.int64], amounts: Table, greedy: bool) -> tuple[Table, Table]:
        readings, w = self.sides.readings, self.emissions
        keys = self.sides.keys.letters, self.sides.contexts, self.key_chances
        texts = _Texts(readings.letters, readings.starts, self.chances, *keys)
        lengths = readings.starts[pairs[:, READING] + 1] - readings.starts[pairs[:, READING]]
        cells = int(lengths.max()), int(pairs[:, KEY_LENGTH].max()) + 1
        grid = _Grid(
            key_places=np.empty(cells[1], np.int64),
            key=Letters(np.empty(cells[1], np.int32), np.empty((cells[1], self.key_chances.shape[1]), np.float32)),
            lifts=np.empty(cells[0] + 1),
            gaps=np.empty((2, 2, cells[1] + 1)),
            rates=np.empty((cells[1], STATES, MOVES)),
            writes=np.empty((*cells, MOVES)),
            halves=np.empty(cells),
            ahead=np.empty((*cells, STATES)),
            onward=np.empty((*cells, MOVES + 1)),
            flow=np.empty((*cells, STATES)),
            shares=np.empty(MOVES),
            taken=np.empty((*cells, MOVES)),
            counted=np.zeros((cells[0], len(w.confused)), np.float32),
            confused=w.confused.copy(),
        )
        logs, room = np.empty((len(pairs), _DESCRIBED)), 3 * int(lengths.sum()) if len(amounts) else 0
        while True:
            found = np.empty((room, 7))
            room = _run(w, texts, self.own, grid, pairs, amounts, greedy, logs, found)
            if room <= len(found):
                return logs, found[:room]

    def _jobs(self, pairs: NDArray[np.int64], amounts: Table, greedy: bool) -> list[tuple[int, Table, Table]]:
        pairs = np.ascontiguousarray(pairs, np.int64)
        work = (pairs[:, READ_LENGTH] + 1) * (pairs[:, KEY_LENGTH] + 1)
        cuts = [*np.flatnonzero(np.diff(np.cumsum(work) // _CELLS_A_JOB, prepend=-1)).tolist(), len(pairs)]

        def job(number: int) -> tuple[int, Any, Any]:
            part = slice(cuts[number], cuts[number + 1])
            return part.start, *self._job(pairs[part], amounts[part], greedy)

        return list(threaded(job, range(len(cuts) - 1), self.workers if len(cuts) > 2 else 1))

    def describe(self, pairs: NDArray[np.int64]) -> tuple[Table, Table]:
        """For each pair: log P(reading | key), then the same given each shape of relative; and alignment features."""
        found = np.concatenate([np.empty((0, _DESCRIBED)), *(job[1] for job in self._jobs(pairs, np.empty(0), False))])
        return found[:, : 1 + SHAPES], found[:, 1 + SHAPES :]

    def moves(self, pairs: NDArray[np.int64], amounts: Table, *, greedy: bool = False) -> Moves:
        """The expected moves, each pair's weighted by its amount; with `greedy`, one likely path's, in order."""
        parts = [found + first * np.eye(7)[0] for first, _, found in self._jobs(pairs, amounts, greedy)]
        found = np.concatenate([np.empty((0, 7)), *parts]).T
        pair, read_place, key_place, state, move = found[:5].astype(np.int64)
        return Moves(pair, read_place, key_place, state, move, found[5].copy(), found[6].copy())
