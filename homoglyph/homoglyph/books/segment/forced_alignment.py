"""Aligning text with ink where the first cut went wrong.

Where the encoder fails to recognise a stretch, every sensible piece of that stretch is embedded and aligned with the
text. That finds dropped and invented characters, repairs boxes that have drifted, and opens double-column notes.
"""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from homoglyph.books.letters import is_letter, is_small
from homoglyph.books.preprocess.cleaning import Scan
from homoglyph.books.preprocess.transforms import within
from homoglyph.books.segment.embedding import Embedder, PlacedGlyph
from homoglyph.books.segment.first_cut import LONGEST_RUN, UNREAD_COST, Run, laid_out
from homoglyph.books.segment.lattice import NONE
from homoglyph.books.segment.oversegmentation import Segments, oversegment
from homoglyph.books.segment.strips import Strip, tightened

_PER_COSINE = 14.0  # the score of one unit of cosine, against the geometry's log-odds
_MISREAD = 0.13  # the cosine that a piece forfeits for being some other character than the one read
_MOST_REGRET = 3.5
_SCRAP = 0.05  # ink, as a share of a glyph's square
_RIVAL_LEAD = 0.1  # in cosine, of another character or another cut


def realign(run: Run, scan: Scan, embedder: Embedder, usual: float) -> None:
    """Align again each stretch that looks wrongly cut. `usual` is the page's usual cosine for a well-cut glyph."""
    if run.strip.thickness > 1.7 * scan.size and all(glyph.cosine < usual - 0.25 for glyph in run.glyphs):
        # One box over several lines, or over a picture. Whatever glyphs are in it are left to be found as missed.
        run.glyphs = [PlacedGlyph(glyph.text, glyph.row, glyph.offset) for glyph in run.glyphs if glyph.text]
        return
    for start, end in reversed(_doubtful(run, scan, usual)):
        old = run.glyphs[start:end]
        new = _aligned(old, oversegment(_between(run, start, end), scan, run.pitch), scan, embedder, usual)
        # The reader's own boxes stand unless the text clearly fits others better.
        if not all(glyph.as_given for glyph in old) or _fit(new) > _fit(old) + 0.25 + 0.05 * len(old):
            run.glyphs[start:end] = new
    for start, end in reversed(_doubtful(run, scan, usual)):
        old, strip = run.glyphs[start:end], _between(run, start, end)
        read = sum(is_letter(glyph.text) for glyph in old)
        crowded = read >= 2 and read > 1.25 * (strip.end - strip.start) / run.pitch
        if crowded and (halves := _as_double_column(strip, scan, read)):
            new = _aligned(old, halves, scan, embedder, usual)
            if _fit(new) > _fit(old) + 0.15 * read:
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
    pitch = min(run.pitch, max((strip.end - strip.start) / len(old), 3)) if inkless else run.pitch
    new = _aligned(old, oversegment(strip, scan, pitch), scan, embedder, usual)
    if not all(glyph.box and glyph.text and not _is_rivalled(glyph) for glyph in new):
        return
    # Most of a character is often another one, so ink may only move to where it helps, and only a scrap be shed.
    harmless = all(now.cosine > before.cosine - _RIVAL_LEAD / 2 for before, now in zip(old, new, strict=True))
    is_whole = _ink_in(old, scan) - _ink_in(new, scan) <= _SCRAP * pitch**2
    if harmless and is_whole and _fit(new) > _fit(old) + _RIVAL_LEAD + inkless * (usual - 0.25):
        run.glyphs[start:end] = new


def _is_rivalled(glyph: PlacedGlyph) -> bool:
    """Whether it is a letter with no ink, or with ink that is plainly more like another."""
    return is_letter(glyph.text) and (not glyph.box or glyph.cosine < glyph.best_cosine - _RIVAL_LEAD)


def _doubtful(run: Run, scan: Scan, usual: float) -> list[tuple[int, int]]:
    """The stretches between well-recognised characters that are more than one clean glyph misread."""

    def is_sure(glyph: PlacedGlyph) -> bool:
        if glyph.as_given and not glyph.text:
            return True
        return is_letter(glyph.text) and glyph.cosine > max(glyph.best_cosine - 0.1, usual - 0.12)

    def is_amiss(glyph: PlacedGlyph, alone: bool) -> bool:
        if not glyph.box or not glyph.text:
            return True
        if not is_letter(glyph.text):
            return glyph.cosine < usual - 0.28 and glyph.best_cosine > usual - 0.1 and not is_small(glyph.text)
        return glyph.cosine < usual - 0.28 and (not alone or (glyph.best_cosine < usual - 0.15 and not glyph.as_given))

    stretches, start = [], 0
    for sure, members in groupby(run.glyphs, is_sure):
        stretch = list(members)
        end, given = start + len(stretch), all(glyph.as_given for glyph in stretch)
        if not sure and len(stretch) <= LONGEST_RUN:
            amiss = sum(is_amiss(glyph, len(stretch) == 1) for glyph in stretch)
            if amiss > given or (not given and _ink_passed_over(run, start, end, scan) > _SCRAP * run.pitch**2):
                stretches.append((start, end))
        start = end
    return stretches


def _ink_passed_over(run: Run, start: int, end: int, scan: Scan) -> int:
    return int(_between(run, start, end).ink(scan).sum()) - _ink_in(run.glyphs[start:end], scan)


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
    across = strip.across(scan)
    third = len(across) // 3
    if not third or across[third:-third].min() >= 0.5 * across.mean():
        return None
    middle = strip.near + third + int(across[third:-third].argmin())
    halves = [tightened(half, scan) for half in (strip._replace(far=middle), strip._replace(near=middle))]
    pitch = max(sum(half.end - half.start for half in halves) / count, 3.0)
    first, second = (oversegment(half, scan, pitch) for half in (halves[::-1] if strip.vertical else halves))
    return first.then(second)


def _aligned(
    old: Sequence[PlacedGlyph], pieces: Segments, scan: Scan, embedder: Embedder, usual: float
) -> list[PlacedGlyph]:
    read = [glyph for glyph in old if glyph.text]
    texts = [glyph.text for glyph in read]
    # Embedding is the cost here, so only pieces that some sensible cut of the whole stretch would make are looked at.
    pieces = pieces.only(pieces.regret(pieces.suiting([*set(texts), "字"]).max(axis=1)) < _MOST_REGRET)
    vectors, best = embedder.embed_new(scan, pieces.boxes, old)
    own = vectors @ embedder.prototypes(read).T
    # Marks are turned in columns and lose their size in the encoder, so their likeness counts only in their favour.
    misread = 0.3 * own + 0.7 * np.minimum(best[:, None], usual) - _MISREAD
    floor, suiting = np.where([is_letter(text) for text in texts], misread, usual - 0.1), pieces.suiting(texts)
    # Half a glyph is often a character too, so a piece that is not the one read must at least be of the right size.
    laid = np.maximum(_PER_COSINE * (own - usual) + 0.4 * suiting, _PER_COSINE * (floor - usual) + suiting)
    unread = _PER_COSINE * np.minimum(best - usual, 0) + 0.5 * pieces.as_letters() - UNREAD_COST
    columns = {(glyph.row, glyph.offset): column for column, glyph in enumerate(read)}
    glyphs = []
    for glyph, segment in laid_out(read, pieces, laid, unread):
        if segment != NONE:
            glyph.vector, glyph.best_cosine = vectors[segment], float(best[segment])
            glyph.cosine = float(own[segment, columns[glyph.row, glyph.offset]]) if glyph.text else 0.0
        glyphs.append(glyph)
    return glyphs


def _fit(glyphs: Sequence[PlacedGlyph]) -> float:
    return sum(glyph.cosine for glyph in glyphs if is_letter(glyph.text))
