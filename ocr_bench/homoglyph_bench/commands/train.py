import json
from pathlib import Path

import click

from homoglyph_bench.commands._options import OUTPUT_FOLDER, workers_option


@click.command("train")
@click.argument("recipe")
@click.option("-o", "--output", type=OUTPUT_FOLDER, help="The run's folder.  [default: runs/RECIPE]")
@click.option("--stop-at", type=click.IntRange(min=1), metavar="STEP", help="Stop there; a later call goes on.")
@workers_option
def command(recipe: str, output: Path | None, stop_at: int | None, workers: int | None) -> None:
    """Train a glyph encoder on fonts.

    RECIPE is a TOML file or a built-in name: tiny, shipped, paper-small, paper-ja, paper-zhs, paper-zht or paper-ko.
    An interrupted run goes on from its last checkpoint. The finished folder is a --model for other commands.

    \b
    Example:
      homoglyph train tiny -o my-model
    """
    from homoglyph.errors import require_extra
    from homoglyph.recipes import read_recipe, recipe_path
    from homoglyph_synth.train.recipe import EncoderRecipe

    path = recipe_path(recipe, "train")
    settings = read_recipe(path, EncoderRecipe)
    require_extra("train", "torch", "torchvision", "timm", "onnx", "onnxscript")
    from homoglyph_synth.train.run import train_encoder

    summary = train_encoder(settings, output or Path("runs") / path.stem, stop_at=stop_at, workers=workers)
    click.echo(json.dumps(summary, indent=2))
