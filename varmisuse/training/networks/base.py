"""What the training loop and the export need of any network."""

from torch import Tensor, nn

from varmisuse.runtime.architecture import Architecture
from varmisuse.runtime.vocabulary import Vocabulary
from varmisuse.training.networks.layers import Inputs


class Network(nn.Module):
    """Maps a batch's inputs to two outputs."""

    def __init__(self, architecture: Architecture, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.architecture = architecture
        self.vocabulary = vocabulary

    def loss(self, inputs: Inputs, outputs: tuple[Tensor, Tensor]) -> Tensor:
        """Return the loss, summed over the rows of `inputs["target"]`."""
        raise NotImplementedError
