"""What the reviewer is trained to do: point at the name that is meant, and say whether a shown name is wrong.

Shapes are named as in `network.py`.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from varmisuse.detect.reviewer.windows import MASK
from varmisuse.training.networks.layers import NEVER
from varmisuse.training.reviewer.examples import Example, Truth
from varmisuse.training.reviewer.network import Outputs

_DOUBT_WEIGHT = 2.0  # of each logit of being wrong, against the pointer
_NO_NAME = 0  # the number of a mask, of site 0 and of padding


class WindowBatch(NamedTuple):
    """Examples, padded with zeros. Names are numbered within their window."""

    ids: Tensor  # [W, T]
    lengths: Tensor  # [W]
    first: Tensor  # [W, S]
    last: Tensor  # [W, S]
    shown: Tensor  # [W, S]: the name that stands at each site
    meant: Tensor  # [W, S]: the name that belongs there
    truth: Tensor  # [W, S]


def joined(examples: Sequence[Example], device: torch.device) -> WindowBatch:
    """Return some examples as tensors."""

    def padded(rows: Sequence[object]) -> Tensor:
        return pad_sequence([torch.tensor(row, dtype=torch.int64) for row in rows], batch_first=True).to(device)

    shown, meant = [], []
    for example in examples:
        numbers = {MASK: _NO_NAME}
        shown.append([numbers.setdefault(name, len(numbers)) for name in example.window.names])
        meant.append([numbers.setdefault(name, len(numbers)) for name in example.meant])
    windows = [example.window for example in examples]
    return WindowBatch(
        ids=padded([window.ids for window in windows]),
        lengths=torch.tensor([len(window.ids) for window in windows], device=device),
        first=padded([window.first for window in windows]),
        last=padded([window.last for window in windows]),
        shown=padded(shown),
        meant=padded(meant),
        truth=padded([example.truths for example in examples]),
    )


def pointer_loss(outputs: Outputs, batch: WindowBatch) -> Tensor:
    """Return the cross-entropy of the name that is meant, summed over masks and bugs.

    A site points at site 0 and at the sites that show another name. Every site that shows the meant name is right,
    and site 0 is where none does.
    """
    there = batch.shown[:, None, :]  # [W, 1, S]
    is_allowed = (there != _NO_NAME) & (there != batch.shown[:, :, None])  # [W, S, S]
    is_right = is_allowed & (there == batch.meant[:, :, None])
    is_right[:, :, 0] = ~is_right.any(2)
    is_allowed[:, :, 0] = True
    on_any = outputs.pointer.masked_fill(~is_allowed, NEVER).logsumexp(2)
    on_right = outputs.pointer.masked_fill(~is_right, NEVER).logsumexp(2)
    is_asked = (batch.truth == Truth.MASKED) | _is_bug(batch)
    return ((on_any - on_right) * is_asked).sum()


def any_bug_loss(logits: Tensor, batch: WindowBatch) -> Tensor:
    """Return the loss of a logit [W, S] that should be high at every bug, injected or real."""
    return _doubt_loss(logits, _is_bug(batch), is_correct=batch.truth == Truth.CORRECT)


def real_bug_loss(logits: Tensor, batch: WindowBatch) -> Tensor:
    """Return the loss of a logit [W, S] that should be high at real bugs. Injected ones count neither way."""
    return _doubt_loss(logits, batch.truth == Truth.REAL, is_correct=batch.truth == Truth.CORRECT)


def _is_bug(batch: WindowBatch) -> Tensor:
    return (batch.truth == Truth.INJECTED) | (batch.truth == Truth.REAL)


def _doubt_loss(logits: Tensor, is_wrong: Tensor, *, is_correct: Tensor) -> Tensor:
    losses = functional.binary_cross_entropy_with_logits(logits, is_wrong.float(), reduction="none")
    return _DOUBT_WEIGHT * (losses * (is_wrong | is_correct)).sum()
