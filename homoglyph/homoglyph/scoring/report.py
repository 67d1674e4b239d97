"""The HTML report: tables, charts, confusions, and the worst lines beside their images."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from homoglyph.errors import HomoglyphError
from homoglyph.formats.images.pages import PageImage
from homoglyph.html import data_uri, render_page
from homoglyph.pages import Page
from homoglyph.scoring.api import Score
from homoglyph.scoring.display import mismatches, tables, visible
from homoglyph.scoring.edits import NOTHING, Edits
from homoglyph.scoring.kinds import PARTS, VARIANT
from homoglyph.scoring.pairing import Paired
from homoglyph.scoring.summary import Data
from homoglyph.scoring.transcripts import Transcript, line_boxes

WORST_LINES = 20
_CONFUSIONS = 40
_LONGEST_DIFF = 120
_LARGEST_PICTURE = (1200, 320)


class Change(NamedTuple):
    """A stretch of a line: equal on both sides, or not."""

    truth: str
    read: str


class WorstLine(NamedTuple):
    place: str
    errors: int
    length: int
    changes: list[Change]
    shortened: bool
    picture: str | None
    picture_fault: str | None


def render_report(summary: Data, paired: Paired, scores: Sequence[Score], images: Mapping[str, PageImage]) -> str:
    """`scores` are those of `paired.readings`; `images` are by the truth's names."""
    load = lru_cache(maxsize=2)(lambda name: images[name].load() if name in images else None)
    worst = [_worst_lines(each, paired.truth, own, load) for each, own in zip(scores, paired.readings, strict=True)]
    return render_page(
        Path(__file__).with_name("report.html"),
        summary=summary,
        tables=list(tables(summary)),
        mismatches=list(mismatches(summary)),
        parts=PARTS,
        worst=worst,
        confusions_shown=_CONFUSIONS,
        visible=visible,
    )


def _worst_lines(
    result: Score, truth: Transcript, reading: Transcript, load: Callable[[str], Image.Image | None]
) -> list[WorstLine]:
    """Ranked by real errors, then by all errors, so that a habit of spelling does not fill the list."""
    edits, lines, kinds = result.line_edits
    real = np.bincount(lines[kinds < VARIANT], minlength=len(result.line_errors))
    ranked = np.lexsort((-result.line_errors, -real))[: min(WORST_LINES, np.count_nonzero(result.line_errors))].tolist()
    names, found = list(truth.texts), {}
    for line in sorted(ranked):  # page by page, so that each image is loaded once
        own = edits.where(lines == line)
        item = int(own.item[0])
        name, number = names[item], line - int(result.truth.first_line[item])
        several = result.truth.first_line[item + 1] - result.truth.first_line[item] > 1
        if name in truth.pages:
            page, shown = truth.pages.get(name), [number]
        else:
            page, shown = reading.pages.get(name), _reading_lines(result, own, item)
        try:
            picture, fault = _picture(load(name), page, shown, whole=not several), None
        except HomoglyphError as error:
            picture, fault = None, str(error)
        place = f"{name}, line {number + 1}" if several else name
        length = int(result.line_lengths[line])
        found[line] = WorstLine(place, len(own.i), length, *_changes(result, own, line), picture, fault)
    return [found[line] for line in ranked]


def _reading_lines(result: Score, edits: Edits, item: int) -> list[int]:
    """The reading's lines in which these edits lie; none if the line was dropped whole."""
    reading = result.ordered.reading
    start, end = reading.spans[item]
    places = edits.j[edits.read != NOTHING]
    if not len(places) and end > start:
        places = edits.j[(edits.j > start) & (edits.j < end)]
        places = places[reading.line[places] == reading.line[places - 1]]
    return sorted(set((reading.line[places] - reading.first_line[item]).tolist()))


def _changes(result: Score, edits: Edits, line: int) -> tuple[list[Change], bool]:
    """The line as a diff, and whether only a part of it, from near its first error, is shown."""
    truth, spelled = result.truth, [*result.alphabet.clusters, ""]
    start = int(np.searchsorted(truth.line, line))
    end = start + int(result.line_lengths[line])
    place = first = max(start, int(edits.i[0]) - 10) if end - start > _LONGEST_DIFF else start
    steps: list[tuple[int, int]] = []
    for i, was, now in np.column_stack([edits.i, edits.truth, edits.read])[: _LONGEST_DIFF + 1].tolist():
        steps += [(same, same) for same in truth.symbols[place : min(i, end)].tolist()] + [(was, now)]
        place = max(place, i + (was != NOTHING))
    steps += [(same, same) for same in truth.symbols[place:end].tolist()]
    runs = (list(run) for _, run in groupby(steps[:_LONGEST_DIFF], lambda step: step[0] == step[1]))
    changes = [Change(*("".join(spelled[step[side]] for step in run) for side in (0, 1))) for run in runs]
    return changes, first > start or len(steps) > _LONGEST_DIFF


def _picture(image: Image.Image | None, page: Page | None, lines: list[int], *, whole: bool) -> str | None:
    """The lines cut from the page, or the `whole` image where that is one line."""
    if image is None:
        return None
    boxes = [box for k, box in enumerate(line_boxes(page)) if k in lines and box.x1 > box.x0] if page else []
    if page and boxes and not whole:
        scale = np.tile(np.divide(image.size, page.size or image.size), 2)
        corners = np.concatenate([np.min(boxes, axis=0)[:2], np.max(boxes, axis=0)[2:]]) * scale
        x0, y0, x1, y1 = np.clip(corners, 0, image.size * 2).round().astype(int).tolist()
        if x0 == x1 or y0 == y1:
            return None
        image = image.crop((x0, y0, x1, y1))
    elif not whole:
        return None
    picture = _as_row(image) if image.height > 2 * image.width else image.copy()
    picture.thumbnail(_LARGEST_PICTURE)
    return data_uri(picture, "jpeg")


def _as_row(column: Image.Image) -> Image.Image:
    """A long column as short ones from right to left, so that its glyphs stay upright and large enough to read."""
    count = -(-column.height // (6 * column.width))
    step, gap = -(-column.height // count), column.width // 4
    overlap = column.width // 2 if count > 1 else 0
    row = Image.new(column.mode, (count * (column.width + gap) - gap, step + overlap), "white")
    for k in range(count):
        part = column.crop((0, k * step, column.width, min((k + 1) * step + overlap, column.height)))
        row.paste(part, ((count - 1 - k) * (column.width + gap), 0))
    return row
