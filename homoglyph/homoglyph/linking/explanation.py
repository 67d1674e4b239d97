"""Why two names were linked: which character became which, at what cost."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from homoglyph.files import PathLike
from homoglyph.glyphs.space import load_space
from homoglyph.linking.calibrated.api import link_calibrated
from homoglyph.linking.calibrated.channel import Channel, starting_channel
from homoglyph.linking.records import NONE, Edit, Records
from homoglyph.linking.settings import Settings
from homoglyph.matching.align import DELETED, INSERTED, align
from homoglyph.matching.costs import STEPS, substitution_costs
from homoglyph.matching.strings import as_texts, encode


def glyph_edits(
    left: Records, right: Records, settings: Settings, rows: NDArray[np.integer], keys: NDArray[np.integer]
) -> list[list[Edit]]:
    """Alignments at the published method's costs; for a baseline, at 1 an edit."""
    texts = left.take(rows).joined(), right.take(keys).joined()
    (reads, truths), weights = map(encode, texts), settings.weights
    if settings.method == "homoglyph":
        table = substitution_costs(load_space(settings.model), reads.alphabet, truths.alphabet)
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
    return edits


def describe(edits: Sequence[Edit]) -> str:
    """The changes, as in "太→大 2.10; ∅→・ 1.35"."""
    return "; ".join(f"{edit.key or '∅'}→{edit.read or '∅'} {edit.cost:.2f}" for edit in edits if edit.key != edit.read)


def explain(
    reading: str, key: str, *, method: str = "calibrated", channel: Channel | None = None, model: PathLike | None = None
) -> list[Edit]:
    """How `key` became `reading`, step by step. Costs are nats under `channel`, or in the method's own units.

    >>> [(edit.key, edit.read) for edit in explain("大和・", "太和")]
    [('太', '大'), ('和', '和'), ('', '・')]
    """
    left, right = (
        Records.of([text]).within_limit("(reading, key)") for text in as_texts([reading, key], "(reading, key)")
    )
    first = np.zeros(1, np.intp)
    if method != "calibrated":
        return glyph_edits(left, right, Settings(method, channel=channel, model=model), first, first)[0]
    linkage = link_calibrated(left, right, Settings(channel=channel or starting_channel(), model=model))
    return [] if linkage.ranking.indices[0, 0] == NONE else linkage.edits(first, first)[0]
