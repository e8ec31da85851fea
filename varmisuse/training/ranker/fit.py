"""Training the ranker on real fixes, against the network's alarms on code that it never saw."""

from collections.abc import Sequence
from zlib import crc32

import numpy as np
import torch
from torch import nn

from varmisuse.detect.network.scores import Floats
from varmisuse.detect.ranker.evidence import BORROWED
from varmisuse.detect.ranker.model import Ranker, standardized
from varmisuse.training.ranker.suspects import Suspects

FOLDS = 5
HIDDEN = 32
ROUNDS, STEPS = 6, 100
BATCH = 128  # fixes in a step, against twice as many false alarms
RATE = 1e-2
ALARM_WEIGHT = 50  # of all false alarms, against all fixes
# The network's own inputs and hidden vectors are many, and would otherwise be learned by heart.
PENALTY, BORROWED_PENALTY = 0.01, 0.06


def train_ranker(sources: Sequence[Suspects]) -> tuple[dict[str, Floats], list[Floats]]:
    """Return an ensemble's arrays, and each source's logits from the member that did not train on it."""
    evidence = np.vstack([source.evidence for source in sources])
    is_fix = np.concatenate([source.is_fix for source in sources])
    sizes = [len(source.is_fix) for source in sources]
    fold = np.repeat([crc32(source.source.encode()[::-1]) % FOLDS for source in sources], sizes)
    scaling = {"mean": evidence.mean(0), "scale": evidence.std(0) + 0.05}
    inputs = torch.tensor(standardized(evidence, **scaling))
    logits, members = np.zeros(len(evidence), np.float32), []
    for number in range(FOLDS):
        members.append(_fit(inputs[(fold != number) & is_fix], inputs[(fold != number) & ~is_fix], number))
        logits[fold == number] = Ranker(scaling | members[-1])(evidence[fold == number])
    ensemble = {
        "linear": np.mean([member["linear"] for member in members], axis=0),
        "offset": np.mean([member["offset"] for member in members], axis=0),
        "first": np.hstack([member["first"] for member in members]),
        "bias": np.hstack([member["bias"] for member in members]),
        "second": np.hstack([member["second"] for member in members]) / np.float32(FOLDS),
    }
    return scaling | ensemble, np.split(logits, np.cumsum(sizes)[:-1])


def _fit(fixes: torch.Tensor, alarms: torch.Tensor, seed: int) -> dict[str, Floats]:
    torch.manual_seed(seed)
    size = fixes.shape[1]
    weights = {
        "linear": torch.zeros(size),
        "first": torch.randn(size, HIDDEN) * 0.3 * size**-0.5,
        "bias": torch.zeros(HIDDEN),
        "second": torch.randn(HIDDEN) * 0.1,
        "offset": torch.zeros(1),
    }
    linear, first, bias, second, offset = (weight.requires_grad_() for weight in weights.values())
    penalties = torch.full((size,), PENALTY)
    penalties[BORROWED] = BORROWED_PENALTY
    optimizer = torch.optim.Adam(weights.values(), RATE)

    def logits(inputs: torch.Tensor) -> torch.Tensor:
        return torch.add(inputs @ linear + (inputs @ first + bias).relu() @ second, offset)

    for round_ in range(ROUNDS):
        # Only one false alarm in a thousand matters, so they are drawn by their current score and weighted back.
        with torch.no_grad():
            chances = logits(alarms).sigmoid() + 0.002
            chances /= chances.mean()
        for step, drawn in enumerate(torch.multinomial(chances, STEPS * 2 * BATCH, True).view(STEPS, -1)):
            optimizer.param_groups[0]["lr"] = RATE * (1 - (round_ + step / STEPS) / ROUNDS)
            missed = nn.functional.softplus(-logits(fixes[torch.randint(len(fixes), (BATCH,))])).mean()
            raised = (nn.functional.softplus(logits(alarms[drawn])) / chances[drawn]).mean()
            size_cost = penalties @ (linear.square() + first.square().sum(1)) + PENALTY * second.square().sum()
            torch.autograd.backward(missed + ALARM_WEIGHT * raised + size_cost)
            optimizer.step()
            optimizer.zero_grad()
    return {name: weight.detach().numpy() for name, weight in weights.items()}
