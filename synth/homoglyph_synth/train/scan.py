"""Augmentation like carved or worn type on a scanned page, a group of glyphs at a time.

Clean glyphs are warped, inked, set among neighbours, scanned small and boxed loosely. They then get the same
preparation as a crop from a real page. Randomness comes from torch's generator, which the trainer seeds.

This does not use `degradation`, which wears one image at a time: built on that, it took twice as long, and small
encoders trained with it named fewer real woodblock glyphs.
"""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from homoglyph.glyphs.prepare import prepare_boxes

_CANVAS = 64
_GROUP = 32  # glyphs that share a scan resolution, a shape and a line spacing


def _between(low: float, high: float, count: int = 1) -> Tensor:
    return torch.empty(count, 1, 1, 1).uniform_(low, high)


def _sometimes(share: float, count: int) -> Tensor:
    return (torch.rand(count, 1, 1, 1) < share).float()


def _stretcher(cells: int, size: int = _CANVAS, mode: str = "bicubic") -> Tensor:
    """The size x cells matrix that resamples a line, so that resampling an image is two small products."""
    return functional.interpolate(torch.eye(cells)[None, None], (size, cells), mode=mode, antialias=True)[0, 0]


def _smooth_noise(count: int, cells: int, channels: int = 1) -> Tensor:
    stretch = _stretcher(cells)
    return stretch @ torch.randn(count, channels, cells, cells) @ stretch.T


def _warped(glyphs: Tensor, height: float, width: float) -> Tensor:
    """Each glyph about `height` by `width` of the canvas, in a hand of its own: slanted, turned, bent."""
    count = len(glyphs)
    affine = torch.zeros(count, 2, 3)
    affine[:, :, :2] = torch.tensor([[1 / width, 0], [0, 1 / height]]) + 0.06 * torch.randn(count, 2, 2)
    affine[:, 1, 0] += 0.05  # brushed horizontals climb to the right
    cells = 5
    lattice = functional.affine_grid(affine, [count, 1, cells, cells], align_corners=True).permute(0, 3, 1, 2)
    lattice = lattice + _between(0, 0.085, count) * torch.randn(count, 2, cells, cells)
    stretch = functional.interpolate(torch.eye(cells)[None], _CANVAS, mode="linear", align_corners=True)[0].T
    grid = stretch @ lattice @ stretch.T + _between(0, 0.018, count) * _smooth_noise(count, 11, 2)
    return functional.grid_sample(glyphs, grid.permute(0, 2, 3, 1), align_corners=False)


def _blurred(ink: Tensor, sigma: float) -> Tensor:
    places = torch.arange(float(ink.shape[-1]))
    weights = torch.exp(-((places[:, None] - places) ** 2 / (2 * sigma**2)).clamp(max=30))
    weights /= weights.sum(dim=1, keepdim=True)
    return weights @ ink @ weights.T


def _inked(ink: Tensor) -> Tensor:
    """Strokes that spread or starve unevenly, and here and there break."""
    count = len(ink)
    spread = _blurred(ink, float(_between(0.4, 1.1)))
    threshold = _between(0.22, 0.56, count) + _between(0, 0.1, count) * _smooth_noise(count, 9)
    printed = ((spread - threshold.clamp(min=0.12)) * _between(2, 4, count) + 0.4).clamp(0, 1) * (spread * 8).clamp(
        0, 1
    )
    printed = torch.lerp(ink, printed, _sometimes(0.75, count))
    blots = _smooth_noise(count, 18) + 0.5 * _smooth_noise(count, 4)
    breaks = ((blots - _between(1.0, 2.2, count)) * 3).clamp(0, 1) * _sometimes(0.35, count)
    specks = ((-blots - _between(1.8, 3.0, count)) * 3).clamp(0, 1) * _sometimes(0.25, count)
    return torch.maximum(printed * (1 - breaks), specks)


def _loose_boxes(ink: Tensor) -> Tensor:
    """A box round each glyph's ink: usually a little wide, sometimes cutting in."""
    edges = []
    for along in (2, 3):
        has_ink = (ink.amax(dim=along)[:, 0] > 0.25).float()
        edges.append((has_ink.argmax(dim=1), _CANVAS - has_ink.flip(1).argmax(dim=1)))
    tight = torch.stack([edges[0][0], edges[1][0], edges[0][1], edges[1][1]], dim=1).float()
    extent = (tight[:, 2:] - tight[:, :2]).repeat(1, 2)
    slack = (0.04 + 0.065 * torch.randn(len(ink), 4)) * extent * _between(0.2, 1.3, len(ink))[:, 0, 0]
    return tight + slack * torch.tensor([-1, -1, 1, 1])


def _with_surroundings(ink: Tensor, height: float, width: float) -> Tensor:
    """The glyphs above, below and beside; a ruled line; the strokes of a seal, which scan as mid grey."""
    count = len(ink)
    crowd = torch.zeros_like(ink)
    for turn, (axis, extent) in enumerate([(2, height), (3, width)]):
        pitch = min(int(_CANVAS * extent * float(_between(0.9, 1.15))), _CANVAS - 1)
        rest = _CANVAS - pitch
        present = _sometimes(0.6 if axis == 2 else 0.3, count)
        crowd.narrow(axis, 0, rest).add_(ink.roll(turn + 1, 0).narrow(axis, pitch, rest) * present)
        crowd.narrow(axis, pitch, rest).add_(ink.roll(turn + 3, 0).narrow(axis, 0, rest) * present)
    places = torch.linspace(-1, 1, _CANVAS).view(1, 1, 1, -1)
    side = (2 * _sometimes(0.5, count) - 1) * _between(0.95, 1.2, count)
    rule = ((places - side * width).abs() < _between(0.02, 0.05, count)) * _sometimes(0.08, count)
    bar = ((places.mT - side * height).abs() < _between(0.02, 0.05, count)) * _sometimes(0.03, count)
    seal = ink.roll((7, 11, 17), (0, 2, 3)).mT * _between(0.2, 0.5, count) * _sometimes(0.04, count)
    return (torch.maximum(ink, seal) + crowd + rule + bar).clamp(0, 1)


def _scanned(ink: Tensor, side: int) -> Tensor:
    """Grey levels at `side` pixels: soft focus, tinted and mottled paper, faded ink, sensor noise."""
    count = len(ink)
    shrink = _stretcher(_CANVAS, side)
    small = _blurred(shrink @ ink @ shrink.T, float(_between(0.1, 0.65))).clamp(0, 1) ** _between(0.75, 1.3, count)
    mottle = _stretcher(4, side) @ torch.randn(count, 1, 4, 4) @ _stretcher(4, side).T
    paper, dark = _between(170, 255, count), _between(0, 90, count)
    grey = paper + (dark - paper) * small * (1 + _between(0, 0.15, count) * mottle) + _between(0, 5, count) * mottle.mT
    return (grey + _between(0, 2.8, count) ** 2 * torch.randn_like(grey)).clamp(0, 255)


def _scan_group(clean: NDArray[np.uint8]) -> NDArray[np.uint8]:
    count, size = clean.shape[:2]
    aspect = float(torch.exp(0.13 * torch.randn(1) + 0.04).clamp(0.7, 1.45))
    height, width = 0.76 / max(aspect, 1), 0.76 * min(aspect, 1)
    ink = _warped(torch.from_numpy(clean)[:, None] / 255, height, width)
    boxes = _loose_boxes(ink)
    lot = float(torch.rand(1))
    pixels = _between(8, 13) if lot < 0.08 else _between(13, 21) if lot < 0.5 else _between(21, 48)
    side = round(float(pixels) / 0.76)
    grey = _scanned(_inked(_with_surroundings(ink, height, width)), side)
    boxes = torch.cat([(boxes[:, :2] * side / _CANVAS).floor(), (boxes[:, 2:] * side / _CANVAS).ceil()], dim=1)
    on_strip = boxes.clamp(0, side) + torch.arange(count)[:, None] * torch.tensor([0, side, 0, side])
    return prepare_boxes(grey.to(torch.uint8).view(-1, side).numpy(), on_strip.long().numpy(), size)


def like_other_hands(clean: Tensor) -> Tensor:
    """N x 1 x size x size in and out: bent, and bolder or lighter, but sharp."""
    size = clean.shape[-1]
    ink = _blurred(_warped(clean, 0.8, 0.8), 0.7)
    ink = ((ink - _between(0.25, 0.6, len(ink))) * 1.8 + 0.45).clamp(0, 1) * (ink * 4).clamp(0, 1)
    boxes = torch.tensor([0, 0, _CANVAS, _CANVAS]) + torch.arange(len(ink))[:, None] * torch.tensor([0, _CANVAS] * 2)
    strip = (255 * (1 - ink)).to(torch.uint8).view(-1, _CANVAS).numpy()
    return torch.from_numpy(prepare_boxes(strip, boxes.numpy(), size))[:, None] / 255


def like_scans(clean: NDArray[np.uint8]) -> Tensor:
    """Prepared glyphs in; N x 1 x size x size out, ink 1 and paper 0. One in sixteen stays clean, as prototypes are."""
    order = torch.randperm(len(clean)).numpy()
    scans = clean.copy()
    for start in range(0, len(clean), _GROUP):
        group = order[start : start + _GROUP]
        scans[group[2:]] = _scan_group(clean[group])[2:]
    return torch.from_numpy(scans)[:, None] / 255
