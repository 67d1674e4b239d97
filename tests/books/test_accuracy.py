"""How well `flag` does on a small worn book, and that each kind of evidence has its part in that."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import homoglyph
from books.bookmaking import ANALECTS, changed, face
from homoglyph.books.detect.classifier import chance_of, classify, rankers_for
from homoglyph.books.detect.features import FeatureExtractor, Labelling
from homoglyph.books.detect.observations import observe
from homoglyph.books.segment.glyph_table import State
from homoglyph.scoring.corrections import score_flags
from homoglyph.text.variants import are_variants
from homoglyph_synth.carving import Carver
from homoglyph_synth.train.shipped.synthetic_books import paged

KINDS = ["font", "class", "cluster", "votes", "ngrams", "frequency", "confusions", "confidence"]


@pytest.fixture(scope="module")
def worn(tmp_path_factory):
    """Phrases of the Analects, and an engine's reading: it slips to look-alikes, and always misreads two characters."""
    # The kinds overlap, so in some books one adds nothing. This seed gives a book in which each is needed.
    folder, random = tmp_path_factory.mktemp("worn"), np.random.default_rng(2)
    text = "".join(ANALECTS[at : at + random.integers(3, 9)] for at in random.integers(len(ANALECTS) - 9, size=330))
    carver = Carver([face("JP"), face("TC")], 1.0, random)
    alike = {char: [other for other, _ in homoglyph.similar(char, top=3, lang="zht")] for char in sorted(set(text))}
    throughout = [char for char, count in Counter(text).items() if 6 <= count <= 12][:2]

    def read(glyph):
        if glyph.text in throughout or random.random() < 0.06:
            slip = alike[glyph.text][0 if glyph.text in throughout else random.integers(3)]
            return replace(glyph, text=slip, confidence=random.beta(4, 2))
        return replace(glyph, confidence=random.beta(12, 0.3))

    reading = []
    for number, columns in enumerate(paged(text, 15, 20)):
        image, page = carver.page(columns, f"p{number}", 14)
        image.save(folder / f"{page.name}.png", compress_level=1)
        reading.append(changed(page, read))
    return text, homoglyph.flag(folder, reading, workers=1)


@pytest.fixture(scope="module")
def observed(worn):
    """The book's observations, each glyph's true character, and which of the glyphs were read."""
    text, flagged = worn
    table = flagged.source.book.table
    book, rows = observe(table, homoglyph.load_space()), table.row[table.state == State.GLYPH]
    truth = np.searchsorted(book.alphabet, [ord(text[row]) for row in rows]).astype(np.int32)
    return book, truth, table.text[table.state == State.GLYPH] != ""


def log_loss(book, truth, read):
    posteriors = classify(book, rankers_for(homoglyph.load_space()), 1)
    return -np.log(chance_of(book, posteriors, truth)[read] + 1e-3).sum()


def test_errors_are_ranked_first_and_most_are_corrected(worn):
    text, flagged = worn
    rows = [row for row in flagged.glyphs.to_pylist() if row["text"]]
    wrong, still_wrong = (
        np.array([row[key] != char and not are_variants(row[key], char) for row, char in zip(rows, text, strict=True)])
        for key in ("text", "corrected")
    )
    assert wrong.sum() > 100 and score_flags([row["suspicion"] for row in rows], wrong).average_precision > 0.97
    assert (wrong & ~still_wrong).sum() > 0.75 * wrong.sum() and (~wrong & still_wrong).sum() <= 2


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_evidence_lowers_the_loss(observed, kind, monkeypatch):
    """So this fails if the product ever loses that kind: taking it away again would change nothing."""
    with_all, extract = log_loss(*observed), FeatureExtractor.extract

    def without_kind(extractor, glyphs):
        features = extract(extractor, glyphs)
        for columns in (features.for_candidate, features.about_glyph):
            columns.update({name: 0 * values for name, values in columns.items() if name.startswith(f"{kind}.")})
        return features

    monkeypatch.setattr(FeatureExtractor, "extract", without_kind)
    assert log_loss(*observed) > 1.25 * with_all


def test_the_shipped_rankers_take_every_feature(observed):
    book = observed[0]
    features = FeatureExtractor(book, Labelling(book.read, book.trust)).extract(np.arange(3))
    for ranker in rankers_for(homoglyph.load_space()):
        assert set(ranker.candidate_features) == set(features.for_candidate)
        assert set(ranker.glyph_features) == set(features.about_glyph)
    assert {name.split(".")[0] for name in features.for_candidate | features.about_glyph} == {*KINDS, "reading", "book"}
