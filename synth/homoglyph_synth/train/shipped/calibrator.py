"""Fit the linker's calibrator on simulated tasks.

    python -m homoglyph_synth.train.shipped.calibrator FOLDER

FOLDER keeps the readings and each pass's examples, so that a stopped run goes on. The calibrator decides which links
the channel learns from, and so what it is shown itself. Each pass therefore links new tasks with the network of the
last, and fits on the examples of all (dataset aggregation). Run it after changing the channel or the features.
"""

import random
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.linalg import block_diag
from torch import nn

from homoglyph.linking.calibrated import fitting, linker
from homoglyph.linking.calibrated.calibrator import FILE, Calibrator, squashed
from homoglyph.linking.calibrated.comparisons import TextComparison
from homoglyph.linking.calibrated.distinct import Distinct, distinct
from homoglyph.linking.calibrated.lexicon import shipped_lexicon
from homoglyph.linking.calibrated.name_odds import TABLE_FEATURES
from homoglyph.linking.calibrated.problem import pose
from homoglyph.linking.calibrated.text_columns import STARTING_DAMAGE
from homoglyph.linking.records import Records
from homoglyph.linking.settings import Settings
from homoglyph_synth.train.shipped.link_names import Corpus, corpora
from homoglyph_synth.train.shipped.link_tasks import Task, simulate

PASSES, TASKS, TINY_TASKS = 4, 320, 1200
_FIRST_PASS = 4  # times fewer tasks
_ROWS_A_TASK, _FEW_ROWS = 600, 15
# In standard deviations. Without it the network knows each task by its table's features, and learns its answers.
_JITTER = 0.3
_HIDDEN, _EPOCHS, _BATCH, _DECAY = (64, 32), 14, 2048, 0.1


class Examples(NamedTuple):
    """Per pair: its `row`, `features`, log `odds` with its task's true prior, and whether it is `right`."""

    row: NDArray[np.int64]
    features: NDArray[np.float32]
    odds: NDArray[np.float32]
    right: NDArray[np.bool_]
    weight: NDArray[np.float32]
    names: NDArray[np.str_]


def _joined(parts: list[Examples]) -> Examples:
    firsts = np.cumsum([0, *(part.row.max(initial=-1) + 1 for part in parts)])
    rows = np.concatenate([part.row + first for part, first in zip(parts, firsts, strict=False)])
    features, odds, right, weight = (np.concatenate(field) for field in list(zip(*parts, strict=True))[1:5])
    return Examples(np.unique(rows, return_inverse=True)[1], features, odds, right, weight, parts[0].names)


def _truths(table: Distinct, truth: list[str]) -> NDArray[np.object_]:
    return np.array(truth, object)[table.rows[table.starts[:-1]]]


def _priors(rows: int, found: NDArray[np.intp], damaged: NDArray[np.bool_], *, within: bool) -> NDArray[np.float64]:
    """The odds of a flawless and of a damaged partner, as the linker would estimate them if it knew the answers.

    `found` are the rows of the right pairs. A partner that is no candidate is, to the linker, no partner.
    """
    start = np.array([1 - STARTING_DAMAGE, STARTING_DAMAGE])
    if rows <= _FEW_ROWS:  # they say little, and the answers must not show through
        return start
    counts = np.bincount(damaged, minlength=2) + start
    matched = len(np.unique(found))
    return (
        counts.sum() / rows * start / STARTING_DAMAGE
        if within
        else counts / counts.sum() * (matched + 1) / (rows - matched + 1)
    )


def _examples(task: Task, calibrator: Calibrator) -> Iterator[Examples]:
    """Before and after fitting. While the calibrator is blank, the channel learns from the true links."""
    left = distinct(Records.of(task.left))
    right = left if task.right is None else distinct(Records.of(task.right))
    if not len(left) or len(right) <= (left is right):
        return
    problem, start = pose(left, right, Settings(workers=1), calibrator)
    here, there = _truths(left, task.left_truth), _truths(right, task.right_truth)
    rows = np.sort(np.random.default_rng(0).permutation(len(left))[:_ROWS_A_TASK])
    listed = dict(zip(there.tolist(), range(len(there)), strict=True))
    partners = np.array([listed.get(name, -1) for name in here])
    known = np.flatnonzero((partners >= 0) & ((partners != np.arange(len(here))) | (left is not right)))
    if len(calibrator.layers) == 1:
        fitted = replace(
            start, texts={0: fitting.fit_pairs(start.texts[0], known, partners[known])} if len(known) else start.texts
        )
    else:
        fitted = fitting.fit(problem, start, fixed=False)
    priors = None
    for model, chosen in ((fitted, rows), (start, rows[::4])):
        keys, nearest = linker.propose(problem, model, problem.search(chosen, near=True))
        compared = linker.compare(problem, linker.reading(model, chosen, nearest), chosen, keys).columns[0]
        assert isinstance(compared, TextComparison)
        odds, (row, place) = compared.odds, np.nonzero(compared.odds.judged)
        names, weight = tuple(odds.features), np.full(len(row), (20 / (len(rows) + 20)) ** 0.4, np.float32)
        right_ones = (here[chosen[row]] == there[keys[row, place]]).astype(bool)
        damaged, copies = odds.damaged[odds.judged], 1 if left is right else right.copies[keys[row, place]]
        if priors is None:
            priors = _priors(len(rows), row[right_ones], damaged[right_ones], within=left is right) / len(
                there if left is right else right.rows
            )
        logs = (odds.same[odds.judged] + np.log(priors[1 * damaged] * copies)).astype(np.float32)
        # Within one table, each pair is judged alone.
        row = np.arange(len(row)) if left is right else row
        yield Examples(row, squashed(odds.features, names), logs, right_ones, weight, np.array(names))


def _thinned(calibrator: Calibrator, rng: random.Random) -> Calibrator:
    """The lexicon was made from the words of these very lists. It knows fewer of a user's."""
    kept = np.random.default_rng(rng.getrandbits(32)).random(len(calibrator.lexicon)) < rng.uniform(0.3, 1)
    return replace(calibrator, lexicon=calibrator.lexicon[kept])


def gather(lists: dict[str, Corpus], calibrator: Calibrator, seed: int) -> Examples:
    rng, kinds = random.Random(seed), list(lists.values())
    sizes = ([False] * TASKS + [True] * TINY_TASKS)[:: 1 if seed else _FIRST_PASS]
    tasks = (simulate(kinds[n % len(kinds)], rng, tiny=tiny) for n, tiny in enumerate(sizes))
    return _joined([examples for task in tasks for examples in _examples(task, _thinned(calibrator, rng))])


def _loss(logits: torch.Tensor, row: torch.Tensor, right: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
    """Each row chooses among its candidates and no partner. Any right candidate will do."""
    rows, odds = int(row.max()) + 1, logits.double().clamp(-40, 40).exp()
    every, hit, found, weights = (
        torch.zeros(rows, dtype=torch.double).index_add(0, row, values.double())
        for values in (odds, odds * right, right, weight)
    )
    weights = weights / torch.bincount(row).clamp(min=1)
    return (weights * (every.log1p() - torch.where(found > 0, hit, 1).log())).sum() / weights.sum()


def train(examples: Examples) -> Calibrator:
    torch.manual_seed(0)
    mean, spread = examples.features.mean(axis=0), examples.features.std(axis=0) + 1e-3
    features, odds = (
        torch.from_numpy((examples.features - mean) / spread),
        torch.from_numpy(examples.odds.clip(-30, 30)),
    )
    rows, right, weight = map(torch.from_numpy, (examples.row, examples.right, examples.weight))
    jitter = _JITTER * torch.from_numpy(np.isin(examples.names, TABLE_FEATURES))
    linear = [nn.Linear(*shape) for shape in zip((len(mean), *_HIDDEN), (*_HIDDEN, 1), strict=True)]
    network = nn.Sequential(*(module for layer in linear for module in (layer, nn.Tanh())))[:-1]
    count = int(rows.max()) // _BATCH * 4 + 1
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=_DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 1e-2, total_steps=_EPOCHS * count)
    for epoch in range(_EPOCHS):
        batch_of, total = torch.randint(count, (int(rows.max()) + 1,))[rows], 0.0
        for pairs in batch_of.argsort(stable=True).split(torch.bincount(batch_of, minlength=count).tolist()):
            row = rows[pairs].unique_consecutive(return_inverse=True)[1]
            noise = torch.randn(int(row[-1]) + 1, len(mean))[row] * jitter
            loss = _loss(odds[pairs] + network(features[pairs] + noise)[:, 0], row, right[pairs], weight[pairs])
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
            total += loss.item() / count
        print(f"epoch {epoch + 1}: {total:.4f} nats a row", file=sys.stderr)
    layers = [np.vstack([layer.weight.detach().numpy().T, layer.bias.detach().numpy()]) for layer in linear]
    layers[0][:-1] /= spread[:, None]
    layers[0][-1] -= mean @ layers[0][:-1]
    return Calibrator(tuple(examples.names.tolist()), tuple(layers), shipped_lexicon())


def averaged(first: Calibrator, second: Calibrator) -> Calibrator:
    """One network, twice as wide, whose output is the mean of the two. Their errors on unfamiliar tables differ."""
    (top, *middle, last) = zip(first.layers, second.layers, strict=True)
    layers = [np.hstack(top), *(np.vstack([block_diag(a[:-1], b[:-1]), np.append(a[-1], b[-1])]) for a, b in middle)]
    layers.append(np.vstack([last[0][:-1], last[1][:-1], last[0][-1] + last[1][-1]]) / 2)
    return replace(first, layers=tuple(layers))


def main(folder: Path) -> None:
    torch.set_num_threads(1)
    lists, calibrator, passes = (
        corpora(folder),
        Calibrator(("kept",), (np.zeros((2, 1), np.float32),), shipped_lexicon()),
        [],
    )
    for number in range(PASSES):
        store = folder / f"examples-{number}.npz"
        if not store.exists():
            np.savez(store, **gather(lists, calibrator, number)._asdict())
        with np.load(store) as stored:
            passes.append(Examples(**stored))
        previous, calibrator = calibrator, train(_joined(passes[1:] or passes))  # true links taught the first pass
    shipped = averaged(previous, calibrator)
    np.savez(FILE, *shipped.layers, names=np.array(shipped.names))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
