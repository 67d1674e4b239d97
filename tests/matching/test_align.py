import random
from functools import cache

import numpy as np
import pytest

from homoglyph import HomoglyphError
from homoglyph.matching.align import DELETED, INSERTED, PAIRED, align, pack


def naive_cost(a, b, pairing, deleting, inserting):
    @cache
    def rest(i, j):
        ways = [pairing[a[i], b[j]] + rest(i + 1, j + 1)] if i < len(a) and j < len(b) else []
        ways += [deleting[a[i]] + rest(i + 1, j)] if i < len(a) else []
        ways += [inserting[b[j]] + rest(i, j + 1)] if j < len(b) else []
        return min(ways, default=0)

    return rest(0, 0)


@pytest.mark.parametrize("seed", range(3))
def test_the_steps_cover_both_sides_at_the_least_cost(seed, monkeypatch):
    monkeypatch.setattr("homoglyph.matching.align._CELLS_AT_ONCE", 200)
    rng, numbers = random.Random(seed), np.random.default_rng(seed)
    pairing, deleting, inserting = numbers.uniform(-1, 2, (4, 4)), *numbers.uniform(0, 1, (2, 4))
    (a, in_a), (b, in_b) = (
        pack(["".join(rng.choices("\0\1\2\3", k=rng.randint(0, 8))) for _ in range(80)]) for _ in "ab"
    )
    spans = np.hstack([in_a, in_b])
    steps = align(a, b, lambda x, y: pairing[x, y], deletion=deleting.take, insertion=inserting.take, spans=spans)
    for pair, (a0, a1, b0, b1) in enumerate(spans):
        move, i, j = (field[steps.pair == pair] for field in (steps.move, steps.i, steps.j))
        assert i[move != INSERTED].tolist() == list(range(a0, a1))
        assert j[move != DELETED].tolist() == list(range(b0, b1))
        paid = pairing[a[i[move == PAIRED]], b[j[move == PAIRED]]].sum()
        paid += deleting[a[i[move == DELETED]]].sum() + inserting[b[j[move == INSERTED]]].sum()
        assert paid == pytest.approx(steps.costs[pair])
        assert paid == pytest.approx(naive_cost(a[a0:a1], b[b0:b1], pairing, deleting, inserting))


def test_one_pair_needs_no_spans():
    steps = align(pack(["山"])[0], pack(["小山"])[0], lambda x, y: (x != y) * 1.0, insertion=0.2)
    assert (steps.move.tolist(), steps.costs.tolist()) == ([INSERTED, PAIRED], [0.2])


def test_a_table_too_large_is_refused():
    with pytest.raises(HomoglyphError, match="Too long to align"):
        align(np.zeros(6000, np.int32), np.zeros(6000, np.int32), np.subtract)
