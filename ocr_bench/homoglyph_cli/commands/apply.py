"""`homoglyph apply`."""

from pathlib import Path
from typing import Any

import click

from homoglyph_cli.commands import _options


@click.command("apply", short_help="Write the corrected reading of a flagged book.")
@click.argument("folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--decisions", type=_options.INPUT_FILE, help="The file exported from report.html.")
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    required=True,
    help="A file, whose suffix chooses the format; or a folder, for a file a page.",
)
@click.option(
    "--format",
    type=click.Choice(["text", "table", "hocr", "alto", "page"], case_sensitive=False),
    help="Where the name does not say.  [default for a folder: the reading's own]",
)
@click.option("--reviewed-only", is_flag=True, help="Make only the reviewer's changes, none of the automatic ones.")
def command(folder: Path, output: Path, **options: Any) -> None:
    """Write the corrected reading of the book that `homoglyph flag` wrote to DIR.

    The safe corrections are made, and a reviewer's decisions overrule and add to them. In the reading's own format,
    all else in its files is kept. Each change is logged beside the output. The original is never touched.

    \b
    Examples:
      homoglyph apply flagged -o book.txt
      homoglyph apply flagged --decisions decisions.json -o corrected-alto --format alto
    """
    from homoglyph import apply

    applied = apply(folder, output, **options)
    count, reviewed = len(applied.changes), sum(change.by == "reviewer" for change in applied.changes)
    click.echo(f"Wrote {output} with {count:,} changes, {reviewed:,} of them the reviewer's. Log: {applied.log}")
