"""A small network that corrects the log odds of the generative model, fitted on simulated tasks with known answers.

No model of how names are related is right, and a channel that learns from the tables makes up for its faults by
passing relatives off as misreadings. The network has seen that happen, at every size, overlap and level of noise.
`python -m homoglyph_synth.train.shipped.calibrator` fits it.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from homoglyph.linking.calibrated.lexicon import Lexicon, shipped_lexicon

FILE = Path(__file__).with_name("calibrator.npz")
Floats = NDArray[np.float32]


def squashed(features: Mapping[str, NDArray[np.floating]], names: tuple[str, ...]) -> Floats:
    """Pairs x features. Long names give large counts and odds, which must not carry the network off its range."""
    return np.arcsinh(np.column_stack([features[name] for name in names]).astype(np.float32) / 2)


@dataclass(frozen=True, eq=False)
class Calibrator:
    """`layers` take the features of these `names`, some of which come from the `lexicon`.

    Each is a matrix whose last row is its bias."""

    names: tuple[str, ...]
    layers: tuple[Floats, ...]
    lexicon: Lexicon

    def __call__(self, features: Mapping[str, NDArray[np.floating]]) -> Floats:
        """The nats to add to each pair's log odds."""
        values = squashed(features, self.names)
        for layer in self.layers[:-1]:
            values = np.tanh(np.einsum("pi,io->po", values, layer[:-1]) + layer[-1])
        return np.einsum("pi,i->p", values, self.layers[-1][:-1, 0]) + self.layers[-1][-1]


@cache
def shipped_calibrator() -> Calibrator:
    with np.load(FILE) as stored:
        layers = tuple(stored[f"arr_{number}"] for number in range(len(stored) - 1))
        return Calibrator(tuple(stored["names"].tolist()), layers, shipped_lexicon())
