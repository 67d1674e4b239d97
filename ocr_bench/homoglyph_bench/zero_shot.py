"""The zero-shot protocol: train each family on the first level-1 characters, and test it on the last 1,000."""

import json
import time
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
from pydantic import Field, PositiveFloat

from homoglyph.errors import HomoglyphError, require_extra
from homoglyph.glyphs.collections import Collection, read_collection
from homoglyph.glyphs.fonts import draw_glyph, find_faces, select_faces
from homoglyph.glyphs.prepare import prepare_images
from homoglyph.html import render_page
from homoglyph.outputs import Outputs, Signature
from homoglyph.recipes import Section, read_recipe, recipe_path
from homoglyph.recognition.ids_table import Fineness, IdsTable, load_ids
from homoglyph_bench.store import REPORT, RESULTS
from homoglyph_synth.train.tasks import load_training
from homoglyph_synth.train.zero_shot.recipe import CLASSES, UNSEEN, Family, RecogniserRecipe, Seen

if TYPE_CHECKING:
    from homoglyph_synth.train.zero_shot.stored import Trained

VERSION = 1
_FACES = "held-out faces"
_EM = 40  # pixels, which is not the size at which training draws
_TIMED_IMAGES = 1024


class Runs(Section):
    """Every combination is trained. What is left out is as in the recogniser's recipe."""

    families: Annotated[list[Family], Field(min_length=1)]
    seen: Annotated[list[Seen], Field(min_length=1)]
    fineness: list[Fineness] = Field(default_factory=list)
    epochs: PositiveFloat | None = None


class Protocol(Section):
    """`recogniser` is a training recipe. `tests` name further collections of labelled pictures."""

    version: Literal[1] = 1
    task: Literal["zero-shot"]
    recogniser: str = "zero-shot"
    test_faces: tuple[str, ...] = ()
    tests: dict[str, tuple[Path, ...]] = Field(default_factory=dict)
    runs: Annotated[list[Runs], Field(min_length=1)]


def planned(protocol: Protocol, base: RecogniserRecipe) -> Iterator[tuple[str, RecogniserRecipe]]:
    """Each run's name and recipe."""
    for runs in protocol.runs:
        for seen, family, fineness in product(runs.seen, runs.families, runs.fineness or [base.fineness]):
            changes = {"seen": seen, "family": family, "fineness": fineness, "epochs": runs.epochs or base.epochs}
            yield f"{family}-{seen}-{fineness}-{changes['epochs']:g}", base.model_copy(update=changes)


def _test_sets(protocol: Protocol, base: RecogniserRecipe) -> dict[str, Collection]:
    sets = {}
    if protocol.test_faces:
        faces = select_faces(find_faces(base.data.font_folders), protocol.test_faces)
        held_out = {family.casefold() for family in base.data.held_out_families}
        if trained := [face.name for face in faces if face.family.casefold() not in held_out]:
            raise HomoglyphError(f"The test face {trained[0]} is not among the recogniser's held_out_families.")
        drawn = [(char, glyph) for face in faces for char in UNSEEN if (glyph := draw_glyph(face, char, _EM))]
        if not drawn:
            raise HomoglyphError("The test faces draw none of the unseen characters.")
        sets[_FACES] = Collection(prepare_images([each[1] for each in drawn], base.size), [each[0] for each in drawn])
    sets |= {name: read_collection(paths, base.size, set(UNSEEN)) for name, paths in protocol.tests.items()}
    if not sets:
        raise HomoglyphError("There is nothing to test on. Give test_faces, or --images NAME=PATH.")
    return sets


def _tested(trained: "Trained", table: IdsTable, sets: Mapping[str, Collection]) -> dict[str, Any]:
    from homoglyph_synth.train.zero_shot.task import best_candidates

    index, top1 = trained.index(CLASSES, table), {}
    for name, pictures in sets.items():
        rows = best_candidates(trained.model, pictures.glyphs, index)[1][:, 0].tolist()
        right = sum(CLASSES[row] == label for row, label in zip(rows, pictures.labels, strict=True))
        top1[name] = {"right": right, "of": len(rows)}
    timed, seconds = next(iter(sets.values())).glyphs[:_TIMED_IMAGES], []
    for _ in range(3):
        began = time.perf_counter()
        best_candidates(trained.model, timed, index)
        seconds.append(time.perf_counter() - began)
    return {"top1": top1, "milliseconds": 1000 * float(np.median(seconds)) / len(timed)}


def summary_rows(results: Mapping[str, Any]) -> list[list[str]]:
    """A header, then a row for each run. Font matching comes last, since it is handed a picture of each class."""
    runs = sorted(results["runs"], key=lambda run: (run["family"] == "font", run["seen"]))
    predictors = {(run["seen"], run["fineness"]): run["milliseconds"] for run in runs if run["family"] == "predict"}
    rows = [
        ["Family", "Seen", "Radicals", "Epochs", *results["tests"], "ms an image", "Speed over predict", "Training, s"]
    ]
    for run in runs:
        rates = (f"{count['right'] / count['of']:.1%}" for count in run["top1"].values())
        peer = predictors.get((run["seen"], run["fineness"]))
        about = [
            run["family"],
            str(run["seen"]),
            "none: given a picture" if run["family"] == "font" else run["fineness"],
        ]
        times = [
            f"{run['milliseconds']:.3f}",
            f"{peer / run['milliseconds']:.1f}×" if peer else "",
            str(run["seconds"]),
        ]
        rows.append([*about, f"{run['epochs']:g}", *rates, *times])
    return rows


def run_protocol(
    path: Path, output: Path, *, ids: Path | None, images: Mapping[str, Sequence[Path]], workers: int | None
) -> dict[str, Any]:
    """Train what `output` lacks, test all, and write results.json and report.html. `images["train"]` is trained on."""
    protocol = read_recipe(path, Protocol)
    tests = {name: tuple(paths) for name, paths in images.items() if name != "train"}
    protocol = protocol.model_copy(update={"tests": protocol.tests | tests})
    beside = path.parent / protocol.recogniser
    training = recipe_path(str(beside) if beside.is_file() else protocol.recogniser, "train")
    base = load_training(training, ids=ids, images={"train": images["train"]} if "train" in images else {})
    if not isinstance(base, RecogniserRecipe):
        raise HomoglyphError(f'{path}: the recogniser\'s recipe {training} must have task = "zero-shot".')
    signature = Signature(output / RESULTS, b'"task": "zero-shot"')
    outputs = Outputs("bench zero-shot", [output / RESULTS, output / REPORT], [path], signature)
    require_extra("train")
    from homoglyph_synth.train.run import train
    from homoglyph_synth.train.zero_shot.stored import load_recogniser

    table, sets, runs = load_ids(base.ids), _test_sets(protocol, base), []
    for name, recipe in dict(planned(protocol, base)).items():
        summary = train(recipe, output / "runs" / name, workers=workers)
        about = recipe.model_dump(include={"family", "seen", "fineness", "epochs"}) | {"name": name}
        tested = _tested(load_recogniser(output / "runs" / name), table, sets)
        runs.append(about | tested | {"seconds": summary["training_seconds"]})
    counts = {name: len(pictures.labels) for name, pictures in sets.items()}
    results = {"version": VERSION, "task": "zero-shot", "tests": counts, "runs": runs}
    template = Path(__file__).parent / "templates" / "zero_shot.html"
    page = render_page(template, rows=summary_rows(results), tests=counts)
    outputs.write_texts({output / RESULTS: json.dumps(results, indent=2, ensure_ascii=False), output / REPORT: page})
    return results
