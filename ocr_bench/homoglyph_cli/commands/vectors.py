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
    from homoglyph.errors import HomoglyphError
    from homoglyph.files import refuse_overwriting, settled
    from homoglyph.glyphs.encoder import encoder_digest
    from homoglyph.glyphs.fonts import faces_in
    from homoglyph.glyphs.prototypes import with_characters
    from homoglyph.glyphs.space import ENCODER_FILE, MODEL_FILES, SHIPPED, VECTORS_FILE, load_space, save_model
    from homoglyph.outputs import Outputs, Signature
    from homoglyph.text.scripts import code_points

    refuse_overwriting(output, [model or SHIPPED])
    faces, space = [face for font in fonts for face in faces_in(font)], load_space(model)
    encoder, table = settled(output / ENCODER_FILE), settled(output / VECTORS_FILE)
    if encoder.is_file() and encoder_digest(encoder) != space.digest:
        raise HomoglyphError(f"{output} holds another encoder. Choose another folder.")
    outputs = Outputs("vectors", [output / name for name in MODEL_FILES], fonts, Signature(table, b"version.npy"))
    kept = load_space(table.parent) if table.is_file() else None
    grown = with_characters(space, faces, code_points("".join(chars.split())) if chars else None, kept)
    save_model(grown, output, outputs)
    new = len(grown.codes) - len((kept or space).codes)
    click.echo(f"{output} holds {len(grown.codes):,} characters, {new:,} of them new.")
