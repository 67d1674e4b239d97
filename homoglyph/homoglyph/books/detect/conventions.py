"""Variant forms: where the page has another form of the character than the one read."""

import numpy as np
from numpy.typing import NDArray

from homoglyph.books.detect.adaptation import Floats, Indices
from homoglyph.books.detect.observations import Observations
from homoglyph.books.detect.policy import Verdicts
from homoglyph.books.detect.settings import FORMS, POLICY
from homoglyph.books.letters import code_of
from homoglyph.books.segment.glyph_table import GlyphTable, State
from homoglyph.glyphs.space import GlyphSpace, unit
from homoglyph.text.scripts import code_points, from_code_points, is_compatibility_ideograph, tiers
from homoglyph.text.variants import unify_radicals, variants_of


def mark_conventions(
    verdicts: Verdicts, table: GlyphTable, book: Observations, space: GlyphSpace, *, change: bool
) -> None:
    """Where another form of the character read is printed, say so; and write that form if asked to `change`.

    That also clears a seeming hallucination, if the form suits the ink well, and better than the suggestion: 㠯,
    rightly read as 以, passes for 呂. It clears no misreading, since a look-alike's forms will often suit by chance.
    """
    entries = np.flatnonzero(table.state == State.GLYPH)
    glyphs, printed, pooled = _in_other_forms(book, space)
    other = entries[glyphs]
    suggested = np.array([code_of(text) for text in verdicts.suggestion[other]], np.int32)
    fit, rival = (np.einsum("ij,ij->i", pooled, space.vectors(codes)) for codes in (printed, suggested))
    suits = fit > np.maximum(rival, FORMS.good_fit * book.usual_cosine)
    cleared = other[(verdicts.kind[other] == "hallucination") & suits]
    verdicts.suspicion[cleared] *= FORMS.doubt_left
    verdicts.corrected[cleared] = table.text[cleared]

    is_right = verdicts.suspicion[other] < POLICY.flagged
    other, forms = other[is_right], list(from_code_points(printed[is_right]))
    verdicts.printed[other], verdicts.suggestion[other], verdicts.kind[other] = forms, forms, "convention"
    verdicts.probability[other] = 1 - verdicts.suspicion[other]
    if change:
        verdicts.corrected[other] = forms


def restore_ideographs(verdicts: Verdicts, table: GlyphTable) -> None:
    """Write the ideograph for a radical's code point, as a PDF's text has them. Both are one glyph, so it is safe."""
    unified = np.array(list(map(unify_radicals, table.text)), object)
    entries = np.flatnonzero((unified != table.text) & (verdicts.corrected == table.text))
    verdicts.corrected[entries] = unified[entries]
    plain = entries[verdicts.kind[entries] == "ok"]
    verdicts.printed[plain], verdicts.suggestion[plain] = unified[plain], unified[plain]
    verdicts.kind[plain], verdicts.probability[plain] = "convention", 1 - verdicts.suspicion[plain]


def _in_other_forms(book: Observations, space: GlyphSpace) -> tuple[NDArray[np.intp], Indices, Floats]:
    """The glyphs that are more like another form of their reading: with that form's code, and their pooled vectors."""
    order = np.argsort(book.read, kind="stable")
    found = [(order[:0], book.alphabet[:0], book.vectors[:0])]
    for glyphs in np.split(order, np.flatnonzero(np.diff(book.read[order])) + 1):
        read = chr(book.alphabet[book.read[glyphs[0]]])
        forms = code_points(read + variants_of(read))
        if len(forms) == 1:
            continue
        near = book.graph.indices[glyphs, : FORMS.pooled]
        related = book.family[book.read[near]] == book.family[book.read[glyphs], None]
        weights = book.affinity[glyphs, : FORMS.pooled] * related
        pooled = unit(book.vectors[glyphs] + np.einsum("ik,ikd->id", weights, book.vectors[near]))
        handicap = np.append(0, np.where(is_compatibility_ideograph(forms), 9, np.take(FORMS.lead, tiers(forms)))[1:])
        chosen = (pooled @ space.vectors(forms).T - handicap).argmax(axis=1)
        found.append((glyphs[chosen > 0], forms[chosen[chosen > 0]], pooled[chosen > 0]))
    glyphs, printed, pooled = map(np.concatenate, zip(*found, strict=True))
    return glyphs, printed, pooled
