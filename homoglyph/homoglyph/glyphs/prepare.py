"""The one preparation that every crop gets, from a font or a page, in training and in use.

Paper becomes 0 and ink 255; empty margins are trimmed; the rest is scaled to fill a square, keeping its shape.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from homoglyph.formats.images.files import to_grey
from homoglyph.kernels import kernel

LEAST_CONTRAST = 12  # grey levels; below this a box holds only the paper's grain


@kernel
def _levels(grey: NDArray[np.uint8]) -> tuple[float, float]:
    """The greys of ink and of paper: the darkest tenth of the dark pixels, and the mean of the light ones."""
    counts = np.zeros(256, np.int64)
    darkest, lightest = 255, 0
    for y in range(grey.shape[0]):
        for x in range(grey.shape[1]):
            counts[grey[y, x]] += 1
    for value in range(256):
        if counts[value]:
            darkest, lightest = min(darkest, value), value
    dark, light, light_sum = 0, 0, 0
    for value in range(256):
        if 2 * value < darkest + lightest:
            dark += counts[value]
        else:
            light += counts[value]
            light_sum += value * counts[value]
    ink, seen = darkest, counts[darkest]
    while 10 * seen < dark:
        ink += 1
        seen += counts[ink]
    return float(ink), light_sum / light


@kernel
def _ink_extent(grey: NDArray[np.uint8], threshold: float) -> tuple[int, int, int, int]:
    x0, y0, x1, y1 = grey.shape[1], grey.shape[0], 0, 0
    for y in range(grey.shape[0]):
        for x in range(grey.shape[1]):
            if grey[y, x] < threshold:
                x0, y0, x1, y1 = min(x0, x), min(y0, y), max(x1, x + 1), y + 1
    return x0, y0, x1, y1


@kernel
def _scale_rows(source: NDArray[np.float32], step: float, size: int) -> NDArray[np.float32]:
    """`source` resampled to `size` rows, `step` apart about its middle, by a tent filter; then transposed."""
    height, width = source.shape
    scaled = np.empty((width, size), np.float32)
    row = np.empty(width, np.float32)
    reach = max(step, 1.0)
    for out in range(size):
        centre = (out + 0.5 - size / 2) * step + height / 2 - 0.5
        total = 0.0
        for x in range(width):
            row[x] = 0
        for y in range(int(np.ceil(centre - reach)), int(np.floor(centre + reach)) + 1):
            weight = np.float32(1 - abs(y - centre) / reach)
            total += float(weight)
            if 0 <= y < height:
                for x in range(width):
                    row[x] += weight * source[y, x]
        share = np.float32(1 / total)
        for x in range(width):
            scaled[x, out] = row[x] * share
    return scaled


@kernel
def _prepare(grey: NDArray[np.uint8], boxes: NDArray[np.int64], prepared: NDArray[np.uint8]) -> None:
    size = prepared.shape[1]
    for n in range(len(boxes)):
        x0, y0, x1, y1 = boxes[n, 0], boxes[n, 1], boxes[n, 2], boxes[n, 3]
        if x1 <= x0 or y1 <= y0:
            continue
        # A tight box round 一 holds no paper, so levels are read a little beyond it.
        ink, paper = _levels(grey[max(y0 - 2, 0) : y1 + 2, max(x0 - 2, 0) : x1 + 2])
        left, top, right, bottom = _ink_extent(grey[y0:y1, x0:x1], paper - 0.35 * (paper - ink))
        if paper - ink < LEAST_CONTRAST or right == 0:
            continue
        crop = np.empty((bottom - top, right - left), np.float32)
        gain = 255 / (paper - ink)
        for y in range(bottom - top):
            for x in range(right - left):
                crop[y, x] = min(max((paper - grey[y0 + top + y, x0 + left + x]) * gain, 0.0), 255.0)
        step = max(bottom - top, right - left) / (size * 23 / 24)
        square = _scale_rows(_scale_rows(crop, step, size), step, size)
        for y in range(size):
            for x in range(size):
                prepared[n, y, x] = int(square[y, x] + 0.5)


def prepare_boxes(grey: NDArray[np.uint8], boxes: NDArray[np.integer], size: int) -> NDArray[np.uint8]:
    """The glyphs in `boxes` (N x 4: x0, y0, x1, y1) of a dark-on-light page, as N x size x size. No ink gives zeros."""
    height, width = grey.shape
    inside = np.clip(np.asarray(boxes, np.int64).reshape(-1, 4), 0, [width, height, width, height])
    prepared = np.zeros((len(inside), size, size), np.uint8)
    # numba compiles anew for each layout and for writable arrays, so every page is passed alike.
    page = np.ascontiguousarray(grey, np.uint8).view()
    page.flags.writeable = False
    _prepare(page, np.ascontiguousarray(inside), prepared)
    return prepared


def prepare_images(images: Sequence[Image.Image], size: int) -> NDArray[np.uint8]:
    """As `prepare_boxes`, for images of one glyph each."""
    prepared = np.empty((len(images), size, size), np.uint8)
    for n, image in enumerate(images):
        prepared[n] = prepare_boxes(to_grey(image), np.array([0, 0, *image.size]), size)[0]
    return prepared
