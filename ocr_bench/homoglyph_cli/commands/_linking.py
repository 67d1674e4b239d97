"""Options that the linking commands share."""

from pathlib import Path

import click

from homoglyph_cli.commands._options import INPUT_FILE


def _kinds(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if any("=" not in each for each in given):
        raise click.BadParameter("Write it as COL=KIND, as in founded=year.")
    return {column: kind for column, _, kind in (each.rpartition("=") for each in given)}


kind_option = click.option(
    "--kind",
    "kinds",
    multiple=True,
    metavar="COL=KIND",
    callback=_kinds,
    help="Compare a column as a name, address, year, date, amount or category. Repeatable.  [default: by its cells]",
)
costs_option = click.option(
    "--costs", type=INPUT_FILE, help="Your own costs for pairs of characters: a table with the columns a, b and cost."
)


def read_costs(path: Path | None, encoding: str | None) -> dict[tuple[str, str], float] | None:
    from homoglyph.linking.own_costs import read_costs

    return None if path is None else read_costs(path, encoding=encoding)
