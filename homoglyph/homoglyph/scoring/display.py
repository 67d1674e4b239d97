"""A summary as rows of text, for the terminal and the report alike."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from homoglyph.scoring.kinds import PARTS
from homoglyph.scoring.summary import FEWEST_UNITS, Data
from homoglyph.text import blocks

_NAMES_SHOWN = 10
_MISMATCHES = {
    "missing": "counted as wholly wrong",
    "extra": "with no truth, not scored",
    "unread": "being no kind of text, table or page format that is known",
}


class Table(NamedTuple):
    """The first `labels` columns are text and the rest numbers."""

    title: str
    header: list[str]
    rows: list[list[str]]
    note: str = ""
    labels: int = 1


def visible(text: str) -> str:
    """One side of a confusion, so that nothing, a space and a control character can be told apart."""
    named = {"": "∅", " ": "␣", "\n": "↵"}
    return named.get(text) or "".join(
        char
        if char.isprintable() and not blocks.SELECTORS.holds(char) and char < "\U000e0000"
        else f"<U+{ord(char):04X}>"
        for char in text
    )


def _rate(part: int, whole: int) -> str:
    return f"{part / max(whole, 1):.2%} ({part:,}/{whole:,})"


def _corrected(reading: Data, name: str) -> str | None:
    return reading["corrections"] and f"{reading['corrections'][name]:,}"


def _change(changed: Data) -> str:
    return f"{100 * changed['net_change']:+.2f} points (from {changed['cer_before']:.2%})"


_FIGURES: dict[str, Callable[[Data], str | None]] = {
    "CER, pooled": lambda r: _rate(r["errors"], r["length"]),
    "95% interval": lambda r: r["cer_interval"] and "{:.2%} to {:.2%}".format(*r["cer_interval"]),
    "CER, folded": lambda r: _rate(r["errors_folded"], r["length_folded"]),
    "Real errors": lambda r: _rate(r["real_errors"], r["length"]),
    "CER, mean over lines": lambda r: f"{r['mean_line_cer']:.2%}",
    "Line accuracy": lambda r: _rate(r["exact_lines"], r["lines"]),
    "WER": lambda r: None if r["wer"] is None else _rate(r["word_errors"], r["words"]),
    "Faults of reading order": lambda r: f"{r['order_faults']:,}",
    "Time per line": lambda r: None if r["seconds_per_line"] is None else f"{1000 * r['seconds_per_line']:,.1f} ms",
    "Characters fixed": lambda r: _corrected(r, "fixed"),
    "Characters broken": lambda r: _corrected(r, "broken"),
    "Characters missed": lambda r: _corrected(r, "missed"),
    "Net change in CER": lambda r: r["corrections"] and _change(r["corrections"]),
    "Missing, so wholly wrong": lambda r: f"{len(r['missing']):,}" if r["missing"] else None,
    "Files not read": lambda r: f"{len(r['unread']):,}" if r["unread"] else None,
    "Extra, so not scored": lambda r: f"{len(r['extra']):,}" if r["extra"] else None,
}


def tables(summary: Data) -> Iterator[Table]:
    if readings := summary["readings"]:
        header = ["", *(reading["name"] for reading in readings)]
        figures = {name: [show(reading) for reading in readings] for name, show in _FIGURES.items()}
        yield Table(
            "Scores",
            header,
            [[name, *(cell or "" for cell in cells)] for name, cells in figures.items() if any(cells)],
            "Folded forgives variant forms, width and spacing. Real errors are the first four kinds below.",
        )
        yield Table("Errors by kind", header, [[PARTS[k], *(f"{r['parts'][k]:,}" for r in readings)] for k in PARTS])
        rates = [reading["accuracy_by_frequency"] for reading in readings]
        rows = [[tier, *(_rate(own[tier]["right"], own[tier]["length"]) for own in rates)] for tier in rates[0]]
        yield Table("Accuracy by character frequency", header, rows)
    if len(readings) > 1:
        yield _differences(summary)
    if flags := summary.get("flags"):
        rows = [
            ["Precision", _rate(flags["caught"], flags["flagged"])],
            ["Recall", _rate(flags["caught"], flags["errors"])],
            ["Average precision", f"{flags['average_precision']:.3f}"],
        ]
        yield Table("Flags", ["", ""], rows)


def _differences(summary: Data) -> Table:
    header = ["First", "Second", "Measure", "Better", "First less second, in points"]
    if not (bootstrap := summary["bootstrap"]):
        return Table("Differences", header, [], f"Too little text to tell: intervals need {FEWEST_UNITS} lines.")
    rows = []
    for pair in summary["differences"]:
        for key, measure in (("cer", "CER"), ("real_errors", "real errors")):
            gap = pair[key]
            better = pair["first" if gap["value"] < 0 else "second"] if gap["excludes_zero"] else "cannot tell"
            points = "{:+.2f} ({:+.2f} to {:+.2f})".format(*(100 * gap[end] for end in ("value", "low", "high")))
            rows.append([pair["first"], pair["second"], measure, better, points])
    note = f"95% intervals from a paired bootstrap over {bootstrap['units']:,} {bootstrap['unit']}."
    return Table("Differences", header, rows, note, labels=4)


def mismatches(summary: Data) -> Iterator[str]:
    """A sentence on each reading's missing texts, one on its extra ones, and one on the files that were not read."""
    for reading in summary["readings"]:
        for key, meaning in _MISMATCHES.items():
            if names := reading[key]:
                listed = ", ".join(names[:_NAMES_SHOWN]) + (", …" if len(names) > _NAMES_SHOWN else "")
                yield f"{reading['name']}: {len(names):,} {key}, {meaning}: {listed}"
