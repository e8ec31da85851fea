"""The `pointer` objective of the paper's section 3.3: point at an injected bug, and at its repair."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from varmisuse.runtime.kinds.detector import DetectorSettings
from varmisuse.training.networks.encoder import Encoding
from varmisuse.training.networks.layers import Tensors, rows

_LARGEST_LOGIT = 40.0  # sums of their exponentials stay finite


class PointerObjective(nn.Module):
    """The bug pointer ranges over reads and "no bug", and the fix pointer over occurrences of variables."""

    def __init__(self, sizes: DetectorSettings) -> None:
        super().__init__()
        self.combine = nn.Linear(2 * sizes.main, sizes.main, bias=False)  # W1 and W2
        self.bug = nn.Linear(sizes.main, 1, bias=False)
        self.fix = nn.Linear(sizes.main, 1, bias=False)
        self.no_bug = nn.Parameter(torch.zeros(1))

    def forward(self, inputs: Tensors, encoding: Encoding) -> tuple[Tensor, Tensor]:
        """Return the bug logits [S], less the no-bug logit, and the fix logits [O]."""
        both_ways = torch.cat([encoding.forward.states, encoding.backward.states], 1)
        states = self.combine(both_ways).tanh()  # [N, main]
        bug = self.bug(rows(states, inputs["slot_node"]))[:, 0].float() - self.no_bug
        fix = self.fix(rows(states, inputs["occurrence_node"]))[:, 0].float()
        return bug.clamp(-_LARGEST_LOGIT, _LARGEST_LOGIT), fix.clamp(-_LARGEST_LOGIT, _LARGEST_LOGIT)

    def loss(self, inputs: Tensors, outputs: Sequence[Tensor]) -> Tensor:
        """Return the cross-entropy of both pointers, summed over units. Every occurrence of the repair is right."""
        bug, fix = outputs
        has_bug = inputs["target"]  # [unit]

        def by_unit(values: Tensor, unit: str) -> Tensor:
            return values.new_zeros(len(has_bug)).index_add(0, inputs[unit], values)

        # "No bug" has the logit 0, which adds 1 to each unit's sum and nothing where it is the answer.
        log_sums = by_unit(bug.exp(), "slot_unit").log1p()
        bug_loss = log_sums.sum() - bug[inputs["is_bug"]].sum()

        on_any = by_unit(fix.exp() * inputs["is_variable"], "occurrence_unit")
        on_repair = by_unit(fix.exp() * inputs["is_repair"], "occurrence_unit")
        fix_loss = (on_any[has_bug].log() - on_repair[has_bug].log()).sum()
        return bug_loss + fix_loss
