from pathlib import Path
from typing import Any

import click

from homoglyph_cli.commands import _linking, _tables
from homoglyph_cli.commands._options import INPUT_FILE, OUTPUT_FILE, encoding_option, model_option, workers_option


@click.command("link")
@click.argument("left", type=INPUT_FILE)
@click.argument("right", type=INPUT_FILE)
@click.option("--on", multiple=True, metavar="COL", help="A column to compare, in both tables. Repeatable.")
@click.option("--left-on", multiple=True, metavar="COL", help="With --right-on, where the headings differ.")
@click.option("--right-on", multiple=True, metavar="COL")
@_linking.kind_option
@_tables.block_option
@click.option("--left-block", multiple=True, metavar="COL", help="With --right-block, where the headings differ.")
@click.option("--right-block", multiple=True, metavar="COL")
@_tables.output_option
@click.option("--method", default="calibrated", show_default=True, help="See above.")
@click.option("--top", type=int, default=1, show_default=True, help="Links a left row, at most.")
@click.option("--one-to-one", is_flag=True, help="Use each right row once at most.")
@click.option("--min-probability", type=float, help="Leave a less likely row unmatched.  [default: 0.5]")
@click.option("--max-distance", type=float, help="Drop links that are farther.")
@click.option("--substitution", type=float, default=1.0, help="Weight of the glyph cost, for --method homoglyph.")
@click.option("--insertion", type=float, default=1.0, help="Cost of a character that only the right name has.")
@click.option("--deletion", type=float, default=1.0, help="Cost of a character that only the left name has.")
@_linking.costs_option
@click.option("--explain", is_flag=True, help="Add a column: what each column and each changed character counted for.")
@click.option("--report", type=OUTPUT_FILE, help="Also write an HTML report.")
@click.option("--truth", metavar="COL", help="Measure against this id in both tables, or true name in the left.")
@_tables.channel_option
@click.option("--save-channel", type=OUTPUT_FILE, help="Save the fitted channel as JSON.")
@encoding_option
@model_option
@workers_option
def command(
    left: Path, right: Path, output: Path | None, report: Path | None, save_channel: Path | None, **given: Any
) -> None:
    """Link two tables of OCR'd names.

    Every row of LEFT is kept, in order, beside the row of RIGHT that names the same thing, if there is one.

    Methods: calibrated (fitted to your tables, with probabilities), homoglyph (the published distance), levenshtein,
    jamo, jaro-winkler, simstring-cosine, simstring-dice, simstring-jaccard, fuzzychinese-char, fuzzychinese-stroke.

    \b
    Example:
      homoglyph link ocr.csv registry.xlsx --on name -o linked.csv
    """
    from homoglyph.linking.accuracy import accuracy
    from homoglyph.linking.api import join_and_record
    from homoglyph.linking.calibrated.channel import as_channel
    from homoglyph.linking.joining import Side, kinds_of, linked_table, paired_columns
    from homoglyph.linking.settings import Settings
    from homoglyph.matching.costs import Weights

    _tables.check_outputs(output, [report, save_channel], [left, right, given["channel"], given["costs"]])
    ons, blocks = (
        paired_columns(kind, given[kind], given[f"left_{kind}"], given[f"right_{kind}"]) for kind in ("on", "block")
    )
    here, there = (
        Side(_tables.read_frame(path, on + block, given["encoding"]), on, block)
        for path, on, block in zip((left, right), ons, blocks, strict=True)
    )
    settings = Settings(
        kinds=kinds_of(given["kinds"], here, there),
        costs=_linking.read_costs(given["costs"], given["encoding"]),
        method=given["method"].lower(),
        weights=Weights(given["substitution"], given["insertion"], given["deletion"]),
        channel=as_channel(given["channel"]),
        **{name: given[name] for name in ("top", "one_to_one", "min_probability", "max_distance", "workers", "model")},
    )
    joined = join_and_record(here, there, settings, save_channel=save_channel, report=report, truth=given["truth"])
    _tables.put_table(linked_table(joined, explain=given["explain"]), output)
    click.echo(f"Linked {(joined.links >= 0).any(axis=1).sum():,} of {len(here.frame):,} rows.", err=True)
    if given["truth"]:
        click.echo(accuracy(joined, given["truth"]), err=True)
