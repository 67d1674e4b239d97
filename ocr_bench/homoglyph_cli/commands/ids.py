from pathlib import Path
from typing import Any

import click

from homoglyph_cli.commands._glyph_options import ids_option
from homoglyph_cli.commands._options import encoding_option, lang_option


@click.command("ids")
@click.argument("query")
@click.option("--containing", is_flag=True, help="QUERY lists components: find the characters that have them all.")
@click.option(
    "--fineness",
    type=click.Choice(["written", "coarse", "fine", "strokes"], case_sensitive=False),
    default="coarse",
    show_default=True,
    help="How far to split characters.",
)
@ids_option
@lang_option
@encoding_option
def command(query: str, ids: Path | None, encoding: str | None, **options: Any) -> None:
    """Describe characters by their parts, or find them by their parts.

    Prints each character and its Ideographic Description Sequence, with a tab between.

    \b
    Examples:
      homoglyph ids 森
      homoglyph ids ⿱木⿰木木
      homoglyph ids --containing 木日月
    """
    from homoglyph import describe, load_ids

    trees = describe(query, load_ids(ids, encoding=encoding), **options)
    for tree in trees:
        click.echo(f"{tree.name}\t{tree}")
    if not trees:
        click.echo("No character in the table fits.", err=True)
