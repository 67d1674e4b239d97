"""Recipes: TOML files checked against a schema in which unknown keys are errors."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, field_validator

import homoglyph_configs
from homoglyph.errors import HomoglyphError, require_version
from homoglyph.formats.tables.headers import plain_name
from homoglyph.formats.text import read_text, split_lines

VERSION = 1


class Section(BaseModel):
    """Base of every recipe and of each table in one."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    @field_validator("*", mode="before")
    @classmethod
    def _spell_choices_as_listed(cls, value: Any, info: ValidationInfo) -> Any:
        """Forgive the case and width of a value, or of a table's key, that is one of a fixed few."""
        choices = {str(choice): choice for choice in _choices(cls.model_fields[str(info.field_name)].annotation)}

        def listed(typed: Any) -> Any:
            return choices.get(plain_name(typed), typed) if isinstance(typed, str) else typed

        if isinstance(value, dict):  # a key that stands in two spellings keeps its wrong one, and so is refused
            return {key if listed(key) in value else listed(key): each for key, each in value.items()}
        return list(map(listed, value)) if isinstance(value, list) else listed(value)


def _choices(annotation: Any) -> Iterator[Any]:
    for argument in get_args(annotation):
        yield from [argument] if get_origin(annotation) is Literal else _choices(argument)


Recipe = TypeVar("Recipe", bound=Section)


def recipe_path(name: str, kind: str) -> Path:
    """The file `name`, or else the built-in recipe of that name. `kind` is "bench" or "train"."""
    if Path(name).is_file():
        return Path(name)
    built_in = {path.stem: path for path in (Path(homoglyph_configs.__file__).parent / kind).glob("*.toml")}
    if name.lower() not in built_in:
        raise HomoglyphError(f"{name} is neither a file nor a built-in recipe ({', '.join(sorted(built_in))}).")
    return built_in[name.lower()]


def read_toml(path: Path) -> dict[str, Any]:
    lines = split_lines(read_text(path))
    if not any(map(str.strip, lines)):
        raise HomoglyphError(f"{path} is empty.")
    try:
        return tomllib.loads("\n".join(lines))
    except tomllib.TOMLDecodeError as error:
        # Quoted, the line shows what an editor does not: a full-width or no-break space.
        number = re.search(r"at line (\d+)", str(error))
        shown = f": {lines[int(number[1]) - 1][:100]!r}" if number else ""
        raise HomoglyphError(f"{path} is not valid TOML: {error}{shown}") from None
    except (RecursionError, ValueError):
        raise HomoglyphError(f"{path} is nested too deeply, or holds a number too long.") from None


def task_of(path: Path, tasks: Sequence[str]) -> str:
    """Which of `tasks` the recipe is for: the first, unless it says."""
    task = plain_name(str(read_toml(path).get("task", tasks[0])))
    if task not in tasks:
        raise HomoglyphError(f"{path}: task must be one of {', '.join(tasks)}, not {task!r}.")
    return task


def read_recipe(path: Path, schema: type[Recipe]) -> Recipe:
    values = read_toml(path)
    require_version(path, values.get("version", VERSION), VERSION)
    try:
        return schema.model_validate(values)
    except ValidationError as error:
        faults = (
            ".".join(map(str, fault["loc"]))
            + ": "
            + ("unknown key" if fault["type"] == "extra_forbidden" else fault["msg"])
            for fault in error.errors()
        )
        raise HomoglyphError(f"{path}: {'; '.join(faults)}") from None
