"""An encoder with an objective on top."""

from torch import Tensor

from varmisuse.runtime.architecture import Architecture
from varmisuse.runtime.vocabulary import Vocabulary
from varmisuse.training.networks.base import Network
from varmisuse.training.networks.encoder import Encoder
from varmisuse.training.networks.layered import LayeredEncoder
from varmisuse.training.networks.layers import Inputs
from varmisuse.training.networks.paper import PaperEncoder
from varmisuse.training.networks.pointer import PointerObjective
from varmisuse.training.networks.slots import SlotsObjective


class Detector(Network):
    """A network that finds bugs."""

    def __init__(self, architecture: Architecture, vocabulary: Vocabulary) -> None:
        super().__init__(architecture, vocabulary)
        encoder = LayeredEncoder if architecture.encoder == "layered" else PaperEncoder
        objective = SlotsObjective if architecture.objective == "slots" else PointerObjective
        self.encoder: Encoder = encoder(architecture, vocabulary)
        self.objective: SlotsObjective | PointerObjective = objective(architecture)

    def forward(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        """Return the objective's two outputs."""
        first, second = self.objective(inputs, self.encoder(inputs))
        return first, second

    def loss(self, inputs: Inputs, outputs: tuple[Tensor, Tensor]) -> Tensor:
        """Return the objective's loss."""
        return self.objective.loss(inputs, outputs)
