"""The optimizers that a schedule names."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from varmisuse.training.schedule import Schedule

ADAM_BETAS = (0.9, 0.99)
MUON_MOMENTUM = 0.92
_SMALLEST_MATRIX = 8  # rows and columns, for Muon
# Keller Jordan's polynomial, ax + bx³ + cx⁵. Five rounds take a singular value between 0 and 1 to about 1.
_A, _B, _C = 3.4445, -4.7750, 2.0315
_ROUNDS = 5


def new_optimizers(network: nn.Module, schedule: Schedule, bfloat16: bool) -> list[torch.optim.Optimizer]:
    """Return AdamW for all that is trained, or Muon for the weight matrices and AdamW for the rest."""
    uses_muon = schedule.optimizer == "muon"
    tables, matrices, rest = [], [], []
    for name, parameter in network.named_parameters():
        if not parameter.requires_grad:
            continue
        if name.endswith("_table"):
            tables.append(parameter)
        elif uses_muon and parameter.dim() == 2 and min(parameter.shape) >= _SMALLEST_MATRIX:
            matrices.append(parameter)
        else:
            rest.append(parameter)

    decay = schedule.weight_decay
    # Beside Muon, the rest is only biases and gates, and the tables learn about three times as fast as the matrices.
    table_decay, other_decay = (decay / 3, 0.0) if uses_muon else (decay, decay)
    groups: list[dict[str, Any]] = [
        {"params": tables, "lr": schedule.table_rate, "weight_decay": table_decay},
        {"params": rest, "lr": schedule.learning_rate, "weight_decay": other_decay},
    ]
    optimizers: list[torch.optim.Optimizer] = [torch.optim.AdamW(groups, betas=ADAM_BETAS, fused=True)]
    if matrices:
        precision = torch.bfloat16 if bfloat16 else torch.float32
        optimizers.append(Muon(matrices, schedule.learning_rate, decay, precision))
    return optimizers


class Muon(torch.optim.Optimizer):
    """Nesterov momentum, with each matrix's update made nearly orthogonal and scaled to the size of AdamW's.

    torch's own always orthogonalizes in bfloat16, which takes most of a step on a processor that must emulate it.
    """

    def __init__(self, matrices: Sequence[Tensor], rate: float, weight_decay: float, precision: torch.dtype) -> None:
        super().__init__(matrices, {"lr": rate, "weight_decay": weight_decay})
        self.precision = precision

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        """Update each matrix that has a gradient."""
        (group,) = self.param_groups
        for matrix in group["params"]:
            if matrix.grad is None:
                continue
            state = self.state[matrix]
            if not state:
                state["momentum_buffer"] = torch.zeros_like(matrix)
            momentum = state["momentum_buffer"].lerp_(matrix.grad, 1 - MUON_MOMENTUM)
            looking_ahead = matrix.grad.lerp(momentum, MUON_MOMENTUM)
            update = _orthogonalized(looking_ahead.to(self.precision))
            as_adam = 0.2 * math.sqrt(max(matrix.shape))
            matrix.mul_(1 - group["lr"] * group["weight_decay"])
            matrix.add_(update, alpha=-group["lr"] * as_adam)


def _orthogonalized(update: Tensor) -> Tensor:
    """Bring a matrix's singular values near 1, by Newton-Schulz iteration."""
    is_tall = update.shape[0] > update.shape[1]
    wide = update.T if is_tall else update  # so that the Gram matrix is the small one
    wide = wide / wide.norm().clamp(min=1e-7)
    for _ in range(_ROUNDS):
        gram = wide @ wide.T
        higher_powers = torch.addmm(gram, gram, gram, beta=_B, alpha=_C)
        wide = torch.addmm(wide, higher_powers, wide, beta=_A)
    return wide.T if is_tall else wide
