"""A channel's moves and states, and its file."""

import json
from dataclasses import fields
from functools import cache
from pathlib import Path

import numpy as np

from homoglyph.errors import HomoglyphError, require_version
from homoglyph.files import PathLike
from homoglyph.formats.text import parse_json, read_text
from homoglyph.linking.calibrated.alphabets import CONTEXTS, KINDS, LIKENESSES, PART_VALUES, PARTS
from homoglyph.linking.channel import Channel
from homoglyph.outputs import Outputs, Signature

# A move takes 0 to 2 characters of the key and writes 0 to 2 of the reading.
KEEP, SWAP, INSERT, DROP, SPLIT, MERGE, STOP = range(7)
MOVES = 7
# Damage comes in runs and at the ends, and some rows have none, so a move's chance depends on what came before.
START, FLAWLESS, KEPT, SWAPPED, INSERTED, DROPPED = range(6)
STATES = 6

FORMAT, VERSION = "homoglyph channel", 1
STARTING_FILE = Path(__file__).with_name("starting_channel.json")
NO_CHARACTER = -1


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
    """What is believed before any link is seen. `homoglyph_synth.train.shipped.starting_channel` fits it."""
    return load_channel(STARTING_FILE)


def as_json(channel: Channel) -> str:
    tables = {field.name: getattr(channel, field.name).tolist() for field in fields(channel)}
    return json.dumps({"format": FORMAT, "version": VERSION, **tables})


def channel_output(path: PathLike) -> Outputs:
    """Refuses at once a `path` that may not be replaced. `link` and `fit` may replace each other's channels."""
    return Outputs("fit", [Path(path)], signature=Signature(Path(path), f'"format": "{FORMAT}"'.encode()))


def save_channel(channel: Channel, path: PathLike) -> None:
    """Write `channel` as JSON. Only an unchanged earlier channel is replaced."""
    channel_output(path).write_texts({Path(path): as_json(channel)})


def load_channel(path: PathLike) -> Channel:
    """The channel that `save_channel`, `fit` or `link --save-channel` wrote."""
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


def as_channel(channel: Channel | PathLike | None) -> Channel | None:
    return channel if channel is None or isinstance(channel, Channel) else load_channel(channel)
