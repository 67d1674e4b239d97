"""Filling a data set: check every engine, render the missing shards, then read the missing shards."""

from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from homoglyph.digests import value_digest
from homoglyph.engines import Reading
from homoglyph.errors import HomoglyphError
from homoglyph.files import legible
from homoglyph.progress import progress
from homoglyph.text.scripts import Lang
from homoglyph_bench import tasks
from homoglyph_bench.outside import read_readings
from homoglyph_bench.plan import Plan
from homoglyph_bench.recipe import Reader, Recipe
from homoglyph_bench.store import IMAGES, READINGS, Readings, Store, read_shard, write_shard
from homoglyph_bench.workers import TaskFailed, TaskTimedOut, Workers

Row = dict[str, Any]
Read = Callable[[list[Row]], list[Reading | TaskFailed]]
Versions = dict[tuple[str, Lang], str]
# An engine that fails on this many images in a row is broken, and its failures say nothing about the images.
_MOST_FAILURES_IN_A_ROW = 12


class Assignment(NamedTuple):
    """One reader for one script. `read` gives each image's reading, or why there is none; None if already done."""

    plan: Plan
    readings: Readings
    read: Read | None


def try_engines(recipe: Recipe, only: Collection[str], workers: Workers) -> Versions:
    """Load each engine, or `only` some, for each script, so that a missing one stops the run before it starts."""
    versions = {}
    for label, reader in recipe.engines.items():
        if not reader.readings and (not only or label in only):
            for lang in filter(reader.reads, recipe.scripts):
                try:
                    versions[label, lang] = workers.call(
                        tasks.try_engine, _choice(label, reader, lang), recipe.vertical > 0
                    )
                except TaskFailed as failure:
                    raise HomoglyphError(f"{label} could not be loaded for {lang}: {failure}") from None
    return versions


def _choice(label: str, reader: Reader, lang: Lang) -> tasks.EngineChoice:
    return tasks.EngineChoice(reader.engine or label, lang, reader.weights)


def assign(
    recipe: Recipe, plans: Sequence[Plan], versions: Versions, store: Store, workers: Workers, encoding: str | None
) -> tuple[list[Assignment], list[str]]:
    """An engine that was not tried counts if an earlier run finished it. Also returns notes on those that none did."""
    assignments, notes = [], []
    for label, reader in recipe.engines.items():
        own = [plan for plan in plans if reader.reads(plan.lang)]
        if reader.readings:
            assignments += _from_file(label, reader.readings, own, encoding)
            continue
        settings = value_digest(reader.engine or label, str(reader.weights))
        for plan in own:
            if version := versions.get((label, plan.lang)):
                read = _engine_reader(_choice(label, reader, plan.lang), version, reader.timeout, workers)
                readings = Readings(label, plan.key, f"{reader.engine or label}: {version}", settings)
                assignments.append(Assignment(plan, readings, read))
            elif earlier := store.recall(plan, label, settings):
                assignments.append(Assignment(plan, earlier, None))
            else:
                notes.append(f"{plan.lang}: {label} has not read these images yet. Run again with --engine {label}.")
    return assignments, notes


def _engine_reader(choice: tasks.EngineChoice, version: str, timeout: float, workers: Workers) -> Read:
    read_batch = partial(workers.call, tasks.read_pictures, choice, version, timeout=timeout)

    def read(rows: list[Row]) -> list[Reading | TaskFailed]:
        pictures = [tasks.Picture(row["image"]["bytes"], row["vertical"]) for row in rows]
        outcomes, streak = [], 0
        for outcome in _isolating_failures(read_batch, pictures):
            outcomes.append(outcome)
            streak = streak + 1 if isinstance(outcome, TaskFailed) else 0
            if streak == _MOST_FAILURES_IN_A_ROW:
                raise HomoglyphError(f"{choice.name} failed on {streak} {choice.lang} images in a row: {outcome}")
        return outcomes

    return read


def _isolating_failures(
    read: Callable[[list[tasks.Picture]], list[Reading]], pictures: list[tasks.Picture]
) -> Iterator[Reading | TaskFailed]:
    """Halve a batch that fails until the images at fault stand alone.

    One that times out is read image by image at once, since every halving would wait for the timeout again.
    """
    try:
        yield from read(pictures)
    except TaskFailed as failure:
        if len(pictures) <= 1:
            yield failure
            return
        step = 1 if isinstance(failure, TaskTimedOut) else (len(pictures) + 1) // 2
        for start in range(0, len(pictures), step):
            yield from _isolating_failures(read, pictures[start : start + step])


def _from_file(label: str, path: Path, plans: Sequence[Plan], encoding: str | None) -> list[Assignment]:
    """For each script that the file has a reading of."""
    texts = read_readings(path, encoding)
    name = legible(path.name)
    version = f"{name} {value_digest(texts)[:12]}"
    covered = [plan for plan in plans if any(image.startswith(plan.key) for image in texts)]
    if plans and not covered:
        raise HomoglyphError(
            f"{path} has no reading of this benchmark's images, whose names begin {plans[0].key}. "
            "If the recipe has changed, export and read them again."
        )

    def read(rows: list[Row]) -> list[Reading | TaskFailed]:
        return [Reading(texts[row["id"]]) if row["id"] in texts else TaskFailed(f"not in {name}") for row in rows]

    return [Assignment(plan, Readings(label, plan.key, version, ""), read) for plan in covered]


def render_missing(plans: Sequence[Plan], store: Store, workers: Workers) -> None:
    def render(plan: Plan, shard: int, path: Path) -> None:
        write_shard(path, workers.call(tasks.render_names, plan.style, plan.key, plan.names_of(shard)), IMAGES)

    shards = ((plan, shard, path) for plan in plans for shard, path in enumerate(store.shards(plan)))
    _run("Rendering", [partial(render, *job) for job in shards if not job[2].exists()], workers)


def read_missing(assignment: Assignment, store: Store, workers: Workers) -> None:
    plan, readings, read = assignment
    if read is None:
        return

    def fill(images: Path, path: Path) -> None:
        rows = read_shard(images, ["id", "text", "image", "vertical"]).to_pylist()
        write_shard(path, [_reading_row(*each) for each in zip(rows, read(rows), strict=True)], READINGS)

    shards = zip(store.shards(plan), store.shards(plan, readings), strict=True)
    jobs = [partial(fill, images, path) for images, path in shards if not path.exists()]
    _run(f"Reading {plan.lang} with {readings.label}", jobs, workers)
    store.remember(readings)


def _reading_row(image: Row, outcome: Reading | TaskFailed) -> Row:
    row = {"id": image["id"], "text": image["text"]}
    if isinstance(outcome, TaskFailed):
        return row | {"error": str(outcome)[:300].encode(errors="replace").decode()}
    return row | {"reading": outcome.text, "confidence": outcome.confidence}


def _run(label: str, jobs: Sequence[Callable[[], None]], workers: Workers) -> None:
    with progress(label, len(jobs), "shard") as bar, ThreadPoolExecutor(workers.slots) as pool:
        try:
            for _ in pool.map(lambda job: job(), jobs):
                bar.update()
        except BaseException:  # Ctrl-C above all, which must not wait for the shards in hand
            workers.abandoned.set()
            pool.shutdown(cancel_futures=True)
            raise
