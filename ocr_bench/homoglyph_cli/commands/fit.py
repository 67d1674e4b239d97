from pathlib import Path

import click

from homoglyph_cli.commands import _tables
from homoglyph_cli.commands._options import INPUT_FILE, OUTPUT_FILE, encoding_option, model_option, workers_option


@click.command("fit")
@click.argument("pairs", type=INPUT_FILE)
@click.option("--left-on", required=True, metavar="COL", help="The column of readings.")
@click.option("--right-on", required=True, metavar="COL", help="The column of the names that they belong to.")
@click.option("-o", "--output", type=OUTPUT_FILE, required=True, help="The channel, as JSON.")
@encoding_option
@model_option
@workers_option
def command(
    pairs: Path,
    left_on: str,
    right_on: str,
    output: Path,
    encoding: str | None,
    model: Path | None,
    workers: int | None,
) -> None:
    """Learn an engine's errors from labelled pairs.

    Give the result to link, dedupe or correct as --channel.

    \b
    Example:
      homoglyph fit checked.csv --left-on reading --right-on name -o channel.json
    """
    from homoglyph.linking.calibrated.api import fit_channel
    from homoglyph.linking.calibrated.channel import channel_output, save_channel
    from homoglyph.linking.joining import Side, records_of

    _tables.check_outputs(None, [output], [pairs])
    channel_output(output)
    side = Side(_tables.read_frame(pairs, [left_on, right_on], encoding), [left_on, right_on], [])
    readings, keys = records_of(side)[0].columns
    save_channel(fit_channel(readings, keys, workers=workers, model=model), output)
