"""Options and argument types that several commands share."""

from pathlib import Path

import click

INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
INPUT_PATH = click.Path(exists=True, path_type=Path)
OUTPUT_FILE = click.Path(dir_okay=False, path_type=Path)
OUTPUT_FOLDER = click.Path(file_okay=False, path_type=Path)

lang_option = click.option(
    "--lang",
    type=click.Choice(["zhs", "zht", "ja", "ko"], case_sensitive=False),
    help="Simplified or Traditional Chinese, Japanese or Korean.",
)
model_option = click.option(
    "--model",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder with your own glyph vectors, and your own encoder if you trained one.",
)
workers_option = click.option("--workers", type=click.IntRange(min=1), help="Cores to use.  [default: all]")
encoding_option = click.option("--encoding", help="For inputs that are not UTF-8, such as GBK.  [default: detected]")
