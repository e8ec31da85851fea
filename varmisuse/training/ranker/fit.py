"""Training the ranker on real fixes, against the network's suspects in code that it never saw."""

from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus

from varmisuse.detect.network.batch import Flags
from varmisuse.detect.network.scores import Floats
from varmisuse.detect.ranker.model import Ranker, standardized
from varmisuse.detect.ranker.names import SORTS, borrowed_names, columns_of, fitted_names
from varmisuse.runtime.lanes import Index
from varmisuse.training.ranker.samples import Sample

FOLDS = 5
HIDDEN = 32
ROUNDS = 8
STEPS = 100  # in a round
BATCH = 192  # fixes in a step, against twice as many harmless suspects
RATE = 1e-2
HARMLESS_WEIGHT = 50  # of all harmless suspects, against all fixes
PENALTY = 0.02
BORROWED_PENALTY = 0.08  # the network's own inputs and hidden vectors are many, and would be learned by heart

Arrays = dict[str, Floats]


class TrainedRanker(NamedTuple):
    """An ensemble with one member for each fold of the sources."""

    arrays: Arrays  # what `Ranker` takes
    logits: list[Floats]  # for each sample, [suspect], from the member that did not train on it


def train_ranker(samples: Sequence[Sample], hidden_size: int) -> TrainedRanker:
    """Fit a ranker for a network whose hidden vectors have the given size."""
    evidence = np.vstack([sample.suspects.evidence for sample in samples if len(sample.suspects)])  # [suspect, input]
    is_fix = np.concatenate([sample.is_fix for sample in samples])
    sizes = [len(sample.suspects) for sample in samples]
    # The other suspects in a buggy function are often the same bug again, so only mature code counts as harmless.
    is_harmless = np.repeat([sample.lines > 0 for sample in samples], sizes) & ~is_fix
    fold = _folds(samples, is_fix, is_harmless)

    columns = columns_of(fitted_names(hidden_size), hidden_size)
    scaling = {"mean": evidence.mean(0)[columns], "scale": evidence.std(0)[columns] + 0.05}
    inputs = torch.tensor(standardized(evidence[:, columns], **scaling))
    penalties = _penalties(hidden_size)
    logits = np.zeros(len(evidence), np.float32)
    members = []
    for number in range(FOLDS):
        is_left_out = fold == number
        fixes = inputs[~is_left_out & is_fix]
        harmless = inputs[~is_left_out & is_harmless]
        member = _fit(fixes, harmless, penalties, seed=number)
        logits[is_left_out] = Ranker(scaling | member, columns)(evidence[is_left_out])
        members.append(member)
    return TrainedRanker(scaling | _as_one_layer(members), np.split(logits, np.cumsum(sizes)[:-1]))


def with_handicap(
    trained: TrainedRanker, samples: Sequence[Sample], handicap: float, hidden_size: int
) -> TrainedRanker:
    """Return the ranker with something taken off the logit of every suspect but the reads of locals."""
    arrays = {name: array.copy() for name, array in trained.arrays.items()}
    names = fitted_names(hidden_size)
    for sort in SORTS:
        column = names.index(f"is_{sort}")
        arrays["linear"][column] -= handicap * arrays["scale"][column]
        arrays["offset"] -= handicap * arrays["mean"][column]
    logits = []
    for sample, own_logits in zip(samples, trained.logits, strict=True):
        logits.append(np.where(sample.suspects.is_local_read, own_logits, own_logits - handicap))
    return TrainedRanker(arrays, logits)


def _folds(samples: Sequence[Sample], is_fix: Flags, is_harmless: Flags) -> Index:
    """Return [suspect]: its fold. A source stays in one, unless that would leave a member nothing to learn from."""
    # The name is reversed, since its plain checksum decides what is held out.
    fold_of_sample = [crc32(sample.source.encode(errors="replace")[::-1]) % FOLDS for sample in samples]
    fold = np.repeat(fold_of_sample, [len(sample.suspects) for sample in samples])
    if len(set(fold[is_fix])) > 1 and len(set(fold[is_harmless])) > 1:
        return fold
    return np.concatenate([sample.suspects.unit for sample in samples]) % FOLDS


def _penalties(hidden_size: int) -> Tensor:
    """Return [input]: the cost of each input's squared weights."""
    borrowed = set(borrowed_names(hidden_size))
    return torch.tensor([BORROWED_PENALTY if name in borrowed else PENALTY for name in fitted_names(hidden_size)])


def _as_one_layer(members: Sequence[Arrays]) -> Arrays:
    """Return one wide ranker whose logit is the mean of the members'."""
    return {
        "linear": np.mean([member["linear"] for member in members], axis=0),
        "offset": np.mean([member["offset"] for member in members], axis=0),
        "first": np.hstack([member["first"] for member in members]),
        "bias": np.hstack([member["bias"] for member in members]),
        "second": np.hstack([member["second"] for member in members]) / np.float32(len(members)),
    }


class _Member(torch.nn.Module):
    """`Ranker`, with weights that can be trained."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.linear = torch.nn.Parameter(torch.zeros(inputs))
        self.first = torch.nn.Parameter(torch.randn(inputs, HIDDEN) * 0.3 * inputs**-0.5)
        self.bias = torch.nn.Parameter(torch.zeros(HIDDEN))
        self.second = torch.nn.Parameter(torch.randn(HIDDEN) * 0.1)
        self.offset = torch.nn.Parameter(torch.zeros(1))

    def forward(self, inputs: Tensor) -> Tensor:
        """Map [suspect, input] to [suspect]."""
        direct = inputs @ self.linear
        hidden = (inputs @ self.first + self.bias).relu()
        return direct + hidden @ self.second + self.offset

    def size_cost(self, penalties: Tensor) -> Tensor:
        """Return the weighted sum of the squared weights."""
        by_input = self.linear.square() + self.first.square().sum(1)
        return penalties @ by_input + PENALTY * self.second.square().sum()


def _fit(fixes: Tensor, harmless: Tensor, penalties: Tensor, seed: int) -> Arrays:
    """Train one member. `fixes` and `harmless` are [suspect, input]."""
    torch.manual_seed(seed)
    member = _Member(fixes.shape[1])
    optimizer = torch.optim.Adam(member.parameters(), RATE)
    for round_number in range(ROUNDS):
        # Only one harmless suspect in a thousand matters, so they are drawn by their current score and weighted back.
        with torch.no_grad():
            chances = member(harmless).sigmoid() + 0.002
            chances /= chances.mean()
        draws = torch.multinomial(chances, STEPS * 2 * BATCH, replacement=True).view(STEPS, -1)
        for step, drawn in enumerate(draws):
            progress = (round_number + step / STEPS) / ROUNDS
            optimizer.param_groups[0]["lr"] = RATE * (1 - progress)
            drawn_fixes = torch.randint(len(fixes), (BATCH,))
            missed = softplus(-member(fixes[drawn_fixes])).mean()
            raised = (softplus(member(harmless[drawn])) / chances[drawn]).mean()
            loss = missed + HARMLESS_WEIGHT * raised + member.size_cost(penalties)
            torch.autograd.backward(loss)
            optimizer.step()
            optimizer.zero_grad()
    return {name: weight.detach().numpy() for name, weight in member.named_parameters()}
