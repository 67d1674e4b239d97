"""The place in the glyph space of a character, or of a description of one that no font draws."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from homoglyph.errors import HomoglyphError
from homoglyph.files import PathLike
from homoglyph.glyphs.encoder import open_network
from homoglyph.glyphs.space import DESCRIPTIONS_FILE, SHIPPED, GlyphSpace, load_space
from homoglyph.recognition.forest import OPERATORS, Forest, forest_of
from homoglyph.recognition.ids import exact, is_description, parse, plain
from homoglyph.text.scripts import code_points

SPACE_KEY, LIKENESS_KEY = "homoglyph.descriptions.encoder", "homoglyph.descriptions.likeness"


def network_inputs(forest: Forest, space: GlyphSpace) -> dict[str, NDArray[Any]]:
    """Components enter by their own glyph vectors, so any character can be one, and no table is needed."""
    symbols = [node.symbol for node in forest.nodes]
    operators = np.array([OPERATORS.index(symbol) + 1 if symbol in OPERATORS else 0 for symbol in symbols], np.int64)
    shapes = "".join("\0" if symbol[0] in "{&？?" else symbol[0] for symbol in symbols)
    vectors = space.vectors(code_points(shapes)) * (operators == 0)[:, None]
    return {"vectors": vectors, "operators": operators, "slots": forest.slots, "boxes": forest.boxes, "kin": forest.kin}


@lru_cache(maxsize=4)
def _network(path: Path, _changed: int) -> Any:
    return open_network(path)


def description_vectors(descriptions: Sequence[str], space: GlyphSpace) -> tuple[NDArray[np.float32], float]:
    """A unit vector for each description, and the cosine that such a vector has, on average, with the true one."""
    trees = [exact(parse(text)) for text in descriptions]
    own = space.encoder_path.with_name(DESCRIPTIONS_FILE)
    path = own if own.exists() else SHIPPED / DESCRIPTIONS_FILE
    network = _network(path, path.stat().st_mtime_ns)
    notes = network.get_modelmeta().custom_metadata_map
    if notes.get(SPACE_KEY) != space.digest:
        raise HomoglyphError(
            f"{path} was not trained for the encoder {space.encoder_path}. "
            "Train one that is: homoglyph train descriptions --model DIR -o NEW_DIR"
        )
    vectors = [network.run(None, network_inputs(forest_of([tree]), space))[0] for tree in trees]
    return np.concatenate(vectors), float(notes[LIKENESS_KEY])


def query_vector(query: str, *, model: PathLike | None = None) -> NDArray[np.float32]:
    """The unit vector of one character, or of a description such as ⿰木⿱日月."""
    space, query = load_space(model), plain(query)
    if is_description(query):
        return description_vectors([query], space)[0][0]
    vectors = space.vectors(code_points(query))
    if len(vectors) != 1 or not vectors.any():
        raise HomoglyphError(f"{query!r} is neither one character that has a vector nor a description such as ⿰木日.")
    return vectors[0]
