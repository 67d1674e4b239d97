"""The glyphs of a flagged book with their vectors, kept for `find`."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from homoglyph.books.preprocess.transforms import Pose
from homoglyph.books.result.tables import Result
from homoglyph.books.segment.glyph_table import State
from homoglyph.books.store.names import INDEX, damaged, stored_file
from homoglyph.errors import HomoglyphError
from homoglyph.files import relative_to, settled
from homoglyph.formats.tables.files import read_table, write_table
from homoglyph.glyphs.space import quantised
from homoglyph.pages import Box

INDEX_VERSION = 1
_COLUMNS = ["page", "line", *Box._fields, "text", "corrected"]
_NOTES = b"homoglyph"


class ImageRef(NamedTuple):
    """A page's image, by name, and how the reading's boxes lie on it."""

    image: str
    size: tuple[int, int]
    pose: Pose


@dataclass(frozen=True, eq=False)
class VectorIndex:
    """`directions` are as in the glyph space, a row for each of `glyphs`. `book` is where the images were."""

    glyphs: pa.Table
    directions: NDArray[np.int8]
    encoder: str
    book: Path
    sources: dict[str, ImageRef]


def index_of(result: Result) -> VectorIndex:
    table, order = result.book.table, result.book.table.input_order()
    positions = np.flatnonzero(table.state[order] == State.GLYPH)
    blocks = np.array_split(order[positions], len(positions) // 10_000 + 1)  # a long book's floats are not copied whole
    directions = np.concatenate([quantised(table.vector[block]) for block in blocks])
    glyphs = result.glyphs.select(_COLUMNS).take(positions).add_column(0, "glyph", pa.array(positions))
    sources = {page.name: ImageRef(page.image.name, page.size, page.pose) for page in result.book.records if page.image}
    return VectorIndex(glyphs, directions, result.encoder, result.inputs[0], sources)


def write_index(index: VectorIndex, path: Path) -> None:
    count, width = index.directions.shape
    vectors = pa.Array.from_buffers(pa.binary(width), count, [None, pa.py_buffer(index.directions)])
    book = relative_to(path.parent, index.book)
    notes = json.dumps({"version": INDEX_VERSION, "encoder": index.encoder, "book": book, "sources": index.sources})
    write_table(index.glyphs.append_column("vector", vectors).replace_schema_metadata({_NOTES: notes}), path)


def read_index(folder: Path) -> VectorIndex:
    table = read_table(path := stored_file(folder, INDEX))
    try:
        notes = json.loads(table.schema.metadata[_NOTES])
        if (version := notes["version"]) == INDEX_VERSION:
            vectors = table["vector"].combine_chunks()
            width = vectors.type.byte_width
            directions = np.frombuffer(vectors.buffers()[1] or b"", np.int8, len(vectors) * width).reshape(-1, width)
            sources = {
                page: ImageRef(image, tuple(size), Pose(*pose))
                for page, (image, size, pose) in notes["sources"].items()
            }
            glyphs = table.select(["glyph", *_COLUMNS]).replace_schema_metadata()
            return VectorIndex(glyphs, directions, notes["encoder"], settled(folder / notes["book"]), sources)
    except (AttributeError, LookupError, TypeError, ValueError):
        raise damaged(path) from None
    raise HomoglyphError(f"{path} has format version {version}; this homoglyph reads {INDEX_VERSION}.")
