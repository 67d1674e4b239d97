"""Putting a page's lines in reading order, from their boxes alone.

Engines sort lines top-down and left to right, which is wrong for vertical books. Both directions are handled in one
frame: `along` runs with a line's text, and `across` from each line to the next.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from homoglyph.pages import Box, Line, printed_length

# Verse is set in phrases of up to seven characters with gaps that line up across the page, and is read straight
# through the gaps. So only longer lines count as a tier (or, in horizontal text, a column) of their own.
_SHORTEST_TIER_LINE = 9
_FEWEST_TIER_LINES = 3


class _Placed(NamedTuple):
    position: int
    start: float
    end: float
    middle: float  # across
    thickness: float
    length: int  # characters


def is_vertical(lines: Iterable[Line]) -> bool:
    """Whether most of the text runs down the page. Where each line is one character, their listing decides."""
    balance, boxes = 0, []
    for line in lines:
        if line.glyphs:
            boxes.append(line.box)
            x0, y0, x1, y1 = boxes[-1]
            weight = max(printed_length(line.text.strip()), len(line.glyphs)) - 1
            balance += weight if y1 - y0 > x1 - x0 else -weight
    return (balance or sum(1 if abs(b.y0 - a.y0) > abs(b.x0 - a.x0) else -1 for a, b in pairwise(boxes))) > 0


def in_reading_order(lines: Iterable[Line]) -> tuple[Line, ...]:
    """The same lines: columns from right to left, or rows from top to bottom, whichever the page has."""
    listed = tuple(lines)
    return tuple(listed[position] for position in reading_order(listed))


def reading_order(lines: Sequence[Line]) -> list[int]:
    """The positions of `lines` in reading order. Lines with no glyphs come last.

    Tiers are read one after another, and a double-column note where it interrupts its column, right half first.
    """
    vertical = is_vertical(lines)
    placed = [_place(i, line.box, printed_length(line.text), vertical) for i, line in enumerate(lines) if line.glyphs]
    ordered = [line.position for line in _by_tiers(placed)]
    return ordered + [i for i, line in enumerate(lines) if not line.glyphs]


def _place(position: int, box: Box, length: int, vertical: bool) -> _Placed:
    start, end, near, far = (box.y0, box.y1, -box.x1, -box.x0) if vertical else (box.x0, box.x1, box.y0, box.y1)
    # A slanted line has a wide box, which would swallow its neighbours; its pitch says how wide the glyphs are.
    thickness = min(far - near, 1.5 * (end - start) / length) if length > 3 else far - near
    return _Placed(position, start, end, (near + far) / 2, thickness, length)


def _by_tiers(lines: list[_Placed]) -> list[_Placed]:
    gutter = _find_gutter(lines)
    if gutter is None:
        return [line for track in _tracks(lines) for line in _along_track(track)]
    ordered: list[_Placed] = []
    first: list[_Placed] = []
    second: list[_Placed] = []
    for line in sorted(lines, key=lambda line: line.middle):
        if line.start < gutter < line.end:  # a heading across both tiers closes what came before it
            ordered += [*_by_tiers(first), *_by_tiers(second), line]
            first, second = [], []
        else:
            (first if line.end <= gutter else second).append(line)
    return ordered + _by_tiers(first) + _by_tiers(second)


def _find_gutter(lines: list[_Placed]) -> float | None:
    """A place along the lines that few of them cross, with a block of long lines on either side."""
    long_lines = [line for line in lines if line.length >= _SHORTEST_TIER_LINE]
    best, fewest = None, len(lines) // 4 + 1
    for place in sorted({line.end for line in long_lines}):
        before = [line for line in long_lines if line.end <= place]
        after = [line for line in long_lines if line.start >= place]
        crossing = sum(line.start < place < line.end for line in lines)
        if crossing < fewest and min(len(before), len(after)) >= max(_FEWEST_TIER_LINES, crossing):
            size = median(line.thickness for line in before)
            if median(line.start for line in after) - place > size / 2:
                best, fewest = place, crossing
    return best


def _tracks(lines: list[_Placed]) -> list[list[_Placed]]:
    """Lines grouped by the column or row that they lie in. The thickest found the tracks, so notes join their text."""
    tracks: list[list[_Placed]] = []
    for line in sorted(lines, key=lambda line: -line.thickness):
        open_tracks = [
            track
            for track in tracks
            if abs(track[0].middle - line.middle) <= track[0].thickness / 2 and not _side_by_side(track[0], line)
        ]
        if open_tracks:
            min(open_tracks, key=lambda track: abs(track[0].middle - line.middle)).append(line)
        else:
            tracks.append([line])
    return sorted(tracks, key=lambda track: (track[0].middle, track[0].start))


def _along_track(track: list[_Placed]) -> list[_Placed]:
    groups: list[list[_Placed]] = []
    for line in sorted(track, key=lambda line: line.start):
        if groups and _side_by_side(groups[-1][0], line):
            groups[-1].append(line)
        else:
            groups.append([line])
    return [line for group in groups for line in sorted(group, key=lambda line: line.middle)]


def _side_by_side(a: _Placed, b: _Placed) -> bool:
    return min(a.end, b.end) - max(a.start, b.start) > min(a.end - a.start, b.end - b.start) / 2
