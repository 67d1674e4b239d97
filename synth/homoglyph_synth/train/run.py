"""A recipe of any task from start to finish."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import torch

from homoglyph.files import write_text, written_whole
from homoglyph.glyphs.fonts import Face, find_faces
from homoglyph.glyphs.space import DESCRIPTIONS_FILE, ENCODER_FILE, save_model
from homoglyph.kernels import worker_count
from homoglyph.recognition.ids_table import load_ids
from homoglyph_synth.train.ancient_task import AncientTask
from homoglyph_synth.train.description_task import DescriptionTask
from homoglyph_synth.train.encoder_task import EncoderTask
from homoglyph_synth.train.export import export_encoder, export_vectors, table_codes
from homoglyph_synth.train.glyph_set import weighted_faces
from homoglyph_synth.train.loop import fit, seeded
from homoglyph_synth.train.recipe import AncientRecipe, EncoderRecipe
from homoglyph_synth.train.tasks import AnyRecipe
from homoglyph_synth.train.zero_shot.recipe import RecogniserRecipe
from homoglyph_synth.train.zero_shot.stored import save_recogniser
from homoglyph_synth.train.zero_shot.task import RecogniserTask

AnyTask = EncoderTask | AncientTask | DescriptionTask | RecogniserTask
_CALIBRATION_GLYPHS = 256


def _task_for(recipe: AnyRecipe) -> AnyTask:
    if isinstance(recipe, RecogniserRecipe):
        return RecogniserTask(recipe, load_ids(recipe.ids))
    if isinstance(recipe, AncientRecipe):
        return AncientTask(recipe)
    return EncoderTask(recipe) if isinstance(recipe, EncoderRecipe) else DescriptionTask(recipe)


def _table_faces(recipe: EncoderRecipe | AncientRecipe) -> dict[Face, float]:
    return weighted_faces(find_faces(recipe.data.font_folders), recipe.export.faces)


def _export_model(task: EncoderTask | AncientTask, folder: Path) -> dict[str, Any]:
    export, faces = task.recipe.export, _table_faces(task.recipe)
    stage = task.recipe.stages[0].model_copy(update={"batch": _CALIBRATION_GLYPHS})
    shown, _ = task.batch(stage, seeded(task.recipe.seed))
    samples = (255 * shown.mean(dim=1)).to(torch.uint8).numpy()
    export_encoder(task.model.network, samples, folder / ENCODER_FILE, quantise=export.quantise)
    codes = table_codes(list(faces)) if export.characters == "all" else task.glyphs.codes
    return {"table_characters": export_vectors(folder, faces, codes, coarse=export.coarse)}


def _finish(task: AnyTask, folder: Path) -> dict[str, Any]:
    """Write what the task is for, and return its figures."""
    if isinstance(task, RecogniserTask):
        save_recogniser(task.recipe, task.model, folder)
        return {}
    if isinstance(task, DescriptionTask):
        top1, likeness = task.measure("test")
        save_model(task.space, folder)
        task.export(folder / DESCRIPTIONS_FILE)
        return {"test_top1": top1, "test_cosine": likeness, "candidates": len(task.chars)}
    if isinstance(task, EncoderTask):
        return {"training_characters": len(task.trained)} | _export_model(task, folder)
    for period in np.unique(task.relics.periods):
        with written_whole(folder / f"neighbours-{list(task.recipe.periods)[period]}.png") as draft:
            task.neighbour_sheet(period).save(draft)
    return {"periods": task.retrieval(), "pictures_without_a_face": task.relics.undrawn} | _export_model(task, folder)


def train(recipe: AnyRecipe, folder: Path, *, stop_at: int | None = None, workers: int | None = None) -> dict[str, Any]:
    """Train, or go on training, in `folder`, which then holds the model. Returns its `summary.json`.

    A run stopped early at step `stop_at` leaves only its checkpoints.
    """
    torch.set_num_threads(worker_count(workers))
    if isinstance(recipe, EncoderRecipe | AncientRecipe):
        _table_faces(recipe)  # a missing face is better reported before training than after
    task = _task_for(recipe)
    standing = fit(task, folder, seed=recipe.seed, validate_every=recipe.validate_every, stop_at=stop_at)
    summary = {
        "version": 1,
        "steps": standing.step,
        "planned_steps": task.steps,
        "training_seconds": round(standing.seconds),
        "best_step": standing.best_step,
        "validation_top1": standing.best_top1 if standing.best_step else None,
    }
    if standing.step == task.steps:
        summary |= _finish(task, folder)
    write_text(folder / "summary.json", json.dumps(summary, indent=2))
    return summary
