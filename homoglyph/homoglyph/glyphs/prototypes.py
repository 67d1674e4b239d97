"""Making characters' vectors from fonts."""

import os
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from homoglyph.errors import HomoglyphError
from homoglyph.files import PathLike, refuse_overwriting, settled
from homoglyph.glyphs.encoder import Encoder, encoder_digest
from homoglyph.glyphs.fonts import Face, coverage, draw_glyph, faces_in
from homoglyph.glyphs.prepare import prepare_images
from homoglyph.glyphs.space import (
    ENCODER_FILE,
    MODEL_FILES,
    SHIPPED,
    VECTORS_FILE,
    GlyphSpace,
    load_space,
    quantised,
    save_model,
)
from homoglyph.outputs import Outputs, Signature
from homoglyph.progress import progress
from homoglyph.text.scripts import code_points, tiers

_CHUNK = 2048
_COARSE_SIZE = 10  # pixels to the em
FACES_FOR_RARE = 4  # enough to steady a vector; the rare characters are most of the table and of its cost


def drawing_size(encoder_size: int) -> int:
    """Pixels to the em at which glyphs are drawn: a little over the encoder's input, so that none is enlarged."""
    return encoder_size * 7 // 6


def _embedded(encoder: Encoder, glyphs: list[Image.Image], coarse: bool) -> NDArray[np.float32]:
    vectors = encoder.embed(prepare_images(glyphs, encoder.size))
    if not coarse:
        return vectors
    scale = _COARSE_SIZE / drawing_size(encoder.size)
    sizes = ((max(round(glyph.width * scale), 1), max(round(glyph.height * scale), 1)) for glyph in glyphs)
    small = [glyph.resize(size, Image.Resampling.BILINEAR) for glyph, size in zip(glyphs, sizes, strict=True)]
    return vectors + encoder.embed(prepare_images(small, encoder.size))


def font_vectors(
    encoder: Encoder, faces: Mapping[Face, float], codes: NDArray[np.int32], *, coarse: bool = True
) -> tuple[NDArray[np.int32], NDArray[np.int8]]:
    """Those of `codes` that some face draws, and the weighted mean direction of each over the faces that draw it.

    With `coarse`, each drawing also counts as a bad scan shows it, which brings together what engines confuse.
    """
    sums = np.zeros((len(codes), encoder.dimensions), np.float32)
    counts = np.zeros(len(codes), np.int32)
    wanted = np.where(tiers(codes) <= 1, len(faces), FACES_FOR_RARE)
    with progress("Drawing", len(faces), "face") as bar:
        for face, weight in faces.items():
            due = np.flatnonzero(np.isin(codes, list(coverage(face))) & (counts < wanted))
            for start in range(0, len(due), _CHUNK):
                rows = due[start : start + _CHUNK]
                drawn = [draw_glyph(face, chr(code), drawing_size(encoder.size)) for code in codes[rows]]
                rows = rows[[glyph is not None for glyph in drawn]]
                sums[rows] += weight * _embedded(encoder, [glyph for glyph in drawn if glyph], coarse)
                counts[rows] += 1
                bar.update(len(drawn) / len(due))
    return codes[counts > 0], quantised(sums[counts > 0])


def visible_codes(faces: Sequence[Face]) -> NDArray[np.int32]:
    """All that the faces map, less spaces and controls. Private-use characters stay: gaiji live there."""
    mapped = sorted(frozenset().union(*map(coverage, faces)))
    hidden = ("Cc", "Cf", "Cs", "Zs", "Zl", "Zp")
    return np.array([code for code in mapped if unicodedata.category(chr(code)) not in hidden], np.int32)


def with_characters(
    space: GlyphSpace, faces: Sequence[Face], codes: NDArray[np.int32] | None = None, kept: GlyphSpace | None = None
) -> GlyphSpace:
    """`space` with `codes` drawn afresh from `faces`; by default, with all that they draw and it lacks.

    The vectors of `kept`, an earlier result, stay unless they are drawn afresh.
    """
    others = [kept, space] if kept else [space]
    wanted = np.setdiff1d(visible_codes(faces), space.codes) if codes is None else np.unique(codes)
    drawn, table = font_vectors(space.encoder, dict.fromkeys(faces, 1.0), wanted)
    if codes is not None and len(blank := np.setdiff1d(wanted, drawn)):
        shown = " ".join(f"{chr(code)} (U+{code:04X})" for code in blank[:10])
        raise HomoglyphError(f"The fonts do not draw {len(blank):,} of the characters: {shown}.")
    merged, first = np.unique(np.concatenate([drawn, *(each.codes for each in others)]), return_index=True)
    return replace(space, codes=merged, table=np.concatenate([table, *(each.table for each in others)])[first])


class Added(NamedTuple):
    """The glyph space as it was saved, and how many of its characters are `new`."""

    space: GlyphSpace
    new: int


def add_characters(
    fonts: PathLike | Iterable[PathLike], output: PathLike, *, chars: str | None = None, model: PathLike | None = None
) -> Added:
    """Save in the folder `output` a model that also has the characters of `fonts`, as `homoglyph vectors` does.

    `chars` are drawn afresh; by default, all that the fonts have and the model lacks. A second call adds to the first.
    """
    paths, folder = list(map(Path, [fonts] if isinstance(fonts, str | os.PathLike) else fonts)), Path(output)
    refuse_overwriting(folder, [Path(model or SHIPPED)])
    faces, space = [face for path in paths for face in faces_in(path)], load_space(model)
    encoder, table = settled(folder / ENCODER_FILE), settled(folder / VECTORS_FILE)
    if encoder.is_file() and encoder_digest(encoder) != space.digest:
        raise HomoglyphError(f"{folder} holds another encoder. Choose another folder.")
    outputs = Outputs("vectors", [folder / name for name in MODEL_FILES], paths, Signature(table, b"version.npy"))
    kept = load_space(table.parent) if table.is_file() else None
    grown = with_characters(space, faces, code_points("".join(chars.split())) if chars else None, kept)
    save_model(grown, folder, outputs)
    return Added(grown, len(grown.codes) - len((kept or space).codes))
