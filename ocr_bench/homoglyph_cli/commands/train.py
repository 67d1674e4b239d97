import json
from pathlib import Path

import click

from homoglyph_cli.commands._glyph_options import ids_option, images_option
from homoglyph_cli.commands._options import OUTPUT_FOLDER, model_option, workers_option


@click.command("train")
@click.argument("recipe")
@click.option("-o", "--output", type=OUTPUT_FOLDER, help="The run's folder.  [default: runs/RECIPE]")
@click.option("--stop-at", type=click.IntRange(min=1), metavar="STEP", help="Stop there; a later call goes on.")
@images_option("Labelled glyphs to train on: for ancient, NAME is their period. Repeatable.")
@ids_option
@model_option
@workers_option
def command(
    recipe: str,
    output: Path | None,
    stop_at: int | None,
    images: dict[str, list[Path]],
    ids: Path | None,
    model: Path | None,
    workers: int | None,
) -> None:
    """Train a glyph encoder, or a recogniser of unseen characters.

    RECIPE is a TOML file or a built-in name. Glyph encoders: tiny, shipped, paper-small, paper-ja, paper-zhs,
    paper-zht, paper-ko and ancient; the finished folder is a --model for other commands. From descriptions: zero-shot
    and descriptions. An interrupted run goes on from its last checkpoint.

    \b
    Examples:
      homoglyph train tiny -o my-model
      homoglyph train ancient --images seal=seal/ --images oracle=oracle/
    """
    from homoglyph.errors import require_extra
    from homoglyph.recipes import recipe_path
    from homoglyph_synth.train.tasks import load_training

    path = recipe_path(recipe, "train")
    settings = load_training(path, ids=ids, model=model, images=images)
    require_extra("train")
    from homoglyph_synth.train.run import train

    summary = train(settings, output or Path("runs") / path.stem, stop_at=stop_at, workers=workers)
    click.echo(json.dumps(summary, indent=2))
