"""Linking and de-duplicating data frames."""

from pathlib import Path
from typing import Any

from homoglyph.errors import HomoglyphError
from homoglyph.files import PathLike, write_text
from homoglyph.linking.calibrated import channel as channels
from homoglyph.linking.calibrated.api import cluster
from homoglyph.linking.calibrated.channel import Channel
from homoglyph.linking.frames import Frame
from homoglyph.linking.joining import Columns, Join, Side, join, linked_table, paired_columns, records_of, with_column
from homoglyph.linking.results import side_of
from homoglyph.linking.settings import Settings
from homoglyph.matching.costs import Weights


def as_channel(channel: Channel | PathLike | None) -> Channel | None:
    return channel if channel is None or isinstance(channel, Channel) else channels.load_channel(channel)


def link(
    left: Any,
    right: Any,
    *,
    on: Columns = None,
    left_on: Columns = None,
    right_on: Columns = None,
    block: Columns = None,
    left_block: Columns = None,
    right_block: Columns = None,
    method: str = "calibrated",
    top: int = 1,
    one_to_one: bool = False,
    min_probability: float | None = None,
    max_distance: float | None = None,
    substitution: float = 1.0,
    insertion: float = 1.0,
    deletion: float = 1.0,
    explain: bool = False,
    channel: Channel | PathLike | None = None,
    save_channel: PathLike | None = None,
    report: PathLike | None = None,
    truth: str | None = None,
    workers: int | None = None,
    model: PathLike | None = None,
) -> Any:
    """Link each row of `left` to the row of `right` that names the same thing. pandas or Polars in, the same out.

    The result has every left row, in order, with `left_row` and `right_row` (positions from 0), the columns of both
    tables, `distance`, `probability` and `tied`. With the default method, a row is left unmatched when its best link
    is under `min_probability` (0.5). docs/linking.md explains the rest.

    Either side may be what an OCR engine returned. It then has a row a line, and is linked on its text.
    """
    ons, blocks = paired_columns("on", on, left_on, right_on), paired_columns("block", block, left_block, right_block)
    weights = Weights(substitution, insertion, deletion)
    settings = Settings(
        method, top, one_to_one, min_probability, max_distance, weights, as_channel(channel), workers, model
    )
    sides = (
        side_of(left, right, "The left table", ons[0], blocks[0]),
        side_of(right, left, "The right table", ons[1], blocks[1]),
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
    joined = join(left, right, settings)
    if save_channel is not None and joined.linkage.channel is not None:
        channels.save_channel(joined.linkage.channel, save_channel)
    if report is not None:
        from homoglyph.linking.report import render_report

        write_text(Path(report), render_report(joined, truth))
    return joined


def with_clusters(side: Side, settings: Settings) -> Any:
    return with_column(side.frame, "cluster", cluster(records_of(side)[0], settings))


def deduplicate(
    table: Any,
    *,
    on: Columns,
    block: Columns = None,
    min_probability: float | None = None,
    channel: Channel | PathLike | None = None,
    workers: int | None = None,
    model: PathLike | None = None,
) -> Any:
    """`table` with a `cluster` column: the position of the first row that names the same thing. No row is removed."""
    side = Side(
        Frame(table, "The table"),
        paired_columns("on", on, None, None)[0],
        paired_columns("block", block, None, None)[0],
    )
    return with_clusters(
        side, Settings(min_probability=min_probability, channel=as_channel(channel), workers=workers, model=model)
    )
