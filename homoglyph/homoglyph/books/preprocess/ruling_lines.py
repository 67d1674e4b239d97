"""The rules and frames that are printed between and round the lines."""

import cv2
import numpy as np

from homoglyph.books.preprocess.settings import CLEANING
from homoglyph.books.preprocess.transforms import Pixels


def ruling_lines(ink: Pixels, size: float) -> Pixels:
    """1 where ink runs straight for several glyphs, give or take a pixel. `size` is a glyph's side."""
    return _upright_lines(ink, size) | cv2.transpose(_upright_lines(cv2.transpose(ink), size))


def _upright_lines(ink: Pixels, size: float) -> Pixels:
    long = long_runs(cv2.dilate(ink, np.ones((1, 3), np.uint8)), round(CLEANING.rule_length * size) | 1)
    reach = max(round(size / 5), 2)
    near = cv2.dilate(long.max(axis=0, keepdims=True), np.ones((1, 2 * reach + 1), np.uint8))
    if len(columns := np.flatnonzero(near)):  # most of a page is far from any rule
        apart = np.union1d(columns, np.minimum(columns + 1, ink.shape[1] - 1))  # a blank column parts the bands
        long[:, apart] = _thin_parts(long.take(apart, axis=1), ink.take(apart, axis=1), reach)
    return long


def long_runs(ink: Pixels, length: int) -> Pixels:
    """The ink that runs down for at least `length` pixels: an opening, in steps that double."""
    steps, covered = [], 1
    while covered < length:
        steps.append(min(covered, length - covered))
        covered += steps[-1]
    starts = ink
    for step in steps:
        starts = starts[:-step] & starts[step:]
    if not starts.any():
        return np.zeros_like(ink)
    runs = np.pad(starts, ((length - 1, length - 1), (0, 0)))
    for step in steps:
        runs = runs[:-step] | runs[step:]
    return runs


def _thin_parts(long: Pixels, ink: Pixels, reach: int) -> Pixels:
    """Strokes of touching glyphs can line up too. But they have ink on both sides, and a rule is mostly bare."""
    count, labels = cv2.connectedComponents(cv2.dilate(long, np.ones((1, 2 * reach + 1), np.uint8)))
    around = (labels > 0) & (long == 0)
    inked = np.bincount(labels[around], ink[around], count) / np.maximum(np.bincount(labels[around], None, count), 1)
    return long & (inked < CLEANING.rule_flanks)[labels]
