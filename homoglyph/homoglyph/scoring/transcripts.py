"""Truths and readings from files, folders and tables."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from homoglyph.errors import HomoglyphError
from homoglyph.files import legible
from homoglyph.formats.documents import read_document
from homoglyph.formats.folders import files_under, subfolder_of
from homoglyph.formats.images.pages import holds_pages
from homoglyph.formats.readings import has_reading_suffix, is_one_reading, page_name, recognise
from homoglyph.formats.suffixes import IMAGE_SUFFIXES, TABLE_SUFFIXES, table_suffix
from homoglyph.formats.text import split_lines
from homoglyph.pages import Box, Page
from homoglyph.scoring.rows import Role, Rows, grouped_texts, item_names, read_rows


@dataclass(frozen=True)
class Transcript:
    """Texts by name. A `plain` text file or a lone `page` pairs with whatever it is given; `rows` pair by position.

    A table also has its `rows`, and the `key` that gave the names. `unread` are a folder's files of unknown kinds.
    """

    label: str
    kind: Literal["plain", "page", "named", "rows"]
    texts: dict[str, str]
    pages: dict[str, Page] = field(default_factory=dict)
    rows: Rows | None = None
    key: str = ""
    unread: tuple[str, ...] = ()


def line_boxes(page: Page) -> list[Box]:
    """The box of each line of the page's text as `Paired.texts` gives it."""
    return [line.box for line in page.lines for part in split_lines(line.text) if part.strip()]


def read_transcript(
    path: Path, *, role: Role, column: str | None = None, key: str | None = None, encoding: str | None = None
) -> Transcript:
    """A file or a folder. `column` and `key` name a table's texts and its names for them; "" is no key.

    A key "id=image" is the truth's column and then the reading's.
    """
    if path.is_dir():
        return _read_folder(path, role, encoding)
    is_table = table_suffix(path) in TABLE_SUFFIXES or (table_suffix(path) == ".txt" and bool(column))
    if not (is_table and column) and (file := recognise(path, encoding=encoding)):
        source = from_pages(path.name, file.pages)
        return replace(source, kind="page") if len(source.texts) == 1 else source
    if is_table:
        rows = read_rows(path, role, column, key and key.split("=", 1)[0 if role == "truth" else -1], encoding)
        source = replace(numbered(f"{path.name}:{column}" if column else path.name, rows.texts), rows=rows)
        return keyed(source, rows.keys[0]) if rows.keys else source
    text = read_document(path, encoding=encoding)
    labelled = [line.partition("\t") for line in split_lines(text) if line.strip()]
    # A blank reading may have lost its tab.
    if (
        "\t" in text
        and labelled
        and all(Path(image.strip()).suffix.lower() in IMAGE_SUFFIXES for image, *_ in labelled)
    ):
        return _from_labels(path, [image for image, *_ in labelled], [label for *_, label in labelled], key)
    return Transcript(path.name, "plain", {_file_name(path): text})


def numbered(label: str, texts: Iterable[str]) -> Transcript:
    return Transcript(label, "rows", {f"row {number}": text for number, text in enumerate(texts, 1)})


def keyed(table: Transcript, key: str) -> Transcript:
    """The table's texts by the names in one of its columns."""
    assert table.rows
    return replace(table, kind="named", texts=grouped_texts(table.rows.groups(key), table.rows.texts), key=key)


def _from_labels(path: Path, images: list[str], labels: list[str], key: str | None) -> Transcript:
    if key == "":
        return numbered(path.name, labels)
    texts: dict[str, str] = {}
    for name, label in zip(item_names(images), labels, strict=True):
        if name in texts:
            raise HomoglyphError(f"{path} has two rows named {name!r}. Keep one, or pair by position: --by-line.")
        texts[name] = label
    return Transcript(path.name, "named", texts, key="image")


def from_pages(label: str, pages: Iterable[Page]) -> Transcript:
    listed, joined = list(pages), dict[str, list[Page]]()
    for name, page in zip(item_names(page.name for page in listed), listed, strict=True):
        joined.setdefault(name, []).append(page)
    whole = {
        name: replace(own[0], lines=tuple(line for part in own for line in part.lines)) for name, own in joined.items()
    }
    return Transcript(label, "named", {name: page.text for name, page in whole.items()}, whole)


def _file_name(path: Path) -> str:
    return unicodedata.normalize("NFC", page_name(path).strip())


def _read_folder(folder: Path, role: Role, encoding: str | None) -> Transcript:
    texts, pages, owners = dict[str, str](), dict[str, Page](), dict[str, Path]()
    files = files_under(folder)
    for path in filter(has_reading_suffix, files):
        source, place = read_transcript(path, role=role, encoding=encoding), subfolder_of(path, folder)
        if source.kind == "rows":
            source = replace(source, texts={_file_name(path): "\n".join(source.texts.values())})
        by_file = source.kind == "page" and table_suffix(path) not in TABLE_SUFFIXES
        for own, text in source.texts.items():
            name, page = place + (_file_name(path) if by_file else own), source.pages.get(own)
            if owners.setdefault(name, path) != path and not is_one_reading([texts[name]], [text]):
                raise HomoglyphError(f"{owners[name]} and {path} both hold {name}. Keep one of them in the folder.")
            if page:
                pages.setdefault(name, page)
            if not page or name not in texts:
                texts[name] = text
    for name, page in pages.items():  # plain text has the truest spaces, but must have the lines that the boxes do
        if _inked_lines(texts[name]) != _inked_lines(page.text):
            texts[name] = page.text
    # Such as Tesseract's p1.box, a file beside a page that was read is no page of its own.
    others = (file for file in files if subfolder_of(file, folder) + _file_name(file) not in texts)
    unread = tuple(legible(str(file)) for file in others if not (has_reading_suffix(file) or holds_pages(file)))
    return Transcript(folder.resolve().name, "named", texts, pages, unread=unread)


def _inked_lines(text: str) -> list[str]:
    return ["".join(line.split()) for line in split_lines(text) if line.strip()]
