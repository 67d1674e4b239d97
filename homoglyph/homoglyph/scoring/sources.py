"""Truths and readings from files, folders and tables, and pairing them by name or position."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path, PureWindowsPath
from typing import Any, Literal

from homoglyph.errors import HomoglyphError
from homoglyph.files import legible
from homoglyph.formats.headers import names_found, plain_name
from homoglyph.formats.images import IMAGE_SUFFIXES
from homoglyph.formats.readings import TABLE_SUFFIXES, page_name, reading_files, recognise
from homoglyph.formats.text import read_text, split_lines
from homoglyph.pages import Box, Page

Role = Literal["truth", "reading"]
TEXT_COLUMNS = {
    "truth": ("truth", "ground_truth", "gt", "reference", "text", "label"),
    "reading": ("reading", "ocr", "prediction", "hypothesis", "text"),
}
KEY_COLUMNS = ("page", "image", "file", "filename", "id")


@dataclass(frozen=True)
class Source:
    """Texts by name. A `plain` text file or a lone `page` pairs with whatever it is given; `rows` pair by position."""

    label: str
    kind: Literal["plain", "page", "named", "rows"]
    texts: dict[str, str]
    pages: dict[str, Page] = field(default_factory=dict)


@dataclass(frozen=True)
class Paired:
    """`readings` hold only names that `truth` has; `extra` has each one's other names."""

    truth: Source
    readings: list[Source]
    extra: list[tuple[str, ...]]

    def missing(self, reading: int) -> tuple[str, ...]:
        return tuple(name for name in self.truth.texts if name not in self.readings[reading].texts)

    def texts(self) -> list[list[str]]:
        """The truth, then each reading, item for item, without blank lines or white space round lines."""
        sources = (self.truth, *self.readings)
        return [[_tidy(source.texts.get(name, "")) for name in self.truth.texts] for source in sources]


def _tidy(text: str) -> str:
    return "\n".join(filter(None, map(str.strip, split_lines(text)))) if "\n" in text or "\r" in text else text


def line_boxes(page: Page) -> list[Box]:
    """The box of each line of the page's text as `Paired.texts` gives it."""
    return [line.box for line in page.lines for part in split_lines(line.text) if part.strip()]


def item_name(name: str) -> str:
    """A file's or row's name, without the folder and suffix of an image."""
    name = unicodedata.normalize("NFC", legible(name).strip())
    return PureWindowsPath(name).stem if name[name.rfind(".") :].lower() in IMAGE_SUFFIXES else name


def read_source(
    path: Path, *, role: Role, column: str | None = None, key: str | None = None, encoding: str | None = None
) -> Source:
    """A file or a folder. `column` and `key` name a table's texts and its names for them; "" is no key."""
    if path.is_dir():
        return _read_folder(path, role, encoding)
    is_table = path.suffix.lower() in TABLE_SUFFIXES or (path.suffix.lower() == ".txt" and bool(column))
    if not (is_table and column) and (file := recognise(path, encoding=encoding)):
        source = from_pages(path.name, file.pages)
        return replace(source, kind="page") if len(source.texts) == 1 else source
    if is_table:
        return _read_rows(path, role, column, key, encoding)
    text = read_text(path, encoding=encoding)
    labelled = [line.partition("\t") for line in split_lines(text) if line.strip()]
    if labelled and all(tab and Path(image).suffix.lower() in IMAGE_SUFFIXES for image, tab, _ in labelled):
        return Source(path.name, "named", _distinct(((image, text) for image, _, text in labelled), path))
    return Source(path.name, "plain", {item_name(page_name(path)): text})


def from_pages(label: str, pages: Iterable[Page]) -> Source:
    joined: dict[str, list[Page]] = {}
    for page in pages:
        joined.setdefault(item_name(page.name), []).append(page)
    whole = {
        name: replace(own[0], lines=tuple(line for part in own for line in part.lines)) for name, own in joined.items()
    }
    return Source(label, "named", {name: page.text for name, page in whole.items()}, whole)


def _read_folder(folder: Path, role: Role, encoding: str | None) -> Source:
    texts, pages, owners = dict[str, str](), dict[str, Page](), dict[str, Path]()
    for path in reading_files(folder):
        source = read_source(path, role=role, encoding=encoding)
        own = item_name(page_name(path))
        if source.kind == "rows":
            source = replace(source, texts={own: "\n".join(source.texts.values())})
        elif source.kind == "page" and path.suffix.lower() not in TABLE_SUFFIXES:
            source = _renamed(source, [own])
        for name in source.texts:
            if owners.setdefault(name, path) != path:
                raise HomoglyphError(f"{owners[name]} and {path} both hold {name}. Keep one of them in the folder.")
        texts |= source.texts
        pages |= source.pages
    return Source(folder.resolve().name, "named", texts, pages)


def _read_rows(path: Path, role: Role, column: str | None, key: str | None, encoding: str | None) -> Source:
    from homoglyph.formats.tables import read_table, text_column  # pyarrow is slow to import

    wanted = (column,) if column else TEXT_COLUMNS[role]
    table = read_table(path, encoding=encoding, columns=[*wanted, *([key] if key else KEY_COLUMNS)])
    names = table.column_names
    usual_keys = (name for name in KEY_COLUMNS if names_found(names, [name]) and name != column)
    key_found = next(usual_keys, None) if key is None else key
    others = [name for name in names if plain_name(name) != plain_name(key_found or "")]
    chosen = column or next((name for name in wanted if names_found(names, [name])), None)
    if not chosen and len(others) != 1:
        raise HomoglyphError(f"{path} has the columns {', '.join(names)}. Name the {role}'s with --{role}-column.")
    texts = text_column(table, chosen or others[0], path)
    label = f"{path.name}:{column}" if column else path.name
    if key_found == "page":
        pages = page_rows(table, path)
        joined = {name: "\n".join("".join(texts[k] for k in line) for line in lines) for name, lines in pages.items()}
        return Source(label, "named", joined)
    if key_found:
        return Source(label, "named", _distinct(zip(text_column(table, key_found, path), texts, strict=True), path))
    return _numbered(label, texts)


def page_rows(table: Any, path: Path) -> dict[str, list[list[int]]]:
    """For each page of a table, the rows that make each of its lines."""
    from homoglyph.formats.tables import text_column

    pages = list(map(item_name, text_column(table, "page", path)))
    lines = text_column(table, "line", path) if names_found(table.column_names, ["line"]) else range(len(pages))
    found: dict[str, list[list[int]]] = {}
    for (page, _), rows in groupby(range(len(pages)), lambda row: (pages[row], lines[row])):
        found.setdefault(page, []).append(list(rows))
    return found


def _distinct(named: Iterable[tuple[str, str]], path: Path) -> dict[str, str]:
    texts: dict[str, str] = {}
    for typed, text in named:
        if (name := item_name(typed)) in texts:
            raise HomoglyphError(
                f"{path} has two rows named {name!r}. Choose another --key, or pair by position: --by-line."
            )
        texts[name] = text
    return texts


def _numbered(label: str, texts: Iterable[str]) -> Source:
    return Source(label, "rows", {f"row {number}": text for number, text in enumerate(texts, 1)})


def _renamed(source: Source, names: Iterable[str]) -> Source:
    """Its first texts under `names`; any beyond them get their row numbers."""
    new = dict(zip(source.texts, names, strict=False))
    texts = {new.get(old, f"row {number}"): text for number, (old, text) in enumerate(source.texts.items(), 1)}
    return replace(source, texts=texts, pages={new[old]: page for old, page in source.pages.items() if old in new})


def _by_line(source: Source) -> Source:
    if source.kind not in ("plain", "page"):
        return source
    return _numbered(source.label, split_lines("".join(source.texts.values()).rstrip()))


def pair_up(truth: Source, readings: Sequence[Source], *, by_line: bool = False) -> Paired:
    """Give each reading's texts the truth's names. `by_line` takes each line of a lone file as a row."""
    if by_line or any(reading.kind == "rows" for reading in readings):
        truth = _by_line(truth)
    if not truth.texts:
        raise HomoglyphError(f"{truth.label} holds no transcription to score against.")
    named = [_named_as(truth, reading) for reading in readings]
    kept = [replace(each, texts={n: text for n, text in each.texts.items() if n in truth.texts}) for each in named]
    return Paired(truth, kept, [tuple(name for name in each.texts if name not in truth.texts) for each in named])


def _named_as(truth: Source, reading: Source) -> Source:
    if "rows" in (truth.kind, reading.kind):
        return _renamed(_by_line(reading), truth.texts)
    if not truth.texts.keys().isdisjoint(reading.texts):
        return reading
    if reading.kind in ("plain", "page") and len(truth.texts) == 1:
        return _renamed(reading, truth.texts)
    if truth.kind == "plain" and reading.texts:  # one transcription of a whole book
        return Source(reading.label, "plain", dict.fromkeys(truth.texts, "\n".join(reading.texts.values())))
    pages = "".join(reading.texts.values()).split("\f") if reading.kind == "plain" else []
    if len(pages) > 1 and len(pages) - (not pages[-1].strip()) <= len(truth.texts) <= len(pages):  # as `apply` writes
        return Source(reading.label, "named", dict(zip(truth.texts, pages, strict=False)))
    if reading.kind == "plain" and len(_by_line(reading).texts) == len(truth.texts):
        return _renamed(_by_line(reading), truth.texts)
    if reading.kind == "plain":
        raise HomoglyphError(
            f"{reading.label} is one text, and the truth has {len(truth.texts):,} named ones. "
            "Give a line for each, or a folder or a table with a text for each name."
        )
    return reading
