"""Reading a training recipe of any task. Nothing here needs torch."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from homoglyph.errors import HomoglyphError
from homoglyph.recipes import read_recipe, task_of
from homoglyph_synth.train.recipe import AncientRecipe, DescriptionRecipe, EncoderRecipe
from homoglyph_synth.train.zero_shot.recipe import RecogniserRecipe

AnyRecipe = EncoderRecipe | AncientRecipe | DescriptionRecipe | RecogniserRecipe
_SCHEMAS: dict[str, type[AnyRecipe]] = {
    "encoder": EncoderRecipe,
    "ancient": AncientRecipe,
    "descriptions": DescriptionRecipe,
    "zero-shot": RecogniserRecipe,
}


def load_training(
    path: Path, *, ids: Path | None = None, model: Path | None = None, images: Mapping[str, Sequence[Path]] = {}
) -> AnyRecipe:
    """The recipe in `path`, with the files that a command line gives in place of its own."""
    task = task_of(path, list(_SCHEMAS))
    recipe = read_recipe(path, _SCHEMAS[task])
    changes: dict[str, Any] = {key: value for key, value in (("ids", ids), ("model", model)) if value}
    if images and isinstance(recipe, RecogniserRecipe):
        paths = tuple(path for paths in images.values() for path in paths)
        changes["data"] = recipe.data.model_copy(update={"images": paths})
    elif images:
        changes["periods"] = {name: tuple(paths) for name, paths in images.items()}
    if unused := [key for key in changes if key not in type(recipe).model_fields]:
        raise HomoglyphError(
            f"{path} is for the task {task!r}, which takes no --{unused[0].replace('periods', 'images')}."
        )
    return recipe.model_copy(update=changes)
