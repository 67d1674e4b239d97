"""The first cut of a page into glyphs. It goes by the ink's shape alone, and costs one embedding a glyph."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby

import numpy as np

from homoglyph.books.letters import advance, characters, is_blank, is_small
from homoglyph.books.preprocess.cleaning import Scan
from homoglyph.books.preprocess.transforms import Pixels, hull
from homoglyph.books.segment.embedding import PlacedGlyph
from homoglyph.books.segment.lattice import NONE, best_path
from homoglyph.books.segment.oversegmentation import Scores, Segments, oversegment
from homoglyph.books.segment.settings import COSTS, LINES
from homoglyph.books.segment.strips import Strip, tightened
from homoglyph.pages import Box, printed_length


@dataclass(eq=False)
class Run:
    """Rows of a reading that follow one another along one line."""

    line: int
    strip: Strip
    glyphs: list[PlacedGlyph]
    pitch: float


@dataclass(frozen=True)
class Row:
    """A row of the reading, with its box on the scan."""

    number: int
    line: int
    text: str
    box: Box


def first_cut(scan: Scan, rows: Sequence[Row], vertical: bool) -> list[Run]:
    """The page's runs, with a box for each character: the reading's own where it gives one."""
    groups = list(_in_runs(rows, scan.size, vertical))
    strips = [_band(group, scan, vertical) for group in groups]
    advances = [sum(advance(char) for row in group for char in characters(row.text) or "字") for group in groups]
    runs = []
    for group, strip, pitch in zip(groups, strips, _pitches(strips, advances, scan.size), strict=True):
        if _boxes_drift(group, strip, scan.ink, pitch):
            cut = cut_by_shape([glyph for row in group for glyph in _glyphs_of(row)], strip, scan.ink, pitch)
        else:
            cut = [glyph for row in group for glyph in _cut_row(row, strip, scan.ink, pitch)]
        runs.append(Run(group[0].line, strip, cut, pitch))
    return runs


def laid_out(
    glyphs: Sequence[PlacedGlyph], segments: Segments, laid: Scores, unread: Scores
) -> Iterator[tuple[PlacedGlyph, int]]:
    """New glyphs along the best path, each with its segment or NONE. Unread ones take the place of the next read."""
    invented = np.array([-COSTS.invented_mark if is_small(glyph.text) else -COSTS.invented for glyph in glyphs])
    _, steps = best_path(segments.first, segments.after, np.ascontiguousarray(laid), unread, segments.dirt, invented)
    for segment, char in steps.tolist():
        box = None if segment == NONE else Box(*segments.boxes[segment].tolist())
        read = PlacedGlyph("") if char == NONE else glyphs[char]
        yield PlacedGlyph(read.text, read.row, read.offset, box), segment


def _in_runs(rows: Sequence[Row], size: float, vertical: bool) -> Iterator[list[Row]]:
    for _, in_line in groupby(rows, lambda row: row.line):
        line = list(in_line)
        down = _runs_down(line, vertical)
        run = line[:1]
        for row in line[1:]:
            before, now = Strip.of(run[-1].box, down), Strip.of(row.box, down)
            aside = min(before.far, now.far) - max(before.near, now.near) < -LINES.aside * size
            if aside or not -LINES.gap * size - before.length < now.start - before.end < LINES.gap * size:
                yield run
                run = []
            run.append(row)
        yield run


def _runs_down(rows: Sequence[Row], page_is_vertical: bool) -> bool:
    x0, y0, x1, y1 = hull(np.array([row.box for row in rows]))
    is_square = max(x1 - x0, y1 - y0) < LINES.aspect * min(x1 - x0, y1 - y0)
    return page_is_vertical if is_square or sum(printed_length(row.text) for row in rows) < 2 else y1 - y0 > x1 - x0


def _band(rows: Sequence[Row], scan: Scan, page_is_vertical: bool) -> Strip:
    vertical = _runs_down(rows, page_is_vertical)
    _, starts, ends, nears, fars = zip(*(Strip.of(row.box, vertical) for row in rows), strict=True)
    wide = len(rows) // 5  # the widest boxes may have drifted into the next line
    return tightened(Strip(vertical, min(starts), max(ends), sorted(nears)[wide], sorted(fars)[-1 - wide]), scan.ink)


def _pitches(strips: Sequence[Strip], advances: Sequence[float], size: float) -> list[float]:
    """Each run's own pitch, held near the page's: its own is wrong whenever its count of characters is."""
    counts = np.maximum(advances, 0.5)
    own = np.array([strip.length for strip in strips]) / counts
    thickness = np.array([max(strip.thickness, 2) for strip in strips], np.float64)
    # A line that seems crowded may hold a double-column note, so it has little say.
    is_long = counts >= LINES.long_run
    weights = (np.minimum(counts, 30) * is_long * np.where(own < LINES.crowded * thickness, 0.2, 1)).astype(np.int64)
    ratio = np.median([1.05] * 4 + np.repeat(np.clip(own / thickness, 0.55, 1.5), weights).tolist())
    usual = float(np.median(np.repeat(thickness, weights))) if weights.any() else min(thickness.max(), size)
    # A short run may hold only flat or narrow glyphs, which say nothing of its size.
    ordinary = (np.abs(np.log(thickness / usual)) < LINES.same_size) | ((thickness < LINES.flat * usual) & (counts < 3))
    expected = ratio * np.where(ordinary, usual, thickness)
    slack = np.where(is_long, *LINES.pitch_slack)
    return np.clip(own, (1 - slack) * expected, (1 + slack) * expected).clip(3).tolist()


def _boxes_drift(rows: Sequence[Row], band: Strip, ink: Pixels, pitch: float) -> bool:
    """Whether the reader's boxes are guesses, as a CTC model's are: they overlap, or cut through the ink."""
    if len(rows) < 2 or not all(row.text for row in rows) or not (profile := band.along(ink)).any():
        return False
    edges = np.array([Strip.of(row.box, band.vertical)[1:3] for row in rows]) - band.start
    lengths = edges[:, 1] - edges[:, 0]
    most = np.maximum(LINES.overlap[0] * np.minimum(lengths[:-1], lengths[1:]), LINES.overlap[1] * pitch)
    longest = pitch * np.array([printed_length(row.text) + LINES.overlong for row in rows])
    if (edges[:-1, 1] - edges[1:, 0] > most).any() or (lengths > longest).any():
        return True
    reach = max(round(band.thickness / 20), 1)
    around = np.clip(edges.reshape(-1, 1) + np.arange(-reach, reach), -1, len(profile))
    return bool(np.append(profile, 0)[around].min(axis=1).mean() > LINES.cuts_ink * profile.mean())


def _glyphs_of(row: Row) -> list[PlacedGlyph]:
    chars = characters(row.text)
    placed = zip(chars, accumulate(map(len, chars), initial=0), strict=False)
    return [PlacedGlyph(char, row.number, offset) for char, offset in placed if not is_blank(char)]


def _cut_row(row: Row, band: Strip, ink: Pixels, pitch: float) -> list[PlacedGlyph]:
    given, glyphs = Strip.of(row.box, band.vertical), _glyphs_of(row)
    if row.text and not glyphs:
        return []
    if len(glyphs) <= 1 and given.length < LINES.one_glyph * max(pitch, given.thickness):
        return [replace(glyphs[0] if glyphs else PlacedGlyph("", row.number), box=row.box, as_given=True)]
    return cut_by_shape(glyphs, band._replace(start=given.start, end=given.end), ink, pitch)


def cut_by_shape(glyphs: Sequence[PlacedGlyph], strip: Strip, ink: Pixels, pitch: float) -> list[PlacedGlyph]:
    """`glyphs` with boxes that suit their widths. With none given, the unread glyphs that the strip divides into."""
    if len(glyphs) > LINES.most_characters:
        return []
    segments = oversegment(strip, ink, pitch)
    laid, unread = (
        segments.suiting([glyph.text for glyph in glyphs]),
        segments.as_letters() - COSTS.unread * bool(glyphs),
    )
    return [glyph for glyph, _ in laid_out(glyphs, segments, laid, unread)]
