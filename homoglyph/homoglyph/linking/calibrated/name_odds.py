"""The odds that two cells of text are the same name, against the left one being a name that the right table lacks."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from homoglyph.linking.calibrated import alignment_features
from homoglyph.linking.calibrated.related_names import SHAPE_NAMES
from homoglyph.linking.calibrated.spellings import AS_IS, COINCIDENCES
from homoglyph.linking.calibrated.text_columns import TextModel
from homoglyph.linking.channel import Table

Mask = NDArray[np.bool_]

# Of the names that the right table lacks: the share that is a relative of one that it has, by shape, and the rest.
_RELATIVES = np.array([0.08, 0.06, 0.08, 0.08, 0.05, 0.05])
_STRANGERS = 1 - _RELATIVES.sum()
TINY = 1e-250
# The calibrator judges a row's candidates that are so near its best, in nats, or have at least these log odds.
_NEAR_THE_BEST, _LEAST_ODDS = 7.0, -6.0
_DISTINCTIVE = 7.0  # nats against a stranger, beyond which only a relative could explain a likeness
_CLEAR = 10.0  # nats of lead beyond which a rival makes no difference, so that it need not have been found
TABLE_FEATURES = ("names", "links", "in_words", "size")


@dataclass(frozen=True, eq=False)
class Odds:
    """Rows x candidates. `same` are the generative model's log odds, given whether the pair is `damaged`.

    The `judged` ones have `features`. `related` and `strangers` are chances of the left cell, on each row's own scale.
    A `reworded` pair differs by a member of a series, or by a word on each side, and a `distinctive` one shares
    too much for a stranger.
    """

    same: Table
    related: Table
    strangers: Table
    judged: Mask
    features: dict[str, NDArray[np.floating]]
    distances: Table
    spellings: NDArray[np.int8]
    damaged: Mask
    reworded: Mask
    distinctive: Mask


def unlisted(strangers: Table, related: Table, records: Table) -> Table:
    """The chance of each left cell if the right table lacks it. `records` is each candidate's share of that table."""
    return _STRANGERS * strangers + _RELATIVES.sum() * (related * records).sum(axis=1) + TINY


def _rivals(chances: Table, distinct: Table, own: Table, row: NDArray[np.intp]) -> Table:
    """By how many nats the `own` chances of some pairs lead all other names of their rows."""
    others = (chances * distinct).sum(axis=1)[row] - own
    return np.log(own + TINY) - np.log(others.clip(min=0) + np.exp(-_CLEAR) * own + TINY)


def name_odds(
    model: TextModel, rows: NDArray[np.intp], keys: NDArray[np.int32], filled: Mask, distinct: Table, per_record: Table
) -> Odds:
    """`distinct` is 1 for a candidate, or shared among those of a row that have the same text."""
    row, place = np.nonzero(filled)
    aligned, (by_chance, with_siblings) = model.align(rows[row], keys[row, place]), model.by_chance(rows).T
    counts = dict(zip(alignment_features.NAMES, aligned.features.T, strict=True))
    # How many links are damaged is a rate of its own, which the calibrator leaves alone. So chances are given that.
    damaged, flawless = np.zeros(keys.shape, bool), counts.pop("flawless_chance").clip(1e-6, 1 - 1e-6)
    damaged[filled] = counts["read_letters"] + counts["key_letters"] + counts["halves"] > 0.5
    aligned.logs[:, 0] -= np.log(np.where(damaged[filled], 1 - flawless, flawless))
    reworded, letters = np.zeros(keys.shape, bool), np.minimum(counts["read_letters"], counts["key_letters"])
    reworded[filled] = (counts["swaps_in_series"] > 0.5) | (
        (letters > 1.5) & (counts["read_loose"] + counts["key_loose"] < 0.5)
    )
    rates = np.log(model.rates / model.rates.max())[aligned.spellings]
    logs, spellings = np.full((*keys.shape, aligned.logs.shape[1]), -np.inf), np.zeros(keys.shape, np.int8)
    logs[filled], spellings[filled] = aligned.logs + rates[:, None], aligned.spellings
    highest = np.maximum(logs.max(axis=(1, 2)), by_chance)
    chances, strangers = np.exp(logs - highest[:, None, None]), np.exp(by_chance - highest)
    related = np.einsum("rcs,s->rc", chances[..., 1:], _RELATIVES / _RELATIVES.sum())
    chance = np.log(unlisted(strangers, related, distinct * per_record[:, None])) + highest
    same = logs[..., 0] - chance[:, None]

    distinctive = logs[..., 0] - (by_chance - np.log(per_record))[:, None] > _DISTINCTIVE
    near = same > same.max(axis=1, keepdims=True) - _NEAR_THE_BEST
    judged = filled & (near | (same + np.log(per_record[:, None]) > _LEAST_ODDS))
    picked, row = judged[filled], np.nonzero(judged)[0]
    own, sizes = aligned.logs[picked], -np.log(per_record[row])
    others = (related * distinct).sum(axis=1)[row] - related[judged]
    table = np.log(len(model.texts.corpus)), np.log1p(model.links), model.texts.share_in_words
    features = {
        "odds": same[judged] - sizes,
        "against_strangers": own[:, 0] - by_chance[row] - sizes,
        "siblings": (with_siblings - by_chance)[row],
        **{f"against_{shape}": (own[:, 0] - own[:, n]).clip(-20, 15) for n, shape in enumerate(SHAPE_NAMES, 1)},
        "against_other_relatives": np.log((chances[judged, 0] + TINY) / (others.clip(min=0) + TINY)).clip(-20, _CLEAR),
        "lead": _rivals(chances[..., 0], distinct, chances[judged, 0], row),
        "distance": -own[:, 0],
        "within": np.full(len(row), model.texts.within),
        "respelled": spellings[judged] != AS_IS,
        "damaged": damaged[judged],
        **{name: values[picked] for name, values in counts.items()},
        **dict(zip(TABLE_FEATURES, np.broadcast_arrays(*table, sizes), strict=True)),
    }
    distances = np.where(filled, -logs[..., 0] - np.log(np.where(damaged, model.damaged, 1 - model.damaged)), 0)
    return Odds(same, related, strangers, judged, features, distances, spellings, damaged, reworded, distinctive)


def calibrated(model: TextModel, odds: Odds, per_record: Table) -> Table:
    """The log odds after the calibrator, and no more than another spelling's coincidences allow."""
    added = np.full(odds.same.shape, np.inf)
    added[odds.judged] = model.calibrator(odds.features)
    same = odds.same + np.where(odds.judged, added, added.min(axis=1, keepdims=True).clip(max=0))
    shifts = np.array(model.shifts)[1 * odds.distinctive]
    same += np.where(odds.damaged, np.log(model.damaged) + shifts, np.log1p(-model.damaged))
    most = np.log(model.rates / (COINCIDENCES + TINY))[odds.spellings] - np.log(per_record[:, None])
    return -np.logaddexp(-same, -most)
