"""Boxes on a page, and the map between a reading's pixels and those of the upright page."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from homoglyph.books.preprocess.settings import GEOMETRY
from homoglyph.pages import Box

Pixels = NDArray[np.uint8]
Boxes = NDArray[np.int64]


class Pose(NamedTuple):
    """Quarter turns, anticlockwise, that stand the image and the reading's boxes upright.

    With a `scale`, the boxes are of an image with another border: they are scaled, then moved `right` and `down`.
    """

    image: int = 0
    boxes: int = 0
    scale: float | None = None
    right: int = 0
    down: int = 0


UPRIGHT = Pose()
# A photograph may lie on its side, and its reader may or may not have turned it before measuring boxes.
POSES = (UPRIGHT, *(Pose(*pair) for turns in (1, 3, 2) for pair in ((turns, turns), (0, turns), (turns, 0))))


@dataclass(frozen=True, eq=False)
class PageTransform:
    """The map from the reading's pixels to the scan's: `matrix` is 2 x 3, and `size` the reading's page."""

    matrix: NDArray[np.float64]
    size: tuple[int, int]

    def to_scan(self, boxes: Boxes) -> Boxes:
        return _mapped(boxes, self.matrix)

    def to_reading(self, boxes: Boxes) -> Boxes:
        return np.clip(_mapped(boxes, cv2.invertAffineTransform(self.matrix)), 0, self.size * 2)


def transform_of(shape: Sequence[int], declared: tuple[int, int] | None, pose: Pose) -> PageTransform | None:
    """From the reading to the upright image of this `shape`; None if the size that it `declared` rules `pose` out."""
    height, width = shape[1::-1] if pose.image % 2 else shape[:2]
    own = (height, width) if pose.boxes % 2 else (width, height)
    stated = declared if declared and min(declared) > 0 else None
    if pose.scale:
        rest = round((width - pose.right) / pose.scale), round((height - pose.down) / pose.scale)
        return PageTransform(np.array([[pose.scale, 0, pose.right], [0, pose.scale, pose.down]]), stated or rest)
    size = stated or own
    if abs(np.log(size[0] * own[1] / (size[1] * own[0]))) > GEOMETRY.aspect_error:
        return None
    across, down = own
    turned = ([[1, 0, 0], [0, 1, 0]], [[0, 1, 0], [-1, 0, across]], [[-1, 0, across], [0, -1, down]])
    matrix = np.array([*turned, [[0, -1, down], [1, 0, 0]]][pose.boxes], np.float64)
    return PageTransform(matrix * (own[0] / size[0], own[1] / size[1], 1), size)


def as_boxes(boxes: Sequence[Box]) -> Boxes:
    """A reading may hold any numbers, so they are kept to what arithmetic on them cannot overflow."""
    return np.array(boxes, np.float64).reshape(-1, 4).clip(-(2**30), 2**30).astype(np.int64)


def hull(boxes: Boxes) -> Box:
    return Box(*boxes[:, :2].min(axis=0).tolist(), *boxes[:, 2:].max(axis=0).tolist())


def within(pixels: Pixels, box: Sequence[int]) -> Pixels:
    x0, y0, x1, y1 = box
    return pixels[max(y0, 0) : max(y1, 0), max(x0, 0) : max(x1, 0)]


def _mapped(boxes: Boxes, matrix: NDArray[np.float64]) -> Boxes:
    """Boxes keep their shape. Only a slanted line's box narrows, since its slant made it wide."""
    centres = (boxes[:, :2] + boxes[:, 2:]) / 2 @ matrix[:, :2].T + matrix[:, 2]
    sides = (boxes[:, 2:] - boxes[:, :2]).astype(np.float64)
    straight, slant = abs(matrix[0, 0]), abs(matrix[0, 1])
    if slant > straight:
        straight, slant, sides = slant, straight, sides[:, ::-1]
    long = sides.max(axis=1, keepdims=True) > GEOMETRY.line_aspect * sides.min(axis=1, keepdims=True)
    narrowed = np.maximum(sides * straight - sides[:, ::-1] * slant, 0.3 * sides * straight)
    sides = np.where(long, narrowed, sides * np.hypot(straight, slant))
    return np.rint(np.hstack([centres - sides / 2, centres + sides / 2])).astype(np.int64)
