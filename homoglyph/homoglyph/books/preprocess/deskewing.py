"""How far a page is slanted, and the turn that straightens it."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from homoglyph.books.preprocess.settings import GEOMETRY
from homoglyph.books.preprocess.transforms import Pixels, within
from homoglyph.kernels import kernel
from homoglyph.pages import Box

_POINTS = 4000  # of ink, sampled


def skew_of(ink: Pixels, size: float, text: Box) -> float:
    """The angle at which the ink falls most sharply into lines, or 0 if it is straight or too short to tell."""
    if max(text.x1 - text.x0, text.y1 - text.y0) < GEOMETRY.skew_length * size:
        return 0.0
    step = max(round(size / 12), 1)
    rows, columns = np.nonzero(within(ink, text)[::step, ::step])
    if len(rows) < GEOMETRY.skew_points:
        return 0.0
    random = np.random.default_rng(0)
    chosen = random.integers(len(rows), size=_POINTS)
    # Jitter hides the pixel grid, which would otherwise look sharpest at no angle.
    points = (np.column_stack([columns[chosen], rows[chosen]]) + random.random((_POINTS, 2))) * (step * 6 / size)
    coarse = np.arange(-GEOMETRY.most_skew, GEOMETRY.most_skew + 1, 1.5, dtype=np.float64)
    fine = np.append(coarse[sharpness(points, coarse).argmax()] + np.arange(-4, 5) / 4, 0.0)
    *slanted, straight = sharpness(points, fine).tolist()
    angle = float(fine[np.argmax(slanted)])
    return angle if abs(angle) >= GEOMETRY.least_skew and max(slanted) > GEOMETRY.skew_gain * straight else 0.0


@kernel
def sharpness(points: NDArray[np.float64], degrees: NDArray[np.float64]) -> NDArray[np.int64]:
    """At each angle, how steeply the counts of the turned points in unit bins rise and fall, on the sharper axis."""
    found, turned = np.zeros(len(degrees), np.int64), np.empty((2, len(points)), np.float64)
    for angle in range(len(degrees)):
        cos, sin = math.cos(math.radians(degrees[angle])), math.sin(math.radians(degrees[angle]))
        least, most = np.inf, -np.inf
        for i in range(len(points)):
            x, y = cos * points[i, 0] + sin * points[i, 1], cos * points[i, 1] - sin * points[i, 0]
            turned[0, i], turned[1, i] = x, y
            if x < least or y < least or x > most or y > most:  # seldom so, which spares a chain of dependent steps
                least, most = min(least, min(x, y)), max(most, max(x, y))
        for axis in range(2):
            last, total = int(most - least), 0
            counts = np.zeros(last + 1, np.int64)
            for i in range(len(points)):
                counts[int(turned[axis, i] - least)] += 1
            while not counts[last]:
                last -= 1
            for place in range(2, last + 1):
                rise = counts[place] - counts[place - 2]
                total += rise * rise
            found[angle] = max(found[angle], total)
    return found


def rotation(shape: Sequence[int], degrees: float) -> tuple[NDArray[np.float64], tuple[int, int]]:
    """The 2 x 3 matrix that turns an image of this `shape`, and the width and height that then hold all of it."""
    size = np.array([shape[1], shape[0]])
    turn = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), degrees, 1)
    extent = np.abs(turn[:, :2]) @ size
    turn[:, 2] += (extent - size) / 2
    return turn, (round(extent[0]), round(extent[1]))
