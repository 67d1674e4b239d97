"""How names run: the chance of a reading that has no partner, by Kneser-Ney models of the left table.

A reading's length comes first, then each letter given its distance from the end and the letters before it. Each
reading is left out of the model that scores it, and so are the other readings of the same name.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from homoglyph.kernels import kernel
from homoglyph.matching.strings import Strings
from homoglyph.text.scripts import tiers

_LEVELS = 4
_FAR = 7  # letters from the end beyond which the distance no longer matters
_DISCOUNT = 0.85
_PRIOR_WEIGHT = 30.0  # characters' worth of belief in the tiers, which is all that a table of three rows has
_CHANCE_BY_TIER = np.array([2e-4, 2e-5, 1e-5, 4e-6, 1e-7])
_MIXING_SAMPLE = 50_000

Numbers = NDArray[np.int32]


@dataclass(frozen=True, eq=False)
class Grams:
    """`chains` lists, for each model, each place's gram at each level, shortest first. `contexts` is per gram."""

    chains: list[Numbers]
    contexts: Numbers
    prior: NDArray[np.float64]
    by_length: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Background:
    """Per place, its letter's chance `in_context` (at an end: the length's) and `alone`. Per letter, its `share`."""

    in_context: NDArray[np.float32]
    alone: NDArray[np.float32]
    share: NDArray[np.float64]


def number_grams(readings: Strings) -> Grams:
    """`readings` have their ends."""
    size, lengths, letters = len(readings.alphabet) + 1, readings.lengths, readings.letters.astype(np.int64)
    distance = np.minimum(np.repeat(readings.starts[1:], lengths) - np.arange(len(letters)) - 1, _FAR)
    last, before_last = np.roll(letters, 1), np.roll(letters, 2)  # before a first letter stands another string's end
    before_last[readings.starts[:-1]] = size - 1
    contexts = [np.zeros(size, np.int64)]

    def numbered(history: NDArray[np.int64]) -> Numbers:
        grams, places = np.unique(history * size + letters, return_inverse=True)
        contexts.append(np.unique(grams // size, return_inverse=True)[1] + contexts[-1].max(initial=0) + 1)
        return (places + sum(map(len, contexts[:-1]))).astype(np.int32)

    ending, by_distance = np.minimum(distance, 2) * size + last, numbered(distance)
    # One misreading spoils the contexts that hold it, so the models look back in different ways.
    histories = [(last, last * size + before_last), (ending, ending * size + before_last)]
    histories += [(before_last, before_last * (_FAR + 1) + distance)]
    chains = [np.stack([readings.letters, by_distance, *map(numbered, pair)], axis=1) for pair in histories]
    by_length = (np.bincount(lengths)[lengths] - 1 + 0.2 * 0.8 ** lengths.clip(max=30)) / len(lengths)
    prior = np.append(_CHANCE_BY_TIER[tiers(readings.alphabet)], 0.0)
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
def _score(
    chain: Numbers,
    contexts: Numbers,
    prior: NDArray[np.float64],
    starts: NDArray[np.int64],
    speakers: NDArray[np.int64],
    seen: Numbers,
    tally: Numbers,
    chances: NDArray[np.float32],
) -> None:
    """`tally` is each context's count and kinds of gram. `chances` gets levels 0 and 1, then the last."""
    for string in range(len(speakers)):
        if speakers[string] == string:
            _count(chain[starts[string] : starts[string + 1] - 1], contexts, np.int64(1), seen, tally)
    for string in range(len(speakers)):
        own = chain[starts[speakers[string]] : starts[speakers[string] + 1] - 1]
        _count(own, contexts, np.int64(-1), seen, tally)
        for place in range(starts[string], starts[string + 1] - 1):
            chance = prior[chain[place, 0]]
            for level in range(_LEVELS):
                gram, weight = chain[place, level], 1.0 if level else _PRIOR_WEIGHT
                count, kinds = tally[contexts[gram], 0], tally[contexts[gram], 1]
                chance = (max(seen[gram] - _DISCOUNT, 0.0) + (weight + _DISCOUNT * kinds) * chance) / (count + weight)
                chances[min(level, 2), place] = chance
        _count(own, contexts, np.int64(1), seen, tally)


def _mixed(models: NDArray[np.float32]) -> NDArray[np.float32]:
    """The mixture of the models' chances that best predicts the table."""
    sample, weights = models[:, :_MIXING_SAMPLE], np.full((len(models), 1), 1 / len(models), np.float32)
    for _ in range(8):
        credit = weights * sample
        weights = ((credit / credit.sum(axis=0)).sum(axis=1, keepdims=True) + 1) / (sample.shape[1] + len(models))
    return (weights * models).sum(axis=0)


def background(readings: Strings, grams: Grams, speakers: NDArray[np.int64]) -> Background:
    """`speakers[i]` is the one string that stands for all readings of string `i`'s name; it speaks for itself."""
    models = []
    for chain in grams.chains:
        seen, tally = np.zeros(len(grams.contexts), np.int32), np.zeros((grams.contexts.max() + 1, 2), np.int32)
        chances = np.empty((3, len(readings.letters)), np.float32)
        chances[:, readings.starts[1:] - 1] = grams.by_length
        _score(chain, grams.contexts, grams.prior, readings.starts, speakers, seen, tally, chances)
        models.append(chances[2])
    # Undiscounted: left out, a letter met once is an unseen one, so those letters stand for all the unseen.
    share = (seen[: len(grams.prior)] + _PRIOR_WEIGHT * grams.prior) / (tally[0, 0] + _PRIOR_WEIGHT)
    return Background(_mixed(np.stack([*models, chances[1]])), chances[0], share[:-1])
