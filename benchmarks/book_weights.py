"""Fit the networks that weigh a glyph's evidence, on the books that `synthetic_books.py` made. Needs the train extra.

    python benchmarks/book_weights.py BOOKS

Run it again whenever the encoder or the evidence changes. Each book is used whole and in excerpts down to one page;
with confidences by glyph, by line and none; with the engine's errors thinned out; and with hallucinations planted.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from book_cases import Case, cases, differs
from scipy.linalg import block_diag

from homoglyph.books.detect.classifier import (
    ROUNDS,
    WEIGHTS,
    WEIGHTS_VERSION,
    Posteriors,
    Ranker,
    chance_of,
    first_labelling,
    labelling_from,
    posteriors_from,
)
from homoglyph.books.detect.features import FeatureExtractor, Features, Labelling
from homoglyph.books.reading.files import reading_from
from homoglyph.books.segment.book import segment_book
from homoglyph.books.segment.glyph_table import GlyphTable
from homoglyph.formats.page_images import page_images
from homoglyph.formats.tables import read_table
from homoglyph.glyphs.space import load_space
from homoglyph.scoring.corrections import score_flags

HIDDEN = (32, 16)
MEMBERS = 3
EASY_KEPT = 0.08  # glyphs that are read rightly and plainly so are sampled, and weighted up to match


def placed_book(folder: Path, space) -> tuple[GlyphTable, np.ndarray]:
    """The book's table, and the truth of each entry."""
    with page_images(folder / "pages") as images:
        table = segment_book(reading_from(folder / "glyphs.parquet"), images, space, None, find_missed=False).table
    table = table.take(np.flatnonzero(table.boxed & (table.row >= 0)))
    return table, np.array(read_table(folder / "glyphs.parquet")["truth"].to_pylist(), object)[table.row]


def misread(case: Case) -> np.ndarray:
    return differs(map(chr, case.book.alphabet[case.book.read]), map(chr, case.truth))


def examples(case: Case, blocks: list[Features], random: np.random.Generator) -> list[np.ndarray]:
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


def fit_ensemble(columns: list[np.ndarray], steps: int) -> Ranker:
    """Several networks side by side, as one that averages their scores. One alone varies with its seed."""
    members = [fit(columns, steps, 0, None)]
    members += [fit(columns, steps, seed, members[0].for_none) for seed in range(1, MEMBERS)]
    parts = Ranker(*zip(*members, strict=True))
    joined = Ranker(*map(np.hstack, parts))
    averaged = {"out": joined.out / MEMBERS, "straight": np.mean(parts.straight, axis=0)}
    return joined._replace(second=block_diag(*parts.second), for_none=parts.for_none[0], **averaged)


def fit(columns: list[np.ndarray], steps: int, seed: int, for_none: np.ndarray | None) -> Ranker:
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
    torch.manual_seed(seed)
    net = Ranker(*((0.1 * torch.randn(shape)).requires_grad_() for shape in shapes))
    if for_none is not None:
        net = net._replace(for_none=torch.from_numpy(for_none))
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
    return Ranker(*(part.detach().numpy() for part in net))


def fit_rounds(books: list[tuple[GlyphTable, np.ndarray]], space, steps: int) -> list[Ranker]:
    random = np.random.default_rng(0)
    made = [case for table, truth in books for case in cases(table, truth, space, random)]
    labellings, networks = [first_labelling(case.book) for case in made], []
    for _ in range(ROUNDS):
        extractor = (FeatureExtractor(case.book, labelling) for case, labelling in zip(made, labellings, strict=True))
        features = [[each.about(block) for block in each.blocks()] for each in extractor]
        parts = [examples(case, blocks, random) for case, blocks in zip(made, features, strict=True)]
        networks.append(fit_ensemble([np.concatenate(column) for column in zip(*parts, strict=True)], steps))
        posteriors = [
            Posteriors.joined(posteriors_from(block, networks[-1]) for block in blocks) for blocks in features
        ]
        labellings = [labelling_from(case.book, each) for case, each in zip(made, posteriors, strict=True)]
        report(made, posteriors, labellings)
    return networks


def report(made: list[Case], posteriors: list[Posteriors], labellings: list[Labelling]) -> None:
    """How the fit does on its own books, and what each threshold for correcting would fix and break there."""
    columns = []
    for case, each, labelling in zip(made, posteriors, labellings, strict=True):
        book = case.book
        fits = ~differs(map(chr, book.alphabet[labelling.labels]), map(chr, case.truth))
        found = (
            1 - chance_of(book, each, book.read),
            labelling.weights * (labelling.labels != book.read),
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


def save(networks: list[Ranker], space, path: Path) -> None:
    named = {f"{name}{number}": part for number, net in enumerate(networks) for name, part in net._asdict().items()}
    np.savez(path, version=WEIGHTS_VERSION, encoder=space.digest, **named)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("books", type=Path)
    parser.add_argument("--steps", type=int, default=2500)
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    arguments = parser.parse_args()
    space = load_space()
    books = [placed_book(file.parent, space) for file in sorted(arguments.books.glob("*/glyphs.parquet"))]
    save(fit_rounds(books, space, arguments.steps), space, arguments.output)


if __name__ == "__main__":
    main()
