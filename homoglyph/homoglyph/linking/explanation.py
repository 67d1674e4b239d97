"""Why two names were linked: which character became which, at what cost."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from homoglyph.files import PathLike
from homoglyph.linking.calibrated.api import explain_pair
from homoglyph.linking.calibrated.channel import as_channel
from homoglyph.linking.channel import Channel
from homoglyph.linking.records import Edit, Reason, Records
from homoglyph.linking.settings import Settings
from homoglyph.matching.align import DELETED, INSERTED, align
from homoglyph.matching.costs import STEPS, PairCosts
from homoglyph.matching.strings import as_texts, encode


def glyph_reasons(
    left: Records, right: Records, settings: Settings, rows: NDArray[np.integer], keys: NDArray[np.integer]
) -> list[list[Reason]]:
    """Alignments at the published method's costs; for a baseline, at 1 an edit."""
    texts = left.take(rows).joined(), right.take(keys).joined()
    (reads, truths), weights = map(encode, texts), settings.weights
    if settings.method == "homoglyph":
        table = settings.glyph_costs().between(reads.alphabet, truths.alphabet)
    else:
        table = (reads.alphabet[:, None] != truths.alphabet) * np.uint8(STEPS)
    spans = np.column_stack([reads.starts[:-1], reads.starts[1:], truths.starts[:-1], truths.starts[1:]])

    def swap(read: NDArray[np.int32], key: NDArray[np.int32]) -> NDArray[np.float64]:
        return table[read, key] / STEPS * weights.substitution

    path = align(
        reads.letters, truths.letters, swap, deletion=weights.deletion, insertion=weights.insertion, spans=spans
    )
    read_text, key_text = map("".join, texts)
    edits: list[list[Edit]] = [[] for _ in range(len(rows))]
    for link, move, i, j in zip(*(steps.tolist() for steps in path[:4]), strict=True):
        if move == DELETED:
            edits[link].append(Edit("", read_text[i], weights.deletion))
        elif move == INSERTED:
            edits[link].append(Edit(key_text[j], "", weights.insertion))
        else:
            edits[link].append(Edit(key_text[j], read_text[i], float(swap(reads.letters[i], truths.letters[j]))))
    return [[Reason(None, steps)] for steps in edits]


def _change(edit: Edit) -> str:
    changed = f"{edit.key or '∅'}→{edit.read or '∅'}" * (edit.key != edit.read)
    return " ".join(filter(None, [edit.spelling, changed, f"{edit.cost:.2f}"]))


def _changes(reason: Reason) -> str:
    return "; ".join(_change(edit) for edit in reason.edits if edit.key != edit.read or edit.spelling)


def describe(reasons: Sequence[Reason], columns: Sequence[object]) -> str:
    """The changes, as in "太→大 2.10; ∅→・ 1.35". For several columns: "name +9.3 (太→大 2.10) | year blank"."""
    if len(reasons) == 1:
        return _changes(reasons[0])
    told = []
    for column, reason in zip(columns, reasons, strict=True):
        weight, changes = "blank" if reason.weight is None else f"{reason.weight:+.1f}", _changes(reason)
        told.append(f"{column} {weight} ({changes})" if changes else f"{column} {weight}")
    return " | ".join(told)


def explain(
    reading: str,
    key: str,
    *,
    method: str = "calibrated",
    channel: Channel | PathLike | None = None,
    costs: PairCosts | None = None,
    model: PathLike | None = None,
) -> list[Edit]:
    """How `key` became `reading`, step by step. Costs are nats under `channel`, or in the method's own units.

    >>> [(edit.key, edit.read) for edit in explain("大和・", "太和")]
    [('太', '大'), ('和', '和'), ('', '・')]
    """
    left, right = (
        Records.of([text]).within_limit("(reading, key)") for text in as_texts([reading, key], "(reading, key)")
    )
    settings, first = Settings(method, channel=as_channel(channel), model=model, costs=costs), np.zeros(1, np.intp)
    if method == "calibrated":
        return explain_pair(left, right, settings)
    return glyph_reasons(left, right, settings, first, first)[0][0].edits
