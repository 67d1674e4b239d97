"""Aligning text with ink where the first cut went wrong.

Where the encoder fails to recognise a stretch, every sensible segment of that stretch is embedded and aligned with the
text. That finds dropped and invented characters, repairs boxes that have drifted, and opens double-column notes.
"""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from homoglyph.books.letters import is_letter, is_small
from homoglyph.books.preprocess.cleaning import Scan
from homoglyph.books.preprocess.transforms import within
from homoglyph.books.segment.embedding import Embedder, PlacedGlyph
from homoglyph.books.segment.first_cut import Run, laid_out
from homoglyph.books.segment.lattice import NONE
from homoglyph.books.segment.oversegmentation import Segments, oversegment
from homoglyph.books.segment.settings import ALIGNMENT, COSINES, COSTS, INK, LINES
from homoglyph.books.segment.strips import Strip, tightened


def realign(run: Run, scan: Scan, embedder: Embedder, usual: float) -> None:
    """Align again each stretch that looks wrongly cut. `usual` is the page's usual cosine for a well-cut glyph."""
    is_thick = run.strip.thickness > ALIGNMENT.several_lines * scan.size
    if is_thick and all(glyph.cosine < usual - COSINES.absent for glyph in run.glyphs):
        # One box over several lines, or over a picture. Whatever glyphs are in it are left to be found as missed text.
        run.glyphs = [PlacedGlyph(glyph.text, glyph.row, glyph.offset) for glyph in run.glyphs if glyph.text]
        return
    for start, end in reversed(_doubtful(run, scan, usual)):
        old = run.glyphs[start:end]
        new = _aligned(old, oversegment(_between(run, start, end), scan.ink, run.pitch), scan, embedder, usual)
        in_all, for_each = ALIGNMENT.over_given
        if not all(glyph.as_given for glyph in old) or _fit(new) > _fit(old) + in_all + for_each * len(old):
            run.glyphs[start:end] = new
    for start, end in reversed(_doubtful(run, scan, usual)):
        old, strip = run.glyphs[start:end], _between(run, start, end)
        read = sum(is_letter(glyph.text) for glyph in old)
        crowded = read >= 2 and read > ALIGNMENT.note_density * strip.length / run.pitch
        if crowded and (halves := _as_double_column(strip, scan, read)):
            new = _aligned(old, halves, scan, embedder, usual)
            if _fit(new) > _fit(old) + ALIGNMENT.note_gain * read:
                run.glyphs[start:end] = new
    for place in range(len(run.glyphs)):
        if _is_rivalled(run.glyphs[place]):
            _recut(run, place, scan, embedder, usual)


def _recut(run: Run, place: int, scan: Scan, embedder: Embedder, usual: float) -> None:
    """Before a letter is doubted, see whether a neighbour took its dot, or its whole ink where the glyphs are small.

    Those neighbours are often still recognised, so no doubtful stretch takes them in.
    """
    start, end = max(place - 1, 0), min(place + 2, len(run.glyphs))
    old, bounds = run.glyphs[start:end], run.glyphs[max(start - 1, 0) : start] + run.glyphs[end : end + 1]
    if any(glyph.as_given or not glyph.text for glyph in old) or not all(glyph.box for glyph in bounds):
        return
    strip, inkless = _between(run, start, end), sum(not glyph.box for glyph in old)
    pitch = min(run.pitch, max(strip.length / len(old), 3)) if inkless else run.pitch
    new = _aligned(old, oversegment(strip, scan.ink, pitch), scan, embedder, usual)
    if not all(glyph.box and glyph.text and not _is_rivalled(glyph) for glyph in new):
        return
    # Most of a character is often another one, so ink may only move to where it helps, and only a scrap be shed.
    harmless = all(now.cosine > before.cosine - ALIGNMENT.rival_lead / 2 for before, now in zip(old, new, strict=True))
    is_whole = _ink_in(old, scan) - _ink_in(new, scan) <= INK.scrap * pitch**2
    if harmless and is_whole and _fit(new) > _fit(old) + ALIGNMENT.rival_lead + inkless * (usual - COSINES.absent):
        run.glyphs[start:end] = new


def _is_rivalled(glyph: PlacedGlyph) -> bool:
    """Whether it is a letter with no ink, or with ink that is plainly more like another."""
    return is_letter(glyph.text) and (not glyph.box or glyph.cosine < glyph.best_cosine - ALIGNMENT.rival_lead)


def _doubtful(run: Run, scan: Scan, usual: float) -> list[tuple[int, int]]:
    """The stretches between well-recognised characters that are more than one clean glyph misread."""

    def is_sure(glyph: PlacedGlyph) -> bool:
        if glyph.as_given and not glyph.text:
            return True
        return is_letter(glyph.text) and glyph.cosine > max(
            glyph.best_cosine - ALIGNMENT.rival_lead, usual - COSINES.sure
        )

    def is_amiss(glyph: PlacedGlyph, alone: bool) -> bool:
        if not glyph.box or not glyph.text:
            return True
        is_miscut = glyph.cosine < usual - COSINES.miscut
        if not is_letter(glyph.text):
            return is_miscut and glyph.best_cosine > usual - COSINES.plain and not is_small(glyph.text)
        return is_miscut and (not alone or (glyph.best_cosine < usual - COSINES.whole and not glyph.as_given))

    stretches, start = [], 0
    for sure, members in groupby(run.glyphs, is_sure):
        stretch = list(members)
        end, given = start + len(stretch), all(glyph.as_given for glyph in stretch)
        if not sure and len(stretch) <= LINES.most_characters:
            amiss = sum(is_amiss(glyph, len(stretch) == 1) for glyph in stretch)
            if amiss > given or (not given and _ink_passed_over(run, start, end, scan) > INK.scrap * run.pitch**2):
                stretches.append((start, end))
        start = end
    return stretches


def _ink_passed_over(run: Run, start: int, end: int, scan: Scan) -> int:
    return int(_between(run, start, end).crop(scan.ink).sum()) - _ink_in(run.glyphs[start:end], scan)


def _ink_in(glyphs: Sequence[PlacedGlyph], scan: Scan) -> int:
    return sum(int(within(scan.ink, glyph.box).sum()) for glyph in glyphs if glyph.box)


def _between(run: Run, start: int, end: int) -> Strip:
    """The part of the run that lies between the glyphs on either side of `start:end`."""
    strip = run.strip
    if start and (before := run.glyphs[start - 1].box):
        strip = strip._replace(start=Strip.of(before, strip.vertical).end)
    if end < len(run.glyphs) and (after := run.glyphs[end].box):
        strip = strip._replace(end=Strip.of(after, strip.vertical).start)
    return strip


def _as_double_column(strip: Strip, scan: Scan, count: int) -> Segments | None:
    """The two halves of a note in small characters, in the order that they are read, if the strip has two."""
    across = strip.across(scan.ink)
    third = len(across) // 3
    if not third or across[third:-third].min() >= ALIGNMENT.note_gutter * across.mean():
        return None
    middle = strip.near + third + int(across[third:-third].argmin())
    halves = [tightened(half, scan.ink) for half in (strip._replace(far=middle), strip._replace(near=middle))]
    pitch = max(sum(half.length for half in halves) / count, 3.0)
    first, second = (oversegment(half, scan.ink, pitch) for half in (halves[::-1] if strip.vertical else halves))
    return first.then(second)


def _aligned(
    old: Sequence[PlacedGlyph], segments: Segments, scan: Scan, embedder: Embedder, usual: float
) -> list[PlacedGlyph]:
    read = [glyph for glyph in old if glyph.text]
    texts = [glyph.text for glyph in read]
    segments = segments.only(segments.regret(segments.suiting([*set(texts), "字"]).max(axis=1)) < ALIGNMENT.most_regret)
    vectors, best = embedder.embed_new(scan, segments.boxes, old)
    own = vectors @ embedder.prototypes(read).T
    # Marks are turned in columns and lose their size in the encoder, so their likeness counts only in their favour.
    misread = 0.3 * own + 0.7 * np.minimum(best[:, None], usual) - COSTS.misread
    floor, suiting = np.where(list(map(is_letter, texts)), misread, usual - COSINES.plain), segments.suiting(texts)
    # Half a glyph is often a character too, so a segment that is not the one read must at least be of the right size.
    laid = np.maximum(COSTS.per_cosine * (own - usual) + 0.4 * suiting, COSTS.per_cosine * (floor - usual) + suiting)
    unread = COSTS.per_cosine * np.minimum(best - usual, 0) + 0.5 * segments.as_letters() - COSTS.unread
    columns = {(glyph.row, glyph.offset): column for column, glyph in enumerate(read)}
    glyphs = []
    for glyph, segment in laid_out(read, segments, laid, unread):
        if segment != NONE:
            glyph.vector, glyph.best_cosine = vectors[segment], float(best[segment])
            glyph.cosine = float(own[segment, columns[glyph.row, glyph.offset]]) if glyph.text else 0.0
        glyphs.append(glyph)
    return glyphs


def _fit(glyphs: Sequence[PlacedGlyph]) -> float:
    return sum(glyph.cosine for glyph in glyphs if is_letter(glyph.text))
