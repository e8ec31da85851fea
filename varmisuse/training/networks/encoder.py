"""What every encoder gives an objective."""

from typing import NamedTuple

from torch import Tensor, nn

from varmisuse.training.networks.layers import Tensors


class Pass(NamedTuple):
    """One direction's reading. Row i knows no variable that is read beyond node or occurrence i."""

    states: Tensor  # [N, main]
    embeddings: Tensor  # [O, dynamic]: the variable's dynamic embedding after each occurrence


class Encoding(NamedTuple):
    """Both readings, and what the objectives need of the static embeddings."""

    forward: Pass
    backward: Pass
    names: Tensor  # [names, embedding]
    places: Tensor  # [O, embedding]: an occurrence's place in the tree, blind to every variable that is read


class Encoder(nn.Module):
    """A bidirectional LSTM with dynamic embeddings."""

    def forward(self, inputs: Tensors) -> Encoding:
        """Read a batch in both directions."""
        raise NotImplementedError
