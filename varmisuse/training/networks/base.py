"""What training and the export need of a network that reads units."""

from collections.abc import Sequence

from torch import Tensor, nn

from varmisuse.runtime.kinds.common import EncoderSettings
from varmisuse.runtime.nodes import Inputs
from varmisuse.runtime.vocabulary import Vocabulary
from varmisuse.training.networks.layers import Tensors

SAMPLE = "def f(a, b):\n    c = a + b\n    return c, a\n\ndef g(d, e):\n    return d[e]\n"


class Network(nn.Module):
    """Maps a batch's inputs to its outputs."""

    eight_bits = False  # whether its largest weights are stored so

    def __init__(self, settings: EncoderSettings, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.settings = settings
        self.vocabulary = vocabulary

    def loss(self, inputs: Tensors, outputs: Sequence[Tensor]) -> Tensor:
        """Return the loss, summed over the rows of `inputs["target"]`."""
        raise NotImplementedError

    def sample_inputs(self) -> Inputs:
        """Return the inputs for `SAMPLE`, which the export traces the network with."""
        raise NotImplementedError
