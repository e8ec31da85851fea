"""Training the ranker on real fixes, against the network's alarms on code that it never saw."""

from collections.abc import Sequence
from zlib import crc32

import numpy as np
import torch
from torch import nn

from varmisuse.inference.ranker import Ranker
from varmisuse.inference.scores import Floats
from varmisuse.training.suspects import Suspects

FOLDS = 5
HIDDEN = 32
STEPS = 600
BATCH = 256  # fixes in a step, against four times as many false alarms
DROPOUT = 0.2
PENALTY = 1e-3


def train_ranker(sources: Sequence[Suspects]) -> tuple[dict[str, Floats], list[Floats]]:
    """Return an ensemble's arrays, and each source's logits from the member that did not train on it."""
    evidence = np.vstack([source.evidence for source in sources])
    is_fix = np.concatenate([source.is_fix for source in sources])
    sizes = [len(source.is_fix) for source in sources]
    fold = np.repeat([crc32(source.source.encode()[::-1]) % FOLDS for source in sources], sizes)
    scaling = {"mean": evidence.mean(0), "scale": evidence.std(0) + 0.05}
    inputs = torch.tensor(np.clip((evidence - scaling["mean"]) / scaling["scale"], -5, 5))
    logits, members = np.zeros(len(evidence), np.float32), []
    for number in range(FOLDS):
        members.append(_fit(inputs[(fold != number) & is_fix], inputs[(fold != number) & ~is_fix], number))
        logits[fold == number] = Ranker(scaling | members[-1])(evidence[fold == number])
    ensemble = {
        "linear": np.mean([member["linear"] for member in members], axis=0),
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
    }
    optimizer = torch.optim.Adam([weight.requires_grad_() for weight in weights.values()], 5e-3)
    for step in range(STEPS):
        optimizer.param_groups[0]["lr"] = 5e-3 * (1 - step / STEPS)
        batch = torch.cat(
            [fixes[torch.randint(len(fixes), (BATCH,))], alarms[torch.randint(len(alarms), (4 * BATCH,))]]
        )
        batch = nn.functional.dropout(batch, DROPOUT)
        logits = batch @ weights["linear"] + (batch @ weights["first"] + weights["bias"]).relu() @ weights["second"]
        # Each fix competes with all the false alarms at once, so the few that score highest matter most.
        loss = nn.functional.softplus(logits[BATCH:].logsumexp(0) - 3 - logits[:BATCH]).mean()
        torch.autograd.backward(loss + PENALTY * sum(weight.square().sum() for weight in weights.values()))
        optimizer.step()
        optimizer.zero_grad()
    return {name: weight.detach().numpy() for name, weight in weights.items()}
