"""Homoglyph sets: every character's nearest others, as a table."""

import numpy as np
import pyarrow as pa

from homoglyph.errors import HomoglyphError
from homoglyph.files import PathLike
from homoglyph.formats.tables.files import check_table_path, write_table
from homoglyph.glyphs.nearest import nearest
from homoglyph.glyphs.neighbours import answer_codes
from homoglyph.glyphs.space import load_space
from homoglyph.progress import progress
from homoglyph.text.scripts import from_code_points, optional_lang

_CHUNK = 4096
MAX_ROWS = 100_000_000


def export_sets(
    output: PathLike, *, top: int, rare: bool = False, lang: str | None = None, model: PathLike | None = None
) -> None:
    """Write `char, rank, neighbour, cosine`, with `top` rows a character. `rare` and `lang` are as for `similar`."""
    check_table_path(output)
    space = load_space(model)
    codes = answer_codes(space, rarest=4 if rare else 1, lang=optional_lang(lang))
    if len(codes) * top > MAX_ROWS:
        raise HomoglyphError(f"{len(codes):,} characters by {top:,} look-alikes is over {MAX_ROWS:,} rows.")
    vectors, chars = space.vectors(codes), pa.array(list(from_code_points(codes)))
    parts = []
    with progress("Finding look-alikes", len(codes), "char") as bar:
        for start in range(0, len(codes), _CHUNK):
            cosines, rows = nearest(vectors[start : start + _CHUNK], vectors, top + 1)
            # Among identical glyphs a character need not come first for itself, or come at all.
            others = rows != start + np.arange(len(rows))[:, None]
            others[others.all(axis=1), -1] = False
            owners = others.nonzero()[0]
            columns = {
                "char": chars.take(start + owners),
                "rank": others.cumsum(axis=1, dtype=np.int16)[others],
                "neighbour": chars.take(rows[others]),
                "cosine": cosines[others].clip(max=1).round(4),
            }
            parts.append(pa.table(columns))
            bar.update(len(rows))
    write_table(pa.concat_tables(parts), output)
