"""What kind of error each edit is, and the errors that are left once conventions are forgiven."""

from collections import defaultdict
from dataclasses import replace
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from homoglyph.matching.align import Codes
from homoglyph.scoring.edits import Edits, find_edits
from homoglyph.scoring.likeness import Likeness
from homoglyph.scoring.symbols import Alphabet, Texts
from homoglyph.text.variants import is_variant_reading, standards_of, unify_radicals, without_selectors

PARTS = {
    "look_alike": "look-alike misreadings",
    "other": "other misreadings",
    "dropped": "dropped",
    "inserted": "inserted",
    "variant": "variant forms",
    "width": "width",
    "spacing": "spacing",
    "order": "reading order",
}
# The first four are real errors; the rest are differences of convention.
LOOK_ALIKE, OTHER, DROPPED, INSERTED, VARIANT, WIDTH, SPACING, ORDER = range(len(PARTS))


def distinct_pairs(edits: Edits, alphabet: Alphabet) -> tuple[Codes, Codes, NDArray[np.int64]]:
    """Each distinct (truth, read) of `edits`, and for each edit which of them it is."""
    size = len(alphabet.clusters) + 1
    keys, which = np.unique((edits.truth.astype(np.int64) + 1) * size + edits.read + 1, return_inverse=True)
    return (keys // size - 1).astype(np.int32), (keys % size - 1).astype(np.int32), which


def classify(edits: Edits, likeness: Likeness, simplified: bool) -> NDArray[np.int64]:
    """Each edit's kind. A character read as a space was dropped, and a space read as a character is an insertion."""
    alphabet = likeness.alphabet
    truth, read, which = distinct_pairs(edits, alphabet)
    blank = np.append(alphabet.is_space, True)
    kinds = np.select([blank[truth] & blank[read], blank[read], blank[truth]], [SPACING, DROPPED, INSERTED], OTHER)
    swapped = np.flatnonzero(kinds == OTHER)
    if len(swapped):
        kinds[swapped[likeness.look_alike(truth[swapped], read[swapped])]] = LOOK_ALIKE
    for k, x, y in zip(swapped.tolist(), truth[swapped].tolist(), read[swapped].tolist(), strict=True):
        if alphabet.plain[x] == alphabet.plain[y]:
            a, b = (unify_radicals(without_selectors(alphabet.clusters[symbol])) for symbol in (x, y))
            kinds[k] = VARIANT if a == b else WIDTH
        elif is_variant_reading(alphabet.plain[x], alphabet.plain[y], simplified=simplified):
            kinds[k] = VARIANT
    return kinds[which]


def forgiving_edits(truth: Texts, reading: Texts, alphabet: Alphabet, simplified: bool) -> tuple[Texts, Edits]:
    """The truth without its spaces, and the edits of a new alignment in which widths and variant forms are free."""
    inked = ~alphabet.is_space & np.array(list(map(bool, alphabet.plain)), bool)
    truth, reading = (
        replace(side, symbols=alphabet.same_width[side.symbols]).keeping(inked[side.symbols])
        for side in (truth, reading)
    )
    forms = defaultdict[str, set[int]](set)
    for plain, symbol in zip(alphabet.plain, alphabet.same_width.tolist(), strict=True):
        for standard in standards_of(plain):
            forms[standard].add(symbol)
    free = [
        (x, y)
        for symbols in forms.values()
        for x, y in permutations(symbols, 2)
        if is_variant_reading(alphabet.plain[x], alphabet.plain[y], simplified=simplified)
    ]
    size = len(alphabet.clusters)
    keys = np.array([x * size + y for x, y in free], np.int64)
    has_variant = np.isin(np.arange(size), free)

    def costs(x: Codes, y: Codes) -> NDArray[np.float64]:
        differs = x != y
        maybe = np.flatnonzero(differs & has_variant[x] & has_variant[y])
        differs[maybe] = ~np.isin(x[maybe].astype(np.int64) * size + y[maybe], keys)
        return differs.astype(np.float64)

    return truth, find_edits(truth, reading, costs, classes=alphabet.same_form)


def edits_without_spaces(truth: Texts, reading: Texts, edits: Edits, likeness: Likeness) -> Edits:
    """The edits of a new alignment that leaves spaces out, at their positions in the texts that have them.

    Where a reading adds spaces and drops characters, its shortest alignment shifts right characters onto wrong ones.
    """
    inked_a, inked_b = (~likeness.alphabet.is_space[side.symbols] for side in (truth, reading))
    if inked_a.all() and inked_b.all():
        return edits
    found = find_edits(truth.keeping(inked_a), reading.keeping(inked_b), likeness.pairing_costs)
    i, j = (
        np.minimum(np.flatnonzero(np.append(inked, True))[places], side.spans[found.item, 1])
        for side, inked, places in ((truth, inked_a, found.i), (reading, inked_b, found.j))
    )
    return found._replace(i=i, j=j)
