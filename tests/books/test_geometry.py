"""The quick routines that measure ink, each against a naive twin."""

from itertools import pairwise

import numpy as np
import pytest
from scipy.ndimage import binary_opening

from homoglyph.books.preprocess.cleaning import restore_faded
from homoglyph.books.preprocess.deskewing import sharpness
from homoglyph.books.preprocess.ruling_lines import long_runs
from homoglyph.books.segment.lattice import regrets
from homoglyph.books.segment.oversegmentation import atoms, segments
from homoglyph.books.segment.settings import COSTS


def some_profile(random):
    length = random.integers(40)
    return random.integers(1, 6, length) * (random.random(length) < 0.85)


def naive_atoms(profile, reach):
    padded = np.pad(profile, reach)
    smooth = [ink + padded[at : at + 2 * reach + 1].mean() / 4 + 1e-6 * at for at, ink in enumerate(profile)]
    waists = {at for at in range(reach, len(profile) - reach) if smooth[at] == min(smooth[at - reach : at + reach + 1])}
    edges = np.flatnonzero(np.diff(np.pad(profile > 0, 1))).tolist()
    return [(start, end) for start, end in pairwise(sorted({*waists, *edges})) if profile[start]]


def naive_segments(profile, spans, pitch):
    gaps = [np.inf, *((after[0] - before[1]) / pitch for before, after in pairwise(spans)), np.inf]
    severed = [*(np.pad(profile, 1)[start : start + 2].min() for start, _ in spans), 0]
    for first, (start, _) in enumerate(spans):
        for after, (_, end) in enumerate(spans[first:], first + 1):
            extent = (end - start) / pitch
            if after == first + 1 or extent <= 1.45:
                cell = max(extent, min(extent + 0.7 * (min(gaps[first], 0.7) + min(gaps[after], 0.7)), 1))
                yield first, after, extent, cell, 3 * (severed[first] + severed[after]) / pitch


def every_way(spans, count, atom=0):
    """Each way along the atoms, as the segments that it takes."""
    if atom == count:
        return [()]
    taking = [(i, *rest) for i, (a, b) in enumerate(spans) if a == atom for rest in every_way(spans, count, b)]
    return taking + every_way(spans, count, atom + 1)


def test_ink_is_cut_at_its_gaps_and_waists():
    random = np.random.default_rng(0)
    for _ in range(100):
        profile, reach = some_profile(random), int(random.integers(1, 5))
        assert list(zip(*atoms(profile, reach), strict=True)) == naive_atoms(profile, reach)


def test_segments_are_the_runs_of_atoms_that_could_be_a_glyph():
    random = np.random.default_rng(0)
    for _ in range(100):
        profile, pitch = some_profile(random), random.uniform(3, 15)
        spans = naive_atoms(profile, 1)
        *columns, dirt = segments(profile, *atoms(profile, 1), pitch, COSTS)
        assert np.transpose(columns) == pytest.approx(np.reshape(list(naive_segments(profile, spans, pitch)), (-1, 5)))
        assert dirt == pytest.approx([-42 * profile[start:end].sum() / pitch**2 for start, end in spans])


def test_regret_is_what_the_best_way_through_a_segment_loses():
    random = np.random.default_rng(0)
    for _ in range(50):
        count = random.integers(6)
        spans = [(a, b) for a in range(count) for b in range(a + 1, count + 1) if random.random() < 0.6]
        scores, dirt = random.normal(size=len(spans)), random.normal(size=count)
        gains = {way: sum(scores[i] - dirt[slice(*spans[i])].sum() for i in way) for way in every_way(spans, count)}
        expected = [max(gains.values()) - max(gains[way] for way in gains if i in way) for i in range(len(spans))]
        assert regrets(*np.array(spans, np.int64).reshape(-1, 2).T.copy(), scores, dirt) == pytest.approx(expected)


def test_sharpness_is_the_rise_and_fall_of_the_turned_points_counts():
    random = np.random.default_rng(0)
    for _ in range(30):
        points, degrees = random.random((random.integers(1, 200), 2)) * 30, random.uniform(-15, 15, 3)
        for angle, found in zip(np.radians(degrees), sharpness(points, degrees), strict=True):
            turned = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]) @ points.T
            counts = map(np.bincount, (turned - turned.min()).astype(int))
            assert found == max(np.square(each[2:] - each[:-2]).sum() for each in counts)


def test_long_runs_are_an_opening():
    random = np.random.default_rng(0)
    for _ in range(100):
        ink, length = (random.random((random.integers(1, 30), 4)) < 0.85).astype(np.uint8), int(random.integers(1, 12))
        assert (long_runs(ink, length) == binary_opening(ink, np.ones((length, 1)))).all()


def test_boxes_that_fade_in_red_are_taken_from_grey():
    random = np.random.default_rng(0)
    for _ in range(100):
        grey, red = (random.integers(most, size=(12, 15), dtype=np.uint8) for most in (256, random.integers(100, 256)))
        boxes, expected = random.integers(13, size=(6, 4)), red.copy()
        for x0, y0, x1, y1 in boxes:
            if x0 < x1 and y0 < y1 and expected[y0:y1, x0:x1].std() < 0.6 * grey[y0:y1, x0:x1].std():
                expected[y0:y1, x0:x1] = grey[y0:y1, x0:x1]
        restore_faded(red, grey, boxes, 0.6)
        assert (red == expected).all()
