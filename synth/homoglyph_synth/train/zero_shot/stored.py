"""A trained recogniser in its folder, and its use on new images."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image, ImageOps

from homoglyph.errors import HomoglyphError, require_version
from homoglyph.files import relative_to, write_text
from homoglyph.formats.text import parse_json, read_text
from homoglyph.glyphs.fonts import draw_glyph, find_faces, select_faces
from homoglyph.glyphs.pictures import Cell, contact_sheet, glyph_cell
from homoglyph.glyphs.prepare import prepare_images
from homoglyph.glyphs.prototypes import drawing_size
from homoglyph.recipes import Section
from homoglyph.recognition.ids import is_description, parse
from homoglyph.recognition.ids_table import IdsTable
from homoglyph.recognition.prototypes import Recognition, prepared_glyphs, recognition_of
from homoglyph_synth.train import checkpoints
from homoglyph_synth.train.loop import best_device
from homoglyph_synth.train.staged_task import as_ink
from homoglyph_synth.train.zero_shot.base import Candidates, Recogniser
from homoglyph_synth.train.zero_shot.nodes import Vocabulary
from homoglyph_synth.train.zero_shot.predicting import Predictor
from homoglyph_synth.train.zero_shot.recipe import RecogniserRecipe
from homoglyph_synth.train.zero_shot.task import FAMILIES, best_candidates, index_of

RECOGNISER_FILE = "recogniser.json"
VERSION = 1
MAX_CANDIDATES = 30_000


class _Stored(Section):
    version: int
    recipe: RecogniserRecipe
    symbols: list[str]


def _with_paths(recipe: RecogniserRecipe, change: Callable[[Path], Path]) -> RecogniserRecipe:
    paths = {name: tuple(map(change, getattr(recipe.data, name))) for name in ("font_folders", "images")}
    ids = recipe.ids and change(recipe.ids)
    return recipe.model_copy(update={"ids": ids, "data": recipe.data.model_copy(update=paths)})


def save_recogniser(recipe: RecogniserRecipe, model: Recogniser, path: Path) -> None:
    """What, with the best checkpoint beside it, builds the network again. Paths are relative to its folder."""
    recipe = _with_paths(recipe, lambda each: Path(relative_to(path.parent, each)))
    stored = _Stored(version=VERSION, recipe=recipe, symbols=model.vocabulary.symbols[1:])
    write_text(path, stored.model_dump_json())


@dataclass(frozen=True, eq=False)
class Trained:
    recipe: RecogniserRecipe
    model: Recogniser

    def index(self, names: Sequence[str], table: IdsTable) -> Any:
        """`names` are characters, or descriptions for all families but font matching."""
        if len(names) > MAX_CANDIDATES:
            raise HomoglyphError(f"A recogniser takes {MAX_CANDIDATES:,} candidates at most, not {len(names):,}.")
        if self.recipe.family == "font":
            return index_of(self.model, Candidates([], as_ink(self._drawn(names))))
        if unknown := [name for name in names if name not in table.forms and not is_description(name)]:
            raise HomoglyphError(f"{table.source} does not describe these candidates: {''.join(unknown[:20])}")
        return index_of(self.model, Candidates([table.expand(parse(name), self.recipe.fineness) for name in names]))

    def _drawn(self, names: Sequence[str]) -> NDArray[np.uint8]:
        face = select_faces(find_faces(self.recipe.data.font_folders), [self.recipe.data.reference_face])[0]
        glyphs = []
        for name in names:
            if len(name) > 1 or not (glyph := draw_glyph(face, name, drawing_size(self.recipe.size))):
                raise HomoglyphError(f"Font matching needs a drawing of each candidate, and {face.name} lacks {name}.")
            glyphs.append(glyph)
        return prepare_images(glyphs, self.recipe.size)

    def recognize(self, images: Sequence[Image.Image], names: Sequence[str], index: Any, top: int = 1) -> Recognition:
        """Scores are the family's own, in place of cosines."""
        prepared = prepared_glyphs(images, self.recipe.size)
        scores, rows = best_candidates(self.model, prepared, index, top)
        return recognition_of(prepared, names, rows.numpy(), scores.numpy())

    @torch.no_grad()
    def attention_sheet(self, images: Sequence[Image.Image]) -> Image.Image:
        """For each glyph: the symbols that the predictor wrote, and under each, where it looked."""
        if not isinstance(self.model, Predictor):
            raise HomoglyphError(f"Only the predict family shows where it looked, and this is {self.recipe.family}.")
        prepared, faces = prepared_glyphs(images, self.recipe.size), find_faces(self.recipe.data.font_folders)
        rows: list[list[Cell]] = []
        for glyph, (numbers, maps) in zip(
            prepared, self.model.eval().write(self.model.tensor(as_ink(prepared))), strict=True
        ):
            symbols = [self.model.vocabulary.symbols[number] for number in numbers]
            shown = [glyph_cell(symbol, None, faces) if len(symbol) == 1 else (None, symbol) for symbol in symbols]
            lit = (_lit(glyph, (look / look.max()).cpu().numpy()) for look in maps)
            rows += [
                [(None, ""), *shown],
                [(picture, "") for picture in (_lit(glyph, np.ones((1, 1), np.float32)), *lit)],
            ]
        return contact_sheet(rows)


def _lit(glyph: NDArray[np.uint8], attention: NDArray[np.float32]) -> Image.Image:
    """The glyph, in shadow wherever the decoder did not look."""
    light = np.asarray(Image.fromarray(attention).resize((88, 88), Image.Resampling.BILINEAR))
    paper = np.asarray(ImageOps.invert(Image.fromarray(glyph)).resize((88, 88)))
    return Image.fromarray((paper * (0.3 + 0.7 * light)).astype(np.uint8))


def load_recogniser(folder: Path) -> Trained:
    path = folder / RECOGNISER_FILE
    if not path.is_file():
        raise HomoglyphError(f"{path} is missing. Give the folder of a finished `homoglyph train zero-shot`.")
    values = parse_json(read_text(path), path)
    require_version(path, values.get("version") if isinstance(values, dict) else None, VERSION)
    try:
        stored = _Stored.model_validate(values)
    except ValueError:
        raise HomoglyphError(f"{path} is damaged.") from None
    model = FAMILIES[stored.recipe.family](stored.recipe, Vocabulary(stored.symbols))
    checkpoints.restore(folder / checkpoints.BEST, model)
    # In a file from release 0.1, they are relative to the working folder.
    recipe = _with_paths(stored.recipe, lambda each: folder / each if (folder / each).exists() else each)
    return Trained(recipe, model.to(best_device()))
