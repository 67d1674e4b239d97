"""Several readings of one truth, side by side."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from homoglyph.matching.align import Positions
from homoglyph.scoring.api import Rate, Score
from homoglyph.scoring.corrections import Corrections, Flags
from homoglyph.scoring.edits import Edits, edit_lines
from homoglyph.scoring.intervals import LEVEL, RESAMPLES, Interval, paired_interval, rate_interval
from homoglyph.scoring.kinds import PARTS, distinct_pairs
from homoglyph.scoring.symbols import Texts

VERSION = 1
ENOUGH_ITEMS = 20
FEWEST_UNITS = 10
_LONGEST_UNIT = 200
Data = dict[str, Any]


@dataclass(frozen=True)
class ScoredReading:
    """The time is known where we ran the engine; `corrections` is what this reading changed in an earlier one."""

    name: str
    score: Score
    seconds_per_line: float | None = None
    corrections: Corrections | None = None


class Difference(NamedTuple):
    """The `first` reading's rate less the `second`'s, so below zero means that the first is better."""

    first: str
    second: str
    cer: Interval
    real_errors: Interval


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """What `homoglyph.compare` found. `summary` is every figure as plain data, as in scores.json.

    `differences` has each two of `readings`, unless there is too little text for an interval.
    """

    readings: list[ScoredReading]
    differences: list[Difference]
    flags: Flags | None
    summary: Data

    @property
    def scores(self) -> dict[str, Score]:
        """By the readings' names."""
        return {reading.name: reading.score for reading in self.readings}

    def to_json(self) -> str:
        """What `scores.json` holds."""
        return json.dumps(self.summary, ensure_ascii=False) + "\n"

    def __repr__(self) -> str:
        rates = [f"{reading.name} CER {reading.score.cer:.2%}" for reading in self.readings]
        return f"<Comparison: {', '.join(rates) or self.flags}>"


def summarise(truth: str, entries: list[ScoredReading], flags: Flags | None = None) -> Comparison:
    """All `entries` are scored against the one truth of that name."""
    summary: Data = {"format": "homoglyph-score", "version": VERSION, "truth": truth, "readings": [], "differences": []}
    if flags:
        summary["flags"] = {**flags._asdict(), "precision": flags.precision, "recall": flags.recall}
    if not entries:
        return Comparison([], [], flags, summary)
    unit, lengths, errors, real = _units([entry.score for entry in entries])
    count = int(np.count_nonzero(lengths))
    enough = count >= FEWEST_UNITS
    summary["bootstrap"] = {"unit": unit, "units": count, "resamples": RESAMPLES, "level": LEVEL} if enough else None
    for entry, own in zip(entries, errors, strict=True):
        summary["readings"].append(
            _describe(entry) | {"cer_interval": rate_interval(own, lengths)[1:] if enough else None}
        )
    differences = []
    for a, b in combinations(range(len(entries) if enough else 0), 2):
        gaps = [paired_interval(counts[a], counts[b], lengths) for counts in (errors, real)]
        differences.append(Difference(entries[a].name, entries[b].name, *gaps))
        cer, real_errors = ({**gap._asdict(), "excludes_zero": gap.excludes_zero} for gap in gaps)
        summary["differences"].append(differences[-1]._asdict() | {"cer": cer, "real_errors": real_errors})
    return Comparison(entries, differences, flags, summary)


def _units(scores: Sequence[Score]) -> tuple[str, Positions, list[Positions], list[Positions]]:
    """What is resampled, each one's length, and each reading's errors and real errors in each.

    Errors on one page go together, so whole files or rows are drawn where there are enough; otherwise lines are.
    """
    truth = scores[0].truth
    by_item = len(truth.spans) >= ENOUGH_ITEMS
    line_lengths = np.bincount(truth.line, minlength=truth.first_line[-1])
    line_starts = np.cumsum(line_lengths) - line_lengths
    first_unit = np.concatenate([[0], np.cumsum(np.maximum(line_lengths - 1, 0) // _LONGEST_UNIT + 1)])

    def per_line(lines: Positions, places: Positions) -> Positions:
        within = np.clip(places - line_starts[lines], 0, np.maximum(line_lengths[lines] - 1, 0))
        return np.bincount(first_unit[lines] + within // _LONGEST_UNIT, minlength=first_unit[-1])

    def counted(edits: Edits, reading: Texts) -> Positions:
        if by_item:
            return np.bincount(edits.item, minlength=len(truth.spans))
        return per_line(edit_lines(edits, truth, reading), edits.i)

    return (
        "items" if by_item else "lines",
        scores[0].item_lengths if by_item else per_line(truth.line, np.arange(len(truth.line))),
        [counted(each.edits, each.reading) for each in scores],
        [counted(each.real_edits, each.ordered.reading) for each in scores],
    )


def _describe(entry: ScoredReading) -> Data:
    result, changed = entry.score, entry.corrections
    real = Rate(len(result.real_edits.item), result.length)
    words = result.word_errors
    return {
        "name": entry.name,
        "cer": result.cer,
        "errors": result.errors,
        "length": result.length,
        "cer_folded": result.cer_folded,
        "errors_folded": result.folded.part,
        "length_folded": result.folded.whole,
        "real_errors": real.part,
        "real_error_rate": real.value,
        "mean_line_cer": result.mean_line_cer,
        "line_accuracy": result.line_accuracy,
        "exact_lines": result.exact_lines.part,
        "lines": result.exact_lines.whole,
        "wer": result.wer,
        "word_errors": words and words.part,
        "words": words and words.whole,
        "parts": result.parts,
        "order_faults": result.order_faults,
        "accuracy_by_frequency": {
            name: {"accuracy": rate.value, "right": rate.part, "length": rate.whole}
            for name, rate in result.accuracy_by_frequency.items()
        },
        "habits": [{**habit._asdict(), "text": str(habit)} for habit in result.habits],
        "confusions": _confusions(result),
        "seconds_per_line": entry.seconds_per_line,
        "corrections": changed
        and {
            **changed._asdict(),
            "cer_before": changed.cer_before,
            "cer_after": changed.cer_after,
            "net_change": changed.net_change,
        },
        "missing": result.missing,
        "extra": result.extra,
        "unread": result.unread,
    }


def _confusions(result: Score) -> list[Data]:
    """All of them, commonest first."""
    _, _, which = distinct_pairs(result.ordered.edits, result.alphabet)
    kinds = np.zeros(len(result.confusions), np.int64)
    kinds[which] = result.kinds
    names = list(PARTS)
    rows: list[Data] = [
        {"truth": truth, "read": read, "count": count, "of": result.occurrences[truth] or None, "kind": names[kind]}
        for ((truth, read), count), kind in zip(result.confusions.items(), kinds.tolist(), strict=True)
    ]
    return sorted(rows, key=lambda row: -row["count"])
