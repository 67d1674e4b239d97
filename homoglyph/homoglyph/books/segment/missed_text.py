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
from homoglyph.books.segment.settings import COSINES, INK
from homoglyph.books.segment.strips import Strip, tightened
from homoglyph.pages import Box

NO_LINE = -1


def add_missed_text(runs: list[Run], scan: Scan, embedder: Embedder, usual: float, vertical: bool) -> None:
    """Put each unread glyph in the run that it continues, or else in a new run that belongs to no line."""
    pitch = float(np.median([run.pitch for run in runs]))
    left = _leftover(runs, scan)
    strips = [strip for strip in _strips(left, pitch, vertical) if strip.length > 1]
    found = [Run(NO_LINE, strip, cut_by_shape([], strip, left.ink, pitch), pitch) for strip in strips]
    read = list(runs)
    squares = [_squares_worth_a_look(blot, _continued(read, blot.strip) is not None, left) for blot in found]
    embedder.measure(scan, chain.from_iterable(squares))
    for blot, looked_at in zip(found, squares, strict=True):
        glyphs = [glyph for glyph in looked_at if glyph.best_cosine > usual - COSINES.missed]
        solid = [glyph for glyph in glyphs if _is_solid(left.inked_sides(glyph.box), pitch)]
        if len(glyphs) <= 2 and (run := _continued(read, blot.strip)):
            _insert(run, glyphs, solid)
        elif _is_a_line(blot, len(solid)):
            runs.append(replace(blot, glyphs=glyphs))


def _squares_worth_a_look(blot: Run, continues: bool, left: Scan) -> list[PlacedGlyph]:
    """Those of a glyph's size; but none where, as along a worn frame, no look could get them kept."""
    sides = {glyph: left.inked_sides(glyph.box) for glyph in blot.glyphs}
    least, most = INK.glyph[0] * blot.pitch, INK.glyph[1] * max(blot.pitch, left.size)
    squares = [glyph for glyph in sides if least < sides[glyph][1] < most]
    return squares if continues or _is_a_line(blot, sum(_is_solid(sides[s], blot.pitch) for s in squares)) else []


def _is_a_line(blot: Run, solid: int) -> bool:
    return 2 * solid > max(len(blot.glyphs), 2)


def _leftover(runs: Sequence[Run], scan: Scan) -> Scan:
    ink, pad = scan.ink.copy(), max(round(scan.size / 12), 1)
    for run in runs:
        for x0, y0, x1, y1 in [glyph.box for glyph in run.glyphs if glyph.box] if run.glyphs else [run.strip.box]:
            within(ink, (x0 - pad, y0 - pad, x1 + pad, y1 + pad))[:] = 0
    return replace(scan, ink=ink)


def _strips(left: Scan, pitch: float, vertical: bool) -> Iterator[Strip]:
    """Blots of leftover ink, smeared along the lines. Lines that run together are parted as glyphs are."""
    along, across = (round(reach * pitch) | 1 for reach in INK.smear)
    smeared = cv2.dilate(left.ink, np.ones((along, across) if vertical else (across, along), np.uint8))
    outlines, _ = cv2.findContours(smeared, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    for outline in outlines:
        x, y, width, height = cv2.boundingRect(outline)
        box = Box(x, y, x + width, y + height)
        is_hole = cv2.contourArea(outline, oriented=True) > 0
        if is_hole or cv2.countNonZero(within(left.ink, box)) < INK.scrap * pitch**2:
            continue
        parts = [box]
        if Strip.of(box, vertical).thickness > INK.merged_lines * left.size:
            lines = cut_by_shape([], Strip.of(box, not vertical), left.ink, 1.2 * left.size)
            parts = [line.box for line in lines if line.box]
        yield from (tightened(Strip.of(part, vertical), left.ink) for part in parts)


def _is_solid(sides: list[int], pitch: float) -> bool:
    short, long = sides
    return short > max(INK.solid[0] * pitch, INK.solid[1] * long)


def _continued(runs: Sequence[Run], blot: Strip) -> Run | None:
    middle = (blot.near + blot.far) / 2
    for run in runs:
        strip = run.strip
        in_track = strip.vertical == blot.vertical and abs((strip.near + strip.far) / 2 - middle) < strip.thickness / 3
        adjoins = blot.start - strip.end < run.pitch > strip.start - blot.end
        if in_track and adjoins and any(glyph.box for glyph in run.glyphs):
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
