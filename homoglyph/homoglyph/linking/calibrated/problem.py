"""Two tables made ready for linking, and what is believed of them before any link is seen."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from homoglyph.linking.calibrated.calibrator import Calibrator, shipped_calibrator
from homoglyph.linking.calibrated.candidates import Rows, Search
from homoglyph.linking.calibrated.channel import starting_channel
from homoglyph.linking.calibrated.comparisons import (
    Frequencies,
    frequencies,
)
from homoglyph.linking.calibrated.distinct import Distinct
from homoglyph.linking.calibrated.fellegi_sunter import Rates
from homoglyph.linking.calibrated.kinds import KINDS, MAIN_NAME, find_kinds
from homoglyph.linking.calibrated.numerals import with_lot_numbers
from homoglyph.linking.calibrated.text_columns import TextModel, read_texts
from homoglyph.linking.calibrated.value_columns import Values, read_values
from homoglyph.linking.channel import Table
from homoglyph.linking.settings import Settings

# Of the rows with no partner: the share that are relatives of a right record, and those that only share one's cell.
_KINSHIP, _NAMESAKES = 0.1, {"name": 0.02, "address": 0.1}
_MOST_NAMESAKES = 0.95


@dataclass(frozen=True, eq=False)
class Problem:
    """Two tables, and what fitting does not change. For one table, `left` is `right`.

    Columns go by their position. `whole` has each record's cells as one text, to find candidates for several columns.
    """

    left: Distinct
    right: Distinct
    kinds: list[str]
    values: Mapping[int, Values]
    frequencies: Mapping[int, Frequencies]
    whole: TextModel | None

    @property
    def within(self) -> bool:
        return self.left is self.right

    @cached_property
    def block_shares(self) -> Table:
        """For each left record, the share of left records that are in its block."""
        return np.bincount(self.left.blocks)[self.left.blocks] / len(self.left)

    @cached_property
    def per_record(self) -> Table:
        reachable = np.isin(self.right.blocks, self.left.blocks).sum()
        return 1 / (self.block_shares * reachable).clip(min=1)

    def search(self, rows: Rows, among: Rows | None = None, *, near: bool) -> Search:
        among = np.arange(len(self.right)) if among is None else among
        return Search(rows, among, (self.left.blocks, self.right.blocks), near, self.within)


@dataclass(frozen=True, eq=False)
class Model:
    texts: Mapping[int, TextModel]
    rates: Rates


def starting_rates(kinds: list[str], counted: Mapping[int, Frequencies], main: int | None, within: bool) -> Rates:
    """`within` one table, records that share their `main` name may well be duplicates, not namesakes."""
    priors = [MAIN_NAME if column == main and kind == "name" else KINDS[kind] for column, kind in enumerate(kinds)]
    partners, namesakes = [np.array(kind.partners) for kind in priors], [0.0] * len(kinds)
    for column, frequency in counted.items():
        namesakes[column] = min(
            _NAMESAKES[kinds[column]] + frequency.shared * (column != main or not within), _MOST_NAMESAKES
        )
    return Rates(partners, [np.array(kind.relatives) for kind in priors], namesakes, _KINSHIP, main)


def pose(
    left: Distinct, right: Distinct, settings: Settings, calibrator: Calibrator | None = None
) -> tuple[Problem, Model]:
    """The tables made ready, and what is believed before any link is seen."""
    kinds = find_kinds(left.columns, right.columns, settings.kinds or [None] * len(left.columns))
    costs, channel = settings.glyph_costs(), settings.channel or starting_channel()
    calibrator = calibrator or shipped_calibrator()
    sides = [left] if left is right else [left, right]

    def text_model(cells: list[list[str]]) -> TextModel:
        return TextModel.start(
            read_texts(cells[0], cells[-1], costs, calibrator.lexicon, settings.workers),
            channel,
            calibrator,
        )

    texts, values, compared = {}, {}, []
    for column, kind in enumerate(kinds):
        cells = [side.columns[column] for side in sides]
        if kind == "address":
            cells = [list(map(with_lot_numbers, side)) for side in cells]
        if KINDS[kind].is_text:
            texts[column] = text_model(cells)
        else:
            values[column] = read_values(KINDS[kind], cells[0], cells[-1], (left.blocks, right.blocks))
            cells = values[column].as_text()[: len(sides)]
        compared.append(cells)
    whole = None
    if len(kinds) > 1 or values:
        whole = text_model([list(map("".join, zip(*side, strict=True))) for side in zip(*compared, strict=True)])
    counted = {column: frequencies(model, right.blocks) for column, model in texts.items()}
    main = next((kinds.index(kind) for kind in ("name", "address") if kind in kinds), None)
    return Problem(left, right, kinds, values, counted, whole), Model(
        texts, starting_rates(kinds, counted, main, left is right)
    )
