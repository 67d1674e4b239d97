"""`homoglyph find`."""

from pathlib import Path
from typing import Any

import click

from homoglyph_cli.commands import _options


@click.command("find", short_help="Search a flagged book for a character's shape.")
@click.argument("folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("query")
@click.option("--top", type=click.IntRange(min=1), default=20, show_default=True, help="Glyphs to list.")
@click.option("--picture", type=_options.OUTPUT_FILE, help="Also draw them, as a PNG file.")
@click.option("-o", "--output", type=_options.OUTPUT_FILE, help="Write them as a table instead of printing them.")
@_options.model_option
def command(folder: Path, query: str, output: Path | None, **options: Any) -> None:
    """List the glyphs most like QUERY in the book that `homoglyph flag` wrote to DIR, whatever they were read as.

    QUERY is one character, or an IDS description of one that no font draws. Prints each glyph's page, line, box,
    reading and cosine, with tabs between.

    \b
    Examples:
      homoglyph find flagged 舍
      homoglyph find flagged ⿰木⿱日月 --top 50 --picture found.png -o found.csv
    """
    from homoglyph import find

    found = find(folder, query, output=output, **options)
    for glyph in [] if output else found.to_pylist():
        click.echo("{page}\t{line}\t{x0},{y0},{x1},{y1}\t{text}\t{cosine:.3f}".format_map(glyph))
