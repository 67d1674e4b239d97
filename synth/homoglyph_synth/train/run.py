"""A recipe of any task from start to finish."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch

from homoglyph.errors import HomoglyphError
from homoglyph.files import refuse_overwriting, settled
from homoglyph.glyphs.fonts import Face, find_faces
from homoglyph.glyphs.space import DESCRIPTIONS_FILE, ENCODER_FILE, MODEL_FILES, SHIPPED, save_model
from homoglyph.kernels import worker_count
from homoglyph.outputs import Outputs, Signature
from homoglyph.recognition.ids_table import load_ids
from homoglyph_synth.train.ancient_task import AncientTask
from homoglyph_synth.train.checkpoints import BEST, LAST
from homoglyph_synth.train.description_task import DescriptionTask
from homoglyph_synth.train.encoder_task import EncoderTask
from homoglyph_synth.train.export import export_encoder, table_codes, table_for
from homoglyph_synth.train.glyph_set import weighted_faces
from homoglyph_synth.train.loop import LOG, fit, seeded
from homoglyph_synth.train.recipe import AncientRecipe, DescriptionRecipe, EncoderRecipe
from homoglyph_synth.train.tasks import AnyRecipe
from homoglyph_synth.train.zero_shot.recipe import RecogniserRecipe
from homoglyph_synth.train.zero_shot.stored import RECOGNISER_FILE, save_recogniser
from homoglyph_synth.train.zero_shot.task import RecogniserTask

AnyTask = EncoderTask | AncientTask | DescriptionTask | RecogniserTask
_SUMMARY = "summary.json"
_CALIBRATION_GLYPHS = 256


def _task_for(recipe: AnyRecipe) -> AnyTask:
    if isinstance(recipe, RecogniserRecipe):
        return RecogniserTask(recipe, load_ids(recipe.ids))
    if isinstance(recipe, AncientRecipe):
        return AncientTask(recipe)
    return EncoderTask(recipe) if isinstance(recipe, EncoderRecipe) else DescriptionTask(recipe)


def _table_faces(recipe: EncoderRecipe | AncientRecipe) -> dict[Face, float]:
    return weighted_faces(find_faces(recipe.data.font_folders), recipe.export.faces)


def _export_model(task: EncoderTask | AncientTask, folder: Path, outputs: Outputs) -> dict[str, Any]:
    export, faces = task.recipe.export, _table_faces(task.recipe)
    stage = task.recipe.stages[0].model_copy(update={"batch": _CALIBRATION_GLYPHS})
    shown, _ = task.batch(stage, seeded(task.recipe.seed))
    samples = (255 * shown.mean(dim=1)).to(torch.uint8).numpy()
    codes = table_codes(list(faces)) if export.characters == "all" else task.glyphs.codes
    with TemporaryDirectory() as temporary:
        encoder = Path(temporary, ENCODER_FILE)
        export_encoder(task.model.network, samples, encoder, quantise=export.quantise)
        space = table_for(encoder, faces, codes, coarse=export.coarse)
        save_model(space, folder, outputs)
    return {"table_characters": len(space.codes)}


def _finish(task: AnyTask, folder: Path, outputs: Outputs) -> dict[str, Any]:
    """Write what the task is for, and return its figures."""
    if isinstance(task, RecogniserTask):
        with outputs.writing(folder / RECOGNISER_FILE) as (draft,):
            save_recogniser(task.recipe, task.model, draft)
        return {}
    if isinstance(task, DescriptionTask):
        top1, likeness = task.measure("test")
        save_model(task.space, folder, outputs)
        with outputs.writing(folder / DESCRIPTIONS_FILE) as (draft,):
            task.export(draft)
        return {"test_top1": top1, "test_cosine": likeness, "candidates": len(task.chars)}
    if isinstance(task, EncoderTask):
        return {"training_characters": len(task.trained)} | _export_model(task, folder, outputs)
    for period in np.unique(task.relics.periods):
        with outputs.writing(folder / _sheet_names(task.recipe)[period]) as (draft,):
            task.neighbour_sheet(period).save(draft)
    figures = {"periods": task.retrieval(), "pictures_without_a_face": task.relics.undrawn}
    return figures | _export_model(task, folder, outputs)


def _sheet_names(recipe: AnyRecipe) -> list[str]:
    return [f"neighbours-{period}.png" for period in recipe.periods] if isinstance(recipe, AncientRecipe) else []


def _outputs(recipe: AnyRecipe, folder: Path) -> Outputs:
    if isinstance(recipe, DescriptionRecipe):
        refuse_overwriting(folder, [recipe.model or SHIPPED])
    results = [RECOGNISER_FILE] if isinstance(recipe, RecogniserRecipe) else MODEL_FILES
    paths = [folder / name for name in (LAST, BEST, LOG, _SUMMARY, *results, *_sheet_names(recipe))]
    # Only a checkpoint says which recipe made the other files, so no new run may start over them.
    if not (folder / LAST).exists() and (model := next(filter(Path.exists, (folder / name for name in results)), None)):
        raise HomoglyphError(f"{model} belongs to a finished model. Move or delete it, or choose another output.")
    return Outputs("train", paths, signature=Signature(folder / LAST, b'"standing"'))


def train(recipe: AnyRecipe, folder: Path, *, stop_at: int | None = None, workers: int | None = None) -> dict[str, Any]:
    """Train, or go on training, in `folder`, which then holds the model. Returns its `summary.json`.

    A run stopped early at step `stop_at` leaves only its checkpoints.
    """
    folder = settled(folder)
    outputs = _outputs(recipe, folder)
    torch.set_num_threads(worker_count(workers))
    if isinstance(recipe, EncoderRecipe | AncientRecipe):
        _table_faces(recipe)  # a missing face is better reported before training than after
    task = _task_for(recipe)
    standing = fit(task, folder, outputs, seed=recipe.seed, validate_every=recipe.validate_every, stop_at=stop_at)
    summary = {
        "version": 1,
        "steps": standing.step,
        "planned_steps": task.steps,
        "training_seconds": round(standing.seconds),
        "best_step": standing.best_step,
        "validation_top1": standing.best_top1 if standing.best_step else None,
    }
    if standing.step == task.steps:
        summary |= _finish(task, folder, outputs)
    outputs.write_texts({folder / _SUMMARY: json.dumps(summary, indent=2)})
    return summary
