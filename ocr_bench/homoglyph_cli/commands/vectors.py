from pathlib import Path

import click

from homoglyph_cli.commands._options import INPUT_PATH, OUTPUT_FOLDER, model_option


@click.command("vectors")
@click.argument("fonts", metavar="FONT...", nargs=-1, required=True, type=INPUT_PATH)
@click.option("-o", "--output", type=OUTPUT_FOLDER, required=True, help="The new model's folder.")
@click.option("--chars", help="Draw just these, replacing their vectors.  [default: all that the table lacks]")
@model_option
def command(fonts: tuple[Path, ...], output: Path, chars: str | None, model: Path | None) -> None:
    """Add characters, or a whole script, from your own fonts.

    FONT is a font file or a folder of them. Give the new folder to other commands as --model. A second run into
    the same folder adds to it.

    \b
    Example:
      homoglyph vectors NotoSansYi-Regular.ttf -o with-yi
    """
    from homoglyph import add_characters

    space, new = add_characters(fonts, output, chars=chars, model=model)
    click.echo(f"{output} holds {len(space.codes):,} characters, {new:,} of them new.")
