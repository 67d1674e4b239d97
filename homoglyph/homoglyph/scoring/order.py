"""Telling lines that were read in the wrong order from lines that were misread."""

from bisect import bisect_left
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import pairwise
from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import LCSseq

from homoglyph.matching.align import Codes, Positions
from homoglyph.scoring.edits import NOTHING, Edits, find_edits
from homoglyph.scoring.likeness import Likeness
from homoglyph.scoring.symbols import Alphabet, Texts
from homoglyph.text.scripts import from_code_points

# A line is looked for elsewhere when more than this share of it is wrong where it stands.
_SUSPECT = 0.15
_FEWEST_MATCHES = 0.4
_MOST_PLACES = 64  # of one pair of characters; commoner pairs say little and would cost quadratic time
_PLACES_TRIED = 8
_ROUNDS = 4
_SHORT_LINE = 8  # may have no two neighbouring characters right, so single ones vote too


class Ordered(NamedTuple):
    """The reading with its lines in the truth's order, the edits that are left, and how many moves that took."""

    reading: Texts
    edits: Edits
    faults: int


def put_in_order(truth: Texts, reading: Texts, edits: Edits, likeness: Likeness) -> Ordered:
    """A text is rearranged only if that leaves it with fewer errors."""
    moved, origin = reading, np.arange(len(reading.symbols))
    active, changed = np.diff(reading.first_line) > 1, np.zeros(len(reading.spans), bool)
    # Each round leaves fewer lines astray, and so fewer places where those could belong.
    for _ in range(_ROUNDS):
        if not active.any():
            break
        source, lines, active = _proposal(truth, moved, edits, active, likeness.alphabet)
        if active.any():
            trial = replace(moved, symbols=moved.symbols[source])
            after = find_edits(truth, trial, likeness.pairing_costs, items=np.flatnonzero(active))
            active &= np.bincount(after.item, minlength=len(active)) < np.bincount(edits.item, minlength=len(active))
            kept = np.repeat(active, reading.spans[:, 1] - reading.spans[:, 0])
            origin, edits = np.where(kept, origin[source], origin), edits.replacing(active, after)
            moved = replace(moved, symbols=reading.symbols[origin], line=np.where(kept, lines, moved.line))
            changed |= active

    moved = replace(moved, spans=reading.spans.copy(), line=reading.line[origin])
    inked = moved.keeping(~likeness.alphabet.is_space[moved.symbols]) if changed.any() else moved
    faults = sum(count_moves(list(dict.fromkeys(inked.line[a:b].tolist()))) for a, b in inked.spans[changed].tolist())
    swapped = _swapped_items(truth, moved, np.bincount(edits.item, minlength=len(changed)))
    for first, second in swapped:
        moved.spans[[first, second]] = reading.spans[[second, first]]
    return Ordered(moved, edits.where(~np.isin(edits.item, swapped)), faults + len(swapped))


def _proposal(
    truth: Texts, reading: Texts, edits: Edits, items: NDArray[np.bool_], alphabet: Alphabet
) -> tuple[Positions, Positions, NDArray[np.bool_]]:
    """For each position its symbol's old one and its new line, and which of `items` that changes."""
    source, new_lines, changed = np.arange(len(reading.symbols)), reading.line.copy(), np.zeros_like(items)
    in_a, in_b = _matches(truth, reading, edits, alphabet)
    for item in np.flatnonzero(items & (np.bincount(edits.item, minlength=len(items)) > 1)).tolist():
        a, b = slice(*truth.spans[item]), slice(*reading.spans[item])
        lines = reading.line[b] - reading.first_line[item]
        places = np.where(in_b[b] < 0, -1, in_b[b] - a.start)
        order = _line_order(truth.symbols[a], in_a[a], reading.symbols[b], places, lines, alphabet)
        if order != sorted(order):
            # Line breaks keep their turns, and blank lines stay where they are.
            rank = np.arange(lines.max() + 1)
            rank[order] = sorted(order)
            breaks = reading.symbols[b] == alphabet.line_break
            keys = 2 * np.where(breaks, lines, rank[lines]) + breaks
            source[b] = b.start + np.argsort(keys, kind="stable")
            new_lines[b], changed[item] = reading.first_line[item] + np.sort(keys) // 2, True
    return source, new_lines, changed


def _swapped_items(truth: Texts, reading: Texts, errors: Positions) -> list[tuple[int, int]]:
    """Pairs of texts, each read exactly as the other's truth, and too different to be misreadings of each other."""
    lengths = truth.spans[:, 1] - truth.spans[:, 0]
    wrong = np.flatnonzero((2 * errors > lengths) & (lengths > 1))
    a, b = from_code_points(truth.symbols), from_code_points(reading.symbols)
    waiting: dict[tuple[str, str], int] = {}
    pairs = []
    for item, a0, a1, b0, b1 in np.column_stack([wrong, truth.spans[wrong], reading.spans[wrong]]).tolist():
        if (other := waiting.pop((b[b0:b1], a[a0:a1]), None)) is None:
            waiting[a[a0:a1], b[b0:b1]] = item
        else:
            pairs.append((other, item))
    return pairs


def _matches(truth: Texts, reading: Texts, edits: Edits, alphabet: Alphabet) -> tuple[NDArray[np.bool_], Positions]:
    """Whether each symbol of the truth was read in some form, and where each of the reading is in the truth, or -1."""
    form = np.append(alphabet.same_form, NOTHING)
    real = edits.where(form[edits.truth] != form[edits.read])
    in_a, in_b = np.ones(len(truth.symbols), bool), np.zeros(len(reading.symbols), np.int64)
    in_a[real.i[real.truth != NOTHING]] = False
    in_b[real.j[real.read != NOTHING]] = -1
    in_b[in_b == 0] = np.flatnonzero(in_a)
    return in_a, in_b


def _line_order(
    a: Codes, matched: NDArray[np.bool_], b: Codes, places: Positions, lines: Positions, alphabet: Alphabet
) -> list[int]:
    """The numbers of the reading's lines that are not blank, sorted by where each stands in the truth."""
    inked_a, inked_b = ~alphabet.is_space[a], ~alphabet.is_space[b]
    numbers, starts, lengths = np.unique(lines[inked_b], return_index=True, return_counts=True)
    if len(numbers) < 2 or not inked_a.any():
        return []
    places = np.where(places < 0, -1, np.cumsum(inked_a)[places] - 1)[inked_b]
    wrong = np.add.reduceat((places < 0).astype(np.int64), starts)
    suspects = np.flatnonzero(wrong > _SUSPECT * lengths).tolist()
    if not suspects:
        return []
    text, read = (from_code_points(alphabet.same_form[side]) for side in (a[inked_a], b[inked_b]))
    lost = {k: read[starts[k] : starts[k] + lengths[k]] for k in suspects}
    found = _locate(lost, wrong.tolist(), text, np.flatnonzero(~matched[inked_a]).tolist())
    middles = np.add.reduceat(np.maximum(places, 0), starts) / np.maximum(lengths - wrong, 1)
    keys = [-1.0]
    for k, settled in enumerate((2 * wrong <= lengths).tolist()):
        keys.append(found.get(k, middles[k] if settled else keys[-1]))  # a line with no place follows the one before
    return numbers[np.argsort(keys[1:], kind="stable")].tolist()


def _locate(lines: dict[int, str], wrong: list[int], text: str, unread: list[int]) -> dict[int, float]:
    """The middle of a stretch of `text` that fits a line better than where it stands. No two lines share one."""
    index = defaultdict[str, list[int]](list)
    for place in unread:
        index[text[place]].append(place)
    for place in sorted({*unread, *(place - 1 for place in unread)} - {-1, len(text) - 1}):
        index[text[place : place + 2]].append(place)
    offers = []
    for number, line in lines.items():
        sizes = (1, 2) if len(line) <= _SHORT_LINE else (2,)
        usable = ((k, index.get(line[k : k + size], [])) for size in sizes for k in range(len(line) - size + 1))
        votes = Counter(place - k for k, places in usable if len(places) <= _MOST_PLACES for place in places)
        fewest = max(len(line) - wrong[number] + 1, ceil(_FEWEST_MATCHES * len(line)), min(len(line), 2))
        slack = len(line) // 5  # for dropped characters
        for start, count in votes.most_common(_PLACES_TRIED):
            stretch = text[max(start - slack, 0) : start + len(line) + slack]
            if matches := LCSseq.similarity(line, stretch, score_cutoff=fewest):
                offers.append((-matches / len(line), -len(line), -count, number, start))
    found: dict[int, float] = {}
    taken = np.zeros(len(text), bool)
    for *_, number, start in sorted(offers):
        claimed = taken[max(start, 0) : start + len(lines[number])]
        if number not in found and 2 * claimed.sum() < len(claimed):
            found[number], claimed[:] = start + (len(lines[number]) - 1) / 2, True
    return found


def count_moves(order: list[int]) -> int:
    """The runs of neighbouring lines that must move for all to be in order."""
    ranks = np.argsort(np.argsort(order)).tolist()
    heads = [rank for before, rank in pairwise([-2, *ranks]) if rank != before + 1]
    rising: list[int] = []
    for head in heads:
        place = bisect_left(rising, head)
        rising[place : place + 1] = [head]
    return len(heads) - len(rising)
