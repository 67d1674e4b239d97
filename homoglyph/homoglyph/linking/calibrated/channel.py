"""The channel: how a key becomes a reading, one move at a time. It is what a fit learns and a file stores."""

import json
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from homoglyph.errors import HomoglyphError, require_version
from homoglyph.files import PathLike, write_text
from homoglyph.formats.text import parse_json, read_text
from homoglyph.linking.calibrated.features import CONTEXTS, KINDS, LIKENESSES, PART_VALUES, PARTS

# A move takes 0 to 2 characters of the key and writes 0 to 2 of the reading.
KEEP, SWAP, INSERT, DROP, SPLIT, MERGE, STOP = range(7)
MOVES = 7
# Damage comes in runs and at the ends, and some rows have none, so a move's chance depends on what came before.
START, FLAWLESS, KEPT, SWAPPED, INSERTED, DROPPED = range(6)
STATES = 6

FORMAT, VERSION = "homoglyph channel", 1
STARTING_FILE = Path(__file__).with_name("starting_channel.json")
NO_CHARACTER = -1
Table = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Channel:
    """Weights that multiply.

    A move's weight is `moves[state] * by_kind[key's kind] * by_context[key's context] * by_char[key's character]`.
    Swapping in a character weighs `likeness[0]` by how alike the two look, times `parts[p, key's, reading's]` for each
    part; `likeness[1]` serves the halves of a split or merge. `by_char` rows are (code point, a weight for each move);
    `confusions` rows are (key's code point or NO_CHARACTER, reading's code point, times seen).
    """

    moves: Table
    by_kind: Table
    by_context: Table
    likeness: Table
    parts: Table
    by_char: Table
    confusions: Table


_SHAPES = {
    "moves": (STATES, MOVES),
    "by_kind": (KINDS, MOVES),
    "by_context": (CONTEXTS, MOVES),
    "likeness": (2, LIKENESSES),
    "parts": (PARTS, PART_VALUES, PART_VALUES),
    "by_char": (-1, 1 + MOVES),
    "confusions": (-1, 3),
}


@cache
def starting_channel() -> Channel:
    """What is believed before any link is seen. benchmarks/starting_channel.py fits it on synthetic readings."""
    return load_channel(STARTING_FILE)


def save_channel(channel: Channel, path: PathLike) -> None:
    tables = {field.name: getattr(channel, field.name).tolist() for field in fields(channel)}
    write_text(Path(path), json.dumps({"format": FORMAT, "version": VERSION, **tables}))


def load_channel(path: PathLike) -> Channel:
    stored = parse_json(read_text(path), path)
    if not isinstance(stored, dict) or stored.get("format") != FORMAT:
        raise HomoglyphError(f"{path} is not a channel saved by homoglyph.")
    require_version(path, stored.get("version"), VERSION)
    tables = {}
    for name, shape in _SHAPES.items():
        try:
            tables[name] = np.array(stored[name], np.float64).reshape(shape)
        except (KeyError, TypeError, ValueError):
            raise HomoglyphError(f"{path} is damaged: {name} is missing or has the wrong shape.") from None
        weights = tables[name][:, 1:] if shape[0] == -1 else tables[name]
        if not (np.isfinite(tables[name]).all() and (weights >= 0).all()):
            raise HomoglyphError(f"{path} is damaged: {name} holds a negative or endless weight.")
    return Channel(**tables)
