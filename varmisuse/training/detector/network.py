"""An encoder with an objective on top."""

import torch
from msgspec.structs import replace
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
            self.encoder = LayeredEncoder(settings, vocabulary, is_wide=settings.is_wide)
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
        units, strings = encode(SAMPLE, PYTHON, self.settings.view)
        return network_inputs(Batch(units, self.vocabulary.lookup(strings)), self.settings)

    def widened(self) -> "Detector":
        """Return a network with wide slots that starts from this one's weights."""
        wide = Detector(replace(self.settings, slots="names"), self.vocabulary)
        weights = self.state_dict()
        fresh = wide.state_dict()
        # The new origins start as "no variable", which is what their nodes had, and the new features count for nothing.
        origins = weights["encoder.origin_table"]
        new_origins = origins[:1].expand(len(fresh["encoder.origin_table"]) - len(origins), -1)
        weights["encoder.origin_table"] = torch.cat([origins, new_origins])
        features = weights["objective.features.weight"]
        new_features = torch.zeros_like(fresh["objective.features.weight"][:, features.shape[1] :])
        weights["objective.features.weight"] = torch.cat([features, new_features], 1)
        wide.load_state_dict(weights)
        return wide
