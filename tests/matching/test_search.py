import os
import random
import subprocess
import sys
from functools import cache

import numpy as np
import pytest

import homoglyph
from homoglyph import HomoglyphError
from homoglyph.matching import search as search_module
from homoglyph.matching.scan import best_keys, empty_gains
from homoglyph.matching.strings import encode
from homoglyph.text.scripts import code_points

# Look-alikes, characters beyond the BMP, one with no vector, and a lone surrogate.
ALPHABET = "未末己已巳大太犬山川한환カ力a𠮷吉\ue000\ud800"


@cache
def naive_cost(a, b):
    first, second = homoglyph.load_space().vectors(code_points(a + b)).astype(float)
    return 0 if a == b else min(max(round(100 * (1 - first @ second)), 1), 100) / 100


def naive_distance(a, b, substitution=1.0, insertion=1.0, deletion=1.0):
    table = [[i * deletion + j * insertion for j in range(len(b) + 1)] for i in range(len(a) + 1)]
    for i in range(len(a)):
        for j in range(len(b)):
            swap = table[i][j] + substitution * naive_cost(a[i], b[j])
            table[i + 1][j + 1] = min(swap, table[i][j + 1] + deletion, table[i + 1][j] + insertion)
    return table[-1][-1]


def words(rng, count, longest, ending=""):
    return ["".join(rng.choices(ALPHABET, k=rng.randint(0, longest))) + ending for _ in range(count)]


def assert_exact(queries, keys, top, measure=naive_distance):
    found = homoglyph.search(queries, keys, top=top)
    for query, indices, distances in zip(queries, found.indices, found.distances, strict=True):
        expected = sorted((round(measure(query, key), 6), row) for row, key in enumerate(keys))[:top]
        assert list(zip(distances.round(6), indices, strict=True)) == expected


@pytest.mark.parametrize("seed", range(4))
def test_distance_equals_the_naive_table(seed):
    rng = random.Random(seed)
    for a, b in zip(words(rng, 40, 8), words(rng, 40, 8), strict=True):
        weights = {name: rng.choice([0, 0.2, 1, 2.5]) for name in ("substitution", "insertion", "deletion")}
        assert homoglyph.distance(a, b, **weights) == pytest.approx(naive_distance(a, b, **weights))


@pytest.mark.parametrize(("seed", "top"), [(0, 1), (1, 3), (2, 60)])
def test_search_equals_trying_every_key(seed, top):
    rng = random.Random(seed)
    assert_exact(words(rng, 70, 5), words(rng, 60, 4), top)


def test_keys_that_share_their_endings_are_searched_backwards():
    rng = random.Random(0)
    assert_exact(words(rng, 4, 3, "山川"), words(rng, 3200, 3, "山川太"), 5, cache(naive_distance))


def test_long_strings_overflow_nothing():
    rng = random.Random(0)
    keys = ["".join(rng.choices(ALPHABET, k=length)) for length in (0, 1, 63, 64, 65, 130, 400, 3000)]
    assert_exact([*keys, keys[-1][7:] + "未", "山" * 500], keys, len(keys), homoglyph.distance)


def test_a_large_alphabet_is_searched_in_parts(monkeypatch):
    monkeypatch.setattr(search_module, "_MOST_GAINS", 100)
    assert_exact(words(random.Random(0), 9, 4), words(random.Random(1), 30, 4), 2)


@pytest.mark.parametrize("seed", range(3))
def test_scan_with_any_gains_bias_and_margin(seed):
    rng, numbers = random.Random(seed), np.random.default_rng(seed)
    queries, keys = encode(words(rng, 20, 6)), encode(words(rng, 50, 6))
    gains = empty_gains(len(queries.alphabet), len(keys.alphabet))
    gains[:-1, : len(keys.alphabet)] = numbers.integers(0, 256, (len(queries.alphabet), len(keys.alphabet)))
    bias = -keys.sums(numbers.integers(0, 200, len(keys.alphabet))[keys.letters]).astype(int)

    def score(query, key):
        row = [0] * (keys.lengths[key] + 1)
        for letter in queries.take(np.array([query])).letters:
            above, row = row, [0]
            for j, other in enumerate(keys.take(np.array([key])).letters):
                row.append(max(above[j] + int(gains[letter, other]), above[j + 1], row[j]))
        return row[-1] + bias[key]

    found = best_keys(queries, keys, gains, bias, top=6, margin=100)[1]
    for query in range(len(queries)):
        ranked = sorted((-score(query, key), key) for key in range(len(keys)))[:6]
        assert found[query].tolist() == [key if loss <= ranked[0][0] + 100 else -1 for loss, key in ranked]


def test_cases():
    assert homoglyph.distance("山", "小山", insertion=0.2) == homoglyph.distance("山", "山小", insertion=0.2) == 0.2
    assert homoglyph.distance("𠮷田", "吉田") < 0.3
    assert homoglyph.distance("\ue000", "山") == homoglyph.distance("\ue000", "\ue001") == 1
    assert homoglyph.search(["己"], ["林", "巳"]).indices.tolist() == [[1]]
    assert homoglyph.search(["力"], ["カ", "力"]).indices.tolist() == [[1]]


def test_too_few_keys_or_queries():
    found = homoglyph.search(["山"], ["山"], top=2)
    assert (found.indices.tolist(), found.distances.tolist()) == ([[0, -1]], [[0, np.inf]])
    assert homoglyph.search(["山"], []).indices.tolist() == [[-1]]
    assert homoglyph.search([], ["山"]).indices.shape == (0, 1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: homoglyph.search("山", ["山"]), "not one string"),
        (lambda: homoglyph.search(["山"], ["山", None]), r"keys\[1\] is None"),
        (lambda: homoglyph.search(["山"], ["山"], top=0), "top"),
        (lambda: homoglyph.search(["山"], ["山"], workers=0), "workers"),
        (lambda: homoglyph.search(["山" * 1_000_001], ["山"]), "1,000,000"),
        (lambda: homoglyph.distance("山", "川", insertion=-1), "insertion"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(HomoglyphError, match=message):
        call()


def test_a_generic_processor_with_nowhere_to_cache():
    program = """
from numba.core import caching
caching.CacheImpl._locator_classes = []  # as when the install and the home folder are both read-only
import homoglyph
found = homoglyph.search(["大和製鋼", "己"], ["昭和製鋼", "太和製鋼", "巳"])
print(found.indices.ravel().tolist(), found.distances.ravel().tolist())
""".encode()
    environment = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    done = subprocess.run([sys.executable, "-"], input=program, env=environment, capture_output=True, check=True)
    distances = [homoglyph.distance("大", "太"), homoglyph.distance("己", "巳")]
    assert done.stdout.decode().strip() == f"[1, 2] {distances}"


def test_strings_may_hold_nul():
    assert_exact(["山\0川", "\0"], ["山川", "\0\0", "山\0川", ""], 4)
