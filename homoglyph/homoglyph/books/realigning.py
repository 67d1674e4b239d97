"""Aligning text with ink where the first cut went wrong.

Where the encoder fails to recognise a stretch, every sensible piece of that stretch is embedded and aligned with the
text. That finds dropped and invented characters, repairs boxes that have drifted, and opens double-column notes.
"""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from homoglyph.books.cutting import LONGEST_RUN, UNREAD_COST, Run, laid_out
from homoglyph.books.frames import within
from homoglyph.books.lattice import NONE
from homoglyph.books.letters import is_letter, is_small
from homoglyph.books.pieces import Pieces, chop
from homoglyph.books.sheets import Sheet
from homoglyph.books.spots import Eye, Spot
from homoglyph.books.strips import Strip, tightened

_PER_COSINE = 14.0  # the score of one unit of cosine, against the geometry's log-odds
_MISREAD = 0.13  # the cosine that a piece forfeits for being some other character than the one read
_MOST_REGRET = 3.5
_SCRAP = 0.05  # ink, as a share of a glyph's square
_RIVAL_LEAD = 0.1  # in cosine, of another character or another cut


def realign(run: Run, sheet: Sheet, eye: Eye, level: float) -> None:
    """Align again each stretch that looks wrongly cut. `level` is the page's usual cosine for a well-cut glyph."""
    if run.strip.thickness > 1.7 * sheet.size and all(spot.own < level - 0.25 for spot in run.spots):
        # One box over several lines, or over a picture. Whatever glyphs are in it are left to be found as strays.
        run.spots = [Spot(spot.text, spot.row, spot.offset) for spot in run.spots if spot.text]
        return
    for start, end in reversed(_doubtful(run, sheet, level)):
        old = run.spots[start:end]
        new = _aligned(old, chop(_between(run, start, end), sheet, run.pitch), sheet, eye, level)
        # The reader's own boxes stand unless the text clearly fits others better.
        if not all(spot.as_given for spot in old) or _fit(new) > _fit(old) + 0.25 + 0.05 * len(old):
            run.spots[start:end] = new
    for start, end in reversed(_doubtful(run, sheet, level)):
        old, strip = run.spots[start:end], _between(run, start, end)
        read = sum(is_letter(spot.text) for spot in old)
        crowded = read >= 2 and read > 1.25 * (strip.end - strip.start) / run.pitch
        if crowded and (halves := _as_double_column(strip, sheet, read)):
            new = _aligned(old, halves, sheet, eye, level)
            if _fit(new) > _fit(old) + 0.15 * read:
                run.spots[start:end] = new
    for place in range(len(run.spots)):
        if _is_rivalled(run.spots[place]):
            _recut(run, place, sheet, eye, level)


def _recut(run: Run, place: int, sheet: Sheet, eye: Eye, level: float) -> None:
    """Before a letter is doubted, see whether a neighbour took its dot, or its whole ink where the glyphs are small.

    Those neighbours are often still recognised, so no doubtful stretch takes them in.
    """
    start, end = max(place - 1, 0), min(place + 2, len(run.spots))
    old, bounds = run.spots[start:end], run.spots[max(start - 1, 0) : start] + run.spots[end : end + 1]
    if any(spot.as_given or not spot.text for spot in old) or not all(spot.box for spot in bounds):
        return
    strip, inkless = _between(run, start, end), sum(not spot.box for spot in old)
    pitch = min(run.pitch, max((strip.end - strip.start) / len(old), 3)) if inkless else run.pitch
    new = _aligned(old, chop(strip, sheet, pitch), sheet, eye, level)
    if not all(spot.box and spot.text and not _is_rivalled(spot) for spot in new):
        return
    # Most of a character is often another one, so ink may only move to where it helps, and only a scrap be shed.
    harmless = all(now.own > before.own - _RIVAL_LEAD / 2 for before, now in zip(old, new, strict=True))
    is_whole = _ink_in(old, sheet) - _ink_in(new, sheet) <= _SCRAP * pitch**2
    if harmless and is_whole and _fit(new) > _fit(old) + _RIVAL_LEAD + inkless * (level - 0.25):
        run.spots[start:end] = new


def _is_rivalled(spot: Spot) -> bool:
    """Whether it is a letter with no ink, or with ink that is plainly more like another."""
    return is_letter(spot.text) and (not spot.box or spot.own < spot.best - _RIVAL_LEAD)


def _doubtful(run: Run, sheet: Sheet, level: float) -> list[tuple[int, int]]:
    """The stretches between well-recognised characters that are more than one clean glyph misread."""

    def is_sure(spot: Spot) -> bool:
        if spot.as_given and not spot.text:
            return True
        return is_letter(spot.text) and spot.own > max(spot.best - 0.1, level - 0.12)

    def is_amiss(spot: Spot, alone: bool) -> bool:
        if not spot.box or not spot.text:
            return True
        if not is_letter(spot.text):
            return spot.own < level - 0.28 and spot.best > level - 0.1 and not is_small(spot.text)
        return spot.own < level - 0.28 and (not alone or (spot.best < level - 0.15 and not spot.as_given))

    stretches, start = [], 0
    for sure, members in groupby(run.spots, is_sure):
        stretch = list(members)
        end, given = start + len(stretch), all(spot.as_given for spot in stretch)
        if not sure and len(stretch) <= LONGEST_RUN:
            amiss = sum(is_amiss(spot, len(stretch) == 1) for spot in stretch)
            if amiss > given or (not given and _ink_passed_over(run, start, end, sheet) > _SCRAP * run.pitch**2):
                stretches.append((start, end))
        start = end
    return stretches


def _ink_passed_over(run: Run, start: int, end: int, sheet: Sheet) -> int:
    return int(_between(run, start, end).ink(sheet).sum()) - _ink_in(run.spots[start:end], sheet)


def _ink_in(spots: Sequence[Spot], sheet: Sheet) -> int:
    return sum(int(within(sheet.ink, spot.box).sum()) for spot in spots if spot.box)


def _between(run: Run, start: int, end: int) -> Strip:
    """The part of the run that lies between the spots on either side of `start:end`."""
    strip = run.strip
    if start and (before := run.spots[start - 1].box):
        strip = strip._replace(start=Strip.of(before, strip.vertical).end)
    if end < len(run.spots) and (after := run.spots[end].box):
        strip = strip._replace(end=Strip.of(after, strip.vertical).start)
    return strip


def _as_double_column(strip: Strip, sheet: Sheet, count: int) -> Pieces | None:
    """The two halves of a note in small characters, in the order that they are read, if the strip has two."""
    across = strip.across(sheet)
    third = len(across) // 3
    if not third or across[third:-third].min() >= 0.5 * across.mean():
        return None
    middle = strip.near + third + int(across[third:-third].argmin())
    halves = [tightened(half, sheet) for half in (strip._replace(far=middle), strip._replace(near=middle))]
    pitch = max(sum(half.end - half.start for half in halves) / count, 3.0)
    first, second = (chop(half, sheet, pitch) for half in (halves[::-1] if strip.vertical else halves))
    return first.then(second)


def _aligned(old: Sequence[Spot], pieces: Pieces, sheet: Sheet, eye: Eye, level: float) -> list[Spot]:
    read = [spot for spot in old if spot.text]
    texts = [spot.text for spot in read]
    # Embedding is the cost here, so only pieces that some sensible cut of the whole stretch would make are looked at.
    pieces = pieces.only(pieces.regret(pieces.suiting([*set(texts), "字"]).max(axis=1)) < _MOST_REGRET)
    vectors, best = eye.see_again(sheet, pieces.boxes, old)
    own = vectors @ eye.prototypes(read).T
    # Marks are turned in columns and lose their size in the encoder, so their likeness counts only in their favour.
    misread = 0.3 * own + 0.7 * np.minimum(best[:, None], level) - _MISREAD
    floor, suiting = np.where([is_letter(text) for text in texts], misread, level - 0.1), pieces.suiting(texts)
    # Half a glyph is often a character too, so a piece that is not the one read must at least be of the right size.
    laid = np.maximum(_PER_COSINE * (own - level) + 0.4 * suiting, _PER_COSINE * (floor - level) + suiting)
    unread = _PER_COSINE * np.minimum(best - level, 0) + 0.5 * pieces.as_letters() - UNREAD_COST
    columns = {(spot.row, spot.offset): column for column, spot in enumerate(read)}
    spots = []
    for spot, segment in laid_out(read, pieces, laid, unread):
        if segment != NONE:
            spot.vector, spot.best = vectors[segment], float(best[segment])
            spot.own = float(own[segment, columns[spot.row, spot.offset]]) if spot.text else 0.0
        spots.append(spot)
    return spots


def _fit(spots: Sequence[Spot]) -> float:
    return sum(spot.own for spot in spots if is_letter(spot.text))
