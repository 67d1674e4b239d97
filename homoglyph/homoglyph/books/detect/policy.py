"""What to say about each entry of the table, and which corrections are safe to make unseen."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from homoglyph.books.detect.adaptation import Floats, Indices
from homoglyph.books.detect.classifier import Posteriors, chance_of
from homoglyph.books.detect.observations import UNREAD, Observations
from homoglyph.books.segment.glyph_table import GlyphTable, State
from homoglyph.text.scripts import code_points

KINDS = ("ok", "misreading", "hallucination", "unread", "convention")
FLAGGED = 0.5  # the suspicion from which an entry's kind is not "ok"
# A correction is made when the reading is this surely wrong, and its replacement likelier than not.
_SURELY_WRONG = 0.8
_SURELY_ALL_WRONG = 0.95
_UNRELATED = 0.3  # a cosine between prototypes; under it the reading is no look-alike of the ink
_LEAST_LIKENESS = 0.55  # of the book's usual cosine between a glyph and its prototype
_SCRIPT_EDGES = (0x3041, 0x3100, 0x3100, 0xAC00, 0xAC00, 0xD7A4)  # numbered modulo 3: Han 0, kana 1, Hangul 2
_SHOWN_CANDIDATES = 5

Texts = NDArray[np.object_]


@dataclass(frozen=True, eq=False)
class Verdicts:
    """Columns beside the table's. `probability` is the suggestion's, and `candidates` a string, best first.

    `printed` is the form of the character that is on the page, which for a convention is not the form read.
    """

    suspicion: Floats
    suggestion: Texts
    probability: Floats
    candidates: Texts
    corrected: Texts
    kind: Texts
    printed: Texts


def before_evidence(table: GlyphTable) -> Verdicts:
    """All that can be said from where the ink is and is not."""
    count, unread = len(table), (table.text == "") & (table.state == State.GLYPH)
    invented = table.state == State.NO_INK
    suspicion = np.select([invented, table.state == State.LOST, unread], [0.95, 0.7, 0.9], 0).astype(np.float32)
    kind = np.select([invented | (table.state == State.LOST), table.text == ""], ["hallucination", "unread"], "ok")
    return Verdicts(
        suspicion=suspicion,
        suggestion=np.full(count, "", object),
        probability=suspicion * invented,
        candidates=np.full(count, "", object),
        corrected=np.where(invented, "", table.text),
        kind=kind.astype(object),
        printed=table.text.copy(),
    )


def decide(table: GlyphTable, book: Observations, posteriors: Posteriors) -> Verdicts:
    verdicts, glyphs = before_evidence(table), np.flatnonzero(table.state == State.GLYPH)
    chars = np.array(["", *map(chr, book.alphabet[1:].tolist())], object)
    unread = book.read == UNREAD
    excused = _cut_alike(book, posteriors)
    suspicion = np.maximum(1 - chance_of(book, posteriors, book.read) - excused, 0)
    rivals = posteriors.probabilities * ~book.are_forms(posteriors.candidates, book.read[:, None])
    ranked = np.argsort(-rivals, axis=1, kind="stable")[:, :_SHOWN_CANDIDATES]
    listed = np.take_along_axis(np.where(rivals > 0, posteriors.candidates, UNREAD), ranked, axis=1)
    suggestion = _as_the_reader_writes(book, posteriors, listed[:, 0])
    probability = chance_of(book, posteriors, suggestion) * (suggestion != UNREAD)

    # Stray ink may be a note in the margin, or a page number that was left out on purpose.
    stray = unread & ~(table.boxed[glyphs] | _between_read_glyphs(table)[glyphs])
    suspicion = np.where(unread, np.where(stray, 0.5, 0.9) + 0.1 * probability, suspicion)
    safe = (suspicion >= _SURELY_WRONG) & (probability > 0.5) & _is_plausible(book, suggestion)
    safe &= ~_is_one_risky_bet(book, suspicion)
    likeness = np.einsum("ij,ij->i", book.prototypes[book.read], book.prototypes[suggestion])
    invented = (likeness < _UNRELATED) & (probability > 0.5)
    conditions = [unread, excused > 0.5, suspicion < FLAGGED, invented]
    kind = np.select(conditions, ["unread", "convention", "ok", "hallucination"], "misreading")

    verdicts.suspicion[glyphs], verdicts.probability[glyphs], verdicts.kind[glyphs] = suspicion, probability, kind
    verdicts.suggestion[glyphs] = chars[suggestion]
    verdicts.candidates[glyphs] = chars[listed].sum(axis=1)
    verdicts.corrected[glyphs[safe]] = chars[suggestion[safe]]
    return verdicts


def _as_the_reader_writes(book: Observations, posteriors: Posteriors, best: Indices) -> Indices:
    """The form of `best` that suits the reading, so that a correction brings in no new convention."""
    uses = np.bincount(book.read, book.trust, len(book.alphabet))
    usual = uses[posteriors.candidates] + np.exp(book.familiarity[posteriors.candidates])
    merit = np.where(book.are_forms(posteriors.candidates, best[:, None]), usual + 0.02 * posteriors.probabilities, -1)
    return np.where(best == UNREAD, UNREAD, posteriors.candidates[np.arange(len(best)), merit.argmax(axis=1)])


def _cut_alike(book: Observations, posteriors: Posteriors) -> Floats:
    """The share of each glyph's doubt that comes from a carver's not telling 己, 已 and 巳 apart.

    Many do not. The sign is that these three would be changed for one another often, and not now and then.
    """
    among = np.isin(book.alphabet, code_points("己已巳"))
    doubt = (posteriors.probabilities * among[posteriors.candidates])[:, 1:].sum(axis=1) * among[book.read]
    is_habit = (doubt > 0.5).sum() >= 5 + 0.05 * among[book.read].sum()
    return doubt * is_habit


def _is_one_risky_bet(book: Observations, suspicion: Floats) -> NDArray[np.bool_]:
    """Whether most glyphs with this one's reading are in doubt, and together not beyond it.

    Changing them is one bet made many times, and the book has no sound example of the character to settle it: the
    carver may simply have cut it in another's shape.
    """
    doubted, total = np.bincount(book.read, suspicion > FLAGGED), np.bincount(book.read)
    is_sure = np.bincount(book.read, suspicion * (suspicion > FLAGGED)) >= _SURELY_ALL_WRONG * doubted
    return ((doubted >= 3) & (doubted > 2 / 3 * total) & ~is_sure)[book.read] & (book.read != UNREAD)


def _is_plausible(book: Observations, suggestion: Indices) -> NDArray[np.bool_]:
    """Whether the ink is at all like the suggestion, as a blot is not; and the book uses its script."""
    likeness = np.einsum("ij,ij->i", book.vectors, book.prototypes[suggestion])
    script = np.searchsorted(_SCRIPT_EDGES, book.alphabet, "right") % 3
    in_use = np.bincount(script[book.read], book.trust, 3) > 0.002 * book.trust.sum()
    return (likeness > _LEAST_LIKENESS * book.usual_cosine) & in_use[script[suggestion]]


def _between_read_glyphs(table: GlyphTable) -> NDArray[np.bool_]:
    read, joined = table.text != "", (table.line[1:] == table.line[:-1]) & (table.page[1:] == table.page[:-1])
    return np.append(False, read[:-1] & joined) & np.append(read[1:] & joined, False)
