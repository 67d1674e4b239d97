"""Linking and de-duplicating data frames."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from homoglyph.errors import HomoglyphError
from homoglyph.files import PathLike
from homoglyph.linking.calibrated import channel as channels
from homoglyph.linking.calibrated.api import cluster
from homoglyph.linking.calibrated.channel import as_channel
from homoglyph.linking.calibrated.distinct import numbered
from homoglyph.linking.calibrated.normalisation import as_meant
from homoglyph.linking.channel import Channel
from homoglyph.linking.frames import Frame, arrow_array
from homoglyph.linking.joining import (
    Columns,
    Join,
    Side,
    join,
    kinds_of,
    linked_table,
    paired_columns,
    records_of,
    with_columns,
)
from homoglyph.linking.records import NONE
from homoglyph.linking.results import side_of
from homoglyph.linking.settings import Settings
from homoglyph.matching.costs import PairCosts, Weights
from homoglyph.outputs import Outputs, Signature

DataFrame = TypeVar("DataFrame")  # pandas, Polars or Arrow


def link(
    left: DataFrame,
    right: DataFrame,
    *,
    on: Columns = None,
    left_on: Columns = None,
    right_on: Columns = None,
    block: Columns = None,
    left_block: Columns = None,
    right_block: Columns = None,
    kinds: Mapping[str, str] | None = None,
    method: str = "calibrated",
    top: int = 1,
    one_to_one: bool = False,
    min_probability: float | None = None,
    max_distance: float | None = None,
    substitution: float = 1.0,
    insertion: float = 1.0,
    deletion: float = 1.0,
    costs: PairCosts | None = None,
    explain: bool = False,
    channel: Channel | PathLike | None = None,
    save_channel: PathLike | None = None,
    report: PathLike | None = None,
    truth: str | None = None,
    workers: int | None = None,
    model: PathLike | None = None,
) -> DataFrame:
    """Link each row of `left` to the row of `right` that names the same thing. pandas or Polars in, the same out.

    The result has every left row, in order, with `left_row` and `right_row` (positions from 0), the columns of both
    tables, `distance`, `probability` and `tied`. With the default method, a row is left unmatched when its best link
    is under `min_probability` (0.5). `kinds` says how a column is compared, as in {"founded": "year"}, where its cells
    do not show that. `costs` are your own for pairs of characters, as in `distance`.

    Either side may be what an OCR engine returned. It then has a row a line, and is linked on its text.
    """
    ons, blocks = paired_columns("on", on, left_on, right_on), paired_columns("block", block, left_block, right_block)
    sides = (
        side_of(left, right, "The left table", ons[0], blocks[0]),
        side_of(right, left, "The right table", ons[1], blocks[1]),
    )
    settings = Settings(
        method=method,
        top=top,
        one_to_one=one_to_one,
        min_probability=min_probability,
        max_distance=max_distance,
        weights=Weights(substitution, insertion, deletion),
        channel=as_channel(channel),
        workers=workers,
        model=model,
        costs=costs,
        kinds=kinds_of(kinds, *sides),
    )
    if truth is not None and report is None:
        raise HomoglyphError("truth is measured in the report, so give a path for that too.")
    return linked_table(
        join_and_record(*sides, settings, save_channel=save_channel, report=report, truth=truth), explain=explain
    )


def join_and_record(
    left: Side,
    right: Side,
    settings: Settings,
    *,
    save_channel: PathLike | None,
    report: PathLike | None,
    truth: str | None,
) -> Join:
    """Link, then write the channel and the report where they are asked for."""
    if save_channel is not None and settings.method != "calibrated":
        raise HomoglyphError("Only the calibrated method fits a channel that can be saved.")
    if truth is not None:
        left.frame.find(truth)
    if save_channel is not None:
        channels.channel_output(save_channel)
    page = report and Outputs(
        "link", [Path(report)], signature=Signature(Path(report), b"<title>Linkage report</title>")
    )
    joined = join(left, right, settings)
    if save_channel is not None and joined.linkage.channel is not None:
        channels.save_channel(joined.linkage.channel, save_channel)
    if report and page:
        from homoglyph.linking.report import render_report

        page.write_texts({Path(report): render_report(joined, truth)})
    return joined


def with_clusters(side: Side, source: str | None, settings: Settings) -> Any:
    sources = None
    if source is not None:
        cells = as_meant(side.frame.texts(source), in_order=True)
        sources = numbered(["", *cells])[1:] + NONE
    found = cluster(records_of(side)[0], sources, settings)
    columns = {
        "cluster": arrow_array(found.first),
        "joined_row": arrow_array(found.joined, found.joined != NONE),
        "probability": arrow_array(np.round(found.probability, 6)),
    }
    return with_columns(side.frame, columns)


def deduplicate(
    table: DataFrame,
    *,
    on: Columns,
    block: Columns = None,
    source: str | None = None,
    kinds: Mapping[str, str] | None = None,
    min_probability: float | None = None,
    costs: PairCosts | None = None,
    channel: Channel | PathLike | None = None,
    workers: int | None = None,
    model: PathLike | None = None,
) -> DataFrame:
    """`table` with three more columns. No row is removed.

    `cluster` is the position of the first row that names the same thing, and `joined_row` that of the row in the
    cluster that this one is most like. `probability` is that the row belongs there, or for a row alone, that it has no
    duplicate. A cluster takes at most one row with each value of the column `source`, such as a directory's year.
    """
    side = Side(
        Frame(table, "The table"),
        paired_columns("on", on, None, None)[0],
        paired_columns("block", block, None, None)[0],
    )
    settings = Settings(
        min_probability=min_probability,
        channel=as_channel(channel),
        workers=workers,
        model=model,
        costs=costs,
        kinds=kinds_of(kinds, side),
    )
    return with_clusters(side, source, settings)
