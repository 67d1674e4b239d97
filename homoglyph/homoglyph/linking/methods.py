"""Every method behind one call."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from homoglyph.files import PathLike
from homoglyph.linking.calibrated.api import link_calibrated
from homoglyph.linking.explanation import glyph_reasons
from homoglyph.linking.nearest import rank_by_distance
from homoglyph.linking.records import NONE, Linkage, Ranking, Records
from homoglyph.linking.settings import METHODS as METHODS
from homoglyph.linking.settings import Settings
from homoglyph.matching.strings import as_texts


def link_records(left: Records, right: Records, settings: Settings) -> Linkage:
    """Each left row's best candidates, however weak. `accepted` applies the thresholds."""
    if settings.method == "calibrated":
        return link_calibrated(left, right, settings)
    return Linkage(rank_by_distance(left, right, settings), partial(glyph_reasons, left, right, settings))


def accepted(ranking: Ranking, settings: Settings) -> Ranking:
    """Without links that are too far, and without all links of a row whose best is too unlikely."""
    kept = ranking.distances <= settings.farthest
    if ranking.key_probabilities is not None:
        kept &= np.where(kept, ranking.key_probabilities, 0).max(axis=1, keepdims=True) >= settings.threshold
    return replace(ranking, indices=np.where(kept, ranking.indices, NONE))


def rank(
    left: Iterable[str],
    right: Iterable[str],
    *,
    method: str = "calibrated",
    top: int = 1,
    workers: int | None = None,
    model: PathLike | None = None,
) -> Ranking:
    """The `top` best right names for each left name, with no threshold. Ties go to the earlier right name."""
    sides = (Records.of(as_texts(names, side)).within_limit(side) for names, side in ((left, "left"), (right, "right")))
    return link_records(next(sides), next(sides), Settings(method, top, workers=workers, model=model)).ranking
