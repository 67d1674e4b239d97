from pathlib import Path

import click

from homoglyph_bench.commands._options import INPUT_PATH, OUTPUT_FOLDER, model_option


@click.command("vectors")
@click.argument("fonts", metavar="FONT...", nargs=-1, required=True, type=INPUT_PATH)
@click.option("-o", "--output", type=OUTPUT_FOLDER, required=True, help="The new model's folder.")
@click.option("--chars", help="Draw just these, replacing their vectors.  [default: all that the table lacks]")
@model_option
def command(fonts: tuple[Path, ...], output: Path, chars: str | None, model: Path | None) -> None:
    """Add characters, or a whole script, from your own fonts.

    FONT is a font file or a folder of them. Give the new folder to other commands as --model.

    \b
    Example:
      homoglyph vectors NotoSansYi-Regular.ttf -o with-yi
    """
    from homoglyph.files import refuse_overwriting
    from homoglyph.glyphs.fonts import faces_in
    from homoglyph.glyphs.prototypes import with_characters
    from homoglyph.glyphs.space import SHIPPED, load_space, save_model
    from homoglyph.text.scripts import code_points

    refuse_overwriting(output, [model or SHIPPED])
    faces, space = [face for font in fonts for face in faces_in(font)], load_space(model)
    grown = with_characters(space, faces, code_points("".join(chars.split())) if chars else None)
    save_model(grown, output)
    click.echo(f"{output} holds {len(grown.codes):,} characters, {len(grown.codes) - len(space.codes):,} of them new.")
