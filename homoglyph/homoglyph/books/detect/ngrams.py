"""What the book's own text says about which character stands at a place."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from homoglyph.books.detect.adaptation import Floats, Indices
from homoglyph.books.detect.settings import PRIORS
from homoglyph.text import blocks
from homoglyph.text.scripts import LANGS, tiers

# The places, relative to a glyph, of the characters that it is counted with.
_PATTERNS = {"before": (-1,), "after": (1,), "two_before": (-2, -1), "around": (-1, 1), "two_after": (1, 2)}


def familiarity(codes: NDArray[np.int32], used: Floats) -> Floats:
    """The log chance that the book uses a character like each of `codes`, given how surely each is `used` (0 to 1).

    Characters are alike when the four national sets rank them alike. So the book's script need not be named.
    """
    kinds = sum(tiers(codes, lang).astype(np.int64) * 5**place for place, lang in enumerate(LANGS))
    kinds = 2 * kinds + (codes < blocks.HAN_EXTENSION_A.first)
    usual = np.take(PRIORS.tier_shares, tiers(codes))
    share = (np.bincount(kinds, used)[kinds] + 20 * usual) / (np.bincount(kinds)[kinds] + 20)
    return np.log(share + 2e-5).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Tally:
    """Weighted counts of 64-bit keys."""

    keys: NDArray[np.int64]
    counts: Floats

    @classmethod
    def of(cls, keys: NDArray[np.int64], weights: Floats) -> "Tally":
        distinct, which = np.unique(keys, return_inverse=True)
        return cls(distinct, np.bincount(which, weights).astype(np.float32))

    def without(self, keys: NDArray[np.int64], own_key: NDArray[np.int64], own_weight: Floats) -> Floats:
        """The count of each of `keys` (N x K), less what its own row gave."""
        place = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        counts = self.counts[place] * (self.keys[place] == keys)
        return np.maximum(counts - own_weight[:, None] * (keys == own_key[:, None]), 0)


class NgramCounts:
    """Counts over a text of numbered characters, each weighted by how sure it is."""

    def __init__(self, text: Indices, weights: Floats, alphabet_size: int) -> None:
        self._text, self._weights, self._size = text.astype(np.int64), weights, alphabet_size + 1
        self._counts = np.bincount(text, weights, self._size).astype(np.float32)
        padded, padded_weights = np.pad(self._text, 2, constant_values=alphabet_size), np.pad(weights, 2)
        self._patterns = []
        for pattern in _PATTERNS.values():
            setting, weight = np.zeros(len(text), np.int64), weights.copy()
            for step in pattern:
                setting = setting * self._size + padded[2 + step :][: len(text)]
                weight *= padded_weights[2 + step :][: len(text)]
            self._patterns.append((setting, weight, Tally.of(setting * self._size + self._text, weight)))

    def evidence(self, places: NDArray[np.intp], candidates: Indices, unseen: Floats) -> dict[str, Floats]:
        """For N places and N x K candidates, with each place left out of every count.

        The log frequency, in which `unseen` stands in for a count; the log count with each pattern of neighbours; and
        how much likelier the character before, and the one after, make the candidate.
        """
        own = self._text[places]
        alone = np.maximum(self._counts[candidates] - self._weights[places, None] * (candidates == own[:, None]), 0)
        frequency = (alone + unseen) / (len(self._text) + 50)
        found = {"frequency": np.log(frequency)}
        for name, (settings, weights, tally) in zip(_PATTERNS, self._patterns, strict=True):
            setting = settings[places]
            keys = setting[:, None] * self._size + candidates
            count = tally.without(keys, setting * self._size + own, weights[places])
            found[f"count_{name}"] = np.log1p(2 * count)
            if len(_PATTERNS[name]) == 1:
                lift = (count / frequency + PRIORS.ngram) / (self._counts[setting, None] + PRIORS.ngram)
                found[f"lift_{name}"] = np.log(lift)
        return found
