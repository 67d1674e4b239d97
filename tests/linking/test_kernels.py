"""The calibrated method's kernels against naive twins."""

import random
from collections import Counter
from functools import cache
from itertools import product

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from homoglyph.linking.calibrated import (
    alignment_features,
    alphabets,
    baum_welch,
    belief_propagation,
    channel,
    emissions,
    fitting,
    language_model,
    pair_hmm,
    related_names,
)
from homoglyph.linking.calibrated.assignment import _deal
from homoglyph.linking.calibrated.distinct import distinct
from homoglyph.linking.calibrated.problem import pose
from homoglyph.linking.calibrated.spellings import AS_IS, IN_HANGUL, RIGHT_TO_LEFT
from homoglyph.linking.groups import first_of_group
from homoglyph.linking.records import Records
from homoglyph.linking.settings import Settings


def fitted(seed, length=4):
    """A column's model, ready for any pair of two small tables."""
    rng = random.Random(seed)
    sides = (
        ["".join(rng.choices("未末関關好女子・한환韓〓東西", k=rng.randint(2, length))) for _ in range(8)]
        for _ in range(2)
    )
    problem, start = pose(*(distinct(Records.of(side)) for side in sides), Settings(workers=1))
    rows = np.arange(len(problem.left))
    return fitting.fit_pairs(start.texts[0], rows[:4], rows[:4]).reading(rows, rows[:, None] % 4)


def every_pair(text, spelling=AS_IS):
    rows, keys = np.array(list(product(range(4), range(4)))).T
    return text.pairs(rows, keys, np.full(16, spelling))


def naive_weight(looks, key, read, half):
    parts = range(1 if half else 5 if looks.key_parts[0, key] == alphabets.HANGUL else 2)
    by_part = [looks.by_parts[part, looks.key_parts[part, key], looks.read_parts[part, read]] for part in parts]
    return looks.by_likeness[half, looks.likeness[key, read]] * np.prod(by_part)


def naive_chances(scorer, pair):
    """The sum over every sequence of moves, straight from the model's definition; and the same for each relative."""
    w, sides, (in_context, alone, apart, _) = scorer.emissions, scorer.sides, scorer.chances.T
    _, first, length, key_first, key_length, backwards, by_sound = pair
    places, spots = range(first, first + length), range(key_first, key_first + key_length)
    spots = [*spots[:: -1 if backwards else 1], spots.stop]
    nothing = len(sides.keys.alphabet)

    def ratio(letter, place, half):
        total = sum(share * naive_weight(w.looks, letter, read, half) for read, share in enumerate(w.share))
        return naive_weight(w.looks, letter, sides.readings.letters[place], half) / (
            total + emissions.unseen_share(w.share)
        )

    def usual(place):
        return (1 - pair_hmm._CONTEXT_SHARE) * alone[place] + pair_hmm._CONTEXT_SHARE * in_context[place]

    def swap(letter, place):
        read = sides.readings.letters[place]
        run = slice(*w.confusions.starts[read : read + 2])
        own = np.isin(np.repeat(np.arange(len(scorer.own.starts) - 1), np.diff(scorer.own.starts)), places)
        here = slice(*scorer.own.starts[place : place + 2])
        count = w.confusions.amounts[run][w.confusions.letters[run] == letter].sum()
        count -= scorer.own.amounts[here][scorer.own.letters[here] == letter].sum()
        total = w.confused[letter] - scorer.own.amounts[own & (scorer.own.letters == letter)].sum()
        expected = emissions.PRIOR_CONFUSIONS * min(ratio(letter, place, 0) * usual(place), 1)
        return (max(count, 0) + expected) / (total + emissions.PRIOR_CONFUSIONS)

    def written(move, at, letters):
        if move == channel.KEEP:
            read = sides.readings.letters[at[0]]
            alike = w.looks.likeness[letters[0], read]
            both = chr(sides.keys.alphabet[letters[0]]) + chr(sides.readings.alphabet[read])
            if "〓" in both:
                return apart[at[0]]
            if by_sound and both in ("韓한", "한韓"):
                return 1 if both == "韓한" else min(alone[at[0]] / w.homophones[letters[0]], 1)
            return (
                ((alike == alphabets.SAME) + w.share[read] / w.forms[letters[0]]) / 2
                if alike >= alphabets.VARIANT
                else 0
            )
        if move in (channel.SWAP, channel.INSERT):
            return swap([*letters, nothing][0], at[0])
        return np.prod([min(usual(p) * np.prod([ratio(letter, p, 1) for letter in letters]), 0.5) for p in at])

    def stretch(i, j, added, removed):
        """The chance of each shape of relative that has so many letters of its own here for so many of the key."""
        go, m = related_names._GO_ON, key_length
        keys, reads = sides.keys.letters[spots[j:m]], sides.readings.letters[places[i:]]
        if len(keys) and len(reads) and w.looks.likeness[keys[0], reads[0]] >= alphabets.VARIANT:
            return np.zeros(6)
        fresh, more, fewer = (
            np.prod(in_context[places[i : i + added]]),
            *((1 - go) * go ** (n - 1) * (n > 0) for n in (added, removed)),
        )
        members = sum(chr(sides.keys.alphabet[sides.keys.letters[spot]]) in "東西" for spot in spots[:m])
        series = added == removed == 1 and {
            chr(sides.keys.alphabet[keys[0]]),
            chr(sides.readings.alphabet[reads[0]]),
        } == set("東西")
        parting = 1 - scorer.key_chances[spots[j], 0] if j < m else 1
        return parting * np.array(
            [
                (added == removed == 1) * fresh / m,
                series / (4 * max(members, 1)),
                (added == removed == 2) * fresh / (m - 1),
                more * fewer * fresh / m,
                (not removed) * more * fresh * (0.4 if j in (0, m) else 0.2 / (m - 1)),
                (not added) * fewer / m,
            ]
        )

    @cache
    def rest(i, j, state):
        """As a partner, then as each relative whose stretch is still to come."""
        rates = w.moves[state] * w.by_letter[sides.keys.letters[spots[j]]] * w.by_context[sides.contexts[spots[j]]]
        total = np.eye(7)[0] * rates[channel.STOP] * (i == len(places) and j == len(spots) - 1)
        for move in range(channel.STOP):
            end, next_spot = i + pair_hmm.WRITES[move], j + pair_hmm.TAKES[move]
            if end <= len(places) and next_spot < len(spots):
                after = (
                    channel.FLAWLESS if move == channel.KEEP and state <= channel.FLAWLESS else pair_hmm._LEADS_TO[move]
                )
                chance = written(move, places[i:end], sides.keys.letters[spots[j:next_spot]])
                total += rates[move] * chance * rest(end, next_spot, after)
        total /= rates.sum()
        for added, removed in product(range(length - i + 1), range(key_length - j + 1)):
            if added or removed:
                total[1:] += stretch(i, j, added, removed) * rest(i + added, j + removed, channel.KEPT)[0]
        return total

    return rest(0, 0, channel.START)


@pytest.mark.parametrize(("seed", "spelling"), [(0, AS_IS), (1, AS_IS), (2, RIGHT_TO_LEFT), (3, IN_HANGUL)])
def test_sums_over_paths(seed, spelling):
    text = fitted(seed)
    pairs = every_pair(text, spelling)
    expected, found = np.array([naive_chances(text.hmm, pair) for pair in pairs]), np.exp(text.hmm.describe(pairs)[0])
    assert found[:, 0] == pytest.approx(expected[:, 0], rel=1e-3)
    # Relatives are sought only along the partner's likelier paths, which misses a little.
    assert (found[:, 1:] <= expected[:, 1:] * 1.001 + found[:, :1] * 1e-20).all()
    some = expected[:, 1:] > 0
    assert all(
        np.median((found[:, 1:] / (expected[:, 1:] + 1e-300))[some[:, shape], shape]) > 0.9 for shape in (0, 3, 4, 5)
    )


def test_alignment_features_equal_sums_over_the_moves():
    text = fitted(1)
    pairs, sides = every_pair(text), text.texts.sides
    found = dict(zip(alignment_features.NAMES, text.hmm.describe(pairs)[1].T, strict=True))
    moves = text.hmm.moves(pairs, np.full(16, pair_hmm._FINE_FLOW))
    read, key = text.hmm.chances[moves.read_place].T, text.hmm.key_chances[moves.key_place].T
    new, lost = (channel.SWAP, channel.INSERT), (channel.SWAP, channel.DROP)
    key_letters, read_letters = sides.keys.letters[moves.key_place], sides.readings.letters[moves.read_place]
    for name, kinds, values in [
        ("kept_surprise", channel.KEEP, -np.log(read[0])),
        ("kept_key_surprise", channel.KEEP, -np.log(key[0])),
        (
            "swaps_across_scripts",
            channel.SWAP,
            sides.alphabets.key_parts[0, key_letters] != sides.alphabets.read_parts[0, read_letters],
        ),
        ("kept_surprise_apart", channel.KEEP, -np.log(read[2])),
        ("key_in_words", lost, key[3]),
        ("insertions", channel.INSERT, 1),
        ("halves", (channel.SPLIT, channel.MERGE), 1),
        ("read_support", new, np.log(read[0] / read[1])),
        ("read_first", new, moves.read_place == pairs[moves.pair, pair_hmm.READ_START]),
        ("key_specks", lost, sides.alphabets.key_parts[0, key_letters] == alphabets.SPECK),
        ("key_surprise", lost, -np.log(key[1])),
    ]:
        amounts = moves.amount * np.isin(moves.move, kinds) * values / pair_hmm._FINE_FLOW
        assert found[name] == pytest.approx(np.bincount(moves.pair, amounts), abs=1e-4), name


@pytest.mark.parametrize("greedy", [False, True])
def test_moves_account_for_every_character(greedy):
    text = fitted(0)
    pairs = every_pair(text)
    moves = text.hmm.moves(pairs, np.full(16, 1e4), greedy=greedy)
    for sizes, length in [(pair_hmm.WRITES, pair_hmm.READ_LENGTH), (pair_hmm.TAKES, pair_hmm.KEY_LENGTH)]:
        covered = np.bincount(moves.pair, moves.amount * np.array(sizes)[moves.move]) / 1e4
        assert covered == pytest.approx(pairs[:, length], abs=1e-3)


@pytest.mark.parametrize("part", [-1, 0, 2])
def test_expected_swaps(part):
    looks, rng = (
        emissions.looks_of(channel.starting_channel(), fitted(1).texts.sides.alphabets),
        np.random.default_rng(0),
    )
    share, swaps = rng.random(looks.likeness.shape[1]) / 20, rng.random(len(looks.likeness))
    expected, found = np.zeros((2, alphabets.PART_VALUES, alphabets.LIKENESSES))
    baum_welch._expect(looks, 0, part, share, 0.3, swaps, found)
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
def test_the_language_model_equals_recounting_without_the_name_and_its_nearest(seed):
    texts = fitted(seed).texts
    names, grams, chain = texts.corpus, texts.grams, texts.grams.chains[seed]
    scored, chances = np.arange(len(names)), np.zeros((3, len(chain)), np.float32)
    counted, groups = scored[1:], [(0, 3) if string < 4 else (string - 1, string) for string in scored]
    jobs = np.column_stack([scored, groups, np.where(scored == 5, -1, 5)])
    language_model._score(chain, grams.contexts, grams.prior, names.starts, counted, jobs, chances)
    places = [range(names.starts[string], names.starts[string + 1] - 1) for string in scored]
    for string, own in enumerate(places):
        others = set(counted) - {*counted[slice(*groups[string])], 5}
        rows = [tuple(chain[place]) for other in others for place in places[other]]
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
                weight, discount = 1 if level else language_model._PRIOR_WEIGHT, language_model._DISCOUNT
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
    claims = belief_propagation.Claims(keys, evidence, np.ones(4), np.ones(4))
    beliefs = belief_propagation.link_beliefs(claims, belief_propagation.Prior(rate, sharing), sweeps=5)[0]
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
