"""The augmentation of Yang, Arora, Jheng and Dell (2023)."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional
from torchvision.transforms import v2

_INVERTED = 0.05
_GROUP = 4  # modern glyphs that share one draw of the augmentation, which is slow to call


def _of_modern_scripts(size: int) -> v2.Compose:
    share = size / 224  # blur is given for 224 pixels
    return v2.Compose(
        [
            # Each shift fits in the room that the shrinking leaves, so nothing is cropped.
            v2.RandomApply([v2.RandomAffine(0, (0.05, 0.05), (0.8, 0.9), None, v2.InterpolationMode.BILINEAR, 1)], 0.7),
            v2.RandomApply([v2.ColorJitter(0.5, 0.3, 0.3, 0.3)], 0.5),
            v2.RandomAutocontrast(0.5),
            v2.RandomApply([v2.GaussianBlur(2 * round(7 * share) + 1, (share, 4 * share))], 0.3),
            v2.RandomGrayscale(0.2),
        ]
    )


def as_in_paper(clean: NDArray[np.uint8]) -> Tensor:
    """Prepared glyphs, which are padded square, in; N x 3 x size x size out, ink 1 and paper 0."""
    augment = _of_modern_scripts(clean.shape[-1])
    pictures = 1 - torch.from_numpy(clean)[:, None].expand(-1, 3, -1, -1) / 255
    return 1 - torch.stack([augment(picture) for picture in pictures])


def modern_among_ancient(clean: NDArray[np.uint8]) -> Tensor:
    """The harsher augmentation that modern renderings get beside ancient forms; N x 1 x size x size out."""
    augment = v2.Compose(
        [
            v2.RandomApply([v2.RandomRotation(10, v2.InterpolationMode.BILINEAR, fill=1)], 0.15),
            v2.RandomApply([_of_modern_scripts(clean.shape[-1])], 0.3),
            v2.RandomEqualize(0.05),
            v2.RandomPosterize(2, 0.1),
            v2.RandomSolarize(0.5, 0.03),
            v2.RandomInvert(_INVERTED),
            v2.RandomErasing(0.2, (0.01, 0.05), value=1),
        ]
    )
    pictures = 1 - torch.from_numpy(clean)[:, None] / 255
    return 1 - torch.cat([augment(group) for group in pictures.split(_GROUP)])


def ancient(clean: NDArray[np.uint8]) -> Tensor:
    """Ancient pictures are worn already, so they are only moved by an affine map, and now and then inverted."""
    count, size = clean.shape[:2]
    affine = torch.eye(2, 3) * 1.05 + torch.randn(count, 2, 3) * torch.tensor([[0.13, 0.07, 0.06], [0.07, 0.09, 0.06]])
    grid = functional.affine_grid(affine, [count, 1, size, size], align_corners=False)
    moved = functional.grid_sample(torch.from_numpy(clean)[:, None] / 255, grid, align_corners=False)
    return torch.where(torch.rand(count, 1, 1, 1) < _INVERTED, 1 - moved, moved)
