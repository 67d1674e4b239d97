from pathlib import Path
from typing import Any

import click

from homoglyph_bench.commands._options import (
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
def command(recipe_name: str, output: Path | None, export_images: Path | None, **given: Any) -> None:
    """Render names, read them with OCR engines, then link, correct and score the readings.

    RECIPE is a TOML file, or one of quick (the default), four-scripts and paper. Writes results.json, report.html and
    the data set. A second run does only what is missing.

    \b
    Examples:
      homoglyph bench
      homoglyph bench --engine tesseract
      homoglyph bench --lang ja --names ja=firms.csv --column name -o firms
    """
    from rich.console import Console

    from homoglyph_bench.benchmark import Options, export_benchmark, run_benchmark
    from homoglyph_bench.recipe import adjusted, load_recipe, name_sources, with_readers
    from homoglyph_bench.report import summary_tables

    engines = [name.lower() for name in given["engines"]]
    names = name_sources(given["names"], given["column"], given["encoding"])
    recipe = adjusted(load_recipe(recipe_name), lang=given["lang"], count=given["count"], names=names)
    recipe = with_readers(recipe, engines, given["readings"])
    output = output or Path(f"bench-{Path(recipe_name).stem.lower()}")
    options = Options(given["workers"], given["scheduler"], engines, given["model"], given["encoding"])
    if export_images:
        click.echo(
            f"Wrote {export_benchmark(recipe, output, export_images, options):,} images to {export_images}", err=True
        )
        return
    results = run_benchmark(recipe, output, options)
    console = Console(markup=False, highlight=False)
    if not console.is_terminal:
        console.width = 240
    for table in summary_tables(results):
        console.print(table)
    for note in results["notes"]:
        click.echo(note, err=True)
    click.echo(f"Report: {output / 'report.html'}", err=True)
