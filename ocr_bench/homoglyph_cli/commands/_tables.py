"""What the commands that turn tables into a table share."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from homoglyph.errors import HomoglyphError
from homoglyph.files import refuse_overwriting
from homoglyph_cli.commands._options import INPUT_FILE, OUTPUT_FILE

if TYPE_CHECKING:
    from homoglyph.linking.frames import Frame

output_option = click.option(
    "-o", "--output", type=OUTPUT_FILE, help="A .csv, .tsv, .xlsx, .parquet or .jsonl file.  [default: CSV on stdout]"
)
block_option = click.option("--block", multiple=True, metavar="COL", help="Only rows equal in this column. Repeatable.")
channel_option = click.option("--channel", type=INPUT_FILE, help="Use this saved channel instead of fitting one.")


def check_outputs(table: Path | None, others: Sequence[Path | None], inputs: Iterable[Path | None]) -> None:
    """Refuse, before any work, outputs that could not be written or would destroy something.

    A `table` that is named outright may be any file but an input. The library holds the `others` to its rule.
    """
    from homoglyph.formats.tables.files import check_table_path

    if table:
        check_table_path(table)
    outputs, sources = [path for path in (table, *others) if path], [path for path in inputs if path]
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise HomoglyphError("Two of the outputs are the same file.")
    refuse_overwriting(outputs, sources)


def read_frame(path: Path, columns: Sequence[str], encoding: str | None) -> "Frame":
    from homoglyph.formats.tables.files import read_table
    from homoglyph.linking.frames import Frame

    return Frame(read_table(path, encoding=encoding, columns=columns), str(path))


def put_table(table: Any, output: Path | None) -> None:
    from homoglyph.formats.tables.files import write_csv, write_table

    if output:
        write_table(table, output)
    else:
        write_csv(table, sys.stdout.buffer, byte_order_mark=not sys.stdout.isatty())
