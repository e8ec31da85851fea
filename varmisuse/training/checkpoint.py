"""A run's state as plain arrays in one file, replaced atomically. No pickle is written or read."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import torch
from torch import nn

from varmisuse.errors import VarmisuseError
from varmisuse.files import replacing


@dataclass
class Progress:
    """How far a run has come."""

    step: int = 0
    epoch: int = 0
    batch: int = 0  # within the epoch
    nodes: int = 0
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    # On held-out code
    first_loss: float = float("inf")
    best_loss: float = float("inf")
    best_epoch: int = 0


def save(path: Path, network: nn.Module, optimizers: Sequence[torch.optim.Optimizer], progress: Progress) -> None:
    """Write the weights, the optimizers' moments and the position in the data."""
    arrays = {f"network/{name}": tensor.cpu().numpy() for name, tensor in network.state_dict().items()}
    for number, optimizer in enumerate(optimizers):
        for parameter, state in optimizer.state_dict()["state"].items():
            arrays |= {f"{number}/{parameter}/{key}": tensor.cpu().numpy() for key, tensor in state.items()}
    with replacing(path) as file:
        np.savez(file, progress=json.dumps(asdict(progress)), **arrays)


def load(path: Path, network: nn.Module, optimizers: Sequence[torch.optim.Optimizer]) -> Progress:
    """Restore what `save` wrote."""
    try:
        with np.load(path) as stored:
            arrays = dict(stored)
        progress = Progress(**json.loads(str(arrays.pop("progress"))))
        network.load_state_dict({name: torch.from_numpy(arrays[f"network/{name}"]) for name in network.state_dict()})
    except (OSError, ValueError, KeyError, RuntimeError, BadZipFile) as error:
        raise VarmisuseError(f"cannot resume from {path}; delete it to start again ({error})") from error
    for number, optimizer in enumerate(optimizers):
        state = optimizer.state_dict()
        for name, array in arrays.items():
            if name.startswith(f"{number}/"):
                _, parameter, key = name.split("/")
                state["state"].setdefault(int(parameter), {})[key] = torch.from_numpy(array)
        optimizer.load_state_dict(state)
    return progress
