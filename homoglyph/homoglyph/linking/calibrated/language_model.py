"""How names run: Kneser-Ney models of both tables, which give the chance of a name that is like no other.

A name's length comes first, then each letter given its distance from the end and the letters before it. Each name is
left out of the model that scores it. So are the names nearest to it, which are weighed one by one instead.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from homoglyph.kernels import kernel
from homoglyph.matching.strings import Strings, ranges
from homoglyph.text.scripts import tiers

_LEVELS = 4
_FAR = 7  # letters from the end beyond which the distance no longer matters
_DISCOUNT = 0.85
_PRIOR_WEIGHT = 30.0  # characters' worth of belief in the tiers, which is all that a table of three rows has
_CHANCE_BY_TIER = np.array([2e-4, 2e-5, 1e-5, 4e-6, 1e-7])
_MIXING_SAMPLE = 50_000

Numbers = NDArray[np.int32]
Counts = tuple[Numbers, Numbers, Numbers]


@dataclass(frozen=True, eq=False)
class Grams:
    """`chains` lists, for each model, each place's gram at each level, shortest first. `contexts` is per gram."""

    chains: list[Numbers]
    contexts: Numbers
    prior: NDArray[np.float64]
    by_length: NDArray[np.float64]


def _distances(names: Strings) -> NDArray[np.int64]:
    return np.minimum(np.repeat(names.starts[1:], names.lengths) - np.arange(len(names.letters)) - 1, _FAR)


def letter_shares(names: Strings) -> NDArray[np.float64]:
    """Each letter's share under the lowest level of the model. `names` have their ends.

    Undiscounted: left out, a letter met once is an unseen one, so those letters stand for all the unseen.
    """
    met = np.zeros((len(names.alphabet) + 1, _FAR + 1), bool)
    met[names.letters, _distances(names)] = True
    seen = met[:-1].sum(axis=1)
    return (seen + _PRIOR_WEIGHT * _CHANCE_BY_TIER[tiers(names.alphabet)]) / (seen.sum() + _PRIOR_WEIGHT)


def number_grams(names: Strings) -> Grams:
    """`names` have their ends."""
    size, lengths, letters = len(names.alphabet) + 1, names.lengths, names.letters.astype(np.int64)
    distance = _distances(names)
    last, before_last = np.roll(letters, 1), np.roll(letters, 2)  # before a first letter stands another string's end
    before_last[names.starts[:-1]] = size - 1
    contexts = [np.zeros(size, np.int64)]

    def numbered(history: NDArray[np.int64]) -> Numbers:
        grams, places = np.unique(history * size + letters, return_inverse=True)
        contexts.append(np.unique(grams // size, return_inverse=True)[1] + contexts[-1].max(initial=0) + 1)
        return (places + sum(map(len, contexts[:-1]))).astype(np.int32)

    ending, by_distance = np.minimum(distance, 2) * size + last, numbered(distance)
    # One misreading spoils the contexts that hold it, so the models look back in different ways.
    histories = [(last, last * size + before_last), (ending, ending * size + before_last)]
    histories += [(before_last, before_last * (_FAR + 1) + distance)]
    chains = [np.stack([names.letters, by_distance, *map(numbered, pair)], axis=1) for pair in histories]
    by_length = (np.bincount(lengths)[lengths] - 1 + 0.2 * 0.8 ** lengths.clip(max=30)) / len(lengths)
    prior = np.append(_CHANCE_BY_TIER[tiers(names.alphabet)], 0.0)
    return Grams(chains, np.concatenate(contexts).astype(np.int32), prior, by_length)


@kernel
def _count(chain: Numbers, contexts: Numbers, step: np.int64, seen: Numbers, tally: Numbers) -> None:
    """Add places, or with `step` -1 remove them.

    Levels 1 and 3 count occurrences. Levels 0 and 2, whose grams those contain, count kinds of containing gram.
    """
    for place in range(len(chain)):
        for longer in range(1, _LEVELS, 2):
            for level in range(longer, longer - 2, -1):
                gram = chain[place, level]
                seen[gram] += step
                tally[contexts[gram], 0] += step
                if seen[gram] != (step + 1) // 2:
                    break
                tally[contexts[gram], 1] += step


@kernel
def _count_names(
    names: NDArray[np.int64], step: np.int64, chain: Numbers, starts: NDArray[np.int64], counts: Counts
) -> None:
    for name in names:
        if name >= 0:
            _count(chain[starts[name] : starts[name + 1] - 1], counts[0], step, counts[1], counts[2])


@kernel
def _score(
    chain: Numbers,
    contexts: Numbers,
    prior: NDArray[np.float64],
    starts: NDArray[np.int64],
    counted: NDArray[np.int64],
    jobs: NDArray[np.int64],
    chances: NDArray[np.float32],
) -> None:
    """A job is a string, the stretch of `counted` strings that is its group, and further strings to leave out.

    `chances` gets levels 0 and 1, then the last, for the jobs' places, end to end. Jobs of one group come together.
    """
    seen, tally = np.zeros(len(contexts), np.int32), np.zeros((contexts.max() + 1, 2), np.int32)  # count, and kinds
    counts, add, remove, at, first, last = (contexts, seen, tally), np.int64(1), np.int64(-1), 0, 0, 0
    _count_names(counted, add, chain, starts, counts)
    for job in jobs:
        if job[1] != first or job[2] != last:
            _count_names(counted[first:last], add, chain, starts, counts)
            first, last = job[1], job[2]
            _count_names(counted[first:last], remove, chain, starts, counts)
        _count_names(job[3:], remove, chain, starts, counts)
        for place in range(starts[job[0]], starts[job[0] + 1] - 1):
            chance = prior[chain[place, 0]]
            for level in range(_LEVELS):
                gram, weight = chain[place, level], 1.0 if level else _PRIOR_WEIGHT
                count, kinds = tally[contexts[gram], 0], tally[contexts[gram], 1]
                chance = (max(seen[gram] - _DISCOUNT, 0.0) + (weight + _DISCOUNT * kinds) * chance) / (count + weight)
                chances[min(level, 2), at] = chance
            at += 1
        at += 1
        _count_names(job[3:], add, chain, starts, counts)


def _mixed(models: NDArray[np.float32]) -> NDArray[np.float32]:
    """The mixture of the models' chances that best predicts the table."""
    sample, weights = models[:, :_MIXING_SAMPLE], np.full((len(models), 1), 1 / len(models), np.float32)
    for _ in range(8):
        credit = weights * sample
        weights = ((credit / credit.sum(axis=0)).sum(axis=1, keepdims=True) + 1) / (sample.shape[1] + len(models))
    return (weights * models).sum(axis=0)


def chances_of(
    names: Strings,
    grams: Grams,
    namesakes: NDArray[np.int64],
    groups: NDArray[np.int64],
    scored: NDArray[np.int64],
    nearest: NDArray[np.integer],
) -> NDArray[np.float32]:
    """2 x places: each letter's chance in context (at an end: the length's), and alone. 1 where it is not `scored`.

    A name counts once, as the first of its `namesakes`, who are all in one of the `groups`. A scored name's whole group
    is left out of its model, and so is its row of `nearest` names, with -1 for none.
    """
    counted, order = np.unique(namesakes), np.argsort(groups[scored], kind="stable")
    counted, scored = counted[np.argsort(groups[counted], kind="stable")], scored[order]
    others = np.sort(np.append(namesakes, -1)[nearest[order]], axis=1)
    others[:, 1:][others[:, 1:] == others[:, :-1]] = -1
    others[groups[others] == groups[scored, None]] = -1
    stretch = [np.searchsorted(groups[counted], groups[scored], side) for side in ("left", "right")]
    jobs, ends, models = np.column_stack([scored, *stretch, others]), np.cumsum(names.lengths[scored]), []
    for chain in grams.chains:
        chances = np.empty((3, ends.max(initial=0)), np.float32)
        chances[:, ends - 1] = grams.by_length[scored]
        _score(chain, grams.contexts, grams.prior, names.starts, counted, jobs, chances)
        models.append(chances[2])
    found = np.ones((2, len(names.letters)), np.float32)
    found[:, ranges(names.starts[scored], names.lengths[scored])] = _mixed(np.stack([*models, chances[1]])), chances[0]
    return found
