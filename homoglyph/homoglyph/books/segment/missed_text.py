"""Glyphs that the reading passes over: in a gap between its boxes, past the end of a line, or a whole line."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

import cv2
import numpy as np

from homoglyph.books.preprocess.cleaning import Scan
from homoglyph.books.preprocess.transforms import within
from homoglyph.books.segment.embedding import Embedder, PlacedGlyph
from homoglyph.books.segment.first_cut import Run, cut_by_shape
from homoglyph.books.segment.strips import Strip, tightened
from homoglyph.pages import Box

NO_LINE = -1
_LEAST_INK = 0.05  # of a glyph's square


def add_missed_text(runs: list[Run], scan: Scan, embedder: Embedder, usual: float, vertical: bool) -> None:
    """Put each unread glyph in the run that it continues, or else in a new run that belongs to no line."""
    pitch = float(np.median([run.pitch for run in runs]))
    left = _leftover(runs, scan)
    strips = [strip for strip in _strips(left, pitch, vertical) if strip.end - strip.start > 1]
    found = [Run(NO_LINE, strip, cut_by_shape([], strip, left, pitch), pitch) for strip in strips]
    read = list(runs)
    squares = [_squares_worth_a_look(stray, _continued(read, stray.strip) is not None, left) for stray in found]
    embedder.measure(scan, chain.from_iterable(squares))
    for stray, looked_at in zip(found, squares, strict=True):
        glyphs = [glyph for glyph in looked_at if glyph.best_cosine > usual - 0.14]
        solid = [glyph for glyph in glyphs if _is_solid(left.inked_sides(glyph.box), pitch)]
        if len(glyphs) <= 2 and (run := _continued(read, stray.strip)):
            _insert(run, glyphs, solid)
        elif _is_a_line(stray, len(solid)):
            runs.append(replace(stray, glyphs=glyphs))


def _squares_worth_a_look(stray: Run, continues: bool, left: Scan) -> list[PlacedGlyph]:
    """Those of a glyph's size; but none where, as along a worn frame, no look could get them kept."""
    sides = {glyph: left.inked_sides(glyph.box) for glyph in stray.glyphs}
    squares = [glyph for glyph in sides if 0.6 * stray.pitch < sides[glyph][1] < 1.4 * max(stray.pitch, left.size)]
    return squares if continues or _is_a_line(stray, sum(_is_solid(sides[s], stray.pitch) for s in squares)) else []


def _is_a_line(stray: Run, solid: int) -> bool:
    return 2 * solid > max(len(stray.glyphs), 2)


def _leftover(runs: Sequence[Run], scan: Scan) -> Scan:
    ink, pad = scan.ink.copy(), max(round(scan.size / 12), 1)
    for run in runs:
        for x0, y0, x1, y1 in [glyph.box for glyph in run.glyphs if glyph.box] if run.glyphs else [run.strip.box]:
            within(ink, (x0 - pad, y0 - pad, x1 + pad, y1 + pad))[:] = 0
    return replace(scan, ink=ink)


def _strips(left: Scan, pitch: float, vertical: bool) -> Iterator[Strip]:
    """Blots of leftover ink, smeared along the lines. Lines that run together are parted as glyphs are."""
    along, across = round(0.9 * pitch) | 1, round(0.25 * pitch) | 1
    smeared = cv2.dilate(left.ink, np.ones((along, across) if vertical else (across, along), np.uint8))
    outlines, _ = cv2.findContours(smeared, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    for outline in outlines:
        x, y, width, height = cv2.boundingRect(outline)
        box = Box(x, y, x + width, y + height)
        is_hole = cv2.contourArea(outline, oriented=True) > 0
        if is_hole or cv2.countNonZero(within(left.ink, box)) < _LEAST_INK * pitch**2:
            continue
        parts = [box]
        if Strip.of(box, vertical).thickness > 1.9 * left.size:
            lines = cut_by_shape([], Strip.of(box, not vertical), left, 1.2 * left.size)
            parts = [line.box for line in lines if line.box]
        yield from (tightened(Strip.of(part, vertical), left) for part in parts)


def _is_solid(sides: list[int], pitch: float) -> bool:
    short, long = sides
    return short > max(0.5 * pitch, 0.6 * long)


def _continued(runs: Sequence[Run], stray: Strip) -> Run | None:
    middle = (stray.near + stray.far) / 2
    for run in runs:
        strip = run.strip
        in_track = strip.vertical == stray.vertical and abs((strip.near + strip.far) / 2 - middle) < strip.thickness / 3
        if (
            in_track
            and any(glyph.box for glyph in run.glyphs)
            and stray.start - strip.end < run.pitch > strip.start - stray.end
        ):
            return run
    return None


def _insert(run: Run, glyphs: Sequence[PlacedGlyph], solid: Sequence[PlacedGlyph]) -> None:
    def start(glyph: PlacedGlyph) -> int:
        return Strip.of(glyph.box, run.strip.vertical).start if glyph.box else -1

    for glyph in glyphs:
        place = next((i for i, other in enumerate(run.glyphs) if start(other) > start(glyph)), len(run.glyphs))
        # A flat stroke past the end of a line is more often a scrap of the frame than 一.
        if 0 < place < len(run.glyphs) or glyph in solid:
            run.glyphs.insert(place, glyph)
