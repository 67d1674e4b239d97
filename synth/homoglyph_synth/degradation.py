"""What printing, copying and scanning do to clean ink, at named levels."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from homoglyph.errors import HomoglyphError
from homoglyph_synth.typesetting import EM

Span = tuple[float, float]
Pixels = NDArray[np.float32]
_GRAIN_SIDE = 512
_LOWEST_CUT, _HIGHEST_CUT = np.uint8(30), np.uint8(230)


@dataclass(frozen=True, slots=True)
class Level:
    """Each image draws its own value from each span."""

    size: Span  # pixels to the em
    skew: float = 0.0  # degrees, either way
    spread: Span = (0.0, 0.0)  # of the ink: below 0 it starves and breaks, above 0 it fills the counters
    blotch: float = 0.0  # how much the spread varies within a glyph
    blur: Span = (0.0, 0.0)  # standard deviation, in ems
    contrast: Span = (1.0, 1.0)  # between paper and ink, of the full range
    noise: Span = (0.0, 0.0)  # standard deviation, of the contrast
    specks: float = 0.0  # for each em square
    scratch: float = 0.0  # chance of a scratch along the film
    bitonal: float = 0.0  # chance of being thresholded


LEVELS = {
    "clean": Level((32, 44)),
    "scan": Level((24, 34), 0.5, (-0.1, 0.2), 0.05, (0.01, 0.025), (0.7, 0.95), (0.01, 0.04), 0.02),
    "photocopy": Level((18, 28), 1.0, (-0.2, 0.45), 0.15, (0.02, 0.035), (0.6, 0.95), (0.03, 0.08), 0.15, 0.0, 0.5),
    "newsprint": Level((15, 22), 1.2, (-0.3, 0.55), 0.22, (0.025, 0.045), (0.5, 0.8), (0.04, 0.1), 0.25, 0.1, 0.1),
    "microfilm": Level((13, 19), 1.5, (-0.35, 0.65), 0.28, (0.035, 0.055), (0.4, 0.75), (0.06, 0.12), 0.35, 0.3, 0.1),
    "bad-microfilm": Level((11, 16), 2, (-0.4, 0.75), 0.33, (0.04, 0.065), (0.3, 0.6), (0.08, 0.15), 0.5, 0.5, 0.1),
}


def level_named(name: str) -> Level:
    if name.lower() not in LEVELS:
        raise HomoglyphError(f"There is no degradation level named {name!r}. Choose from {', '.join(LEVELS)}.")
    return LEVELS[name.lower()]


def degrade(
    ink: NDArray[np.uint8], level: Level, random: np.random.Generator, *, margin: float, size: float | None = None
) -> tuple[NDArray[np.uint8], NDArray[np.float64]]:
    """A grey image, dark on light, and the 2 x 3 matrix that takes a point of `ink` to it.

    `margin` is in ems. `size`, in pixels to the em, replaces the level's own.
    """
    size = size or random.uniform(*level.size)
    edge = round(margin * EM)
    pressed = _press(cv2.copyMakeBorder(ink, edge, edge, edge, edge, cv2.BORDER_CONSTANT), level, random)
    shade, matrix = _photograph(pressed, size / EM, random.uniform(-level.skew, level.skew))
    matrix[:, 2] += matrix[:, :2].sum(axis=1) * edge
    if level.blur[1]:
        shade = cv2.GaussianBlur(shade, (0, 0), random.uniform(*level.blur) * size)
    # Exposure follows the darkest ink, as a scanner's does. So hairlines fade, but a line of them never vanishes.
    shade /= max(float(shade.max()), 1e-6)
    _soil(shade, size, level, random)
    if level.noise[1]:
        shade += _grain(shade.shape, 0.6, random) * np.float32(random.uniform(*level.noise))
    if random.random() < level.bitonal:
        cut = random.uniform(0.45, 0.6) * _nearby_peak(shade, 3, 0.55)
        return np.where(shade > cut, np.uint8(0), np.uint8(255)), matrix
    contrast = random.uniform(*level.contrast)
    paper = 255 * (1 - (1 - contrast) * random.uniform(0.1, 0.6))
    return cv2.addWeighted(shade, -255 * contrast, shade, 0, paper, dtype=cv2.CV_8U), matrix


def bent(ink: NDArray[np.uint8], knots: int, pixels: float, random: np.random.Generator) -> NDArray[np.uint8]:
    """A smooth warp, in which each of `knots` by `knots` points moves by about `pixels`."""
    grid = np.mgrid[: ink.shape[0], : ink.shape[1]][::-1].transpose(1, 2, 0).astype(np.float32)
    shift = random.normal(0, pixels, (knots, knots, 2)).astype(np.float32)
    return cv2.remap(
        ink, grid + cv2.resize(shift, ink.shape[::-1], interpolation=cv2.INTER_CUBIC), None, cv2.INTER_LINEAR
    )


def chipped(glyph: NDArray[np.uint8], weight: float, chance: float, random: np.random.Generator) -> NDArray[np.uint8]:
    """One glyph, bolder by about `weight` of a pixel, and with this `chance` of a chip off the block or a blot."""
    spread = np.clip(random.normal(weight, 0.25), 0, 1)
    glyph = cv2.addWeighted(glyph, 1 - spread, cv2.dilate(glyph, np.ones((2, 2), np.uint8)), spread, 0)
    if random.random() < chance:
        centre, tone = random.integers(12, len(glyph) - 12, 2).tolist(), 255 * (random.random() < 0.3)
        cv2.circle(glyph, centre, int(random.integers(3, 6 if tone else 10)), tone, cv2.FILLED)
    return glyph


def _press(ink: NDArray[np.uint8], level: Level, random: np.random.Generator) -> Pixels:
    """Move the edges of strokes in or out, unevenly, by cutting blurred ink at a wandering height."""
    if not level.blotch:
        return ink * np.float32(1 / 255)
    soft = cv2.GaussianBlur(ink, (7, 7), 1.4)
    share = cv2.divide(soft, _nearby_peak(soft, 7, 76), scale=255)
    middle = 255 * (0.5 - 0.6 * random.uniform(*level.spread))
    grain = _grain(ink.shape, 4.0, random)
    height = cv2.addWeighted(grain, 153 * level.blotch, grain, 0, middle, dtype=cv2.CV_8U).clip(
        _LOWEST_CUT, _HIGHEST_CUT
    )
    # Starved strokes keep a trace, so no glyph is wiped from under its label.
    return np.maximum(cv2.addWeighted(share, 5, height, -5, 128), ink // 5 * 2) * np.float32(1 / 255)


def _nearby_peak(shade: NDArray[Any], reach: int, least: float) -> NDArray[Any]:
    """Cutting at a share of this, not a fixed height, spares the hairlines of Ming faces, and with them all of 一."""
    return np.maximum(cv2.dilate(shade, np.ones((reach, reach), np.uint8)), least)


def _photograph(shade: Pixels, scale: float, degrees: float) -> tuple[Pixels, NDArray[np.float64]]:
    height, width = shade.shape
    size = max(1, round(width * scale)), max(1, round(height * scale))
    small = cv2.resize(shade, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
    turn = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), degrees, 1)
    extent = np.abs(turn[:, :2]) @ size
    turn[:, 2] += (extent - size) / 2
    turned = cv2.warpAffine(small, turn, (round(extent[0]), round(extent[1])))
    return turned, turn * (size[0] / width, size[1] / height, 1)


def _soil(shade: Pixels, size: float, level: Level, random: np.random.Generator) -> None:
    """Dust, dark or light, and a scratch."""
    height, width = shade.shape
    for x, y, radius, tone in random.random((random.poisson(level.specks * shade.size / size**2), 4)).tolist():
        centre = int(x * width), int(y * height)
        cv2.circle(shade, centre, int(radius * size * 0.09), 0.5 + tone / 2 if tone > 0.3 else 0.0, cv2.FILLED)
    if random.random() < level.scratch:
        top, bottom, tone = random.uniform(0, width), random.normal(0, 0.1 * size), random.uniform(0, 0.7)
        cv2.line(shade, (int(top), 0), (int(top + bottom), height), tone)


def _grain(shape: tuple[int, ...], smoothness: float, random: np.random.Generator) -> Pixels:
    """Noise of unit deviation, cut at a random place from one sheet: far quicker than drawing and smoothing it anew."""
    top, left = divmod(int(random.random() * _GRAIN_SIDE**2), _GRAIN_SIDE)
    sheet = _grain_sheet(smoothness)
    if max(shape) > _GRAIN_SIDE:
        sheet = np.tile(sheet, (shape[0] // len(sheet) + 2, shape[1] // len(sheet) + 2))
    return sheet[top : top + shape[0], left : left + shape[1]]


@cache
def _grain_sheet(smoothness: float) -> Pixels:
    white = np.random.default_rng(0).standard_normal((2 * _GRAIN_SIDE, 2 * _GRAIN_SIDE), np.float32)
    smooth = cv2.GaussianBlur(white, (0, 0), smoothness)
    return smooth / smooth.std()
