"""Fit the channel that the linker starts from, on real engines' readings of rendered names.

    python -m homoglyph_synth.train.shipped.starting_channel FOLDER

FOLDER keeps the readings. Run it after changing the encoder, and then fit the calibrator again.
"""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from homoglyph.files import write_text
from homoglyph.linking.calibrated import alphabets, channel, fitting
from homoglyph.linking.calibrated.distinct import distinct
from homoglyph.linking.calibrated.problem import pose
from homoglyph.linking.channel import Channel
from homoglyph.linking.records import NONE, Records
from homoglyph.linking.settings import Settings
from homoglyph_synth.train.shipped.link_names import Corpus, corpora

_VIEWS = (1, 0), (2, 0), (1, 2)  # left and right: a reading is linked to a register, or to another reading


def guess() -> Channel:
    """Where fitting starts: most characters are kept, look-alikes are favoured, specks come and go freely."""
    moves = np.tile([0.75, 0.18, 0.03, 0.03, 0.006, 0.004, 0.6], (channel.STATES, 1))
    moves[channel.INSERTED, channel.INSERT] = moves[channel.DROPPED, channel.DROP] = 0.2
    by_kind = np.ones((alphabets.KINDS, channel.MOVES))
    by_kind[:, channel.STOP] = 0
    by_kind[alphabets.NOTHING] = [0, 0, 1, 0, 0, 0, 1]
    by_kind[alphabets.SPECK, channel.DROP] = 40
    cosines = 1 - (np.arange(alphabets.BANDS) + 0.5) / alphabets.BANDS
    alike = 0.1 * np.exp(10 * cosines.clip(0, 0.9))
    likeness = np.array(
        [[*alike, *(0.3 * alike + 0.2), 30, 0, 0], [*(alike**0.75 + 0.1), *np.ones(alphabets.BANDS), 1000, 30, 30]]
    )
    parts = np.ones((alphabets.PARTS, alphabets.PART_VALUES, alphabets.PART_VALUES))
    parts[0, [alphabets.NOTHING, alphabets.SPECK], alphabets.SPECK] = 1000, 30
    for jamo in parts[2:]:
        jamo[1:, 1:] = 0.8 + 1.2 * np.eye(alphabets.PART_VALUES - 1)
    plain = np.ones((alphabets.CONTEXTS, channel.MOVES))
    return Channel(moves, by_kind, plain, likeness, parts, np.empty((0, 1 + channel.MOVES)), np.empty((0, 3)))


def fit_start(lists: list[Corpus]) -> Channel:
    """Only what holds for any engine and table is kept: no single character's habits, and no table's contexts."""
    shares = [(corpus, n, views) for corpus in lists for n, views in enumerate(_VIEWS)]
    left, right = (
        distinct(
            Records.of([text for corpus, n, views in shares for text in corpus.views[views[side]][n :: len(_VIEWS)]])
        )
        for side in (0, 1)
    )
    start, known = guess(), (left.records != NONE) & (right.records != NONE)
    text = pose(left, right, Settings(channel=start))[1].texts[0]
    fitted = fitting.fit_pairs(text, left.records[known], right.records[known]).channel
    usual = np.exp(np.log(fitted.by_context[text.texts.sides.contexts]).mean(axis=0))
    by_kind = fitted.by_kind * usual
    # Synthetic lines are cropped cleanly. Real tables have more specks, and more words added or left out.
    moves, gaps = fitted.moves.copy(), [channel.INSERT, channel.DROP, channel.SPLIT, channel.MERGE]
    moves[:, gaps] = np.maximum(moves, start.moves)[:, gaps]
    by_kind[:, gaps] = np.maximum(by_kind, start.by_kind)[:, gaps]
    fitted.likeness[1, alphabets.HALF] = start.likeness[1, alphabets.HALF]  # and more glyphs cut in two
    parts = np.where(start.parts > 10, start.parts, fitted.parts)
    kept: dict[str, Any] = {"moves": moves, "by_kind": by_kind, "likeness": fitted.likeness, "parts": parts}
    return replace(start, **{name: table.round(5) for name, table in kept.items()})


if __name__ == "__main__":
    write_text(channel.STARTING_FILE, channel.as_json(fit_start(list(corpora(Path(sys.argv[1])).values()))))
