from pathlib import Path
from typing import Any

import click

from homoglyph_cli.commands._glyph_options import ids_option, images_option
from homoglyph_cli.commands._options import (
    INPUT_PATH,
    OUTPUT_FOLDER,
    encoding_option,
    lang_option,
    model_option,
    workers_option,
)


@click.command("bench")
@click.argument("recipe_name", metavar="[RECIPE]", default="quick")
@click.option("-o", "--output", type=OUTPUT_FOLDER, help="Where to write, or to resume.  [default: bench-RECIPE]")
@click.option("--count", type=click.IntRange(min=1), help="Names a script, in place of the recipe's.")
@lang_option
@click.option("--names", multiple=True, metavar="LANG=FILE", help="Your own names: one a line, or a table. Repeatable.")
@click.option("--column", help="The column of --names tables that holds the names.")
@encoding_option
@click.option("--engine", "engines", multiple=True, help="Run only this engine now, adding it if need be. Repeatable.")
@click.option("--export-images", type=OUTPUT_FOLDER, help="Only render, and write the images here for another program.")
@click.option("--reading", "readings", multiple=True, type=INPUT_PATH, help="That program's readings. Repeatable.")
@workers_option
@click.option("--scheduler", metavar="ADDRESS", help="Render and read on this Dask cluster.")
@model_option
@images_option("For zero-shot: labelled glyphs to test on, or with the NAME train, to train on. Repeatable.")
@ids_option
def command(recipe_name: str, output: Path | None, **given: Any) -> None:
    """Render names, read them with OCR engines, then link, correct and score the readings.

    RECIPE is a TOML file, or one of quick (the default), four-scripts and paper. Writes results.json, report.html and
    the data set. A second run does only what is missing. The recipe zero-shot instead compares recognisers of unseen
    characters.

    \b
    Examples:
      homoglyph bench
      homoglyph bench --engine tesseract
      homoglyph bench --lang ja --names ja=firms.csv --column name -o firms
    """
    from homoglyph.recipes import recipe_path, task_of

    path = recipe_path(recipe_name, "bench")
    zero_shot = task_of(path, ["names", "zero-shot"]) == "zero-shot"
    for option, value in given.items():
        if value and option != "workers" and zero_shot != (option in ("images", "ids")):
            flag = next(each.opts[-1] for each in command.params if each.name == option)
            raise click.UsageError(f"{flag} does not apply to the recipe {recipe_name}.")
    output = output or Path(f"bench-{path.stem.lower()}")
    (_compare_recognisers if zero_shot else _read_names)(path, output, given)


def _compare_recognisers(path: Path, output: Path, given: dict[str, Any]) -> None:
    from homoglyph_bench.zero_shot import run_protocol
    from homoglyph_cli.printing import print_zero_shot

    results = run_protocol(path, output, ids=given["ids"], images=given["images"], workers=given["workers"])
    print_zero_shot(results)
    click.echo(f"Report: {output / 'report.html'}", err=True)


def _read_names(path: Path, output: Path, given: dict[str, Any]) -> None:
    from homoglyph_bench.benchmark import Options, export_benchmark, run_benchmark
    from homoglyph_bench.recipe import adjusted, load_recipe, name_sources, with_readers
    from homoglyph_cli.printing import print_benchmark

    engines = [name.lower() for name in given["engines"]]
    names = name_sources(given["names"], given["column"], given["encoding"])
    recipe = adjusted(load_recipe(str(path)), lang=given["lang"], count=given["count"], names=names)
    recipe = with_readers(recipe, engines, given["readings"])
    options = Options(given["workers"], given["scheduler"], engines, given["model"], given["encoding"])
    if folder := given["export_images"]:
        click.echo(f"Wrote {export_benchmark(recipe, output, folder, options):,} images to {folder}", err=True)
        return
    results = run_benchmark(recipe, output, options)
    print_benchmark(results)
    for note in (*results["notes"], f"Report: {output / 'report.html'}"):
        click.echo(note, err=True)
