"""The calibrated method's kernels against naive twins."""

import random
from collections import Counter
from functools import cache
from itertools import product

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

import homoglyph
from homoglyph.linking.calibrated import background, channel, competition, features, fitting, linker, paths, weights
from homoglyph.linking.calibrated.choosing import _deal
from homoglyph.linking.calibrated.distinct import distinct
from homoglyph.linking.groups import first_of_group
from homoglyph.linking.records import Records


def posed(seed):
    rng = random.Random(seed)
    sides = (["".join(rng.choices("未末関關好女子・한환", k=rng.randint(1, 4))) for _ in range(8)] for _ in range(2))
    return linker.pose(*(distinct(Records.of(side)) for side in sides), homoglyph.load_space(), 1)


def naive_weight(looks, key, read, half):
    parts = range(1 if half else 5 if looks.key_parts[0, key] == features.HANGUL else 2)
    by_part = [looks.by_parts[part, looks.key_parts[part, key], looks.read_parts[part, read]] for part in parts]
    return looks.by_likeness[half, looks.likeness[key, read]] * np.prod(by_part)


def naive_chance(scorer, reading, key):
    """The sum over every sequence of moves, straight from the model's definition."""
    w, sides, names = scorer.weights, scorer.sides, scorer.background
    places = range(sides.readings.starts[reading], sides.readings.starts[reading + 1] - 1)
    spots = range(sides.keys.starts[key], sides.keys.starts[key + 1])
    nothing = len(sides.keys.alphabet)

    def ratio(letter, place, half):
        total = sum(share * naive_weight(w.looks, letter, read, half) for read, share in enumerate(w.share))
        return naive_weight(w.looks, letter, sides.readings.letters[place], half) / (
            total + weights.unseen_share(w.share)
        )

    def usual(place):
        return (1 - paths._CONTEXT_SHARE) * names.alone[place] + paths._CONTEXT_SHARE * names.in_context[place]

    def swap(letter, place):
        read = sides.readings.letters[place]
        run = slice(*w.confusions.starts[read : read + 2])
        own = np.isin(np.repeat(np.arange(len(scorer.own.starts) - 1), np.diff(scorer.own.starts)), places)
        here = slice(*scorer.own.starts[place : place + 2])
        count = w.confusions.amounts[run][w.confusions.letters[run] == letter].sum()
        count -= scorer.own.amounts[here][scorer.own.letters[here] == letter].sum()
        total = w.confused[letter] - scorer.own.amounts[own & (scorer.own.letters == letter)].sum()
        expected = weights.PRIOR_CONFUSIONS * min(ratio(letter, place, 0) * usual(place), 1)
        return (max(count, 0) + expected) / (total + weights.PRIOR_CONFUSIONS)

    def written(move, at, letters):
        if move == channel.KEEP:
            read = sides.readings.letters[at[0]]
            alike = w.looks.likeness[letters[0], read]
            return (
                ((alike == features.SAME) + w.share[read] / w.forms[letters[0]]) / 2 if alike >= features.VARIANT else 0
            )
        if move in (channel.SWAP, channel.INSERT):
            return swap([*letters, nothing][0], at[0])
        return np.prod([min(usual(p) * np.prod([ratio(letter, p, 1) for letter in letters]), 0.5) for p in at])

    @cache
    def rest(i, j, state):
        rates = w.moves[state] * w.by_letter[sides.keys.letters[spots[j]]] * w.by_context[sides.contexts[spots[j]]]
        total = rates[channel.STOP] * (i == len(places) and j == len(spots) - 1)
        for move in range(channel.STOP):
            end, next_spot = i + paths.WRITES[move], j + paths.TAKES[move]
            if end <= len(places) and next_spot < len(spots):
                after = (
                    channel.FLAWLESS if move == channel.KEEP and state <= channel.FLAWLESS else paths._LEADS_TO[move]
                )
                chance = written(move, places[i:end], sides.keys.letters[spots[j] : spots[next_spot]])
                total += rates[move] * chance * rest(end, next_spot, after)
        return total / rates.sum()

    return rest(0, 0, channel.START)


@pytest.mark.parametrize("seed", range(3))
def test_sums_over_paths(seed):
    problem = posed(seed)
    scorer = linker.fit(problem)[1]
    pairs = np.array(list(product(range(4), range(4))))
    expected = [np.log(naive_chance(scorer, *pair)) for pair in pairs]
    assert scorer.log_chances(pairs) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("greedy", [False, True])
def test_moves_account_for_every_character(greedy):
    problem = posed(0)
    pairs = np.array(list(product(range(5), range(5))))
    moves = linker.scorer_of(problem, channel.starting_channel()).moves(pairs, np.full(25, 1e4), greedy=greedy)
    for sizes, cells, side in [(paths.WRITES, problem.left.cells, 0), (paths.TAKES, problem.right.cells, 1)]:
        covered = np.bincount(moves.pair, moves.amount * np.array(sizes)[moves.move]) / 1e4
        assert covered == pytest.approx(cells.lengths[pairs[:, side]], abs=1e-3)


@pytest.mark.parametrize("part", [-1, 0, 2])
def test_expected_swaps(part):
    looks, rng = weights.looks_of(channel.starting_channel(), posed(1).sides.alphabets), np.random.default_rng(0)
    share, swaps = rng.random(looks.likeness.shape[1]) / 20, rng.random(len(looks.likeness))
    expected, found = np.zeros((2, features.PART_VALUES, features.LIKENESSES))
    fitting._expect(looks, 0, part, share, 0.3, swaps, found)
    for key, amount in enumerate(swaps):
        masses = [chance * naive_weight(looks, key, read, 0) for read, chance in enumerate(share)]
        for read, mass in enumerate(masses):
            cell = (
                (0, looks.likeness[key, read])
                if part < 0
                else (looks.key_parts[part, key], looks.read_parts[part, read])
            )
            expected[cell] += amount * mass / (0.3 + sum(masses))
    assert found == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(3))
def test_background_equals_recounting_without_the_name(seed):
    problem = posed(seed)
    readings, grams, chain = problem.sides.readings, problem.grams, problem.grams.chains[seed]
    speakers = np.array([0, 0, 0, *range(3, len(readings))])
    seen, tally = np.zeros(len(grams.contexts), np.int32), np.zeros((len(grams.contexts), 2), np.int32)
    chances = np.zeros((3, len(chain)), np.float32)
    background._score(chain, grams.contexts, grams.prior, readings.starts, speakers, seen, tally, chances)
    places = [range(readings.starts[string], readings.starts[string + 1] - 1) for string in range(len(readings))]
    for string, own in enumerate(places):
        rows = [tuple(chain[place]) for other in set(speakers) - {speakers[string]} for place in places[other]]
        counts = [
            Counter(
                row[level] for row in (rows if level % 2 else {row[level : level + 2]: row for row in rows}.values())
            )
            for level in range(4)
        ]
        for place in own:
            chance = grams.prior[chain[place, 0]]
            for level, gram in enumerate(chain[place]):
                rivals = [n for other, n in counts[level].items() if grams.contexts[other] == grams.contexts[gram]]
                weight, discount = 1 if level else background._PRIOR_WEIGHT, background._DISCOUNT
                chance = (max(counts[level][gram] - discount, 0) + (weight + discount * len(rivals)) * chance) / (
                    sum(rivals) + weight
                )
            assert chances[2, place] == pytest.approx(chance, rel=1e-4)


@pytest.mark.parametrize("sharing", [1e-3, 0.3, 1, 4])
def test_beliefs_equal_enumeration_where_the_claims_form_a_tree(sharing):
    keys, rate = np.array([[0, 1], [1, 2], [1, -1], [2, 3]], np.int32), 0.5
    evidence = np.where(keys < 0, -np.inf, np.random.default_rng(0).normal(1, 2, keys.shape)).astype(np.float32)
    expected = np.zeros((4, 3))
    for choice in product(range(3), repeat=4):
        made = [(row, place) for row, place in enumerate(choice) if place < 2]
        repeats = len(made) - len({keys[link] for link in made})
        expected[range(4), choice] += np.prod([rate * np.exp(evidence[link]) for link in made]) * sharing**repeats
    claims = competition.Claims(keys, evidence, np.ones(4), np.ones(4))
    beliefs = competition.link_beliefs(claims, competition.Prior(rate, sharing), sweeps=5)[0]
    assert beliefs == pytest.approx(expected[:, :2] / expected[0].sum(), abs=1e-5)


def test_dealing_equals_popping_lists():
    rng = np.random.default_rng(0)
    edges, starts, dealt = rng.integers(0, 4, (9, 2)), np.array([0, 1, 4, 6, 7]), np.zeros((7, 3), np.int64)
    left, right = ([list(range(*starts[name : name + 2])) for name in range(4)] for _ in range(2))
    expected = []
    for edge, (name, key) in enumerate(edges):
        while left[name] and right[key]:
            expected.append([edge, left[name].pop(0), right[key].pop(0)])
    count = _deal(edges, starts[:-1].copy(), starts[1:], starts[:-1].copy(), starts[1:], dealt)
    assert dealt[:count].tolist() == expected


@pytest.mark.parametrize("seed", range(3))
def test_groups_are_connected_components(seed):
    rows, others = np.random.default_rng(seed).integers(0, 200, (2, 130))
    groups = connected_components(coo_array((np.ones(130), (rows, others)), (200, 200)), directed=False)[1].tolist()
    assert first_of_group(200, rows, others).tolist() == [groups.index(group) for group in groups]
