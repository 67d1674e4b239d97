"""The readings that `book_weights.py` learns from: each synthetic book as other engines might have read it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from homoglyph.books.detect.adaptation import Floats, Indices
from homoglyph.books.detect.observations import Observations, observe
from homoglyph.books.detect.policy import Texts
from homoglyph.books.letters import are_letters, code_of, is_letter
from homoglyph.books.segment.glyph_table import GlyphTable, State
from homoglyph.glyphs.space import GlyphSpace
from homoglyph.text.scripts import code_points, level, tiers
from homoglyph.text.variants import are_variants

Mask = NDArray[np.bool_]
CARVED_ALIKE = 0.015  # of a carved book's characters


def differs(texts: Iterable[str], truth: Iterable[str]) -> Mask:
    return np.array([a != b and not (a and are_variants(a, b)) for a, b in zip(texts, truth, strict=True)], bool)


class Case(NamedTuple):
    """`truth` holds each glyph's code point. Only the `judged` glyphs are learned from; the rest are their setting."""

    book: Observations
    truth: Indices
    judged: Mask


def read_better(table: GlyphTable, truth: Texts, random: Generator) -> tuple[GlyphTable, Mask]:
    """The reading of an engine that knows more characters and slips less often, and which entries are unchanged."""
    text, confidence, wrong = table.text.copy(), table.confidence.copy(), differs(table.text, truth)
    kept = np.sqrt(min(random.choice([0.004, 0.015, 0.04, 0.04, 0.08, 1]) / max(wrong.mean(), 1e-3), 1))
    unknown = {char for char in sorted(set(truth)) if random.random() < kept}
    known = ~(np.array([char in unknown for char in truth]) & (random.random(len(text)) < kept))
    # Lucky guesses go with the errors, so that a low confidence means what it did.
    mended = known & (wrong | (confidence < np.quantile(confidence, 1.5 * wrong.mean())))
    text[mended], confidence[mended] = truth[mended], random.choice(confidence[~wrong & ~mended], mended.sum())
    return replace(table, text=text, confidence=confidence), ~mended


def carved_alike(table: GlyphTable, truth: Texts, space: GlyphSpace, random: Generator) -> tuple[GlyphTable, Texts]:
    """Carvers cut some characters in the shape of another, and an engine mostly tells them apart by their context."""
    text, truth, confidence = table.text.copy(), truth.copy(), table.confidence.copy()
    for shape in (char for char in sorted(set(truth)) if char in level("zht", 1) and random.random() < CARVED_ALIKE):
        meant, share = look_alike(shape, 2, space, random), random.choice([0.3, 1.0])
        after = {char for char in sorted(set(truth)) if random.random() < share}
        for place in np.flatnonzero((truth == shape) & (text == shape)):
            if truth[place - 1] in after:
                truth[place], text[place] = meant, meant if random.random() < 0.85 else shape
                confidence[place] *= random.beta(6, 0.6) if text[place] == meant else random.beta(4, 1.2)
    return replace(table, text=text, confidence=confidence), truth


def misread_throughout(table: GlyphTable, share: float, space: GlyphSpace, random: Generator) -> GlyphTable:
    """An engine that lacks a character writes the same look-alike for it every time, and is fairly sure."""
    text, confidence = table.text.copy(), table.confidence.copy()
    for char in (char for char in sorted(set(text)) if is_letter(char) and random.random() < share):
        places = np.flatnonzero(table.text == char)
        text[places] = look_alike(char, 8, space, random)
        confidence[places] *= random.beta(4, 1, len(places)) ** random.random()
    return replace(table, text=text, confidence=confidence)


def look_alike(char: str, among: int, space: GlyphSpace, random: Generator) -> str:
    codes, prototypes = common_letters(space)
    ranked = codes[np.argpartition(prototypes @ -space.vectors(code_points(char))[0], among)[: among + 1]]
    return chr(random.choice(ranked[ranked != ord(char[0])]))


@cache
def common_letters(space: GlyphSpace) -> tuple[Indices, Floats]:
    codes = space.codes[(tiers(space.codes) == 0) & are_letters(space.codes)]
    return codes, space.vectors(codes)


def hallucinated(table: GlyphTable, random: Generator) -> GlyphTable:
    """Some characters are confidently replaced by others that suit their context, and some are dropped."""
    text, confidence = table.text.copy(), table.confidence.copy()
    follows: dict[str, Counter[str]] = defaultdict(Counter)
    for first, second in pairwise(text):
        follows[first][second] += 1
    for place in np.flatnonzero(random.random(len(text)) < random.choice([0, 0.003, 0.01, 0.02])):
        likely = [char for char, _ in follows[text[place - 1]].most_common(4) if char and char != text[place]]
        text[place], confidence[place] = random.choice(likely or text), random.choice(confidence, 2).max()
    text[random.random(len(text)) < random.choice([0, 0.002, 0.01, 3 / len(text)])] = ""
    return replace(table, text=text, confidence=confidence)


def read_worse(table: GlyphTable, space: GlyphSpace, random: Generator) -> GlyphTable:
    """The reading of an engine that misreads plain glyphs, and whose confidence is little more than noise."""
    text, confidence, fault = table.text.copy(), table.confidence.copy(), random.uniform(0.03, 0.3)
    for place in np.flatnonzero((random.random(len(text)) < fault) & (table.state == State.GLYPH) & (text != "")):
        text[place] = look_alike(text[place], 300, space, random)
        confidence[place] *= random.beta(1, 1)
    confidence *= np.where(random.random(len(text)) < 2 * fault, random.beta(0.7, 0.7, len(text)), 1).astype(np.float32)
    return replace(table, text=text, confidence=confidence)


def with_confidences(table: GlyphTable, given_by: str) -> GlyphTable:
    confidence = table.confidence.copy()
    if given_by == "line":
        read, line = table.text != "", np.cumsum(np.append(False, table.line[1:] != table.line[:-1]))
        confidence = (np.bincount(line, confidence * read) / np.bincount(line, read).clip(1))[line].astype(np.float32)
    elif given_by == "none":
        confidence[:] = np.nan
    return replace(table, confidence=confidence, shared=np.full(len(table), given_by == "line"))


def cases(table: GlyphTable, truth: Texts, space: GlyphSpace, random: Generator) -> Iterator[Case]:
    """The book, and excerpts of it."""
    by_line = len(np.unique(table.confidence)) < len(table) / 8
    is_carved = (table.state == State.MARK).mean() < 0.02  # only the printed books have punctuation
    kinds = ["line", "none"] if by_line else ["glyph", "line", "glyph", "none"]
    for number, length in enumerate([len(table)] * 2 + [len(table) // 4, 1000, 300, 300, 100, 30]):
        entries = np.arange(length) + random.integers(len(table) - length + 1)
        whole, judged = read_better(table, truth, random)
        part, meant = whole.take(entries), truth[entries]
        if is_carved:
            part, meant = carved_alike(part, meant, space, random)
        part = misread_throughout(part, 0.003 if is_carved else random.choice([0, 0.01, 0.02]), space, random)
        if number > 1 and random.random() < 0.25:
            part = read_worse(part, space, random)
        part = with_confidences(hallucinated(part, random), random.choice(kinds) if number else kinds[0])
        if (glyphs := part.state == State.GLYPH).any():
            codes = np.array([code_of(char) for char in meant[glyphs]], np.int32)
            yield Case(observe(part, space), codes, judged[entries][glyphs])
