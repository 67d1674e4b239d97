"""The files of a flagged book's folder."""

import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import cast

import pyarrow as pa
import pyarrow.compute as pc

from homoglyph.books.result.summary import SUMMARY_VERSION, Summary
from homoglyph.books.result.tables import Result
from homoglyph.books.review.page import write_review_page
from homoglyph.books.store.archive import archive_of, open_archive, write_archive
from homoglyph.books.store.names import ARCHIVE, GLYPHS, GRAPH, INDEX, OUTPUTS, SUMMARY, damaged, stored_file
from homoglyph.books.store.vectors import index_of, read_index, write_index
from homoglyph.errors import require_version
from homoglyph.files import legible, refuse_overwriting, settled
from homoglyph.formats.ocr.writers import as_table, as_text
from homoglyph.formats.tables.files import read_table, write_table
from homoglyph.formats.text import parse_json, read_text
from homoglyph.outputs import RECORD, Outputs, Signature
from homoglyph.pages import Box, Page

_NOT_TEXT = dict.fromkeys(("row", *Box._fields), "int32") | {"suspicion": "double", "probability": "double"}


def check_output(folder: Path, inputs: Sequence[Path], *, graph: bool = False) -> Outputs:
    """Refuse, before the work, a folder in which an output would replace what it may not, or be taken for an input."""
    refuse_overwriting([folder, folder / GRAPH], inputs)
    signature = Signature(folder / SUMMARY, b'"version": 1,\n "book": ')
    # An earlier graph with no record is claimed too, as it must go.
    names = [*OUTPUTS, GRAPH] if graph or (signature.is_found() and not settled(folder / RECORD).exists()) else OUTPUTS
    return Outputs("flag", [folder / name for name in names], inputs, signature)


def write_folder(result: Result, corrected: Sequence[Page], summary: Summary, folder: Path, *, graph: bool) -> None:
    with archive_of(result) as archive, _writing(folder, result.inputs, graph) as drafts:
        write_table(result.glyphs, drafts[GLYPHS])
        write_table(as_table(corrected), drafts["corrected.csv"])
        drafts["corrected.txt"].write_bytes(as_text(corrected).encode())
        drafts[SUMMARY].write_bytes(legible(json.dumps(summary, ensure_ascii=False, indent=1)).encode())
        write_review_page(result, summary, drafts["report.html"])
        write_archive(archive, drafts[ARCHIVE])
        write_index(index_of(result), drafts[INDEX])
        if graph:
            write_table(result.neighbours(), drafts[GRAPH])


def copy_folder(source: Path, folder: Path, *, graph: bool) -> None:
    """Two of the files name the inputs by paths from their own folder, so those are written afresh."""
    with open_archive(source) as archive, _writing(folder, archive.originals, graph) as drafts:
        write_archive(archive, drafts[ARCHIVE])
        write_index(read_index(source), drafts[INDEX])
        for name in drafts.keys() - {ARCHIVE, INDEX}:
            shutil.copyfile(stored_file(source, name), drafts[name])


@contextmanager
def _writing(folder: Path, inputs: Sequence[Path], graph: bool) -> Iterator[dict[str, Path]]:
    """A draft for each file, by its name."""
    outputs, names = check_output(folder, inputs, graph=graph), OUTPUTS + (GRAPH,) * graph
    with outputs.writing(*(folder / name for name in names)) as drafts:
        yield dict(zip(names, drafts, strict=True))
    if not graph:
        outputs.discard(folder / GRAPH)  # it would number the rows of an earlier glyphs.csv


def read_summary(folder: Path) -> Summary:
    path = stored_file(folder, SUMMARY)
    stored = parse_json(read_text(path), path)
    if not isinstance(stored, dict):
        raise damaged(path)
    require_version(path, stored.get("version"), SUMMARY_VERSION)
    if not stored.keys() >= Summary.__required_keys__:
        raise damaged(path)
    return cast(Summary, stored)


def read_glyphs(folder: Path) -> pa.Table:
    """With the types that the columns had before they were written as text."""
    table = read_table(path := stored_file(folder, GLYPHS))
    columns = dict(zip(table.column_names, table.columns, strict=True))
    try:
        for name, cells in columns.items():
            if kind := "bool" if name == "checked" or name.endswith("_agrees") else _NOT_TEXT.get(name):
                columns[name] = pc.if_else(pc.equal(cells, ""), None, cells).cast(kind)
    except pa.ArrowInvalid:
        raise damaged(path) from None
    return pa.table(columns)


def read_graph(folder: Path) -> pa.Table:
    return read_table(stored_file(folder, GRAPH))
