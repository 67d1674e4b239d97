"""The augmentation of Yang, Arora, Jheng and Dell (2023)."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torchvision.transforms import v2


def as_in_paper(clean: NDArray[np.uint8]) -> Tensor:
    """Prepared glyphs, which are padded square, in; N x 3 x size x size out, ink 1 and paper 0."""
    share = clean.shape[-1] / 224  # blur is given for 224 pixels
    augment = v2.Compose(
        [
            # Each shift fits in the room that the shrinking leaves, so nothing is cropped.
            v2.RandomApply([v2.RandomAffine(0, (0.05, 0.05), (0.8, 0.9), None, v2.InterpolationMode.BILINEAR, 1)], 0.7),
            v2.RandomApply([v2.ColorJitter(0.5, 0.3, 0.3, 0.3)], 0.5),
            v2.RandomAutocontrast(0.5),
            v2.RandomApply([v2.GaussianBlur(2 * round(7 * share) + 1, (share, 4 * share))], 0.3),
            v2.RandomGrayscale(0.2),
        ]
    )
    pictures = 1 - torch.from_numpy(clean)[:, None].expand(-1, 3, -1, -1) / 255
    return 1 - torch.stack([augment(picture) for picture in pictures])
