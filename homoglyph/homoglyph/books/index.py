"""The glyphs of a flagged book with their vectors, kept for `find`."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from homoglyph.books.frames import Pose
from homoglyph.books.ledger import State
from homoglyph.errors import HomoglyphError
from homoglyph.files import relative_to, settled
from homoglyph.formats.tables import read_table, write_table
from homoglyph.glyphs.space import quantised
from homoglyph.pages import Box

if TYPE_CHECKING:
    from homoglyph.books.findings import Flagged

INDEX = "vectors.parquet"
INDEX_VERSION = 1
_COLUMNS = ["page", "line", *Box._fields, "text", "corrected"]
_NOTES = b"homoglyph"


class Source(NamedTuple):
    """A page's image, by name, and how the reading's boxes lie on it."""

    image: str
    size: tuple[int, int]
    pose: Pose


@dataclass(frozen=True, eq=False)
class Index:
    """`directions` are as in the glyph space, a row for each of `glyphs`. `book` is where the images were."""

    glyphs: pa.Table
    directions: NDArray[np.int8]
    encoder: str
    book: Path
    sources: dict[str, Source]


def write_index(flagged: "Flagged", path: Path) -> None:
    ledger, order = flagged.book.ledger, flagged.book.ledger.input_order()
    positions = np.flatnonzero(ledger.state[order] == State.GLYPH)
    blocks = np.array_split(order[positions], len(positions) // 10_000 + 1)  # a long book's floats are not copied whole
    directions = np.concatenate([quantised(ledger.vector[block]) for block in blocks])
    vectors = pa.Array.from_buffers(pa.binary(directions.shape[1]), len(directions), [None, pa.py_buffer(directions)])
    notes = {
        "version": INDEX_VERSION,
        "encoder": flagged.settings["encoder"],
        "book": relative_to(path.parent, flagged.inputs[0]),
        "sources": {
            leaf.name: Source(leaf.image.name, leaf.size, leaf.pose) for leaf in flagged.book.leaves if leaf.image
        },
    }
    table = flagged.glyphs.select(_COLUMNS).take(positions).add_column(0, "glyph", pa.array(positions))
    write_table(table.append_column("vector", vectors).replace_schema_metadata({_NOTES: json.dumps(notes)}), path)


def read_index(folder: Path) -> Index:
    path = folder / INDEX
    if not path.is_file():
        raise HomoglyphError(f"{folder} has no {INDEX}. Give the folder that `homoglyph flag -o` wrote.")
    table = read_table(path)
    try:
        notes = json.loads(table.schema.metadata[_NOTES])
        if (version := notes["version"]) == INDEX_VERSION:
            vectors = table["vector"].combine_chunks()
            width = vectors.type.byte_width
            directions = np.frombuffer(vectors.buffers()[1] or b"", np.int8, len(vectors) * width).reshape(-1, width)
            sources = {
                page: Source(image, tuple(size), Pose(*pose)) for page, (image, size, pose) in notes["sources"].items()
            }
            glyphs = table.select(["glyph", *_COLUMNS]).replace_schema_metadata()
            return Index(glyphs, directions, notes["encoder"], settled(folder / notes["book"]), sources)
    except (AttributeError, LookupError, TypeError, ValueError):
        raise HomoglyphError(f"{path} is damaged. Run `homoglyph flag` again.") from None
    raise HomoglyphError(f"{path} has format version {version}; this homoglyph reads {INDEX_VERSION}.")
