"""The right records that are worth weighing for each left one, by exact search under a channel without its memory."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from homoglyph.linking.calibrated.emissions import STEPS_PER_NAT, search_gains
from homoglyph.linking.calibrated.spellings import (
    AS_IS,
    FORM_ABSENT,
    FORM_CHANGED,
    FORM_MOVED,
    OTHER_NUMERALS,
    RIGHT_TO_LEFT,
)
from homoglyph.linking.calibrated.text_columns import TextModel
from homoglyph.linking.records import NONE, rows_by_block
from homoglyph.matching.scan import best_keys
from homoglyph.progress import progress

Keys = NDArray[np.int32]
Rows = NDArray[np.intp]

MARGIN = 16.0  # nats behind a row's best candidate at which another could no longer be its partner
_RESPELLED = 3  # candidates for each other spelling
_IN_USE = 5e-4  # the least rate of a spelling that is worth another search: a few links in a fitted sample
_FEW = 12_000  # left records, for which that search is quick enough to be made regardless


@dataclass(frozen=True, eq=False)
class Search:
    """These left `rows` are sought `among` these right ones, block by block.

    With `near`, only candidates within the `MARGIN` are wanted. With `within`, no record is its own candidate.
    """

    rows: Rows
    among: Rows
    blocks: tuple[NDArray[np.int64], NDArray[np.int64]]
    near: bool
    within: bool


def merged(parts: Sequence[Keys]) -> Keys:
    """The candidates of all parts, each once and in order, with NONE after them."""
    keys = np.hstack(parts)
    order = np.argsort(keys, axis=1, kind="stable")
    ranked = np.take_along_axis(keys, order, 1)
    ranked[:, 1:][ranked[:, 1:] == ranked[:, :-1]] = NONE
    np.put_along_axis(keys, order, ranked, 1)
    width = (keys != NONE).sum(axis=1).max(initial=1)
    return np.take_along_axis(keys, np.argsort(keys == NONE, axis=1, kind="stable")[:, :width], 1)


def candidates(model: TextModel, search: Search, top: int) -> Keys:
    """Each row's `top` best right records, and a few more for other spellings. The very best come first."""
    left, right = model.texts.left, model.texts.right
    gains, letter_bias = search_gains(model.emissions, model.texts.sides)
    # A record is its own best match by far.
    margin = int(MARGIN * STEPS_PER_NAT) if search.near and not search.within else 1 << 40

    def best(spelling: int, count: int, wanted: NDArray[np.bool_], offered: NDArray[np.bool_]) -> Keys:
        places, among = np.flatnonzero(wanted[search.rows]), search.among[offered[search.among]]
        rows = search.rows[places]
        found = np.full((len(search.rows), max(min(count + search.within, len(among)), 1)), NONE, np.int32)
        with progress("Searching", len(rows), "name") as bar:
            for here, there in rows_by_block(search.blocks[0][rows], search.blocks[1][among]):
                readings = left.spelled(rows[here], spelling, backwards=spelling == RIGHT_TO_LEFT)
                keys = right.spelled(among[there], spelling)
                bias, workers = keys.sums(letter_bias[keys.letters]).astype(np.int64), model.texts.workers
                ranked = best_keys(
                    readings, keys, gains, bias, top=found.shape[1], margin=margin, workers=workers, advance=bar.update
                )[1]
                found[places[here]] = np.where(ranked == NONE, NONE, among[there][ranked])
        return np.where(search.within & (found == search.rows[:, None]), NONE, found)

    def in_use(*spellings: int) -> bool:
        return len(left.filled) <= _FEW or model.rates[list(spellings)].sum() >= _IN_USE * len(spellings)

    as_is, others = best(AS_IS, top, left.filled, right.filled), []
    if (left.forms.form.any() or right.forms.form.any()) and in_use(FORM_MOVED, FORM_ABSENT, FORM_CHANGED):
        others.append(best(FORM_ABSENT, _RESPELLED, left.filled, right.filled))
    others.append(best(OTHER_NUMERALS, _RESPELLED, left.values > 0, right.values > 0))
    if in_use(RIGHT_TO_LEFT):
        others.append(best(RIGHT_TO_LEFT, _RESPELLED, left.filled, right.filled))
    return merged([as_is[:, :2], others[0][:, : 1 + search.within], as_is[:, 2:], *others])
