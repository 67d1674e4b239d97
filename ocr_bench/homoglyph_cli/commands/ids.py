from pathlib import Path
from typing import TYPE_CHECKING

import click

from homoglyph_cli.commands._glyph_options import ids_option
from homoglyph_cli.commands._options import encoding_option, lang_option

if TYPE_CHECKING:
    from homoglyph.recognition.ids_table import Fineness
    from homoglyph.text.scripts import Lang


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
def command(
    query: str, containing: bool, fineness: "Fineness", ids: Path | None, lang: "Lang | None", encoding: str | None
) -> None:
    """Describe characters by their parts, or find them by their parts.

    Prints each character and its Ideographic Description Sequence, with a tab between.

    \b
    Examples:
      homoglyph ids 森
      homoglyph ids ⿱木⿰木木
      homoglyph ids --containing 木日月
    """
    from homoglyph.errors import HomoglyphError
    from homoglyph.recognition.ids import is_description, pieces, plain
    from homoglyph.recognition.ids_table import load_ids
    from homoglyph.recognition.lookup import look_up

    table, lang = load_ids(ids, encoding=encoding), lang or "zhs"
    chars = look_up(query, table, lang=lang) if containing or is_description(query) else list(pieces(plain(query)))
    if unknown := [char for char in chars if char not in table.forms]:
        raise HomoglyphError(f"{table.source} does not describe {''.join(unknown)}.")
    for char in chars:
        click.echo(f"{char}\t{table.tree(char, fineness, lang)}")
    if not chars:
        click.echo("No character in the table fits.", err=True)
