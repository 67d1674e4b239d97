"""A run's state on disk. Safetensors, so that opening someone's checkpoint runs no code."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.optim import Optimizer

from homoglyph.errors import HomoglyphError, require_version

LAST, BEST = "last.safetensors", "best.safetensors"
VERSION = "1"


@dataclass(frozen=True)
class Standing:
    """How far a run has come. `recipe` is a digest of all that shapes training."""

    recipe: str
    step: int = 0
    best_step: int = 0
    best_top1: float = -1.0
    seconds: float = 0.0


def save(path: Path, standing: Standing, model: nn.Module, optimisers: Sequence[Optimizer] = ()) -> None:
    tensors = {f"model/{name}": tensor for name, tensor in model.state_dict().items()}
    for number, optimiser in enumerate(optimisers):
        for parameter, state in optimiser.state_dict()["state"].items():
            tensors |= {f"optimiser{number}/{parameter}/{name}": tensor for name, tensor in state.items()}
    notes = {"version": VERSION, "standing": json.dumps(asdict(standing))}
    save_file({name: tensor.cpu().contiguous() for name, tensor in tensors.items()}, path, notes)


def _read(path: Path, prefix: str) -> tuple[Standing, dict[str, Tensor]]:
    try:
        with safe_open(path, "pt") as file:
            notes = file.metadata() or {}
            names = [name for name in list(file.keys()) if name.startswith(prefix)]
            tensors = {name.removeprefix(prefix): file.get_tensor(name) for name in names}
    except (SafetensorError, FileNotFoundError) as error:
        raise HomoglyphError(f"The checkpoint {path} is missing, damaged or cut short: {error}") from None
    require_version(path, notes.get("version"), VERSION)
    return Standing(**json.loads(notes["standing"])), tensors


def standing_of(path: Path) -> Standing:
    return _read(path, "no tensor")[0]


def restore(path: Path, model: nn.Module, optimisers: Sequence[Optimizer] = (), part: str = "") -> None:
    """Load `model` from the stored model, or from its submodule named `part`."""
    try:
        model.load_state_dict(_read(path, f"model/{part}." if part else "model/")[1])
    except RuntimeError:
        raise HomoglyphError(f"The checkpoint {path} is of another network than the recipe's.") from None
    for number, optimiser in enumerate(optimisers):
        state: dict[int, dict[str, Tensor]] = {}
        for key, tensor in _read(path, f"optimiser{number}/")[1].items():
            parameter, name = key.split("/")
            state.setdefault(int(parameter), {})[name] = tensor
        optimiser.load_state_dict({**optimiser.state_dict(), "state": state})
