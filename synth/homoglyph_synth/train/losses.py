"""Losses over unit vectors and their characters' numbers."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class NormalisedSoftmax(nn.Module):
    """Classification by cosine to one learned vector a character, so every other character is a negative."""

    def __init__(self, classes: int, dimensions: int, temperature: float) -> None:
        super().__init__()
        self.centres = nn.Parameter(0.02 * torch.randn(classes, dimensions))
        self.temperature = temperature

    def forward(self, vectors: Tensor, labels: Tensor) -> Tensor:
        logits = (vectors / self.temperature) @ functional.normalize(self.centres).T
        # Autocast would copy the logits to float32, which takes a quarter of a step's time.
        with torch.autocast(vectors.device.type, enabled=False):
            return -logits.log_softmax(dim=1).gather(1, labels[:, None]).float().mean()


class SupervisedContrastive(nn.Module):
    """Khosla et al. (2020): each view picks out the other views of its character from the rest of the batch."""

    def __init__(self, temperature: float) -> None:
        super().__init__()
        self.temperature = temperature

    def forward(self, vectors: Tensor, labels: Tensor) -> Tensor:
        itself = torch.eye(len(labels), dtype=torch.bool, device=labels.device)
        with torch.autocast(vectors.device.type, enabled=False):
            logits = (vectors @ vectors.T / self.temperature).masked_fill(itself, -1e9)
        positive = (labels[:, None] == labels) & ~itself
        return -((logits.log_softmax(dim=1) * positive).sum(dim=1) / positive.sum(dim=1).clamp(min=1)).mean()
