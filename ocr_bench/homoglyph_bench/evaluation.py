"""One script's figures: linkage by every method in every direction, CER, and correction from the list of names."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray

from homoglyph.linking.correction import correct
from homoglyph.linking.methods import rank
from homoglyph.linking.records import MAX_CELL_LENGTH
from homoglyph.scoring.api import score
from homoglyph.scoring.corrections import corrections_between
from homoglyph.scoring.intervals import paired_interval, rate_interval
from homoglyph_bench.plan import Plan
from homoglyph_bench.store import Readings, Store, read_shard

CLEAN_LIST = "clean list"
BASELINE = "levenshtein"
_CORRECTED_AT_ONCE = 10_000  # readings; the linker holds a few kilobytes for each
Texts = NDArray[np.object_]
Figures = dict[str, Any]


class Linker(NamedTuple):
    """`advance` is called after each method has linked a direction."""

    methods: Sequence[str]
    workers: int | None
    model: Path | None
    advance: Callable[[], object]


@dataclass(frozen=True, slots=True)
class ScriptRows:
    """A script's rows without their pixels. Texts have the shape (names, 2 views), and None where an engine failed.

    Spaces are removed throughout: engines differ in whether they write any, and names are linked without them.
    """

    images: pa.Table
    truth: Texts
    readings: dict[str, Texts]
    failures: dict[str, Counter[str]]


def load_rows(plan: Plan, finished: Iterable[Readings], store: Store) -> ScriptRows:
    def gathered(readings: Readings | None, *columns: str) -> pa.Table:
        return pa.concat_tables(read_shard(path, list(columns)) for path in store.shards(plan, readings))

    images = gathered(None, "text", "name", "font", "level", "vertical")
    read = {readings.label: gathered(readings, "reading", "error") for readings in finished}
    failures = {label: Counter(table["error"].drop_null().to_pylist()) for label, table in read.items()}
    texts = {label: _unspaced(table["reading"]) for label, table in read.items()}
    return ScriptRows(images, _unspaced(images["text"]), texts, failures)


def _unspaced(column: pa.ChunkedArray) -> Texts:
    """Cut to the longest text that can be linked, since a language model can run on without end."""
    texts = [text and "".join(text.split())[:MAX_CELL_LENGTH] for text in column.to_pylist()]
    return np.array(texts, object).reshape(-1, 2)


def _present(texts: Texts) -> NDArray[np.bool_]:
    return np.not_equal(texts, np.array(None))


def _rate(counts: ArrayLike, totals: ArrayLike | None = None) -> Figures | None:
    return rate_interval(counts, totals)._asdict() if np.size(counts) else None


def directions(engines: Iterable[str]) -> list[tuple[str, str]]:
    """Each engine's view a against each engine's view b, two different engines first; then against the true names."""
    labels = list(engines)
    pairs = sorted(product(labels, labels), key=lambda pair: pair[0] == pair[1])
    return pairs + [(label, CLEAN_LIST) for label in labels]


def link_direction(script: ScriptRows, source: str, target: str, linker: Linker) -> Figures:
    """Top-1 accuracy of each method. Pairs that differ are linked among themselves, but a clean list stays whole."""
    left = script.readings[source][:, 0]
    right = script.truth[:, 1] if target == CLEAN_LIST else script.readings[target][:, 1]
    everyone = np.flatnonzero(_present(left) & _present(right))
    differs = left[everyone] != right[everyone]
    differing = everyone[differs]
    on_all, on_differing = {}, {}
    for method in linker.methods:
        keys = np.arange(len(right)) if target == CLEAN_LIST else everyone
        on_all[method] = found = _link(left, right, everyone, keys, method, linker)
        on_differing[method] = (
            _Links(found.partners[differs], found.tied[differs])
            if target == CLEAN_LIST
            else _link(left, right, differing, differing, method, linker)
        )
        linker.advance()
    return {
        "left": source,
        "right": target,
        "all": _accuracies(on_all, everyone),
        "differing": _accuracies(on_differing, differing),
        "examples": _examples(on_differing, differing, left, right, script),
    }


class _Links(NamedTuple):
    """The row that each one was linked to, or -1."""

    partners: NDArray[np.intp]
    tied: NDArray[np.bool_]


def _link(left: Texts, right: Texts, rows: NDArray[np.intp], keys: NDArray[np.intp], method: str, by: Linker) -> _Links:
    if not len(rows):
        return _Links(rows, np.zeros(0, bool))
    ranking = rank(left[rows].tolist(), right[keys].tolist(), method=method, workers=by.workers, model=by.model)
    best = ranking.indices[:, 0]
    return _Links(np.where(best < 0, -1, keys[best]), np.reshape(ranking.tied, (len(rows), -1))[:, 0])


def _accuracies(links: dict[str, _Links], rows: NDArray[np.intp]) -> Figures:
    methods = {}
    for method, (partners, tied) in links.items() if len(rows) else ():
        hits = partners == rows
        methods[method] = {"correct": int(hits.sum()), "tied": int(tied.sum()), "top1": _rate(hits)}
        if BASELINE in links and method != BASELINE:
            methods[method]["gain"] = paired_interval(hits, links[BASELINE].partners == rows)._asdict()
    return {"pairs": len(rows), "methods": methods}


def _examples(
    links: dict[str, _Links], rows: NDArray[np.intp], left: Texts, right: Texts, script: ScriptRows
) -> list[Figures]:
    """The first few pairs that differ, whatever became of them: the names are in random order, so nothing is picked."""
    return [
        {"name": script.images["name"][2 * row].as_py(), "truth": script.truth[row, 0]}
        | {"left": left[row], "right": right[row]}
        | {"links": {method: _chosen(found.partners[i], row, right) for method, found in links.items()}}
        for i, row in enumerate(rows[:8].tolist())
    ]


def _chosen(partner: int, row: int, right: Texts) -> Figures:
    return {"text": right[partner] if partner >= 0 else "", "correct": bool(partner == row)}


def score_engine(script: ScriptRows, label: str, linker: Linker) -> Figures:
    """CER, and what correction does to it, on the images that every engine read."""
    shared = np.logical_and.reduce([_present(texts) for texts in script.readings.values()]).ravel()
    figures: Figures = {"failed": script.failures[label].total(), "errors": dict(script.failures[label].most_common(5))}
    if not shared.any():
        return figures | {"images": 0}
    truth, read = script.truth.ravel()[shared].tolist(), script.readings[label].ravel()[shared].tolist()
    before = score(truth, read, model=linker.model)
    errors, lengths = before.item_errors, before.item_lengths
    figures |= {"images": len(truth), "empty": read.count(""), "characters": before.length}
    figures |= {"cer": _rate(errors, lengths), "cer_folded": before.cer_folded}
    for column in ("font", "level", "vertical"):
        coded = script.images[column].combine_chunks().dictionary_encode()
        groups = coded.indices.to_numpy()[shared]
        figures[f"by_{column}"] = {
            _group_name(value): _rate(errors[groups == code], lengths[groups == code])
            for code, value in enumerate(coded.dictionary.to_pylist())
        }
    corrected, names = [], script.truth[:, 0].tolist()
    for start in range(0, len(read), _CORRECTED_AT_ONCE):
        corrected += correct(
            read[start : start + _CORRECTED_AT_ONCE], names, workers=linker.workers, model=linker.model
        )
    change = corrections_between(before, score(truth, corrected, model=linker.model))
    linker.advance()
    return figures | {"correction": change._asdict() | {"cer_after": change.cer_after}}


def _group_name(value: str | bool) -> str:
    return value if isinstance(value, str) else "vertical" if value else "horizontal"
