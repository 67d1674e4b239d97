"""Optimisers and their schedules."""

import math

import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from homoglyph.errors import HomoglyphError
from homoglyph_synth.train.loop import half_precision
from homoglyph_synth.train.recipe import Optimiser


def rate_share(optimiser: Optimiser, epoch: float, epochs: float) -> float:
    """The learning rate's share of its peak, `epoch` epochs into a stage of `epochs`."""
    if optimiser.schedule == "linear":
        done = epoch / epochs
        return min(0.1 + epoch / optimiser.warm_up, 1.0, (1 - done) / 0.75)
    cycle = optimiser.first_cycle
    while epoch >= cycle:
        epoch, cycle = epoch - cycle, cycle * optimiser.cycle_growth
    return (1 + math.cos(math.pi * epoch / cycle)) / 2


class Muon(Optimizer):
    """Nesterov momentum, orthogonalised. torch's own always works in bf16, ten times slower where that is emulated."""

    def __init__(self, matrices: list[nn.Parameter], rate: float, weight_decay: float) -> None:
        super().__init__(matrices, {"lr": rate, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:
        [group] = self.param_groups
        for weight in group["params"]:
            momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight)).lerp_(weight.grad, 0.05)
            with half_precision(weight.device):
                update = _orthogonalised(weight.grad.lerp(momentum, 0.95))
            weight.mul_(1 - group["lr"] * group["weight_decay"])
            weight.sub_(update, alpha=group["lr"] * max(1, weight.shape[0] / weight.shape[1]) ** 0.5)


def _orthogonalised(matrix: Tensor) -> Tensor:
    """Five Newton-Schulz steps, with Keller Jordan's coefficients, bring every singular value near 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    matrix = matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(5):
        square = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * square @ square - 4.775 * square) @ matrix
    return matrix


def optimisers_for(model: nn.Module, settings: Optimiser) -> list[Optimizer]:
    """AdamW; with `muon_rate`, Muon takes the matrices under any module named `hidden`."""
    hidden: list[nn.Parameter] = []
    others: list[nn.Parameter] = []
    for name, weight in model.named_parameters():
        is_hidden = settings.muon_rate is not None and weight.ndim == 2 and "hidden" in name.split(".")
        (hidden if is_hidden else others).append(weight)
    if settings.muon_rate is not None and not hidden:
        raise HomoglyphError('optimiser.muon_rate needs network.backbone = "convnet" or "grid".')
    adam = torch.optim.AdamW(others, settings.rate, weight_decay=settings.weight_decay, fused=True)
    return [adam, Muon(hidden, settings.muon_rate, settings.weight_decay)] if settings.muon_rate else [adam]
