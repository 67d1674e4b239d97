"""A page made ready for cutting: upright, straight, small, on even paper, with no seals or ruling lines."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from homoglyph.books.preprocess.deskewing import rotation, skew_of
from homoglyph.books.preprocess.ruling_lines import ruling_lines
from homoglyph.books.preprocess.settings import CLEANING
from homoglyph.books.preprocess.transforms import Boxes, PageTransform, Pixels, Pose, hull, within
from homoglyph.kernels import kernel
from homoglyph.pages import Box

_SHOWN_PIXELS = 36  # a glyph's side in the review page


@dataclass(frozen=True, eq=False)
class Scan:
    """`picture` is for people, `grey` for the encoder, and `ink` (0 or 1) for cutting. `size` is a glyph's side."""

    picture: Pixels
    grey: Pixels
    ink: Pixels
    size: float
    transform: PageTransform

    def as_jpeg(self) -> bytes:
        """The picture, as small as will still show every stroke: the review page holds one of each page."""
        picture = _shrunk(self.picture, min(_SHOWN_PIXELS / self.size, 1))
        quality = round(float(np.interp(self.size, (18, 28), (80, 42))))
        in_order = picture[:, :, ::-1] if picture.ndim == 3 else picture
        return cv2.imencode(".jpg", in_order, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()

    def inked_sides(self, box: Box | None) -> list[int]:
        """The sides of the ink in `box`, shorter first."""
        return sorted(cv2.boundingRect(within(self.ink, box or (0, 0, 0, 0)))[2:])


def clean_scan(image: Pixels, pose: Pose, transform: PageTransform, boxes: Boxes, lengths: NDArray[np.int64]) -> Scan:
    """`boxes` are the reading's, all inside the page, and `lengths` the number of characters in each."""
    size = glyph_size(transform.to_scan(boxes), lengths)
    scale = min(1.0, CLEANING.glyph_pixels / size)
    picture = np.ascontiguousarray(np.rot90(_shrunk(image, scale), pose.image))
    transform, size = PageTransform(transform.matrix * scale, transform.size), size * scale
    on_scan = transform.to_scan(boxes)
    text = hull(on_scan)
    grey = _evened(_without_seals(picture, on_scan), size, text)
    threshold = _ink_threshold(within(grey, text))
    if angle := skew_of(_ink(grey, threshold), size, text):
        turn, extent = rotation(grey.shape, angle)
        grey = cv2.warpAffine(grey, turn, extent, flags=cv2.INTER_CUBIC, borderValue=255)
        picture = cv2.warpAffine(picture, turn, extent, flags=cv2.INTER_CUBIC, borderValue=(255, 255, 255))
        transform = PageTransform(turn @ np.vstack([transform.matrix, (0, 0, 1)]), transform.size)
    grey |= 255 * ruling_lines(_ink(grey, threshold), size)
    return Scan(picture, grey, _ink(grey, threshold), size, transform)


def glyph_size(boxes: Boxes, lengths: NDArray[np.int64]) -> float:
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
    restore_faded(red, grey, np.clip(boxes, 0, grey.shape[::-1] * 2), CLEANING.faded)
    return red


@kernel
def restore_faded(red: Pixels, grey: Pixels, boxes: Boxes, faded: float) -> None:
    """Copy from `grey` each box, all inside the page, in which `red` varies less than `faded` times as much."""
    for n in range(len(boxes)):
        x0, y0, x1, y1 = boxes[n, 0], boxes[n, 1], boxes[n, 2], boxes[n, 3]
        if x0 < x1 and y0 < y1 and _variance(red[y0:y1], x0, x1) < faded * faded * _variance(grey[y0:y1], x0, x1):
            for y in range(y0, y1):
                for x in range(x0, x1):
                    red[y, x] = grey[y, x]


@kernel
def _variance(rows: Pixels, start: int, end: int) -> float:
    total = squares = 0
    for y in range(len(rows)):
        row = rows[y, start:end]
        for x in range(len(row)):
            total += int(row[x])
            squares += int(row[x]) * int(row[x])
    count = len(rows) * (end - start)
    return squares / count - (total / count) * (total / count)


def _evened(grey: Pixels, size: float, text: Box) -> Pixels:
    """Dark ink on white paper, whatever the lighting; a rubbing's light characters are made dark."""
    margin = round(size / 2)
    sample = within(grey, np.add(text, (-margin, -margin, margin, margin)).tolist())[::2, ::2]
    shares = np.bincount(sample.ravel()).cumsum() / sample.size
    darkest, middle, lightest = np.searchsorted(shares, (0.02, 0.5, 0.98))
    if lightest - middle > 2 * (middle - darkest) and middle < 128:
        grey = 255 - grey
    step = max(round(size / 4), 1)
    # Smoothing first keeps the paper's brightest grains from passing for the paper.
    coarse = cv2.dilate(cv2.blur(grey, (3, 3)), np.ones((step, step), np.uint8))[::step, ::step]
    paper = cv2.blur(cv2.morphologyEx(coarse, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8)), (3, 3))
    return cv2.divide(grey, cv2.resize(paper, grey.shape[::-1], interpolation=cv2.INTER_LINEAR), scale=255)


def _ink_threshold(text: Pixels) -> int:
    otsu, _ = cv2.threshold(text, 0, 255, cv2.THRESH_OTSU)
    return int(np.clip(otsu + 1, *CLEANING.ink_levels))


def _ink(grey: Pixels, threshold: int) -> Pixels:
    return (grey < threshold).view(np.uint8)
