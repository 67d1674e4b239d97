"""What to say about each entry of the glyph table, and which corrections are safe to make unseen."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from homoglyph.books.detect.adaptation import Floats, Indices
from homoglyph.books.detect.classifier import Posteriors, chance_of
from homoglyph.books.detect.observations import UNREAD, Observations
from homoglyph.books.detect.settings import POLICY
from homoglyph.books.segment.glyph_table import GlyphTable, State
from homoglyph.text import blocks
from homoglyph.text.scripts import code_points

KINDS = ("ok", "misreading", "hallucination", "unread", "convention")
_SHOWN_CANDIDATES = 5

Texts = NDArray[np.object_]


@dataclass(frozen=True, eq=False)
class Verdicts:
    """Columns beside the glyph table's. `probability` is the suggestion's, and `candidates` a string, best first.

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
    invented, lost = table.state == State.NO_INK, table.state == State.LOST
    suspicion = np.select([invented, lost, unread], [POLICY.no_ink, POLICY.lost, POLICY.unread], 0).astype(np.float32)
    kind = np.select([invented | lost, table.text == ""], ["hallucination", "unread"], "ok")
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

    marginal = unread & ~(table.boxed[glyphs] | _between_read_glyphs(table)[glyphs])
    suspicion = np.where(unread, np.where(marginal, POLICY.marginal, POLICY.unread) + 0.1 * probability, suspicion)
    safe = (suspicion >= POLICY.surely_wrong) & (probability > POLICY.likely) & _is_plausible(book, suggestion)
    safe &= ~_is_one_risky_bet(book, suspicion)
    likeness = np.einsum("ij,ij->i", book.prototypes[book.read], book.prototypes[suggestion])
    invented = (likeness < POLICY.unrelated) & (probability > POLICY.likely)
    conditions = [unread, excused > POLICY.likely, suspicion < POLICY.flagged, invented]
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
    is_habit = (doubt > POLICY.flagged).sum() >= POLICY.habit[0] + POLICY.habit[1] * among[book.read].sum()
    return doubt * is_habit


def _is_one_risky_bet(book: Observations, suspicion: Floats) -> NDArray[np.bool_]:
    """Whether most glyphs with this one's reading are in doubt, and together not beyond it.

    Changing them is one bet made many times, and the book has no sound example of the character to settle it: the
    carver may simply have cut it in another's shape.
    """
    in_doubt, (fewest, share) = suspicion > POLICY.flagged, POLICY.group
    doubted, total = np.bincount(book.read, in_doubt), np.bincount(book.read)
    is_sure = np.bincount(book.read, suspicion * in_doubt) >= POLICY.surely_all_wrong * doubted
    return ((doubted >= fewest) & (doubted > share * total) & ~is_sure)[book.read] & (book.read != UNREAD)


def _is_plausible(book: Observations, suggestion: Indices) -> NDArray[np.bool_]:
    """Whether the ink is at all like the suggestion, as a blot is not; and the book uses its script."""
    likeness = np.einsum("ij,ij->i", book.vectors, book.prototypes[suggestion])
    kana, hangul = (blocks.in_blocks(book.alphabet, each) for each in (blocks.KANA_BLOCKS, blocks.HANGUL_SYLLABLES))
    script = kana + 2 * hangul  # all else counts as Han
    in_use = np.bincount(script[book.read], book.trust, 3) > POLICY.script_share * book.trust.sum()
    return (likeness > POLICY.least_likeness * book.usual_cosine) & in_use[script[suggestion]]


def _between_read_glyphs(table: GlyphTable) -> NDArray[np.bool_]:
    read, joined = table.text != "", (table.line[1:] == table.line[:-1]) & (table.page[1:] == table.page[:-1])
    return np.append(False, read[:-1] & joined) & np.append(read[1:] & joined, False)
