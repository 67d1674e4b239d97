"""The guards on correcting unseen. Each gets a real page, and a classifier's answer that it must or must not follow."""

from dataclasses import replace

import numpy as np
import pytest

import homoglyph
from books.bookmaking import COLUMNS, print_page, rewritten
from homoglyph.books.detect.classifier import Posteriors
from homoglyph.books.detect.features import FeatureExtractor, Labelling
from homoglyph.books.detect.observations import observe
from homoglyph.books.detect.policy import before_evidence, decide
from homoglyph.books.segment.glyph_table import State
from homoglyph.text.scripts import tiers


def segmented(folder, lines, misread=None):
    page = print_page(folder, lines, region="JP")
    for printed, read in (misread or {}).items():
        page = rewritten(page, printed, read)
    return homoglyph.flag(folder, [page], method="vote").source.book.table


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    """Its one 遠 is read as 達, and every 而 as 面."""
    return segmented(tmp_path_factory.mktemp("policy"), COLUMNS[:12], {"遠": "達", "而": "面"})


def written(table, read, chances, first=None):
    """What is written for the glyphs `read` so (or the `first` few), when the classifier gives them these `chances`."""
    book, glyphs = observe(table, homoglyph.load_space()), np.flatnonzero(table.text == read)[:first]
    rivals = [book.alphabet.tolist().index(ord(char)) for char in chances]
    candidates = np.column_stack([book.read, np.tile(rivals, (len(table), 1))]).astype(np.int32)
    probabilities = np.zeros(candidates.shape, np.float32)
    probabilities[:, 0] = 1
    probabilities[glyphs] = 1 - sum(chances.values()), *chances.values()
    return set(decide(table, book, Posteriors(candidates, probabilities)).corrected[glyphs])


def test_the_reading_must_be_surely_wrong(table):
    assert written(table, "達", {"遠": 0.85}) == {"遠"}
    assert written(table, "達", {"遠": 0.75}) == {"達"}


def test_the_suggestion_must_be_likelier_than_not(table):
    assert written(table, "達", {"遠": 0.55, "道": 0.4}) == {"遠"}
    assert written(table, "達", {"遠": 0.45, "道": 0.4, "子": 0.1}) == {"達"}


def test_changing_every_glyph_of_a_reading_needs_more_certainty(table):
    assert written(table, "面", {"而": 0.9}, first=2) == {"而"}
    assert written(table, "面", {"而": 0.9}) == {"面"}
    assert written(table, "面", {"而": 0.97}) == {"而"}


def test_the_ink_must_be_like_the_suggestion(table):
    assert written(table, "達", {"子": 0.99}) == {"達"}


@pytest.mark.parametrize(("kana", "expected"), [([], "力"), (["カタカナノホンヲヨム"], "カ")])
def test_the_book_must_use_the_suggestions_script(tmp_path, kana, expected):
    assert written(segmented(tmp_path, COLUMNS[12:16] + kana), "力", {"カ": 0.99}, first=1) == {expected}


def test_a_correction_takes_the_form_that_the_reader_writes(tmp_path):
    table = segmented(tmp_path, [*COLUMNS[:6], "爲之為之為"], {"爲": "馬"})
    assert written(table, "馬", {"爲": 0.9, "為": 0.05}) == {"為"}


def test_unread_ink_is_inserted_only_inside_the_text(table):
    def unread(entry):
        at = np.arange(len(table)) == entry
        return replace(table, text=np.where(at, "", table.text), boxed=~at)

    assert written(unread(1), "", {"曰": 0.99}) == {"曰"}
    assert written(unread(0), "", {"子": 0.99}) == {""}


@pytest.mark.parametrize(("state", "expected"), [(State.NO_INK, ""), (State.LOST, "子")])
def test_a_character_without_ink_is_deleted_only_where_its_neighbours_were_found(table, state, expected):
    verdicts = before_evidence(replace(table, state=np.append(state, table.state[1:])))
    assert (verdicts.kind[0], verdicts.corrected[0]) == ("hallucination", expected)


def test_a_rare_twin_of_the_reading_is_no_candidate(table):
    space = homoglyph.load_space()
    book = observe(table, space)
    features = FeatureExtractor(book, Labelling(book.read, book.trust)).extract(np.arange(len(table)))
    codes = book.alphabet[features.candidates]
    twins = (features.for_candidate["reading.likeness"] > 2 * 0.85) & (tiers(codes) > 2) & (codes != codes[:, :1])
    assert twins.any() and not features.real[twins].any()
