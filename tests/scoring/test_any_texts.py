import json
import random

from homoglyph import score
from homoglyph.scoring.corrections import corrections_between
from homoglyph.scoring.pairing import pair_up
from homoglyph.scoring.report import render_report
from homoglyph.scoring.summary import ScoredReading, summarise
from homoglyph.scoring.transcripts import Transcript

PIECES = [
    "山川商店",
    "大和製鋼",
    *"山出學学１1a \n\n\n\0",
    "ｽﾞ",
    "\u0301",
    "\U000e0100",
    "\u3000",
    "\r\n",
    "\u1112\u1161",
]


def test_any_texts_give_figures_that_agree_and_a_report():
    rng = random.Random(0)
    for turn in range(250):
        truths = [rng.choices(PIECES, k=rng.randint(0, 14)) for _ in range(rng.choice([1, 3, 25]))]
        readings = [rng.sample(pieces, rng.randint(len(pieces) // 2, len(pieces))) for pieces in truths]
        truth, reading = (
            dict(zip("abcdefghijklmnopqrstuvwxy", map("".join, side), strict=False)) for side in (truths, readings)
        )
        paired = pair_up(Transcript("truth", "named", truth), [Transcript("reading", "named", reading)])
        texts = paired.texts() if turn % 2 == 0 else (truth.values(), reading.values())
        result = score(*texts, line_breaks=rng.random() < 0.5)
        assert sum(result.parts.values()) == result.errors
        assert min(result.parts.values()) >= 0
        assert sorted(result.ordered.reading.symbols) == sorted(result.reading.symbols)
        assert bool(result.order_faults) == bool(result.parts["order"])
        summary = summarise(
            "truth", [ScoredReading("reading", result, None, corrections_between(result, result))]
        ).summary
        assert json.loads(json.dumps(summary))["readings"][0]["corrections"]["missed"] == result.errors
        if turn % 10 == 0:
            assert "CER, pooled" in render_report(summary, paired, [result], {})
