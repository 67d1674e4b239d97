"""`homoglyph flag`."""

from pathlib import Path
from typing import Any

import click

from homoglyph_cli.commands import _options

_PROBLEMS_SHOWN = 20


@click.command("flag", short_help="Find likely misreadings in a book.")
@click.argument("pages", type=_options.INPUT_PATH)
@click.argument("more", nargs=-1, metavar="")
@click.option(
    "--reading",
    "readings",
    type=_options.INPUT_PATH,
    multiple=True,
    metavar="PATH...",
    help="hOCR, ALTO, PAGE, an engine's JSON or a table: a file or a folder. "
    "The first is judged, and others are set beside it.",
)
@click.option(
    "--engine", "engines", multiple=True, metavar="NAME...", help="Read the pages now. A stopped run goes on."
)
@click.option("-o", "--output", type=_options.OUTPUT_FOLDER, required=True, help="The folder to write.")
@_options.lang_option
@click.option("--weights", type=_options.INPUT_PATH, help="A folder with the engine's own models.")
@click.option("--change-conventions", is_flag=True, help="Also correct variant forms to the form that is printed.")
@click.option(
    "--method",
    type=click.Choice(["evidence", "vote"]),
    default="evidence",
    show_default=True,
    help="vote is the baseline: the neighbours' readings alone.",
)
@click.option("--graph", is_flag=True, help="Also write each glyph's nearest neighbours, as graph.parquet.")
@_options.encoding_option
@_options.model_option
@_options.workers_option
def command(
    pages: Path,
    more: tuple[str, ...],
    readings: tuple[Path, ...],
    engines: tuple[str, ...],
    output: Path,
    **options: Any,
) -> None:
    """Find likely misreadings in a book, with no transcription.

    PAGES is a folder of images, a PDF or a multi-page TIFF. Open report.html in the output folder to review the
    findings. The exit code is 1 if some pages could not be checked; the rest are still done.

    \b
    Examples:
      homoglyph flag scans/ --engine rapidocr -o flagged
      homoglyph flag book.pdf --reading hocr/ alto/ -o flagged
    """
    if more and bool(readings) == bool(engines):
        raise click.UsageError(f"Put --reading or --engine before {more[0]}.")
    from homoglyph import flag

    paths = [*readings, *map(Path, more)] if readings else []
    flagged = flag(pages, paths, output=output, engine=engines and engines + more, **options)
    summary = flagged.summary
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in summary["kinds"].items() if kind != "ok")
    click.echo(f"{summary['characters']:,} characters on {summary['pages']:,} pages: {kinds}.")
    click.echo(
        f"{summary['corrections']:,} corrected. Review {summary['findings']:,} findings in {output / 'report.html'}"
    )
    for page, message in flagged.problems[:_PROBLEMS_SHOWN]:
        click.echo(f"Page {page}: {message}", err=True)
    if len(flagged.problems) > _PROBLEMS_SHOWN:
        click.echo(f"{len(flagged.problems) - _PROBLEMS_SHOWN:,} more are named in {output / 'summary.json'}", err=True)
    if flagged.problems:
        raise SystemExit(1)
