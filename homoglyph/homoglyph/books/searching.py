"""`homoglyph.find`: searching a flagged book by the shape of a character."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import numpy as np
import pyarrow as pa
from PIL import Image, ImageOps

from homoglyph.books.preprocess.transforms import as_boxes, transform_of, within
from homoglyph.books.store.names import GRAPH, OUTPUTS
from homoglyph.books.store.vectors import VectorIndex, read_index
from homoglyph.errors import HomoglyphError
from homoglyph.files import PathLike, refuse_overwriting
from homoglyph.formats.images.files import to_grey
from homoglyph.formats.images.pages import PageImage, page_images
from homoglyph.formats.tables.files import check_table_path, write_table
from homoglyph.glyphs.pictures import contact_sheet
from homoglyph.glyphs.space import load_space, unit
from homoglyph.outputs import Outputs
from homoglyph.pages import Box
from homoglyph.recognition.queries import query_vector

MOST_DRAWN = 1000
_BLOCK = 8192  # glyphs turned into floats at a time
_CROP_SIDE = 96  # pixels
_CROPS_IN_A_ROW = 10


def find(
    folder: PathLike,
    query: str,
    *,
    top: int = 20,
    output: PathLike | None = None,
    picture: PathLike | None = None,
    model: PathLike | None = None,
) -> pa.Table:
    """The `top` glyphs most like `query` in the book flagged into `folder`, best first, whatever they were read as.

    `query` is one character, or a description such as ⿰木⿱日月. The columns are `glyph` (the position in glyphs.csv),
    `page`, `line`, the box, `text`, `corrected` and `cosine`. `output` is a file to write that table to, and
    `picture` a PNG file to draw the glyphs in.
    """
    if top < 1 or (picture and top > MOST_DRAWN):
        raise HomoglyphError(f"top must be 1 or more, and at most {MOST_DRAWN:,} for a picture; not {top}.")
    refuse_overwriting(
        [Path(path) for path in (output, picture) if path], [Path(folder, name) for name in (*OUTPUTS, GRAPH)]
    )
    if output:
        check_table_path(output)
    index = read_index(Path(folder))
    if index.encoder != load_space(model).digest:
        raise HomoglyphError(f"{folder} was flagged with another encoder. Give that one's --model, or flag it again.")
    if not len(index.glyphs):
        raise HomoglyphError(f"No glyph of the book in {folder} could be checked. Its summary.json says why.")
    wanted = query_vector(query, model=model)
    blocks = np.split(index.directions, range(_BLOCK, len(index.directions), _BLOCK))
    cosines = np.concatenate([unit(block.astype(np.float32)) @ wanted for block in blocks])
    best = np.argsort(-cosines, kind="stable")[:top]
    found = index.glyphs.take(best).append_column("cosine", pa.array(cosines[best].astype(np.float64).round(4)))
    if picture:
        _draw(found, index, Path(picture))
    if output:
        write_table(found, output)
    return found


def _draw(found: pa.Table, index: VectorIndex, path: Path) -> None:
    if not index.book.exists():
        raise HomoglyphError(f"The picture is cut from the pages, which are no longer at {index.book}.")
    with page_images(index.book) as images:
        outputs = Outputs("find", [path], {image.path for image in images})
        crops = dict(_crops(found, index, {image.name: image for image in images}))
    cells = [(crops[rank], f"{rank + 1}\n{cosine:.2f}") for rank, cosine in enumerate(found["cosine"].to_pylist())]
    rows = [cells[at : at + _CROPS_IN_A_ROW] for at in range(0, len(cells), _CROPS_IN_A_ROW)]
    with outputs.writing(path) as (draft,):
        contact_sheet(rows, ruled=False).save(draft, "PNG")


def _crops(found: pa.Table, index: VectorIndex, images: dict[str, PageImage]) -> Iterator[tuple[int, Image.Image]]:
    """Each glyph's rank and its upright picture. A page is opened once."""
    by_page = sorted(enumerate(found.to_pylist()), key=lambda ranked: ranked[1]["page"])
    for page, glyphs in groupby(by_page, lambda ranked: ranked[1]["page"]):
        name, size, pose = index.sources[page]
        grey = to_grey(images[name].load()) if name in images else None
        if grey is None or (transform := transform_of(grey.shape, size, pose)) is None:
            raise HomoglyphError(f"The page {name} of {index.book} is gone or has changed. Run `homoglyph flag` again.")
        for rank, glyph in glyphs:
            (box,) = transform.to_scan(as_boxes([Box(*(glyph[edge] for edge in Box._fields))]))
            crop = within(np.rot90(grey, pose.image), np.add(box, (-2, -2, 2, 2)).tolist())
            yield rank, ImageOps.pad(Image.fromarray(crop), (_CROP_SIDE, _CROP_SIDE), color=255)
