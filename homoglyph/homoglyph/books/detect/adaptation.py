"""A metric adapted to one book, and the likelihood of each glyph under each character in it.

The model: a character's true centre in this book is a linear map of its font prototype, plus an offset of its own
(the carver's way with it); each glyph is that centre plus noise. The map, the spread of the offsets and the spread of
the noise are all estimated from the book. A character seen often is then judged by its glyphs, one seen rarely or
never by its prototype, and those between by both.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from homoglyph.books.detect.settings import PRIORS
from homoglyph.kernels import kernel

Floats = NDArray[np.float32]
Indices = NDArray[np.int32]


@dataclass(frozen=True, eq=False)
class Metric:
    """In adapted coordinates the noise has variance 1 along every axis, and the offsets have variance `spread`."""

    whiten: Floats
    font_map: Floats
    font_shift: Floats
    spread: Floats

    def of_glyphs(self, vectors: Floats) -> Floats:
        return vectors @ self.whiten

    def of_fonts(self, prototypes: Floats) -> Floats:
        return prototypes @ self.font_map + self.font_shift


@dataclass(frozen=True, eq=False)
class Classes:
    """For each character: its expected centre, the weight of its glyphs, and their summed departure from it."""

    expected: Floats
    weight: Floats
    departure: Floats


def sums_by(labels: Indices, weights: Floats, values: Floats, count: int) -> Floats:
    return csr_array((weights, (labels, np.arange(len(labels)))), shape=(count, len(labels))) @ values


def adapt(vectors: Floats, labels: Indices, weights: Floats, prototypes: Floats) -> tuple[Metric, Classes]:
    """Fit the model to glyphs that belong, with these `weights`, to the `prototypes` that their `labels` number."""
    count, dimensions = prototypes.shape
    weight = np.bincount(labels, weights, count)
    means = sums_by(labels, weights, vectors, count) / np.maximum(weight, 1e-6)[:, None]
    trust = np.where(prototypes.any(axis=1), weight / (weight + 1), 0)
    font_map, font_shift, expected = _font_map(prototypes.astype(np.float64), means, trust)

    squares = np.bincount(labels, weights**2, count)
    freedom = float((weight - squares / np.maximum(weight, 1e-6)).sum())
    scatter = (vectors.T * weights) @ vectors - (means.T * weight) @ means
    offsets = (means - expected) * np.sqrt(trust)[:, None]
    # With no two glyphs alike, the distance to the fonts is all there is, and half of it is taken for noise.
    apart = (np.square(offsets).sum() + 0.3) / (trust.sum() + 1) / dimensions
    level = max((np.trace(scatter) / dimensions + 2 * apart) / (freedom + 4), 0.1 * apart)
    noise = _shrunk(scatter, freedom, level)
    noise_share = (trust * squares / np.maximum(weight, 1e-6) ** 2).sum() / max(trust.sum(), 1e-6)
    total = _shrunk(offsets.T @ offsets, trust.sum(), apart)

    values, axes = np.linalg.eigh(noise)
    whiten = axes / np.sqrt(values)
    spread, axes = np.linalg.eigh(whiten.T @ total @ whiten)
    whiten = whiten @ axes
    spread = np.maximum(spread - noise_share, 0.2 * spread)
    metric = Metric(*(part.astype(np.float32) for part in (whiten, font_map @ whiten, font_shift @ whiten, spread)))
    columns = expected @ whiten, weight, (means - expected) @ whiten * weight[:, None]
    return metric, Classes(*(column.astype(np.float32) for column in columns))


def _shrunk(scatter: NDArray[np.float64], count: float, level: float) -> NDArray[np.float64]:
    # A direction in which this book never varies must not count for everything, however long the book.
    prior = PRIORS.covariance + 0.05 * count
    return (scatter + prior * level * np.eye(len(scatter))) / (count + prior)


def _font_map(
    prototypes: NDArray[np.float64], means: NDArray[np.float64], trust: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.float64]]:
    """Ridge regression towards a plain scaling; and each character's prediction with itself left out of the fit."""
    scale = (trust @ (prototypes * means).sum(axis=1) + 0.8) / (trust.sum() + 1)
    inputs = np.hstack([prototypes, np.full((len(prototypes), 1), 0.5)])
    errors = means - scale * prototypes
    inverse = np.linalg.inv((inputs.T * trust) @ inputs + PRIORS.font_map * np.eye(inputs.shape[1]))
    fitted = inverse @ (inputs.T * trust) @ errors
    leverage = (trust * ((inputs @ inverse) * inputs).sum(axis=1))[:, None]
    expected = scale * prototypes + (inputs @ fitted - leverage * errors) / (1 - leverage)
    return scale * np.eye(prototypes.shape[1]) + fitted[:-1], 0.5 * fitted[-1], expected


@kernel
def distances(
    points: Floats,
    pooled: Floats,
    candidates: Indices,
    own: Floats,
    expected: Floats,
    weight: Floats,
    departure: Floats,
    spread: Floats,
) -> Floats:
    """Mean squared distances in units of their variance, as 4 x glyphs x candidates.

    They are: from each point to the candidate's class, less the weight `own` that the point itself has in it; from the
    point to the candidate's font; and from the `pooled` point to the font, and to the class.
    """
    count, dimensions = points.shape
    found = np.empty((4, count, candidates.shape[1]), np.float32)
    one = np.float32(1)
    terms = np.empty((4, dimensions), np.float32)
    for i in range(count):
        for k in range(candidates.shape[1]):
            c = candidates[i, k]
            mine, others = own[i, k], max(weight[c] - own[i, k], np.float32(0))
            for d in range(dimensions):
                away, pooled_away = points[i, d] - expected[c, d], pooled[i, d] - expected[c, d]
                gain = spread[d] / (one + others * spread[d])
                left = away - gain * (departure[c, d] - mine * away)
                terms[0, d] = left * left / (one + gain)
                terms[3, d] = (left + pooled_away - away) ** 2 / (one + gain)
                terms[1, d] = away * away / (one + spread[d])
                terms[2, d] = pooled_away * pooled_away / (one + spread[d])
            to_class = to_font = from_pool = pool_to_class = np.float32(0)
            for d in range(dimensions):
                to_class += terms[0, d]
                to_font += terms[1, d]
                from_pool += terms[2, d]
                pool_to_class += terms[3, d]
            found[0, i, k] = to_class / dimensions
            found[1, i, k] = to_font / dimensions
            found[2, i, k] = from_pool / dimensions
            found[3, i, k] = pool_to_class / dimensions
    return found


def log_variance(weights: Floats, spread: Floats) -> Floats:
    """The mean log variance of a new glyph, for classes of these weights."""
    grid = np.concatenate([[0], np.geomspace(0.01, 1000, 40)])
    return np.interp(weights, grid, np.log1p(spread / (1 + grid[:, None] * spread)).mean(axis=1)).astype(np.float32)
