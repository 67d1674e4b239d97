"""Further readers beside the first: what each has at a glyph, and which forms each writes."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from homoglyph.books.gathering import Gathered
from homoglyph.books.ledger import State
from homoglyph.books.verdicts import Texts, Verdicts
from homoglyph.text.variants import are_variants


def read_by(other: Gathered, first: Gathered) -> Texts:
    """What `other` reads at each entry of `first`: "" where it reads nothing, and None on a page that it lacks."""
    from scipy.spatial import KDTree

    texts = np.full(len(first.ledger), None, object)
    theirs = {leaf.image.name: number for number, leaf in enumerate(other.leaves) if leaf.image and leaf.picture}
    for number, leaf in enumerate(first.leaves):
        if not leaf.image or not leaf.picture or leaf.image.name not in theirs:
            continue
        page = theirs[leaf.image.name]
        own, found = first.ledger.on_page(number), other.ledger.on_page(page)
        own = own[first.ledger.state[own] != State.SKIPPED]
        found = found[other.ledger.state[found] <= State.MARK]
        texts[own] = ""
        if not len(own) or not len(found):
            continue
        boxes = first.ledger.sheet_box[own]
        their_boxes = other.ledger.sheet_box[found] * leaf.sheet_size[0] / other.leaves[page].sheet_size[0]
        away, nearest = KDTree((their_boxes[:, :2] + their_boxes[:, 2:]) / 2).query((boxes[:, :2] + boxes[:, 2:]) / 2)
        close = away < 0.35 * (boxes[:, 2:] - boxes[:, :2]).max(axis=1)
        texts[own[close]] = other.ledger.text[found[nearest[close]]]
    return texts


def agrees(theirs: str | None, suggestion: str) -> bool | None:
    return (
        None
        if theirs is None
        else theirs == suggestion or bool(theirs and suggestion and are_variants(theirs, suggestion))
    )


def side_by_side(verdicts: Verdicts, readers: Sequence[Texts]) -> list[dict[str, Any]]:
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
