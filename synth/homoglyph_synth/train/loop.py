"""The one training loop: seeded step by step, so a resumed run is the same run."""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from homoglyph.errors import HomoglyphError
from homoglyph.outputs import Outputs
from homoglyph.progress import progress
from homoglyph_synth.train import checkpoints
from homoglyph_synth.train.checkpoints import BEST, LAST, Standing

LOG = "log.jsonl"
_SAVE_SECONDS = 120


class Task(Protocol):
    """What is learned. `digest` changes whenever a stored run could not be continued."""

    model: nn.Module
    optimisers: Sequence[Optimizer]
    digest: str
    steps: int

    def rate_share(self, step: int) -> float:
        """The share of each optimiser's full learning rate to use at `step`."""

    def loss(self, step: int, rng: np.random.Generator) -> Tensor: ...

    def validate(self) -> float:
        """Top-1 accuracy on data that is not trained on."""


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def half_precision(device: torch.device) -> Any:
    """bf16, unless the processor would only emulate it, which is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.ops.mkldnn._is_mkldnn_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=native)


def seeded(*seeds: int) -> np.random.Generator:
    """A generator for these seeds; torch's own is seeded from it."""
    rng = np.random.default_rng(seeds)
    torch.manual_seed(int(rng.integers(1 << 62)))
    return rng


@contextmanager
def _flushing_denormals() -> Iterator[None]:
    """Vanishing gradients otherwise slow a processor by a tenth."""
    np.finfo(np.float32), np.finfo(np.float64)  # NumPy warns if it first measures its types while they are flushed
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


def _take_step(task: Task, step: int, seed: int) -> float:
    task.model.train()
    task.model.zero_grad()
    loss = task.loss(step, seeded(seed, step))
    if not loss.isfinite():
        raise HomoglyphError(f"The loss is not finite at step {step}. Lower the recipe's learning rate.")
    loss.backward()
    for optimiser in task.optimisers:
        for group in optimiser.param_groups:
            group["lr"] = group.setdefault("full_rate", group["lr"]) * task.rate_share(step)
        optimiser.step()
    return float(loss.detach())


def _resumed(task: Task, folder: Path) -> Standing:
    if not (folder / LAST).exists():
        return Standing(task.digest)
    standing = checkpoints.standing_of(folder / LAST)
    if standing.recipe != task.digest:
        raise HomoglyphError(f"{folder} holds a run of a different recipe. Choose another folder.")
    checkpoints.restore(folder / LAST, task.model, task.optimisers)
    return standing


def _validated(task: Task, standing: Standing, loss: float, folder: Path, outputs: Outputs) -> Standing:
    top1 = task.validate()
    if top1 > standing.best_top1:
        standing = replace(standing, best_step=standing.step, best_top1=top1)
        with outputs.writing(folder / BEST) as (draft,):
            checkpoints.save(draft, standing, task.model)
    earlier = (folder / LOG).read_text("utf-8") if (folder / LOG).exists() else ""
    line = json.dumps({"step": standing.step, "loss": loss, "top1": top1, "seconds": standing.seconds})
    outputs.write_texts({folder / LOG: f"{earlier}{line}\n"})
    return standing


def fit(
    task: Task, folder: Path, outputs: Outputs, *, seed: int, validate_every: int, stop_at: int | None = None
) -> Standing:
    """Train until the task ends or step `stop_at`, going on from `folder`. At the end, loads the best weights."""
    standing = _resumed(task, folder)
    last = task.steps if stop_at is None else min(task.steps, stop_at)
    losses, saved = [], time.monotonic()
    with progress("Training", last - standing.step, "step") as bar, _flushing_denormals():
        while standing.step < last:
            began = time.monotonic()
            losses.append(_take_step(task, standing.step, seed))
            standing = replace(standing, step=standing.step + 1, seconds=standing.seconds + time.monotonic() - began)
            due = standing.step % validate_every == 0 or standing.step == task.steps
            if due:
                standing = _validated(task, standing, float(np.mean(losses[-50:])), folder, outputs)
            if due or standing.step == last or time.monotonic() - saved > _SAVE_SECONDS:
                with outputs.writing(folder / LAST) as (draft,):
                    checkpoints.save(draft, standing, task.model, task.optimisers)
                saved = time.monotonic()
            bar.set_postfix(loss=f"{losses[-1]:.3f}", best=f"{max(standing.best_top1, 0):.1%}", refresh=False)
            bar.update()
    if standing.step == task.steps:
        checkpoints.restore(folder / BEST, task.model)
    return standing
