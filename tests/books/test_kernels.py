import numpy as np
import pytest

from homoglyph.books.detect.adaptation import adapt, distances
from homoglyph.books.detect.neighbours import neighbour_graph
from homoglyph.books.detect.ngrams import NgramCounts
from homoglyph.books.detect.settings import NEIGHBOURS
from homoglyph.books.segment.lattice import NONE, best_path
from homoglyph.glyphs.space import unit


def naive_best(first, after, laid, unread, dirt, invented, atom=0, char=0):
    def rest(atom, char):
        return naive_best(first, after, laid, unread, dirt, invented, atom, char)

    ways = [dirt[atom] + rest(atom + 1, char)] if atom < len(dirt) else []
    ways += [invented[char] + rest(atom, char + 1)] if char < len(invented) else []
    for segment in np.flatnonzero(first == atom):
        ways.append(unread[segment] + rest(after[segment], char))
        ways += [laid[segment, char] + rest(after[segment], char + 1)] if char < len(invented) else []
    return max(ways, default=0.0)


@pytest.mark.parametrize("seed", range(30))
def test_the_best_path_is_the_best_of_all_and_its_steps_add_up(seed):
    random = np.random.default_rng(seed)
    atoms, chars = random.integers(5), random.integers(4)
    spans = [(a, b) for a in range(atoms) for b in range(a + 1, atoms + 1) if random.random() < 0.6]
    first, after = np.array(spans, np.int64).reshape(-1, 2).T.copy()
    scores = [random.normal(size=shape) for shape in ((len(spans), chars), len(spans), atoms, chars)]
    laid, unread, dirt, invented = scores
    best, steps = best_path(first, after, *scores)
    assert best == pytest.approx(naive_best(first, after, *scores))
    assert [char for _, char in steps if char != NONE] == list(range(chars))
    covered = [atom for segment, _ in steps if segment != NONE for atom in range(first[segment], after[segment])]
    paid = (invented[c] if s == NONE else unread[s] if c == NONE else laid[s, c] for s, c in steps)
    assert covered == sorted(set(covered)) and sum(paid) + np.delete(dirt, covered).sum() == pytest.approx(best)


@pytest.mark.parametrize("seed", range(5))
def test_distances_are_those_to_classes_built_without_the_glyph(seed):
    random = np.random.default_rng(seed)
    prototypes, labels = (
        unit(random.normal(size=(5, 16)).astype(np.float32)),
        random.integers(4, size=20, dtype=np.int32),
    )
    vectors = unit(prototypes[labels] + 0.1 * random.normal(size=(20, 16)).astype(np.float32))
    weights = random.random(20, np.float32)
    metric, classes = adapt(vectors, labels, weights, prototypes)
    points, candidates = metric.of_glyphs(vectors), random.integers(5, size=(20, 3), dtype=np.int32)
    pooled, own = points[::-1].copy(), weights[:, None] * (candidates == labels[:, None])
    found = distances(
        points, pooled, candidates, own, classes.expected, classes.weight, classes.departure, metric.spread
    )
    for (i, k), c in np.ndenumerate(candidates):
        others = weights * (labels == c) * (np.arange(20) != i)
        precision = 1 / metric.spread + others.sum()
        centre = (classes.expected[c] / metric.spread + others @ points) / precision
        to_font = [np.mean((each[i] - classes.expected[c]) ** 2 / (1 + metric.spread)) for each in (points, pooled)]
        to_class = [np.mean((each[i] - centre) ** 2 / (1 + 1 / precision)) for each in (points, pooled)]
        assert found[:, i, k] == pytest.approx([to_class[0], *to_font, to_class[1]], rel=1e-3)


def test_a_character_gets_no_support_from_its_own_place_in_the_text():
    text = np.array([1, 2, 3, 1, 2, 3, 1, 4, 3], np.int32)
    evidence = NgramCounts(text, np.ones(9, np.float32), 5).evidence(
        np.array([7]), np.array([[4, 2]], np.int32), np.ones((1, 2), np.float32)
    )
    for counts in (evidence[f"count_{name}"] for name in ("before", "after", "around")):
        assert counts[0] == pytest.approx(np.log1p([0, 2 * 2]))


def test_a_long_books_graph_nearly_matches_exact_search():
    random = np.random.default_rng(0)
    centres = random.normal(size=(300, 32))
    vectors = unit((centres[random.integers(300, size=7000)] + 0.5 * random.normal(size=(7000, 32))).astype(np.float32))
    exact = np.argsort(-vectors[:200] @ vectors.T, axis=1)[:, 1 : NEIGHBOURS.per_glyph + 1]
    found = neighbour_graph(vectors).indices[:200]
    assert np.mean([np.isin(a, b).mean() for a, b in zip(exact, found, strict=True)]) > 0.95


@pytest.mark.parametrize("count", [1, 3, 40])
def test_identical_glyphs_are_each_others_neighbours_but_never_their_own(count):
    indices = neighbour_graph(unit(np.ones((count, 8), np.float32))).indices
    assert not (indices == np.arange(count)[:, None]).any()
    assert ((indices >= 0).sum(axis=1) == min(count - 1, NEIGHBOURS.per_glyph)).all()
