"""A page made ready for cutting: upright, straight, small, on even paper, with no seals or rules."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from homoglyph.pages import Box

GLYPH_PIXELS = 44  # larger glyphs are scaled down to this, which is still more than the encoder sees
_SHOWN_PIXELS = 36
_RULE_LENGTH = 2.6  # glyphs; no stroke runs straight for so long
_MOST_SKEW = 15.0  # degrees
_LEAST_SKEW = 0.6
_LEAST_CONTRAST = 16  # grey levels between ink and paper

Pixels = NDArray[np.uint8]
Boxes = NDArray[np.int64]


class Pose(NamedTuple):
    """Quarter turns, anticlockwise, that stand the image and the reading's boxes upright."""

    image: int = 0
    boxes: int = 0


# A photograph may lie on its side, and its reader may or may not have turned it before measuring boxes.
POSES = (Pose(), *(Pose(*pair) for turns in (1, 3, 2) for pair in ((turns, turns), (0, turns), (turns, 0))))


@dataclass(frozen=True, eq=False)
class Frame:
    """The map from the reading's pixels to the sheet's: `matrix` is 2 x 3, and `size` the reading's page."""

    matrix: NDArray[np.float64]
    size: tuple[int, int]

    def to_sheet(self, boxes: Boxes) -> Boxes:
        return _mapped(boxes, self.matrix)

    def to_reading(self, boxes: Boxes) -> Boxes:
        return np.clip(_mapped(boxes, cv2.invertAffineTransform(self.matrix)), 0, self.size * 2)


@dataclass(frozen=True, eq=False)
class Sheet:
    """`picture` is for people, `grey` for the encoder, and `ink` (0 or 1) for cutting. `size` is a glyph's side."""

    picture: Pixels
    grey: Pixels
    ink: Pixels
    size: float
    frame: Frame

    def as_jpeg(self) -> bytes:
        """The picture, as small as will still show every stroke: the review page holds one of each page."""
        picture = _shrunk(self.picture, min(_SHOWN_PIXELS / self.size, 1))
        quality = round(float(np.interp(self.size, (18, 28), (80, 42))))
        in_order = picture[:, :, ::-1] if picture.ndim == 3 else picture
        return cv2.imencode(".jpg", in_order, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()

    def inked_sides(self, box: Box | None) -> list[int]:
        """The sides of the ink in `box`, shorter first."""
        return sorted(cv2.boundingRect(within(self.ink, box or (0, 0, 0, 0)))[2:])


def frame_of(shape: Sequence[int], declared: tuple[int, int] | None, pose: Pose) -> Frame | None:
    """From the reading to the upright image of this `shape`; None if the size that it `declared` rules `pose` out."""
    height, width = shape[1::-1] if pose.image % 2 else shape[:2]
    own = (height, width) if pose.boxes % 2 else (width, height)
    size = declared if declared and min(declared) > 0 else own
    if abs(np.log(size[0] * own[1] / (size[1] * own[0]))) > 0.05:
        return None
    across, down = own
    turned = ([[1, 0, 0], [0, 1, 0]], [[0, 1, 0], [-1, 0, across]], [[-1, 0, across], [0, -1, down]])
    matrix = np.array([*turned, [[0, -1, down], [1, 0, 0]]][pose.boxes], np.float64)
    return Frame(matrix * (own[0] / size[0], own[1] / size[1], 1), size)


def make_sheet(image: Pixels, pose: Pose, frame: Frame, boxes: Boxes, lengths: NDArray[np.int64]) -> Sheet:
    """`boxes` are the reading's, all inside the page, and `lengths` the number of characters in each."""
    size = _glyph_size(frame.to_sheet(boxes), lengths)
    scale = min(1.0, GLYPH_PIXELS / size)
    picture = np.ascontiguousarray(np.rot90(_shrunk(image, scale), pose.image))
    frame, size = Frame(frame.matrix * scale, frame.size), size * scale
    grey = _evened(_without_seals(picture, frame.to_sheet(boxes)), size, frame.to_sheet(boxes))
    threshold = _ink_threshold(grey, frame.to_sheet(boxes))
    if angle := _skew(grey < threshold, size, frame.to_sheet(boxes)):
        turn, extent = _rotation(grey.shape, angle)
        grey = cv2.warpAffine(grey, turn, extent, flags=cv2.INTER_CUBIC, borderValue=255)
        picture = cv2.warpAffine(picture, turn, extent, flags=cv2.INTER_CUBIC, borderValue=(255, 255, 255))
        frame = Frame(turn @ np.vstack([frame.matrix, (0, 0, 1)]), frame.size)
    grey[_rules((grey < threshold).view(np.uint8), size) > 0] = 255
    return Sheet(picture, grey, (grey < threshold).view(np.uint8), size, frame)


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
    long = sides.max(axis=1, keepdims=True) > 2.5 * sides.min(axis=1, keepdims=True)
    narrowed = np.maximum(sides * straight - sides[:, ::-1] * slant, 0.3 * sides * straight)
    sides = np.where(long, narrowed, sides * np.hypot(straight, slant))
    return np.rint(np.hstack([centres - sides / 2, centres + sides / 2])).astype(np.int64)


def _glyph_size(boxes: Boxes, lengths: NDArray[np.int64]) -> float:
    sides = np.sort(boxes[:, 2:] - boxes[:, :2], axis=1)
    sizes = np.where(lengths > 1, np.minimum(sides[:, 0], 1.3 * sides[:, 1] / np.maximum(lengths, 1)), sides[:, 1])
    return max(float(np.median(np.repeat(sizes, np.clip(lengths, 1, 30)))), 6.0)


def _shrunk(image: Pixels, scale: float) -> Pixels:
    size = max(round(image.shape[1] * scale), 1), max(round(image.shape[0] * scale), 1)
    # Halving is several times quicker than averaging over uneven areas, and leaves too little to alias.
    while image.shape[1] >= 1.5 * size[0] and min(image.shape[:2]) > 1:
        half = max(image.shape[1] // 2, size[0]), max(image.shape[0] // 2, size[1])
        image = cv2.resize(image, half, interpolation=cv2.INTER_LINEAR)
    return cv2.resize(image, size, interpolation=cv2.INTER_LINEAR)


def _without_seals(picture: Pixels, boxes: Boxes) -> Pixels:
    """The red channel, in which red seals and rules vanish; but plain grey wherever the text itself is red."""
    if picture.ndim == 2:
        return picture
    red, grey = cv2.extractChannel(picture, 0), cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    for box in boxes.tolist():
        in_red, in_grey = within(red, box), within(grey, box)
        if in_red.size and cv2.meanStdDev(in_red)[1].item() < 0.6 * cv2.meanStdDev(in_grey)[1].item():
            in_red[:] = in_grey
    return red


def _evened(grey: Pixels, size: float, boxes: Boxes) -> Pixels:
    """Dark ink on white paper, whatever the lighting; a rubbing's light characters are made dark."""
    margin = round(size / 2)
    text = within(grey, np.add(hull(boxes), (-margin, -margin, margin, margin)).tolist())[::2, ::2]
    darkest, middle, lightest = np.percentile(text, (2, 50, 98))
    if lightest - middle > 2 * (middle - darkest) and middle < 128:
        grey = 255 - grey
    step = max(round(size / 4), 1)
    # Smoothing first keeps the paper's brightest grains from passing for the paper.
    coarse = cv2.dilate(cv2.blur(grey, (3, 3)), np.ones((step, step), np.uint8))[::step, ::step]
    paper = cv2.blur(cv2.morphologyEx(coarse, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8)), (3, 3))
    return cv2.divide(grey, cv2.resize(paper, grey.shape[::-1], interpolation=cv2.INTER_LINEAR), scale=255)


def _ink_threshold(grey: Pixels, boxes: Boxes) -> float:
    otsu, _ = cv2.threshold(within(grey, hull(boxes)), 0, 255, cv2.THRESH_OTSU)
    return min(max(otsu + 1, 100), 255 - _LEAST_CONTRAST)


def _skew(ink: NDArray[np.bool_], size: float, boxes: Boxes) -> float:
    """The angle at which the ink falls most sharply into lines, or 0 if it is straight or too short to tell."""
    text = hull(boxes)
    if max(text.x1 - text.x0, text.y1 - text.y0) < 7 * size:
        return 0.0
    step = max(round(size / 12), 1)
    rows, columns = np.nonzero(within(ink.view(np.uint8), text)[::step, ::step])
    if len(rows) < 50:
        return 0.0
    random = np.random.default_rng(0)
    # Jitter hides the pixel grid, which would otherwise look sharpest at no angle.
    points = np.column_stack([columns, rows])[random.integers(len(rows), size=4000)] + random.random((4000, 2))
    points *= step * 6 / size

    def sharpness(degrees: float) -> float:
        cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        turned = np.array([[cos, sin], [-sin, cos]]) @ points.T
        bins = (turned - turned.min()).astype(np.intp)
        return max(float(np.square(counts[2:] - counts[:-2]).sum()) for counts in map(np.bincount, bins))

    coarse = max(np.arange(-_MOST_SKEW, _MOST_SKEW + 1, 1.5).tolist(), key=sharpness)
    angle = max((coarse + quarter / 4 for quarter in range(-4, 5)), key=sharpness)
    return angle if abs(angle) >= _LEAST_SKEW and sharpness(angle) > 1.1 * sharpness(0.0) else 0.0


def _rotation(shape: Sequence[int], degrees: float) -> tuple[NDArray[np.float64], tuple[int, int]]:
    size = np.array([shape[1], shape[0]])
    turn = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), degrees, 1)
    extent = np.abs(turn[:, :2]) @ size
    turn[:, 2] += (extent - size) / 2
    return turn, (round(extent[0]), round(extent[1]))


def _rules(ink: Pixels, size: float) -> Pixels:
    """Ink that runs straight for several glyphs, give or take a pixel."""
    length = round(_RULE_LENGTH * size) | 1
    found = np.zeros_like(ink)
    for run, slack in (((length, 1), (1, 3)), ((1, length), (3, 1))):
        wide = cv2.dilate(ink, np.ones(slack, np.uint8))
        long = cv2.erode(wide, np.ones(run, np.uint8), borderValue=0)
        if long.any():
            long = cv2.dilate(long, np.ones(run, np.uint8))
            found |= _thin_parts(long, ink, size, run[0] > 1)
    return found


def _thin_parts(long: Pixels, ink: Pixels, size: float, upright: bool) -> Pixels:
    """Strokes of touching glyphs can line up too. But they have ink on both sides, and a rule is mostly bare."""
    reach = max(round(size / 5), 2)
    beside = np.ones((1, 2 * reach + 1) if upright else (2 * reach + 1, 1), np.uint8)
    count, labels = cv2.connectedComponents(cv2.dilate(long, beside))
    around = (labels > 0) & (long == 0)
    inked = np.bincount(labels[around], ink[around], count) / np.maximum(np.bincount(labels[around], None, count), 1)
    return long & (inked < 0.15)[labels]
