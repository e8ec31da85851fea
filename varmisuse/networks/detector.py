"""An encoder with an objective on top."""

from torch import Tensor

from varmisuse.inference.architecture import Architecture
from varmisuse.inference.vocabulary import Vocabulary
from varmisuse.networks.base import Network
from varmisuse.networks.encoder import Encoder
from varmisuse.networks.layered import LayeredEncoder
from varmisuse.networks.layers import Inputs
from varmisuse.networks.paper import PaperEncoder
from varmisuse.networks.pointer import PointerObjective
from varmisuse.networks.slots import SlotsObjective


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
