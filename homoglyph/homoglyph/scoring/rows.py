"""A table with a text a row: which column holds the texts, and which could name them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any, Literal

from homoglyph.errors import HomoglyphError
from homoglyph.files import legible
from homoglyph.formats.suffixes import IMAGE_SUFFIXES
from homoglyph.formats.tables.headers import find_column, names_found, plain_name

Role = Literal["truth", "reading"]
Groups = dict[str, list[list[int]]]  # for each name, the rows that make each line of its text
TEXT_COLUMNS = {
    "truth": ("truth", "ground_truth", "gt", "reference", "text", "label"),
    "reading": ("reading", "ocr", "prediction", "hypothesis", "text"),
}
KEY_COLUMNS = ("page", "image", "file", "filename", "id")
_LIKE_A_KEY = re.compile(r"(.*[_-])?((image|img|file|page)[_-]?(name|path|id|no|number)?|path|key|u?u?id)")
_LIKE_A_HEADING = re.compile(
    r"(\w+[ _-])?(name|text|label|truth|gt|ocr|reading|prediction|transcription|result|output)s?|ocr[ _-]\w+|"
    r"名前|氏名|会社名|正解|テキスト|名称|名稱|姓名|文本|이름|성명|텍스트",
    re.ASCII | re.IGNORECASE,
)


@dataclass(frozen=True)
class Rows:
    """`columns` are those beside the texts; `keys` those of them that name the rows, likeliest first."""

    path: Path
    texts: list[str]
    columns: dict[str, list[str]]
    keys: tuple[str, ...]
    filled: list[bool]

    def groups(self, key: str) -> Groups:
        lines = next((cells for name, cells in self.columns.items() if plain_name(name) == "line"), None)
        return group_rows(self.columns[key], lines if _is_page(key) else None)


def _is_page(key: str) -> bool:
    """Whether rows may share this key, as the lines of one page."""
    return plain_name(key) == "page"


def group_rows(names: Sequence[str], lines: Sequence[str] | None) -> Groups:
    """Rows without a name are left out. Without `lines`, each row is one."""
    found: Groups = {}
    for (name, _), rows in groupby(range(len(names)), lambda row: (names[row], lines[row] if lines else row)):
        if name:
            found.setdefault(name, []).append(list(rows))
    return found


def grouped_texts(groups: Groups, texts: Sequence[str]) -> dict[str, str]:
    return {name: "\n".join("".join(texts[row] for row in line) for line in lines) for name, lines in groups.items()}


def item_names(typed: Iterable[str]) -> list[str]:
    """Files' or rows' names, without an image's suffix, and without its folders unless they tell two apart."""
    names = [unicodedata.normalize("NFC", legible(name).strip()) for name in typed]
    paths = {name: name[: name.rfind(".")].replace("\\", "/") for name in set(names) if _is_image(name)}
    bare = {name: path.rpartition("/")[2] for name, path in paths.items()}
    shortest = bare if len(set(bare.values())) == len(set(paths.values())) else paths
    return [shortest.get(name, name) for name in names]


def _is_image(name: str) -> bool:
    return name[name.rfind(".") :].lower() in IMAGE_SUFFIXES


def read_rows(path: Path, role: Role, column: str | None, key: str | None, encoding: str | None) -> Rows:
    """`key` is the column that names the rows; None looks for one, and "" is none."""
    from homoglyph.formats.tables.files import read_table, text_column  # pyarrow is slow to import

    wanted = (column,) if column else TEXT_COLUMNS[role]
    table = read_table(
        path, encoding=encoding, columns=[*wanted, *([key] if key else KEY_COLUMNS)], keep_empty_rows=True
    )
    names = table.column_names
    chosen = column or next((name for name in wanted if names_found(names, [name])), None)
    chosen = chosen and find_column(names, chosen, path)
    typed = {field.name: text_column(table, field.name, path) for field in table.schema if not _is_blob(field.type)}
    filled = [any(map(str.strip, row)) for row in zip(*typed.values(), strict=True)]
    columns = {name: item_names(cells) for name, cells in typed.items() if name != chosen}
    if key is None:
        keys = _likely_keys({name: typed[name] for name in columns}, filled)
    else:
        keys = [find_column(list(columns), key, path)] if key else []
    chosen = chosen or _only_column(names, keys[:1], role, path)
    texts = text_column(table, chosen, path)
    columns.pop(chosen, None)
    keys = [name for name in keys if name != chosen]
    if keys and (fault := _key_fault(keys[0], columns[keys[0]], texts)):
        raise HomoglyphError(f"{path} has {fault}. Choose another --key, or pair by position: --by-line.")
    usable = tuple(name for name in keys if not _key_fault(name, columns[name], texts))
    return Rows(path, texts, {} if key == "" else columns, usable, filled)


def _is_blob(kind: Any) -> bool:
    """A data set may carry its images in a column."""
    from pyarrow import types

    return types.is_nested(kind) or types.is_binary(kind) or types.is_large_binary(kind)


def _likely_keys(columns: dict[str, list[str]], filled: list[bool]) -> list[str]:
    """Those with the usual headings, and then any that name each row once and are headed or filled like a key."""
    usual = [name for key in KEY_COLUMNS for name in columns if plain_name(name) == key]
    return usual + [
        name
        for name, cells in columns.items()
        if name not in usual
        and (_LIKE_A_KEY.fullmatch(plain_name(name)) or all(map(_is_image, filter(None, map(str.strip, cells)))))
        and len(set(map(str.strip, cells)) - {""}) == sum(filled) > 0
    ]


def _key_fault(key: str, names: list[str], texts: list[str]) -> str | None:
    seen = set()
    for row, (name, text) in enumerate(zip(names, texts, strict=True), 1):
        if not name and text.strip():
            return f"no {key} in row {row} under the header"
        if name and name in seen and not _is_page(key):
            return f"two rows named {name!r}"
        seen.add(name)
    return None


def _only_column(names: list[str], keys: list[str], role: Role, path: Path) -> str:
    others = [name for name in names if name not in keys]
    if len(others) != 1:
        raise HomoglyphError(f"{path} has the columns {', '.join(names)}. Name the {role}'s with --{role}-column.")
    if len(names) == 1 and not _LIKE_A_HEADING.fullmatch(names[0]):
        raise HomoglyphError(
            f"{path} has one column, and its first row, {names[0]!r}, may be a heading or a text. If it is a heading, "
            f"give it to --{role}-column. If not, add the heading 'text', or save the file as .txt."
        )
    return others[0]
