"""`homoglyph.compare`: read, run engines, score, and write."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from homoglyph.engines import load_engine
from homoglyph.errors import HomoglyphError
from homoglyph.files import PathLike, refuse_overwriting
from homoglyph.formats.ocr.results import is_result
from homoglyph.formats.suffixes import TABLE_SUFFIXES, table_suffix
from homoglyph.outputs import Outputs, Signature
from homoglyph.progress import progress
from homoglyph.scoring.api import Score, Text, as_lists, score
from homoglyph.scoring.corrections import corrections_between
from homoglyph.scoring.pairing import Paired, pair_up
from homoglyph.scoring.results import pair_by_position, result_transcript
from homoglyph.scoring.running import run_engine, truth_images
from homoglyph.scoring.summary import Comparison, ScoredReading, summarise
from homoglyph.scoring.transcripts import Transcript, numbered, read_transcript

_REPORT, _SCORES = "report.html", "scores.json"
_LONG_TEXT = 50_000  # characters; two unrelated texts of this length take about a second to align


def compare(
    truth: Text,
    readings: Text | Sequence[Any] | Mapping[str, Any] = (),
    *,
    output: PathLike | None = None,
    engine: str | Sequence[str] = (),
    weights: PathLike | None = None,
    images: PathLike | None = None,
    before: Text | None = None,
    flags: PathLike | None = None,
    threshold: float = 0.5,
    truth_column: str | None = None,
    reading_column: str | Sequence[str] = (),
    key: str | None = None,
    by_line: bool = False,
    line_breaks: bool | None = None,
    lang: str | None = None,
    encoding: str | None = None,
    model: PathLike | None = None,
    during_long_alignment: Callable[[], AbstractContextManager[object]] = nullcontext,
) -> Comparison:
    """Score several readings of one truth, and say which differences are more than chance, as `homoglyph score` does.

    `readings` is a list of readings, or a dict of them by name. The truth and each reading are as for `score`: a string
    is text, and a `Path` a file or folder. Each `engine`, as NAME or NAME=WEIGHTS, adds its reading of `images`, which
    by default lie with the truth. `before` is the reading that the others correct, and `flags` a table of flags to
    score at `threshold`. With an `output`, report.html and scores.json are written in that folder.

    `truth_column`, `reading_column` and `key` name the columns of tables, and `by_line` pairs by position.
    Python cannot interrupt the alignment of a very long text, so that runs inside `during_long_alignment()`.

    >>> compare("今日天氣很好", {"old": "今曰天気很好", "new": "今日天氣很好"})
    <Comparison: old CER 33.33%, new CER 0.00%>
    """
    path = Path(truth) if isinstance(truth, os.PathLike) else None
    engines, columns = ([each] if isinstance(each, str) else list(each) for each in (engine, reading_column))
    given = _named(readings)
    inputs = [truth, *(reading for _, reading in given), before, flags and Path(flags)]
    outputs = None if output is None else _outputs(Path(output), inputs)
    if by_line and engines:
        raise HomoglyphError("--by-line pairs the lines of files, and cannot be used with --engine.")
    if path and not given and (columns or (table_suffix(path) in TABLE_SUFFIXES and not (engines or flags))):
        given, columns = _named(path), columns or ["reading"]  # a table of truths holds the readings too
    if engines and not path:
        raise HomoglyphError("An engine's images are matched to the truth by name, so give the truth as a Path.")
    if not (given or engines or flags):
        raise HomoglyphError("Give a READING to score, or --engine, --reading-column or --flags.")

    read = partial(read_transcript, key="" if by_line else key, encoding=encoding)
    true = read(path, role="truth", column=truth_column) if path else numbered("the truth", _texts(truth, "truth"))
    if (true.texts or not path) and not any(map(str.strip, true.texts.values())):
        raise HomoglyphError(f"There is no text in {true.label}, so there is nothing to score against.")
    wanted = [(name, reading, columns) for name, reading in given]
    if before is not None:
        wanted.insert(0, ("" if isinstance(before, os.PathLike) else "before", before, []))
    transcripts = _transcripts(wanted, true, read if path else None)
    seconds: list[float | None] = [None] * len(transcripts)

    with truth_images(true, path if engines or output else None, Path(images) if images else None) as (found, others):
        if engines and not found:
            raise HomoglyphError(f"No image in {images or path} is named as a transcription is. See --images.")
        for label in engines:
            name, _, own = label.partition("=")
            transcript, time = run_engine(load_engine(name, lang=lang, weights=own or weights), label, true, found)
            transcripts.append(transcript)
            seconds.append(time)
        paired = pair_up(true, transcripts, by_line=by_line) if path else Paired(true, transcripts, [()] * len(seconds))
        texts = paired.texts() if path else [list(each.texts.values()) for each in (true, *transcripts)]
        scored = partial(
            score, texts[0], lang=lang, line_breaks=bool(line_breaks) if path else line_breaks, model=model
        )
        is_long = any(len(text) > _LONG_TEXT for side in texts for text in side)
        with during_long_alignment() if is_long else nullcontext():
            entries = list(_scored(paired, map(scored, texts[1:]), seconds, others, corrects=before is not None))
            caught = None
            if flags:
                from homoglyph.scoring.flag_tables import score_flag_table  # pyarrow is slow to import

                caught = score_flag_table(true, Path(flags), threshold=threshold, encoding=encoding, model=model)
            comparison = summarise(true.label, entries, caught)
        if output is not None and outputs:
            from homoglyph.scoring.report import render_report

            report = render_report(comparison.summary, paired, [entry.score for entry in entries], found)
            outputs.write_texts({Path(output, _REPORT): report, Path(output, _SCORES): comparison.to_json()})
    return comparison


def _named(readings: Any) -> list[tuple[str, Any]]:
    """Each reading with its name. That of a file in a list is "", to be taken from the file."""
    if isinstance(readings, Mapping):
        return [(str(name), reading) for name, reading in readings.items()]
    listed = [readings] if isinstance(readings, str | os.PathLike) else readings
    return [("" if isinstance(each, os.PathLike) else f"reading {k}", each) for k, each in enumerate(listed, 1)]


def _outputs(folder: Path, inputs: Sequence[object]) -> Outputs:
    paths = [Path(each) for each in inputs if isinstance(each, os.PathLike)]
    refuse_overwriting(folder, paths)  # in an input folder, the report would be taken for a reading the next time
    signature = Signature(folder / _SCORES, b'"format": "homoglyph-score"')
    return Outputs("score", [folder / _REPORT, folder / _SCORES], paths, signature)


def _texts(given: Any, role: str) -> list[str]:
    if isinstance(given, str) and given.strip(" .") and os.path.exists(given):  # noqa: PTH110 (Path raises on long text)
        raise HomoglyphError(f"A string is scored as text. For the file or folder, give Path({given!r}).")
    return as_lists(**{role: given})[0]


def _transcripts(
    wanted: Sequence[tuple[str, Any, Sequence[str | None]]], truth: Transcript, read: Callable[..., Transcript] | None
) -> list[Transcript]:
    """From each name, reading and its columns. `read` opens files, and is None where the truth is no file."""
    found, folders = [], []
    for name, reading, columns in wanted:
        if read and isinstance(reading, os.PathLike):
            for column in columns or [None]:
                own = read(Path(reading), role="reading", column=column)
                found.append(replace(own, label=f"{name}:{column}" if len(columns) > 1 else name) if name else own)
                folders.append(Path(reading).parent)
            continue
        if read and is_result(reading):
            found.append(result_transcript(name, reading, truth))
        elif read or isinstance(reading, os.PathLike):
            raise HomoglyphError("Give the truth and the readings alike: all as text, or all as Paths.")
        else:
            truths = list(truth.texts.values())
            texts = pair_by_position(truths, reading)[1] if is_result(reading) else _texts(reading, "reading")
            found.append(numbered(name, as_lists(truth=truths, reading=texts)[1]))
        folders.append(Path())
    uses = Counter(each.label for each in found)
    pairs = zip(found, folders, strict=True)
    return [replace(each, label=str(folder / each.label)) if uses[each.label] > 1 else each for each, folder in pairs]


def _scored(
    paired: Paired,
    scores: Iterator[Score],
    times: Sequence[float | None],
    untranscribed: tuple[str, ...],
    *,
    corrects: bool,
) -> Iterator[ScoredReading]:
    """With `corrects`, the first reading is the one that the others correct."""
    before = None
    with progress("Scoring", len(times), "reading") as bar:
        for k, (reading, result, seconds) in enumerate(zip(paired.readings, scores, times, strict=True)):
            extra = paired.extra[k] if seconds is None else untranscribed
            result = replace(result, missing=paired.missing(k), extra=extra, unread=paired.unread(k))
            yield ScoredReading(reading.label, result, seconds, corrections_between(before, result) if before else None)
            before = before or (result if corrects else None)
            bar.update(1)
