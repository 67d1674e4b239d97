import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from homoglyph_cli.commands._options import (
    INPUT_FILE,
    INPUT_PATH,
    OUTPUT_FOLDER,
    encoding_option,
    lang_option,
    model_option,
)


@click.command("score")
@click.argument("truth", type=INPUT_PATH)
@click.argument("readings", metavar="READING...", nargs=-1, type=INPUT_PATH)
@click.option("--json", "print_json", is_flag=True, help="Print every figure as JSON, in place of the tables.")
@click.option("-o", "--output", type=OUTPUT_FOLDER, help="Also write report.html and scores.json here.")
@click.option("--engine", metavar="NAME[=WEIGHTS]", multiple=True, help="Read the images with this engine.")
@click.option("--images", type=INPUT_PATH, help="A folder of images, a PDF or a TIFF.  [default: those with the truth]")
@click.option("--before", type=INPUT_PATH, help="The reading that each READING corrects.")
@click.option("--flags", type=INPUT_FILE, help="A table of flags to score, with page, text and suspicion.")
@click.option("--threshold", type=float, default=0.5, show_default=True, help="The suspicion that counts as a flag.")
@click.option("--truth-column", metavar="COL", help="The truth's column in a table.")
@click.option("--reading-column", metavar="COL", multiple=True, help="A reading's column. Repeatable.")
@click.option(
    "--key",
    metavar="COL",
    help="The column that pairs rows, or TRUTH_COL=READING_COL.  [default: page, image, file, id or position]",
)
@click.option("--by-line", is_flag=True, help="Pair the lines of files, and the rows of tables, by position.")
@click.option("--line-breaks", is_flag=True, help="Count line breaks as characters.")
@lang_option
@encoding_option
@model_option
def command(print_json: bool, output: Path | None, **arguments: Any) -> None:
    """Score and compare readings.

    TRUTH and each READING are text, Markdown, a table, hOCR, ALTO, PAGE, an engine's output, or a folder of those,
    matched by file name. A missing reading counts as wholly wrong. The exit code is 1 if a folder holds a file that
    could not be read.

    \b
    Examples:
      homoglyph score truth/ paddle/ tesseract/ -o report
      homoglyph score names.csv --truth-column name --reading-column ocr
      homoglyph score lines/ --engine rapidocr --engine tesseract --lang ja
    """
    from homoglyph import compare
    from homoglyph.scoring.display import mismatches

    comparison = compare(**arguments, output=output, during_long_alignment=_dying_on_ctrl_c)
    if print_json:
        click.echo(comparison.to_json(), nl=False)
    else:
        from homoglyph_cli.printing import print_scores

        print_scores(comparison.summary)
    for sentence in mismatches(comparison.summary):
        click.echo(sentence, err=True)
    if output:
        click.echo(f"Wrote {output / 'report.html'}", err=True)
    if any(reading.score.unread for reading in comparison.readings):
        raise SystemExit(1)


@contextmanager
def _dying_on_ctrl_c() -> Iterator[None]:
    """RapidFuzz can hold the interpreter for minutes, so the system must end the process. Write nothing in here."""
    before = signal.getsignal(signal.SIGINT)
    signal.signal(signal.SIGINT, signal.SIG_DFL if before is signal.default_int_handler else before)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
