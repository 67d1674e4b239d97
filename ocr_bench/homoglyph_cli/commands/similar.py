from pathlib import Path
from typing import Any

import click

from homoglyph_cli.commands._options import OUTPUT_FILE, lang_option, model_option


@click.command("similar")
@click.argument("chars", metavar="CHAR", required=False)
@click.option("--top", type=click.IntRange(1, 2000), default=5, show_default=True, help="Look-alikes a character.")
@click.option("--rare", is_flag=True, help="Choose among all characters, not just those in ordinary use.")
@click.option("--picture", type=OUTPUT_FILE, help="Also draw them, as a PNG file.")
@click.option("--export", type=OUTPUT_FILE, help="Write every character's look-alikes as a table.")
@lang_option
@model_option
def command(chars: str | None, picture: Path | None, export: Path | None, **options: Any) -> None:
    """Show a character's look-alikes and their cosines.

    \b
    Examples:
      homoglyph similar 未
      homoglyph similar 己土力 --picture look-alikes.png
      homoglyph similar --export sets.parquet --lang ja --top 800
    """
    if bool(chars) == bool(export):
        raise click.UsageError("Give either CHAR or --export.")
    import homoglyph
    from homoglyph.outputs import Outputs
    from homoglyph.recognition.ids import plain

    if export:
        homoglyph.export_sets(export, **options)
        return
    outputs = Outputs("similar", [picture] if picture else [])
    found = {char: homoglyph.similar(char, **options) for char in "".join(plain(chars or "").split())}
    for char, others in found.items():
        for other, cosine in others:
            click.echo(f"{char}\t{other}\t{cosine:.3f}")
    if picture and found:
        from homoglyph.glyphs.pictures import draw_lookalikes

        with outputs.writing(picture) as (draft,):
            draw_lookalikes(found).save(draft, "PNG")
