"""A run's state as plain arrays in one file, replaced atomically. No pickle is written or read.

The arrays are named `network/PARAMETER` and `OPTIMIZER/PARAMETER/MOMENT`. In the second, the first two are numbers.
"""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import torch
from torch import nn

from varmisuse.errors import VarmisuseError
from varmisuse.files import replacing

LATEST, BEST = "checkpoint.npz", "best.npz"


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
    first_loss: float = math.inf
    best_loss: float = math.inf
    best_epoch: int = 0


def save(path: Path, network: nn.Module, optimizers: Sequence[torch.optim.Optimizer], progress: Progress) -> None:
    """Write the weights, the optimizers' moments and the position in the data."""
    arrays = {f"network/{name}": tensor.cpu().numpy() for name, tensor in network.state_dict().items()}
    for number, optimizer in enumerate(optimizers):
        for parameter, moments in optimizer.state_dict()["state"].items():
            for moment, tensor in moments.items():
                arrays[f"{number}/{parameter}/{moment}"] = tensor.cpu().numpy()
    with replacing(path) as file:
        np.savez(file, progress=json.dumps(asdict(progress)), **arrays)


def load(path: Path, network: nn.Module, optimizers: Sequence[torch.optim.Optimizer]) -> Progress:
    """Restore what `save` wrote."""
    try:
        with np.load(path) as stored:
            progress = Progress(**json.loads(str(stored["progress"])))
            tensors = {name: torch.from_numpy(stored[name]) for name in stored.files if name != "progress"}
        network.load_state_dict({name: tensors[f"network/{name}"] for name in network.state_dict()})
    except (OSError, ValueError, KeyError, RuntimeError, EOFError, BadZipFile) as error:
        raise VarmisuseError(f"cannot resume from {path}; delete it to start again ({error})") from error
    for number, optimizer in enumerate(optimizers):
        state = optimizer.state_dict()
        for name, tensor in tensors.items():
            if name.startswith(f"{number}/"):
                _, parameter, moment = name.split("/")
                moments = state["state"].setdefault(int(parameter), {})
                moments[moment] = tensor
        optimizer.load_state_dict(state)
    return progress
