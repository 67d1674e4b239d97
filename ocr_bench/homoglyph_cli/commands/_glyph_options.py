"""Options of the commands that work on descriptions and on labelled glyphs."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from homoglyph_cli.commands._options import INPUT_FILE, INPUT_PATH

ids_option = click.option(
    "--ids", type=INPUT_FILE, help="A table of descriptions.  [default: the one from `homoglyph data ids`]"
)


def _by_name(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, list[Path]]:
    named: dict[str, list[Path]] = {}
    for text in given:
        if not (parts := re.fullmatch(r"(\w[\w-]*)=(.+)", text)):
            raise click.BadParameter(f"{text!r} is not NAME=PATH, as in train=HWDB1.1/")
        named.setdefault(parts[1].lower(), []).append(INPUT_PATH.convert(parts[2], option, context).resolve())
    return named


def images_option(purpose: str) -> Callable[[Any], Any]:
    return click.option("--images", multiple=True, metavar="NAME=PATH", callback=_by_name, help=purpose)
