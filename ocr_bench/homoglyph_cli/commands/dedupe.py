from pathlib import Path

import click

from homoglyph_cli.commands import _tables
from homoglyph_cli.commands._options import INPUT_FILE, encoding_option, model_option, workers_option


@click.command("dedupe")
@click.argument("table", type=INPUT_FILE)
@click.option("--on", multiple=True, required=True, metavar="COL", help="A column of names. Repeatable.")
@_tables.block_option
@_tables.output_option
@click.option("--min-probability", type=float, help="That a row has a duplicate, to join it.  [default: 0.5]")
@_tables.channel_option
@encoding_option
@model_option
@workers_option
def command(
    table: Path,
    on: tuple[str, ...],
    block: tuple[str, ...],
    output: Path | None,
    min_probability: float | None,
    channel: Path | None,
    encoding: str | None,
    model: Path | None,
    workers: int | None,
) -> None:
    """Find the rows of a table that name the same thing.

    Adds a column, cluster: the position of the first such row, from 0. No row is removed.

    \b
    Example:
      homoglyph dedupe firms.csv --on name -o clustered.csv
    """
    from homoglyph.linking.api import as_channel, with_clusters
    from homoglyph.linking.joining import Side
    from homoglyph.linking.settings import Settings

    _tables.check_outputs(output, [], [table, channel])
    settings = Settings(min_probability=min_probability, channel=as_channel(channel), workers=workers, model=model)
    _tables.put_table(with_clusters(Side(_tables.read_frame(table, on + block, encoding), on, block), settings), output)
