"""Fit the networks that weigh a glyph's evidence, on the books that `synthetic_books.py` made. Needs the train extra.

    python benchmarks/book_weights.py BOOKS

Run it again whenever the encoder or the evidence changes. Each book is used whole and in excerpts down to one page;
with confidences by glyph, by line and none; with the engine's errors thinned out; and with hallucinations planted.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from homoglyph.books.evidence import Belief, Evidence, Witnesses
from homoglyph.books.gathering import gather
from homoglyph.books.ledger import Ledger, State
from homoglyph.books.readers import reading_from
from homoglyph.books.spots import are_letters, code_of, is_letter
from homoglyph.books.survey import Survey, survey
from homoglyph.books.weighing import (
    ROUNDS,
    WEIGHTS,
    WEIGHTS_VERSION,
    Network,
    Odds,
    belief_from,
    chance_of,
    first_belief,
    weigh_once,
)
from homoglyph.formats.page_images import page_images
from homoglyph.formats.tables import read_table
from homoglyph.glyphs.space import load_space
from homoglyph.scoring.corrections import score_flags
from homoglyph.text.scripts import code_points, level, tiers
from homoglyph.text.variants import are_variants

HIDDEN = (48, 24)
CARVED_ALIKE = 0.015  # of a carved book's characters
EASY_KEPT = 0.08  # glyphs that are read rightly and plainly so are sampled, and weighted up to match


def placed_book(folder: Path, space) -> tuple[Ledger, np.ndarray]:
    """The book's ledger, and the truth of each entry."""
    with page_images(folder / "pages") as images:
        ledger = gather(reading_from(folder / "glyphs.parquet"), images, space, None, strays=False).ledger
    ledger = ledger.take(np.flatnonzero(ledger.boxed & (ledger.row >= 0)))
    return ledger, np.array(read_table(folder / "glyphs.parquet")["truth"].to_pylist(), object)[ledger.row]


def differs(texts, truth) -> np.ndarray:
    return np.array([a != b and not (a and are_variants(a, b)) for a, b in zip(texts, truth, strict=True)], bool)


class Case(NamedTuple):
    """`truth` holds each glyph's code point. Only the `judged` glyphs are learned from; the rest are their setting."""

    book: Survey
    truth: np.ndarray
    judged: np.ndarray


def read_better(ledger: Ledger, truth: np.ndarray, random: np.random.Generator) -> tuple[Ledger, np.ndarray]:
    """The reading of an engine that knows more characters and slips less often, and which entries are unchanged."""
    text, confidence, wrong = ledger.text.copy(), ledger.confidence.copy(), differs(ledger.text, truth)
    kept = np.sqrt(min(random.choice([0.004, 0.015, 0.04, 0.04, 0.08, 1]) / max(wrong.mean(), 1e-3), 1))
    unknown = {char for char in sorted(set(truth)) if random.random() < kept}
    known = ~(np.array([char in unknown for char in truth]) & (random.random(len(text)) < kept))
    # Lucky guesses go with the errors, so that a low confidence means what it did.
    mended = known & (wrong | (confidence < np.quantile(confidence, 1.5 * wrong.mean())))
    text[mended], confidence[mended] = truth[mended], random.choice(confidence[~wrong & ~mended], mended.sum())
    return replace(ledger, text=text, confidence=confidence), ~mended


def carved_alike(ledger: Ledger, truth: np.ndarray, space, random: np.random.Generator) -> tuple[Ledger, np.ndarray]:
    """Carvers cut some characters in the shape of another, and an engine mostly tells them apart by their context."""
    text, truth, confidence = ledger.text.copy(), truth.copy(), ledger.confidence.copy()
    for shape in (char for char in sorted(set(truth)) if char in level("zht", 1) and random.random() < CARVED_ALIKE):
        meant, share = look_alike(shape, 2, space, random), random.choice([0.3, 1.0])
        after = {char for char in sorted(set(truth)) if random.random() < share}
        for place in np.flatnonzero((truth == shape) & (text == shape)):
            if truth[place - 1] in after:
                truth[place], text[place] = meant, meant if random.random() < 0.85 else shape
                confidence[place] *= random.beta(6, 0.6) if text[place] == meant else random.beta(4, 1.2)
    return replace(ledger, text=text, confidence=confidence), truth


def misread_throughout(ledger: Ledger, share: float, space, random: np.random.Generator) -> Ledger:
    """An engine that lacks a character writes the same look-alike for it every time, and is fairly sure."""
    text, confidence = ledger.text.copy(), ledger.confidence.copy()
    for char in (char for char in sorted(set(text)) if is_letter(char) and random.random() < share):
        places = np.flatnonzero(ledger.text == char)
        text[places] = look_alike(char, 8, space, random)
        confidence[places] *= random.beta(4, 1, len(places)) ** random.random()
    return replace(ledger, text=text, confidence=confidence)


def look_alike(char: str, among: int, space, random: np.random.Generator) -> str:
    codes, prototypes = common_letters(space)
    ranked = codes[np.argsort(-prototypes @ space.vectors(code_points(char))[0])[: among + 1]]
    return chr(random.choice(ranked[ranked != ord(char[0])]))


@cache
def common_letters(space) -> tuple[np.ndarray, np.ndarray]:
    codes = space.codes[(tiers(space.codes) == 0) & are_letters(space.codes)]
    return codes, space.vectors(codes)


def hallucinated(ledger: Ledger, random: np.random.Generator) -> Ledger:
    """Some characters are confidently replaced by others that suit their context, and some are dropped."""
    text, confidence, follows = ledger.text.copy(), ledger.confidence.copy(), defaultdict(Counter)
    for first, second in pairwise(text):
        follows[first][second] += 1
    for place in np.flatnonzero(random.random(len(text)) < random.choice([0, 0.003, 0.01, 0.02])):
        likely = [char for char, _ in follows[text[place - 1]].most_common(4) if char and char != text[place]]
        text[place], confidence[place] = random.choice(likely or text), random.choice(confidence, 2).max()
    text[random.random(len(text)) < random.choice([0, 0.002, 0.01, 3 / len(text)])] = ""
    return replace(ledger, text=text, confidence=confidence)


def with_confidences(ledger: Ledger, given_by: str) -> Ledger:
    confidence = ledger.confidence.copy()
    if given_by == "line":
        read, line = ledger.text != "", np.cumsum(np.append(False, ledger.line[1:] != ledger.line[:-1]))
        confidence = (np.bincount(line, confidence * read) / np.bincount(line, read).clip(1))[line].astype(np.float32)
    elif given_by == "none":
        confidence[:] = np.nan
    return replace(ledger, confidence=confidence, shared=np.full(len(ledger), given_by == "line"))


def cases(ledger: Ledger, truth: np.ndarray, space, random: np.random.Generator) -> Iterator[Case]:
    """The book, and excerpts of it."""
    by_line = len(np.unique(ledger.confidence)) < len(ledger) / 8
    is_carved = (ledger.state == State.MARK).mean() < 0.02  # only the printed books have punctuation
    kinds = ["line", "none"] if by_line else ["glyph", "line", "glyph", "none"]
    for number, length in enumerate([len(ledger)] * 2 + [len(ledger) // 4, 1000, 300, 300, 100, 30]):
        entries = np.arange(length) + random.integers(len(ledger) - length + 1)
        whole, judged = read_better(ledger, truth, random)
        part, meant = whole.take(entries), truth[entries]
        if is_carved:
            part, meant = carved_alike(part, meant, space, random)
        part = misread_throughout(part, 0.003 if is_carved else random.choice([0, 0.01, 0.02]), space, random)
        part = with_confidences(hallucinated(part, random), random.choice(kinds) if number else kinds[0])
        if (glyphs := part.state == State.GLYPH).any():
            yield Case(
                survey(part, space), np.array([code_of(char) for char in meant[glyphs]]), judged[entries][glyphs]
            )


def misread(case: Case) -> np.ndarray:
    return differs(map(chr, case.book.alphabet[case.book.read]), map(chr, case.truth))


def examples(case: Case, blocks: list[Evidence], random: np.random.Generator) -> list[np.ndarray]:
    book = case.book
    candidates, real, for_candidate, about_glyph = (np.concatenate(column) for column in zip(*blocks, strict=True))
    place = np.minimum(np.searchsorted(book.alphabet, case.truth), len(book.alphabet) - 1).astype(np.int32)
    right = book.are_forms(candidates, place[:, None]) & real & (book.alphabet[place] == case.truth)[:, None]
    right[:, 0] = ~misread(case)
    easy = right[:, 0] & (book.trust > 0.8)
    kept = case.judged & (~easy | (random.random(len(easy)) < EASY_KEPT))
    weights = np.where(easy, 1 / EASY_KEPT, 1) * np.clip(1000 / len(easy), 1, 4)  # short books would be outnumbered
    right = np.column_stack([right, ~right.any(axis=1)])
    return [column[kept] for column in (for_candidate, about_glyph, real, right, weights)]


def fit(columns: list[np.ndarray], steps: int) -> Network:
    for_candidate, about_glyph, real, right, weights = map(torch.from_numpy, columns)
    width, (first, second) = for_candidate.shape[2], HIDDEN
    shapes = [
        (width, first),
        (about_glyph.shape[1], first),
        (first,),
        (first, second),
        (second,),
        (second,),
        (width,),
        (width,),
    ]
    torch.manual_seed(0)
    net = Network(*((0.1 * torch.randn(shape)).requires_grad_() for shape in shapes))
    optimiser = torch.optim.AdamW(net, weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, total_steps=steps)
    for batch in torch.randint(len(real), (steps, 384)):
        # Noise keeps the network from leaning on any one witness, since a real book's will differ from these.
        features = for_candidate[batch]
        features = torch.cat([features + 0.08 * torch.randn_like(features), net.for_none.expand(len(batch), 1, -1)], 1)
        about = about_glyph[batch] + 0.08 * torch.randn(len(batch), about_glyph.shape[1])
        hidden = torch.relu(features @ net.from_candidate + (about @ net.from_glyph + net.first_bias)[:, None])
        scores = torch.relu(hidden @ net.second + net.second_bias) @ net.out + features @ net.straight
        scores = scores.masked_fill(~torch.nn.functional.pad(real[batch], (0, 1), value=True), -1e4)
        losses = scores.logsumexp(1) - scores.masked_fill(~right[batch], -1e4).logsumexp(1)
        optimiser.zero_grad()
        (losses * weights[batch]).mean().backward()
        optimiser.step()
        schedule.step()
    return Network(*(part.detach().numpy() for part in net))


def fit_rounds(books: list[tuple[Ledger, np.ndarray]], space, steps: int) -> list[Network]:
    random = np.random.default_rng(0)
    made = [case for ledger, truth in books for case in cases(ledger, truth, space, random)]
    beliefs, networks = [first_belief(case.book) for case in made], []
    for _ in range(ROUNDS):
        testimony = [list(Witnesses(case.book, belief).testify()) for case, belief in zip(made, beliefs, strict=True)]
        parts = [examples(case, blocks, random) for case, blocks in zip(made, testimony, strict=True)]
        networks.append(fit([np.concatenate(column) for column in zip(*parts, strict=True)], steps))
        odds = [weigh_once(blocks, networks[-1]) for blocks in testimony]
        beliefs = [belief_from(case.book, each) for case, each in zip(made, odds, strict=True)]
        report(made, odds, beliefs)
    return networks


def report(made: list[Case], odds: list[Odds], beliefs: list[Belief]) -> None:
    """How the fit does on its own books, and what each threshold for correcting would fix and break there."""
    columns = []
    for case, each, belief in zip(made, odds, beliefs, strict=True):
        book = case.book
        fits = ~differs(map(chr, book.alphabet[belief.labels]), map(chr, case.truth))
        found = (
            1 - chance_of(book, each, book.read),
            belief.weights * (belief.labels != book.read),
            misread(case),
            fits,
        )
        columns.append([column[case.judged] for column in found])
    suspicion, probability, wrong, fits = (np.concatenate(column) for column in zip(*columns, strict=True))
    precision = score_flags(suspicion, wrong).average_precision
    print(f"{wrong.sum():,} of {len(wrong):,} wrong; average precision {precision:.3f}")
    for threshold in (0.7, 0.8, 0.85, 0.9, 0.95):
        changed = (suspicion >= threshold) & (probability > 0.5)
        print(f"  from {threshold}: fixes {(changed & wrong & fits).sum():,}, breaks {(changed & ~wrong).sum():,}")


def save(networks: list[Network], space, path: Path) -> None:
    named = {f"{name}{number}": part for number, net in enumerate(networks) for name, part in net._asdict().items()}
    np.savez(path, version=WEIGHTS_VERSION, encoder=space.digest, **named)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("books", type=Path)
    parser.add_argument("--steps", type=int, default=4000)
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    arguments = parser.parse_args()
    space = load_space()
    books = [placed_book(file.parent, space) for file in sorted(arguments.books.glob("*/glyphs.parquet"))]
    save(fit_rounds(books, space, arguments.steps), space, arguments.output)


if __name__ == "__main__":
    main()
