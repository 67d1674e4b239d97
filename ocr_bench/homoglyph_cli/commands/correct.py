from pathlib import Path

import click

from homoglyph_cli.commands import _linking, _tables
from homoglyph_cli.commands._options import INPUT_FILE, encoding_option, model_option, workers_option


@click.command("correct")
@click.argument("table", type=INPUT_FILE)
@click.argument("words", type=INPUT_FILE)
@click.option("--on", required=True, metavar="COL", help="The column of readings.")
@click.option("--words-on", metavar="COL", help="The column of WORDS, if it is a table.  [default: as --on]")
@_tables.output_option
@click.option("--min-probability", type=float, default=0.9, show_default=True, help="Change a reading only if so sure.")
@_linking.costs_option
@_tables.channel_option
@encoding_option
@model_option
@workers_option
def command(
    table: Path,
    words: Path,
    on: str,
    words_on: str | None,
    output: Path | None,
    min_probability: float,
    costs: Path | None,
    channel: Path | None,
    encoding: str | None,
    model: Path | None,
    workers: int | None,
) -> None:
    """Snap readings to a word list where that is safe.

    WORDS is a table, or a .txt file with a word a line. Adds a column, COL_corrected.

    \b
    Example:
      homoglyph correct ocr.csv gazetteer.txt --on place -o corrected.csv
    """
    from homoglyph.linking.correction import correct
    from homoglyph.linking.frames import arrow_array
    from homoglyph.linking.joining import Side, records_of, with_columns

    _tables.check_outputs(output, [], [table, words, channel, costs])
    sides = [
        Side(_tables.read_frame(path, [name], encoding), [name], [])
        for path, name in ((table, on), (words, words_on or on))
    ]
    readings, listed = (records.columns[0] for records in records_of(*sides))
    own = _linking.read_costs(costs, encoding)
    fixed = correct(
        readings, listed, min_probability=min_probability, costs=own, channel=channel, workers=workers, model=model
    )
    added = {f"{sides[0].frame.find(on)}_corrected": arrow_array(fixed)}
    _tables.put_table(with_columns(sides[0].frame, added), output)
    click.echo(f"Changed {sum(map(str.__ne__, readings, fixed)):,} of {len(fixed):,} readings.", err=True)
