"""Recipes: TOML files checked against a schema in which unknown keys are errors."""

import tomllib
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

import homoglyph_configs
from homoglyph.errors import HomoglyphError
from homoglyph.formats.text import read_text


class Section(BaseModel):
    """Base of every recipe and of each table in one."""

    model_config = ConfigDict(extra="forbid", frozen=True)


Recipe = TypeVar("Recipe", bound=Section)


def recipe_path(name: str, kind: str) -> Path:
    """The file `name`, or else the built-in recipe of that name. `kind` is "bench" or "train"."""
    if Path(name).is_file():
        return Path(name)
    built_in = {path.stem: path for path in (Path(homoglyph_configs.__file__).parent / kind).glob("*.toml")}
    if name.lower() not in built_in:
        raise HomoglyphError(f"{name} is neither a file nor a built-in recipe ({', '.join(sorted(built_in))}).")
    return built_in[name.lower()]


def read_recipe(path: Path, schema: type[Recipe]) -> Recipe:
    try:
        return schema.model_validate(tomllib.loads(read_text(path)))
    except tomllib.TOMLDecodeError as error:
        raise HomoglyphError(f"{path} is not valid TOML: {error}") from None
    except ValidationError as error:
        faults = (
            ".".join(map(str, fault["loc"]))
            + ": "
            + ("unknown key" if fault["type"] == "extra_forbidden" else fault["msg"])
            for fault in error.errors()
        )
        raise HomoglyphError(f"{path}: {'; '.join(faults)}") from None
