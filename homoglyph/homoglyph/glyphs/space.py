"""The glyph space: characters, their vectors, and the encoder that made them.

A model is a folder with `vectors.npz` and `encoder.onnx`. Without the second, the shipped encoder is meant.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from homoglyph.errors import HomoglyphError, require_version
from homoglyph.files import PathLike
from homoglyph.glyphs.encoder import Encoder, encoder_digest, load_encoder
from homoglyph.outputs import Outputs

SHIPPED = Path(__file__).parent / "model"
ENCODER_FILE = "encoder.onnx"
DESCRIPTIONS_FILE = "descriptions.onnx"
VECTORS_FILE = "vectors.npz"
MODEL_FILES = (VECTORS_FILE, ENCODER_FILE, DESCRIPTIONS_FILE)
VERSION = 1


@dataclass(frozen=True, eq=False)
class GlyphSpace:
    """`codes` are sorted code points, and `table` their directions, each scaled so that its largest part is 127."""

    codes: NDArray[np.int32]
    table: NDArray[np.int8]
    digest: str
    encoder_path: Path

    def __repr__(self) -> str:
        return f"<GlyphSpace: {len(self.codes):,} characters, {self.table.shape[1]} dimensions>"

    @cached_property
    def encoder(self) -> Encoder:
        return load_encoder(self.encoder_path)

    def rows(self, codes: NDArray[np.integer]) -> NDArray[np.int32]:
        """Each code point's row of the table, or -1."""
        rows = np.minimum(np.searchsorted(self.codes, codes), len(self.codes) - 1)
        return np.where(self.codes[rows] == codes, rows, -1).astype(np.int32)

    def directions(self, codes: NDArray[np.integer]) -> NDArray[np.float32]:
        """The table's whole numbers, zero where a character has none. Their dot products are exact in float32."""
        rows = self.rows(codes)
        directions = self.table[rows].astype(np.float32)
        directions[rows < 0] = 0
        return directions

    def vectors(self, codes: NDArray[np.integer]) -> NDArray[np.float32]:
        """Unit vectors, zero where a character has none."""
        return unit(self.directions(codes))


def unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """Each row scaled to length 1. Rows of zeros stay so."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return vectors / np.maximum(lengths, np.float32(1e-12))[:, None]


def quantised(vectors: NDArray[np.float32]) -> NDArray[np.int8]:
    return np.rint(vectors * (127 / np.abs(vectors).max(axis=1, keepdims=True))).astype(np.int8)


def save_model(space: GlyphSpace, folder: Path, outputs: Outputs) -> None:
    """The encoders go with the table, so the folder still works when a later release ships other ones."""
    encoders = [path for path in (space.encoder_path, space.encoder_path.with_name(DESCRIPTIONS_FILE)) if path.exists()]
    with outputs.writing(folder / VECTORS_FILE, *(folder / path.name for path in encoders)) as (table, *copies):
        np.savez(table, version=VERSION, encoder=space.digest, codes=space.codes, table=space.table)
        for source, copy in zip(encoders, copies, strict=True):
            copy.write_bytes(source.read_bytes())


def load_space(model: PathLike | None = None) -> GlyphSpace:
    """The shipped glyph space, or the one in the folder `model`. It is read once for as long as it is unchanged."""
    folder = SHIPPED if model is None else Path(model).absolute()
    if not (folder / VECTORS_FILE).is_file():
        raise HomoglyphError(f"{folder / VECTORS_FILE} is missing. Reinstall homoglyph, or check the model's folder.")
    encoder = folder / ENCODER_FILE if (folder / ENCODER_FILE).exists() else SHIPPED / ENCODER_FILE
    changed = tuple(path.stat().st_mtime_ns for path in (folder / VECTORS_FILE, encoder) if path.exists())
    return _read_space(folder / VECTORS_FILE, encoder, changed)


@lru_cache(maxsize=4)
def _read_space(path: Path, encoder: Path, _changed: tuple[int, ...]) -> GlyphSpace:
    try:
        with path.open("rb") as file:
            stored = np.load(file, allow_pickle=False)
            version = int(stored["version"])
            if version == VERSION:
                space = GlyphSpace(stored["codes"], stored["table"], str(stored["encoder"]), encoder)
    except (BadZipFile, EOFError, LookupError, TypeError, ValueError):
        raise HomoglyphError(f"{path} is damaged, cut short, or not a table of glyph vectors.") from None
    require_version(path, version, VERSION)
    if space.table.ndim != 2 or space.table.shape[:1] != space.codes.shape or not len(space.codes):
        raise HomoglyphError(f"{path} is damaged: it does not hold one vector for each character.")
    if encoder_digest(encoder) != space.digest:
        raise HomoglyphError(
            f"{path} was not made by the encoder {encoder}: that file is another encoder, or is damaged or cut short."
        )
    return space
