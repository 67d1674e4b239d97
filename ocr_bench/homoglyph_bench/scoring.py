"""The work of `homoglyph score`: read, run engines, score, and write."""

import json
import signal
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from homoglyph.engines import load_engine
from homoglyph.errors import HomoglyphError
from homoglyph.files import refuse_overwriting
from homoglyph.formats.folders import same_names
from homoglyph.formats.images.pages import PageImage, match_pages, page_images, pages_in, pages_under
from homoglyph.formats.suffixes import IMAGE_SUFFIXES, TABLE_SUFFIXES, table_suffix
from homoglyph.outputs import Outputs, Signature
from homoglyph.progress import progress
from homoglyph.scoring.api import score
from homoglyph.scoring.corrections import Flags, corrections_between
from homoglyph.scoring.pairing import Paired, pair_up
from homoglyph.scoring.running import run_engine
from homoglyph.scoring.sources import Source, read_source
from homoglyph.scoring.summary import Data, Entry, summarise

_REPORT, _SCORES = "report.html", "scores.json"
_LONG_TEXT = 50_000  # characters; two unrelated texts of this length take about a second to align


@dataclass(frozen=True)
class Job:
    """The command's arguments, by the same names."""

    truth: Path
    readings: Sequence[Path]
    engines: Sequence[str]
    images: Path | None
    before: Path | None
    flags: Path | None
    threshold: float
    truth_column: str | None
    reading_columns: Sequence[str]
    key: str | None
    by_line: bool
    line_breaks: bool
    lang: str | None
    encoding: str | None
    model: Path | None
    output: Path | None


def run_job(job: Job) -> Data:
    """The summary, which is also written to `job.output` with the report."""
    outputs = _outputs(job, job.output) if job.output else None
    if job.by_line and job.engines:
        raise HomoglyphError("--by-line pairs the lines of files, and cannot be used with --engine.")
    read = partial(read_source, key="" if job.by_line else job.key, encoding=job.encoding)
    truth = read(job.truth, role="truth", column=job.truth_column)
    readings = [read(path, role="reading", column=column) for path, column in _wanted(job)]
    readings = _told_apart(readings, [path for path, _ in _wanted(job)])
    earlier = [read(job.before, role="reading")] if job.before else []
    with _images(job, truth) as (images, untranscribed):
        if job.engines and not images:
            raise HomoglyphError(f"No image in {job.images or job.truth} is named as a transcription is. See --images.")
        ran = [_run(engine, job, truth, images) for engine in job.engines]
        paired = pair_up(truth, [*earlier, *readings, *(source for source, _ in ran)], by_line=job.by_line)
        times = [None] * len(earlier + readings) + [seconds for _, seconds in ran]
        longest = max(len(text) for source in (paired.truth, *paired.readings) for text in ("", *source.texts.values()))
        with _dying_on_ctrl_c() if longest > _LONG_TEXT else nullcontext():
            entries = list(_entries(job, paired, times, untranscribed))
            summary = summarise(truth.label, entries, _flags(job, truth))
        if job.output and outputs:
            from homoglyph.scoring.report import render_report

            report = render_report(summary, paired, [entry.score for entry in entries], images)
            outputs.write_texts({job.output / _REPORT: report, job.output / _SCORES: as_json(summary)})
    return summary


@contextmanager
def _dying_on_ctrl_c() -> Iterator[None]:
    """RapidFuzz can hold the interpreter for minutes, so the system must end the process. Write nothing in here."""
    before = signal.getsignal(signal.SIGINT)
    signal.signal(signal.SIGINT, signal.SIG_DFL if before is signal.default_int_handler else before)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


def _outputs(job: Job, folder: Path) -> Outputs:
    inputs = [path for path in (job.truth, *job.readings, job.before, job.flags) if path]
    refuse_overwriting(folder, inputs)  # in an input folder, the report would be taken for a reading the next time
    signature = Signature(folder / _SCORES, b'"format": "homoglyph-score"')
    return Outputs("score", [folder / _REPORT, folder / _SCORES], inputs, signature)


def _wanted(job: Job) -> list[tuple[Path, str | None]]:
    """Each reading's file and column. A table of truths given alone holds the readings too."""
    alone = table_suffix(job.truth) in TABLE_SUFFIXES and not (job.engines or job.flags)
    if not job.readings and (job.reading_columns or alone):
        return [(job.truth, column) for column in job.reading_columns or ["reading"]]
    if not (job.readings or job.engines or job.flags):
        raise HomoglyphError("Give a READING to score, or --engine, --reading-column or --flags.")
    columns: list[str | None] = [*job.reading_columns] or [None]
    return [(path, column) for path in job.readings for column in columns]


def _told_apart(readings: list[Source], paths: list[Path]) -> list[Source]:
    uses = Counter(reading.label for reading in readings)
    pairs = zip(readings, paths, strict=True)
    return [
        replace(each, label=str(path.parent / each.label)) if uses[each.label] > 1 else each for each, path in pairs
    ]


@contextmanager
def _images(job: Job, truth: Source) -> Iterator[tuple[dict[str, PageImage], tuple[str, ...]]]:
    """The images by the truth's names, and the names of the others. By default they lie with the truth."""
    if job.images:
        with page_images(job.images) as found:
            matched = match_pages(list(truth.texts), found)
            used = {image.name for image in matched.values()}
            yield matched, tuple(image.name for image in found if image.name not in used)
        return
    beside = {image.name: image for image in _images_beside(job.truth)} if job.engines or job.output else {}
    names = same_names(truth.texts, beside)
    others = beside.keys() - names.values() if job.truth.is_dir() else ()
    yield {name: beside[own] for name, own in names.items()}, tuple(name for name in beside if name in others)


def _images_beside(truth: Path) -> list[PageImage]:
    """A lone file's folder may be anything, such as a home, so its subfolders and documents are left alone."""
    if truth.is_dir():
        return pages_under(truth)
    files = sorted(file for file in truth.parent.iterdir() if file.suffix.lower() in IMAGE_SUFFIXES)
    return [page for file in files if file.name[0] != "." for page in pages_in(file)]


def _run(engine: str, job: Job, truth: Source, images: dict[str, PageImage]) -> tuple[Source, float]:
    name, _, weights = engine.partition("=")
    return run_engine(load_engine(name, lang=job.lang, weights=weights or None), engine, truth, images)


def _entries(
    job: Job, paired: Paired, times: Sequence[float | None], untranscribed: tuple[str, ...]
) -> Iterator[Entry]:
    truths, *texts = paired.texts()
    before = None
    with progress("Scoring", len(texts), "reading") as bar:
        for k, (reading, seconds) in enumerate(zip(paired.readings, times, strict=True)):
            result = score(truths, texts[k], lang=job.lang, line_breaks=job.line_breaks, model=job.model)
            extra = paired.extra[k] if seconds is None else untranscribed
            result = replace(result, missing=paired.missing(k), extra=extra, unread=paired.unread(k))
            yield Entry(reading.label, result, seconds, corrections_between(before, result) if before else None)
            before = before or (result if job.before else None)
            bar.update(1)


def _flags(job: Job, truth: Source) -> Flags | None:
    if not job.flags:
        return None
    from homoglyph.scoring.flag_tables import score_flag_table

    return score_flag_table(truth, job.flags, threshold=job.threshold, encoding=job.encoding, model=job.model)


def as_json(summary: Data) -> str:
    return json.dumps(summary, ensure_ascii=False) + "\n"
