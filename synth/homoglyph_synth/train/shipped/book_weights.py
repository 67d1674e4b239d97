"""Fit the rankers that weigh a glyph's evidence, on the books that `synthetic_books.py` made. Needs the train extra.

    python -m homoglyph_synth.train.shipped.book_weights BOOKS [--model FOLDER] [--output FILE]

Run it again whenever the encoder or the features change. Each book is used whole and in excerpts down to one page;
with confidences by glyph, by line and none; with the engine's errors thinned out; and with hallucinations planted.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.linalg import block_diag

from homoglyph.books.detect import classifier
from homoglyph.books.detect.classifier import Posteriors, Ranker, chance_of, labelling_from, posteriors_from
from homoglyph.books.detect.features import FeatureExtractor, Features, Labelling, stacked
from homoglyph.books.detect.policy import Texts
from homoglyph.books.reading.files import reading_from
from homoglyph.books.segment.book import segment_book
from homoglyph.books.segment.glyph_table import GlyphTable
from homoglyph.formats.images.pages import page_images
from homoglyph.formats.tables.files import read_table
from homoglyph.glyphs.space import GlyphSpace, load_space
from homoglyph.scoring.corrections import score_flags
from homoglyph_synth.train.shipped.book_cases import Case, Mask, cases, differs

Columns = list[NDArray[Any]]
HIDDEN = (32, 16)
MEMBERS = 3
EASY_KEPT = 0.08  # glyphs that are read rightly and plainly so are sampled, and weighted up to match


def placed_book(folder: Path, space: GlyphSpace) -> tuple[GlyphTable, Texts]:
    """The book's table, and the truth of each entry."""
    with page_images(folder / "pages") as images:
        table = segment_book(reading_from(folder / "glyphs.parquet"), images, space, None, find_missed=False).table
    table = table.take(np.flatnonzero(table.boxed & (table.row >= 0)))
    return table, np.array(read_table(folder / "glyphs.parquet")["truth"].to_pylist(), object)[table.row]


def misread(case: Case) -> Mask:
    return differs(map(chr, case.book.alphabet[case.book.read]), map(chr, case.truth))


def examples(case: Case, blocks: list[Features], random: np.random.Generator) -> Columns:
    book = case.book
    arrays = ((ids, used, stacked(each, each), stacked(about, about)) for ids, used, each, about in blocks)
    candidates, real, for_candidate, about_glyph = map(np.concatenate, zip(*arrays, strict=True))
    place = np.minimum(np.searchsorted(book.alphabet, case.truth), len(book.alphabet) - 1).astype(np.int32)
    right = book.are_forms(candidates, place[:, None]) & real & (book.alphabet[place] == case.truth)[:, None]
    right[:, 0] = ~misread(case)
    easy = right[:, 0] & (book.trust > 0.8)
    kept = case.judged & (~easy | (random.random(len(easy)) < EASY_KEPT))
    weights = np.where(easy, 1 / EASY_KEPT, 1) * np.clip(1000 / len(easy), 1, 4)  # short books would be outnumbered
    right = np.column_stack([right, ~right.any(axis=1)])
    return [column[kept] for column in (for_candidate, about_glyph, real, right, weights)]


def fit_ensemble(columns: Columns, steps: int, sample: Features) -> Ranker:
    """Several networks side by side, as one that averages their scores. One alone varies with its seed."""
    members = [fit(columns, steps, 0, None)]
    members += [fit(columns, steps, seed, members[0][-1]) for seed in range(1, MEMBERS)]
    *first, second, bias, out, straight, for_none = zip(*members, strict=True)
    layers = *map(np.hstack, first), block_diag(*second), np.hstack(bias), np.hstack(out) / MEMBERS
    names = np.array(list(sample.for_candidate)), np.array(list(sample.about_glyph))
    return Ranker._make([*layers, np.mean(straight, axis=0), for_none[0], *names])


def fit(columns: Columns, steps: int, seed: int, fixed_none: NDArray[Any] | None) -> Columns:
    """The weights of one network, in the order of `Ranker`."""
    for_candidate, about_glyph, real, right, weights = map(torch.from_numpy, columns)
    width, (wide, narrow) = for_candidate.shape[2], HIDDEN
    shapes = (width, wide), (about_glyph.shape[1], wide), wide, (wide, narrow), narrow, narrow, width, width
    torch.manual_seed(seed)
    net = [(0.1 * torch.randn(shape)).requires_grad_() for shape in shapes]
    net[-1] = net[-1] if fixed_none is None else torch.from_numpy(fixed_none)
    from_candidate, from_glyph, first_bias, second, second_bias, out, straight, for_none = net
    optimiser = torch.optim.AdamW(net, weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, total_steps=steps)
    for batch in torch.randint(len(real), (steps, 384)):
        # Noise keeps the network from leaning on any one feature, since a real book's will differ from these.
        features = for_candidate[batch]
        features = torch.cat([features + 0.08 * torch.randn_like(features), for_none.expand(len(batch), 1, -1)], 1)
        about = about_glyph[batch] + 0.08 * torch.randn(len(batch), about_glyph.shape[1])
        hidden = torch.relu(features @ from_candidate + (about @ from_glyph + first_bias)[:, None])
        scores = torch.relu(hidden @ second + second_bias) @ out + features @ straight
        scores = scores.masked_fill(~torch.nn.functional.pad(real[batch], (0, 1), value=True), -1e4)
        losses = scores.logsumexp(1) - scores.masked_fill(~right[batch], -1e4).logsumexp(1)
        optimiser.zero_grad()
        (losses * weights[batch]).mean().backward()
        optimiser.step()
        schedule.step()
    return [part.detach().numpy() for part in net]


def fit_rounds(books: list[tuple[GlyphTable, Texts]], space: GlyphSpace, steps: int) -> list[Ranker]:
    random = np.random.default_rng(0)
    made = [case for table, truth in books for case in cases(table, truth, space, random)]
    labellings, rankers = [Labelling(case.book.read, case.book.trust) for case in made], []
    for _ in range(classifier.ROUNDS):
        extractors = (FeatureExtractor(case.book, labelling) for case, labelling in zip(made, labellings, strict=True))
        features = [[each.extract(block) for block in each.blocks()] for each in extractors]
        parts = [examples(case, blocks, random) for case, blocks in zip(made, features, strict=True)]
        rankers.append(fit_ensemble(list(map(np.concatenate, zip(*parts, strict=True))), steps, features[0][0]))
        posteriors = [Posteriors.joined(posteriors_from(block, rankers[-1]) for block in blocks) for blocks in features]
        labellings = [labelling_from(case.book, each) for case, each in zip(made, posteriors, strict=True)]
        report(made, posteriors, labellings)
    return rankers


def report(made: list[Case], posteriors: list[Posteriors], labellings: list[Labelling]) -> None:
    """How the fit does on its own books, and what each threshold for correcting would fix and break there."""
    columns = []
    for case, each, labelling in zip(made, posteriors, labellings, strict=True):
        book = case.book
        fits = ~differs(map(chr, book.alphabet[labelling.labels]), map(chr, case.truth))
        moved = labelling.weights * (labelling.labels != book.read)
        found = 1 - chance_of(book, each, book.read), moved, misread(case), fits
        columns.append([column[case.judged] for column in found])
    suspicion, probability, wrong, fits = (np.concatenate(column) for column in zip(*columns, strict=True))
    precision = score_flags(suspicion, wrong).average_precision
    print(f"{wrong.sum():,} of {len(wrong):,} wrong; average precision {precision:.3f}")
    for threshold in (0.7, 0.8, 0.85, 0.9, 0.95):
        changed = (suspicion >= threshold) & (probability > 0.5)
        print(f"  from {threshold}: fixes {(changed & wrong & fits).sum():,}, breaks {(changed & ~wrong).sum():,}")


def save(rankers: list[Ranker], space: GlyphSpace, path: Path) -> None:
    named: dict[str, Any] = {
        f"{name}{number}": part for number, net in enumerate(rankers) for name, part in net._asdict().items()
    }
    np.savez(path, version=classifier.WEIGHTS_VERSION, encoder=space.digest, **named)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("books", type=Path)
    parser.add_argument("--steps", type=int, default=2500)
    parser.add_argument("--output", type=Path, default=classifier.WEIGHTS)
    parser.add_argument("--model", type=Path, help="the folder of the encoder to fit for; by default the shipped one")
    arguments = parser.parse_args()
    space = load_space(arguments.model)
    books = [placed_book(file.parent, space) for file in sorted(arguments.books.glob("*/glyphs.parquet"))]
    save(fit_rounds(books, space, arguments.steps), space, arguments.output)


if __name__ == "__main__":
    main()
