"""An encoder with an objective on top."""

from torch import Tensor

from varmisuse.detect.network.batch import Batch
from varmisuse.detect.network.inputs import network_inputs
from varmisuse.runtime.kinds.detector import DetectorSettings
from varmisuse.runtime.nodes import Inputs
from varmisuse.runtime.vocabulary import Vocabulary
from varmisuse.syntax.python.table import PYTHON
from varmisuse.syntax.views import encode
from varmisuse.training.detector.pointer import PointerObjective
from varmisuse.training.detector.slots import SlotsObjective
from varmisuse.training.networks.base import SAMPLE, Network
from varmisuse.training.networks.encoder import Encoder
from varmisuse.training.networks.layered import LayeredEncoder
from varmisuse.training.networks.layers import Tensors
from varmisuse.training.networks.paper import PaperEncoder


class Detector(Network):
    """A network that finds bugs."""

    settings: DetectorSettings
    encoder: Encoder
    objective: SlotsObjective | PointerObjective

    def __init__(self, settings: DetectorSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        has_slots = settings.objective == "slots"
        if settings.encoder == "layered":
            self.encoder = LayeredEncoder(settings, vocabulary)
        else:
            self.encoder = PaperEncoder(settings, vocabulary, gives_names=has_slots)
        self.objective = SlotsObjective(settings) if has_slots else PointerObjective(settings)

    def forward(self, inputs: Tensors) -> tuple[Tensor, Tensor]:
        """Return the objective's two outputs."""
        first, second = self.objective(inputs, self.encoder(inputs))
        return first, second

    def loss(self, inputs: Tensors, outputs: tuple[Tensor, Tensor]) -> Tensor:
        """Return the objective's loss."""
        return self.objective.loss(inputs, outputs)

    def sample_inputs(self) -> Inputs:
        """Return the inputs for a few lines of code."""
        units, strings = encode(SAMPLE, PYTHON, "functions")
        return network_inputs(Batch(units, self.vocabulary.lookup(strings)), self.settings)
