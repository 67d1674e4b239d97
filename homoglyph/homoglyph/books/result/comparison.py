"""Further readers beside the first: what each has at a glyph, and which forms each writes."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from homoglyph.books.detect.policy import Texts, Verdicts
from homoglyph.books.segment.book import SegmentedBook
from homoglyph.books.segment.glyph_table import State
from homoglyph.text.variants import are_variants

_SAME_PLACE = 0.35  # of a glyph's side; a centre further off may be a neighbour's


class Convention(TypedDict):
    """A printed form, and for each reader how often it writes each form for it."""

    printed: str
    written: list[dict[str, int]]


def read_by(other: SegmentedBook, first: SegmentedBook) -> Texts:
    """What `other` reads at each entry of `first`: "" where it reads nothing, and None on a page that it lacks."""
    from scipy.spatial import KDTree

    texts = np.full(len(first.table), None, object)
    theirs = {
        record.image.name: number for number, record in enumerate(other.records) if record.image and record.picture
    }
    for number, record in enumerate(first.records):
        if not record.image or not record.picture or record.image.name not in theirs:
            continue
        page = theirs[record.image.name]
        own, found = first.table.on_page(number), other.table.on_page(page)
        own = own[first.table.state[own] != State.SKIPPED]
        found = found[other.table.state[found] <= State.MARK]
        texts[own] = ""
        if not len(own) or not len(found):
            continue
        boxes = first.table.scan_box[own]
        their_boxes = other.table.scan_box[found] * record.scan_size[0] / other.records[page].scan_size[0]
        away, nearest = KDTree((their_boxes[:, :2] + their_boxes[:, 2:]) / 2).query((boxes[:, :2] + boxes[:, 2:]) / 2)
        close = away < _SAME_PLACE * (boxes[:, 2:] - boxes[:, :2]).max(axis=1)
        texts[own[close]] = other.table.text[found[nearest[close]]]
    return texts


def agrees(theirs: str | None, suggestion: str) -> bool | None:
    return (
        None
        if theirs is None
        else theirs == suggestion or bool(theirs and suggestion and are_variants(theirs, suggestion))
    )


def side_by_side(verdicts: Verdicts, readers: Sequence[Texts]) -> list[Convention]:
    """For each printed form that some reader writes otherwise: how often each reader writes each form."""
    written: dict[str, list[Counter[str]]] = defaultdict(lambda: [Counter() for _ in readers])
    right = np.isin(verdicts.kind, ("ok", "convention"))
    for number, texts in enumerate(readers):
        for (printed, text), count in Counter(zip(verdicts.printed[right], texts[right], strict=True)).items():
            if text and (text == printed or are_variants(text, printed)):
                written[printed][number][text] += count
    differing = {printed: counts for printed, counts in written.items() if set().union(*counts) != {printed}}
    ranked = sorted(differing, key=lambda printed: -differing[printed][0].total())
    return [{"printed": form, "written": [dict(each.most_common()) for each in differing[form]]} for form in ranked]
