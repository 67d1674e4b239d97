"""A benchmark from start to finish."""

import json
import time
from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from homoglyph.errors import HomoglyphError
from homoglyph.glyphs.space import load_space
from homoglyph.kernels import worker_count
from homoglyph.linking.settings import METHODS
from homoglyph.progress import progress
from homoglyph_bench import evaluation, runner
from homoglyph_bench.outside import export_images
from homoglyph_bench.plan import Plan, make_plans
from homoglyph_bench.recipe import Recipe
from homoglyph_bench.report import render_report
from homoglyph_bench.store import REPORT, RESULTS, Readings, Store
from homoglyph_bench.tasks import LONGEST_NAME
from homoglyph_bench.workers import Workers, dask_workers, local_workers

RESULTS_VERSION = 1


@dataclass(frozen=True, slots=True)
class Options:
    """What changes how a run goes, but not its images. `only` names the engines to run here; empty means all."""

    workers: int | None = None
    scheduler: str | None = None
    only: Collection[str] = ()
    model: Path | None = None
    encoding: str | None = None


def run_benchmark(recipe: Recipe, output: Path, options: Options) -> dict[str, Any]:
    """Fill `output` with the data set, results.json and report.html, doing only what is not yet done there."""
    inputs = [file for script in recipe.scripts.values() for file in script.names.files]
    clock = [time.perf_counter()]
    store, vectors = Store(output, inputs), load_space(options.model).digest
    methods = list(dict.fromkeys(recipe.methods or METHODS))
    with _workers(options) as workers:
        versions = runner.try_engines(recipe, options.only, workers)
        plans = make_plans(recipe)
        assignments, notes = runner.assign(recipe, plans, versions, store, workers, options.encoding)
        if not assignments:
            raise HomoglyphError("No engine is left to read these scripts. Name one with --engine.")
        store.describe(plans, [])
        clock.append(time.perf_counter())
        runner.render_missing(plans, store, workers)
        clock.append(time.perf_counter())
        for assignment in assignments:
            runner.read_missing(assignment, store, workers)
    finished = [assignment.readings for assignment in assignments]
    manifest = store.describe(plans, finished)
    clock.append(time.perf_counter())
    scripts = {plan.lang: _evaluate(plan, finished, store, methods, options) for plan in plans}
    clock.append(time.perf_counter())
    stages = zip(("preparing", "rendering", "reading", "linking"), clock, clock[1:], strict=False)
    results = {
        "version": RESULTS_VERSION,
        "methods": methods,
        "vectors": vectors,
        "scripts": scripts,
        "notes": notes + [note for plan in plans for note in _notes(plan, scripts[plan.lang])],
        "manifest": manifest,
        "seconds": {stage: round(end - start, 2) for stage, start, end in stages},
    }
    page = render_report(results, plans, store)
    text = json.dumps(results, indent=1, ensure_ascii=False)
    store.outputs.write_texts({output / RESULTS: text, output / REPORT: page})
    return results


def export_benchmark(recipe: Recipe, output: Path, folder: Path, options: Options) -> int:
    """Render, write each image into `folder`, and count them. No engine is needed."""
    store, plans = Store(output), make_plans(recipe)
    if not any(store.root.glob("[!.]*")):
        store.describe(plans, [])
    with _workers(options) as workers:
        runner.render_missing(plans, store, workers)
    return export_images([shard for plan in plans for shard in store.shards(plan)], folder)


def _workers(options: Options) -> AbstractContextManager[Workers]:
    if options.scheduler:
        return dask_workers(options.scheduler, options.workers)
    return local_workers(worker_count(options.workers))


def _evaluate(
    plan: Plan, finished: Sequence[Readings], store: Store, methods: Sequence[str], options: Options
) -> dict[str, Any]:
    script = evaluation.load_rows(plan, (readings for readings in finished if readings.images == plan.key), store)
    if not len(script.truth):
        raise HomoglyphError(f"None of the {plan.lang} names can be drawn. Give fonts that have its characters.")
    directions = evaluation.directions(script.readings)
    with progress(f"Linking {plan.lang}", len(directions) * len(methods) + len(script.readings), "step") as bar:
        linker = evaluation.Linker(methods, None if options.scheduler else options.workers, options.model, bar.update)
        return {
            "names": len(script.truth),
            "skipped": len(plan.source.names) - len(script.truth),
            "engines": {label: evaluation.score_engine(script, label, linker) for label in script.readings},
            "linkage": [evaluation.link_direction(script, *direction, linker) for direction in directions],
        }


def _notes(plan: Plan, figures: dict[str, Any]) -> list[str]:
    """What a reader of the figures must know was left out."""
    notes = [f"not installed, so not used: {', '.join(plan.absent_fonts)}."] if plan.absent_fonts else []
    if plan.asked > len(plan.source.names):
        notes.append(f"the source has only {len(plan.source.names):,} names.")
    if skipped := figures["skipped"]:
        notes.append(f"{skipped:,} names skipped: no font draws them, or they are over {LONGEST_NAME} characters.")
    if not figures["engines"]:
        notes.append("no engine has read these images.")
    for label, engine in figures["engines"].items():
        if engine["failed"]:
            reason = next(iter(engine["errors"]))
            notes.append(f"{label} failed on {engine['failed']:,} images, which are not scored: {reason}")
    return [f"{plan.lang}: {note}" for note in notes]
