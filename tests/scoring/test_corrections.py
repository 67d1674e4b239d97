import random

import numpy as np
import pytest

from homoglyph import HomoglyphError, score
from homoglyph.scoring.corrections import score_corrections, score_flags
from homoglyph.scoring.intervals import paired_interval, rate_interval


def test_fixed_broken_and_missed():
    changed = score_corrections(["今日天氣很好", "山川"], ["今曰夭氣很好。", "山"], ["今日犬氣狠好", "山川"])
    assert changed == (3, 1, 1, 8)
    assert (changed.cer_before, changed.cer_after, changed.net_change) == (4 / 8, 2 / 8, -2 / 8)


def test_insertions_in_neighbouring_texts_are_not_taken_for_one():
    assert score_corrections(["山", "川"], ["山。", "川"], ["山", "。川"])[:3] == (1, 1, 0)


def test_corrections_agree_with_the_two_scores():
    rng = random.Random(0)
    truth, before, after = (["".join(rng.choices("山出川", k=rng.randint(0, 6))) for _ in range(200)] for _ in range(3))
    changed = score_corrections(truth, before, after)
    assert (changed.cer_before, changed.cer_after) == (score(truth, before).cer, score(truth, after).cer)
    assert score_corrections(truth, before, before)[:2] == (0, 0)


def test_flags():
    flags = score_flags([0.9, 0.8, 0.6, 0.1], [True, False, True, True])
    assert (flags.precision, flags.recall) == (2 / 3, 2 / 3)
    assert flags.average_precision == pytest.approx((1 + 2 / 3 + 3 / 4) / 3)
    assert score_flags([0.9], [True], unseen=1) == (1, 1, 2, 0.5)
    assert score_flags([], []) == (0, 0, 0, 0)
    with pytest.raises(HomoglyphError, match="one suspicion"):
        score_flags([np.nan], [True])


def test_the_order_of_tied_flags_has_no_effect():
    assert score_flags([0, 0], [True, False]).average_precision == score_flags([0, 0], [False, True])[3] == 0.5


def test_an_interval_is_that_of_a_plain_bootstrap():
    rng = np.random.default_rng(0)
    lengths = rng.integers(1, 20, 300)
    errors = rng.binomial(lengths, 0.1)
    drawn = rng.integers(0, 300, (4000, 300))
    plain = np.quantile(errors[drawn].sum(axis=1) / lengths[drawn].sum(axis=1), [0.025, 0.975])
    assert rate_interval(errors, lengths) == pytest.approx([errors.sum() / lengths.sum(), *plain], abs=0.002)


def test_pairing_finds_a_small_steady_difference_and_not_noise():
    rng = np.random.default_rng(0)
    hard = rng.integers(0, 50, 200)
    assert paired_interval(hard + (np.arange(200) % 10 == 0), hard).excludes_zero
    chance = [paired_interval(*rng.poisson(1, (2, 100))).excludes_zero for _ in range(100)]
    assert sum(chance) <= 12
