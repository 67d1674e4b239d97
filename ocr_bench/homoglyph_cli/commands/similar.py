from pathlib import Path
from typing import TYPE_CHECKING

import click

from homoglyph_cli.commands._options import OUTPUT_FILE, lang_option, model_option

if TYPE_CHECKING:
    from homoglyph.text.scripts import Lang


@click.command("similar")
@click.argument("chars", metavar="CHAR", required=False)
@click.option("--top", type=click.IntRange(1, 2000), default=5, show_default=True, help="Look-alikes a character.")
@click.option("--rare", is_flag=True, help="Choose among all characters, not just those in ordinary use.")
@click.option("--picture", type=OUTPUT_FILE, help="Also draw them, as a PNG file.")
@click.option("--export", type=OUTPUT_FILE, help="Write every character's look-alikes as a table.")
@lang_option
@model_option
def command(
    chars: str | None,
    top: int,
    rare: bool,
    picture: Path | None,
    export: Path | None,
    lang: "Lang | None",
    model: Path | None,
) -> None:
    """Show a character's look-alikes and their cosines.

    \b
    Examples:
      homoglyph similar 未
      homoglyph similar 己土力 --picture look-alikes.png
      homoglyph similar --export sets.parquet --lang ja --top 800
    """
    if bool(chars) == bool(export):
        raise click.UsageError("Give either CHAR or --export.")
    if export:
        from homoglyph.glyphs.sets import export_sets

        export_sets(export, top=top, rare=rare, lang=lang, model=model)
        return
    import unicodedata

    from homoglyph.glyphs.neighbours import similar
    from homoglyph.outputs import Outputs
    from homoglyph.text.variants import without_selectors

    outputs = Outputs("similar", [picture] if picture else [])
    asked = "".join(without_selectors(unicodedata.normalize("NFC", chars or "")).split())
    found = {char: similar(char, top=top, rare=rare, lang=lang, model=model) for char in asked}
    for char, others in found.items():
        for other, cosine in others:
            click.echo(f"{char}\t{other}\t{cosine:.3f}")
    if picture and found:
        from homoglyph.glyphs.fonts import find_faces
        from homoglyph.glyphs.pictures import contact_sheet, glyph_cell

        faces = find_faces()
        rows = [[glyph_cell(*cell, faces) for cell in [(char, None), *others]] for char, others in found.items()]
        with outputs.writing(picture) as (draft,):
            contact_sheet(rows).save(draft, "PNG")
