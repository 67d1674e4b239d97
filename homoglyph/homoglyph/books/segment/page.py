"""From one page's image and reading to its part of the glyph table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from homoglyph.books.letters import is_letter
from homoglyph.books.preprocess.cleaning import Scan, clean_scan
from homoglyph.books.preprocess.registration import offset_poses
from homoglyph.books.preprocess.transforms import POSES, UPRIGHT, Boxes, Pixels, Pose, as_boxes, transform_of
from homoglyph.books.reading.files import PageProblem
from homoglyph.books.segment.embedding import Embedder
from homoglyph.books.segment.first_cut import Row, Run, first_cut
from homoglyph.books.segment.forced_alignment import realign
from homoglyph.books.segment.glyph_table import GlyphTable
from homoglyph.books.segment.missed_text import add_missed_text
from homoglyph.books.segment.settings import LINES, PAGES
from homoglyph.books.segment.tabulation import page_table
from homoglyph.errors import HomoglyphError
from homoglyph.formats.images.pages import PageImage
from homoglyph.formats.reading_order import is_vertical
from homoglyph.pages import Box, Glyph, Line, Page, printed_length


@dataclass(frozen=True)
class PageRecord:
    """A page of the book. `name` is the reading's for it, and `picture` a JPEG of the straightened page, or empty.

    `size` is the page's in the reading's pixels, and `scan_size` in the scan's.
    """

    name: str
    image: PageImage | None
    picture: bytes = b""
    vertical: bool = False
    size: tuple[int, int] = (0, 0)
    scan_size: tuple[int, int] = (0, 0)
    pose: Pose = UPRIGHT

    @property
    def file_name(self) -> str:
        return self.image.file_name if self.image else self.name


class SegmentedPage(NamedTuple):
    """The table's rows are numbered within the page."""

    table: GlyphTable
    record: PageRecord
    problems: tuple[PageProblem, ...] = ()


class _Attempt(NamedTuple):
    recognised: float
    scan: Scan
    runs: list[Run]
    vertical: bool
    outside: int
    pose: Pose


def segment_page(page: Page, image: PageImage | None, embedder: Embedder, *, find_missed: bool = True) -> SegmentedPage:
    """A page that cannot be checked still gets its entries, all SKIPPED, and a problem that says why."""
    try:
        if image is None:
            raise HomoglyphError("the reading has this page, but no image has its name.")
        pixels = np.asarray(image.load())
        if not any(not glyph.text.isspace() for line in page.lines for glyph in line.glyphs):
            return SegmentedPage(page_table(page, embedder), PageRecord(page.name, image))  # a blank page is no fault
        (_, scan, runs, vertical, outside, pose), usual = _in_place(page, pixels, embedder)
        if sum(map(is_letter, page.text)) >= PAGES.fewest_to_refuse and _recognised(runs) < PAGES.same_page:
            raise HomoglyphError("hardly any of its reading is in its boxes. Is it another page, or another scale?")
    except HomoglyphError as error:
        problem = PageProblem(page.name, str(error))
        return SegmentedPage(page_table(page, embedder), PageRecord(page.name, image), (problem,))
    if find_missed:
        add_missed_text(runs, scan, embedder, usual, vertical)
    record = PageRecord(page.name, image, scan.as_jpeg(), vertical, scan.transform.size, scan.ink.shape[::-1], pose)
    table = page_table(page, embedder, runs, scan, usual)
    return SegmentedPage(table, record, tuple(_unusable_boxes(page, outside, record.size)))


def _unusable_boxes(page: Page, outside: int, size: tuple[int, int]) -> Iterator[PageProblem]:
    if outside:
        message = f"{outside} of its boxes lie outside the image ({size[0]} x {size[1]}) or have no area."
        yield PageProblem(page.name, message)
    if any(len(glyph.text) > LINES.most_characters for line in page.lines for glyph in line.glyphs):
        yield PageProblem(page.name, f"a box holds over {LINES.most_characters} characters. Give a box for each line.")


def _in_place(page: Page, image: Pixels, embedder: Embedder) -> tuple[_Attempt, float]:
    """The final cut, and its usual cosine for a well-cut glyph.

    Boxes that are off by a border still fall on glyphs, and the reading would be "corrected" to those. They are moved
    only if that is better after realigning too, since a shift may also flatter the first cut of boxes that are right.
    """
    given = _upright(page, image, embedder)
    cuts = [(given, _realigned(given, embedder))] if given else []
    if moved := _moved(page, image, embedder, given.recognised if given else 0):
        cuts.append((moved, _realigned(moved, embedder)))
    if not cuts:
        size = f" The reading is of a page of {page.size[0]} x {page.size[1]}." if page.size else ""
        raise HomoglyphError(f"its boxes lie outside the image ({image.shape[1]} x {image.shape[0]}).{size}")
    return max(cuts, key=lambda cut: _recognised(cut[0].runs))


def _moved(page: Page, image: Pixels, embedder: Embedder, as_given: float) -> _Attempt | None:
    """The best first cut with an offset, if it is recognised much better than the share `as_given`."""
    best, needed = None, max(as_given + PAGES.gain_to_move, PAGES.upright)
    for pose in offset_poses(page, image) if as_given < PAGES.in_place else ():
        if (attempt := _attempt(page, image, pose, embedder)) and attempt.recognised >= needed:
            best, needed = attempt, attempt.recognised
            if needed >= PAGES.in_place:
                break
    return best


def _realigned(attempt: _Attempt, embedder: Embedder) -> float:
    """Changes the runs in place, and returns the usual cosine for a well-cut glyph."""
    cosines = [glyph.best_cosine for run in attempt.runs for glyph in run.glyphs if glyph.box]
    usual = float(np.quantile(cosines or [0], PAGES.usual_quantile))
    for run in attempt.runs:
        realign(run, attempt.scan, embedder, usual)
    return usual


def _upright(page: Page, image: Pixels, embedder: Embedder) -> _Attempt | None:
    """The first cut, in whichever pose lets the encoder recognise the reading."""
    attempts = []
    for pose in POSES:
        if attempt := _attempt(page, image, pose, embedder):
            attempts.append(attempt)
            if attempt.recognised >= PAGES.upright + PAGES.turned * (pose != UPRIGHT):
                return attempt
    if not attempts:
        return None
    if sum(map(is_letter, page.text)) < PAGES.fewest_to_refuse:
        return attempts[0]
    return max(attempts, key=lambda attempt: attempt.recognised)


def _attempt(page: Page, image: Pixels, pose: Pose, embedder: Embedder) -> _Attempt | None:
    transform = transform_of(image.shape, page.size, pose)
    listed = [(number, glyph) for number, line in enumerate(page.lines) for glyph in line.glyphs]
    if transform is None:
        return None
    given = as_boxes([glyph.box for _, glyph in listed])
    clipped = np.clip(given, 0, transform.size * 2)
    inside = 2 * _areas(clipped) > _areas(given)
    wanted = np.array([not glyph.text.isspace() for _, glyph in listed])
    kept, outside = np.flatnonzero(inside & wanted), int((wanted & ~inside).sum())
    if not len(kept) or (pose != UPRIGHT and outside):
        return None
    lengths = np.array([printed_length(listed[i][1].text.strip()) for i in kept])
    scan = clean_scan(image, pose, transform, clipped[kept], lengths)
    boxes = scan.transform.to_scan(clipped[kept]).tolist()
    rows = [Row(i, listed[i][0], listed[i][1].text, Box(*box)) for i, box in zip(kept.tolist(), boxes, strict=True)]
    by_line: dict[int, list[Glyph]] = {}
    for row in rows:
        by_line.setdefault(row.line, []).append(Glyph(row.text, row.box))
    vertical = is_vertical(Line("", tuple(glyphs)) for glyphs in by_line.values())
    runs = first_cut(scan, rows, vertical)
    embedder.measure(scan, [glyph for run in runs for glyph in run.glyphs])
    return _Attempt(_recognised(runs), scan, runs, vertical, outside, pose)


def _recognised(runs: Sequence[Run]) -> float:
    letters = [glyph for run in runs for glyph in run.glyphs if is_letter(glyph.text)]
    shortfall, least = PAGES.recognised
    return float(np.mean([glyph.cosine > max(glyph.best_cosine - shortfall, least) for glyph in letters] or [True]))


def _areas(boxes: Boxes) -> Boxes:
    return np.maximum(boxes[:, 2:] - boxes[:, :2], 0).astype(np.float64).prod(axis=1)
