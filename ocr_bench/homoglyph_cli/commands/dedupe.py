from pathlib import Path

import click

from homoglyph_cli.commands import _linking, _tables
from homoglyph_cli.commands._options import INPUT_FILE, encoding_option, model_option, workers_option


@click.command("dedupe")
@click.argument("table", type=INPUT_FILE)
@click.option("--on", multiple=True, required=True, metavar="COL", help="A column to compare. Repeatable.")
@_linking.kind_option
@_tables.block_option
@click.option("--source", metavar="COL", help="Build a panel: a cluster takes one row at most with each value here.")
@_tables.output_option
@click.option("--min-probability", type=float, help="The least mean probability of a cluster's pairs.  [default: 0.5]")
@_linking.costs_option
@_tables.channel_option
@encoding_option
@model_option
@workers_option
def command(
    table: Path,
    on: tuple[str, ...],
    block: tuple[str, ...],
    kinds: dict[str, str],
    source: str | None,
    costs: Path | None,
    output: Path | None,
    min_probability: float | None,
    channel: Path | None,
    encoding: str | None,
    model: Path | None,
    workers: int | None,
) -> None:
    """Find the rows of a table that name the same thing.

    Adds three columns: cluster, the position of the first such row, from 0; joined_row, the row there that this one is
    most like; and the probability that it belongs there. No row is removed.

    \b
    Example:
      homoglyph dedupe firms.csv --on name -o clustered.csv
    """
    from homoglyph.linking.api import with_clusters
    from homoglyph.linking.calibrated.channel import as_channel
    from homoglyph.linking.joining import Side, kinds_of
    from homoglyph.linking.settings import Settings

    _tables.check_outputs(output, [], [table, channel, costs])
    side = Side(_tables.read_frame(table, [*on, *block, *filter(None, [source])], encoding), on, block)
    settings = Settings(
        min_probability=min_probability,
        channel=as_channel(channel),
        workers=workers,
        model=model,
        costs=_linking.read_costs(costs, encoding),
        kinds=kinds_of(kinds, side),
    )
    _tables.put_table(with_clusters(side, source, settings), output)
