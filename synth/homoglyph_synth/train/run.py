"""A recipe from start to finish."""

import json
from pathlib import Path
from typing import Any

import torch

from homoglyph.files import write_text
from homoglyph.glyphs.fonts import find_faces
from homoglyph.glyphs.space import ENCODER_FILE
from homoglyph.kernels import worker_count
from homoglyph_synth.train.encoder_task import EncoderTask
from homoglyph_synth.train.export import export_encoder, export_vectors, table_codes
from homoglyph_synth.train.glyph_set import weighted_faces
from homoglyph_synth.train.loop import fit, seeded
from homoglyph_synth.train.recipe import EncoderRecipe

_CALIBRATION_GLYPHS = 256


def train_encoder(
    recipe: EncoderRecipe, folder: Path, *, stop_at: int | None = None, workers: int | None = None
) -> dict[str, Any]:
    """Train, or go on training, in `folder`, which then serves as a model. Returns its `summary.json`.

    A run stopped early at step `stop_at` leaves only its checkpoints.
    """
    torch.set_num_threads(worker_count(workers))
    table_faces = weighted_faces(find_faces(recipe.data.font_folders), recipe.export.faces)
    task = EncoderTask(recipe)
    standing = fit(task, folder, seed=recipe.seed, validate_every=recipe.validate_every, stop_at=stop_at)
    summary = {
        "version": 1,
        "steps": standing.step,
        "planned_steps": task.steps,
        "training_seconds": round(standing.seconds),
        "training_characters": len(task.trained),
        "best_step": standing.best_step,
        "validation_top1": standing.best_top1 if standing.best_step else None,
    }
    if standing.step == task.steps:
        rng = seeded(recipe.seed)
        shown = task.augment(task.glyphs.sample(rng.choice(task.trained, _CALIBRATION_GLYPHS), rng))
        samples = (255 * shown.mean(dim=1)).to(torch.uint8).numpy()
        export_encoder(task.model.network, samples, folder / ENCODER_FILE, quantise=recipe.export.quantise)
        codes = table_codes(list(table_faces)) if recipe.export.characters == "all" else task.glyphs.codes
        summary["table_characters"] = export_vectors(folder, table_faces, codes, coarse=recipe.export.coarse)
    write_text(folder / "summary.json", json.dumps(summary, indent=2))
    return summary
