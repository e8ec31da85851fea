"""An encoder with an objective on top."""

from collections.abc import Sequence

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
from varmisuse.training.detector.glance import after_a_glance, detached, new_glance
from varmisuse.training.detector.pointer import PointerObjective
from varmisuse.training.detector.slots import SlotsObjective, slots_loss
from varmisuse.training.networks.base import SAMPLE, Network
from varmisuse.training.networks.encoder import Encoder
from varmisuse.training.networks.layered import LayeredEncoder
from varmisuse.training.networks.layers import Tensors
from varmisuse.training.networks.paper import PaperEncoder

_GLANCE_WEIGHT = 0.2  # small, so that its gradient does not decide when all of them are clipped


class Detector(Network):
    """A network that finds bugs."""

    settings: DetectorSettings
    encoder: Encoder
    objective: SlotsObjective | PointerObjective

    def __init__(self, settings: DetectorSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        self.eight_bits = settings.eight_bits
        has_slots = settings.objective == "slots"
        if settings.encoder == "layered":
            self.encoder = LayeredEncoder(settings, vocabulary, is_wide=settings.is_wide)
        else:
            self.encoder = PaperEncoder(settings, vocabulary, gives_names=has_slots)
        self.objective = SlotsObjective(settings) if has_slots else PointerObjective(settings)
        self.glance = new_glance(settings) if settings.glance else None

    def forward(self, inputs: Tensors) -> tuple[Tensor, ...]:
        """Return the objective's two outputs. A glance adds a third: its logits in training, and else its choice."""
        encoding = self.encoder(inputs)
        if self.glance is None:
            return tuple(self.objective(inputs, encoding))
        if "target" in inputs:
            rough, _ = self.glance(inputs, detached(encoding))
            return *self.objective(inputs, encoding), rough
        assert isinstance(self.objective, SlotsObjective)
        return after_a_glance(self.glance, self.objective, inputs, encoding)

    def loss(self, inputs: Tensors, outputs: Sequence[Tensor]) -> Tensor:
        """Return the objective's loss. The glance learns from it too, but adds nothing to the figure."""
        loss = self.objective.loss(inputs, outputs)
        if self.glance is None:
            return loss
        rough_loss = slots_loss(inputs, outputs[2])
        return loss + _GLANCE_WEIGHT * (rough_loss - rough_loss.detach())

    def sample_inputs(self) -> Inputs:
        """Return the inputs for a few lines of code."""
        units, strings = encode(SAMPLE, PYTHON, self.settings.view)
        return network_inputs(Batch(units, self.vocabulary.lookup(strings)), self.settings)

    def widened(self, asked: DetectorSettings) -> "Detector":
        """Return a network with wide slots that starts from this one's weights, and looks and is stored as asked."""
        settings = replace(self.settings, slots="names", glance=asked.glance, eight_bits=asked.eight_bits)
        wide = Detector(settings, self.vocabulary)
        fresh = wide.state_dict()
        weights = fresh | {name: weight for name, weight in self.state_dict().items() if not name.startswith("glance.")}
        # The new origins start as "no variable", which is what their nodes had, and the new features count for nothing.
        origins = weights["encoder.origin_table"]
        new_origins = origins[:1].expand(len(fresh["encoder.origin_table"]) - len(origins), -1)
        weights["encoder.origin_table"] = torch.cat([origins, new_origins])
        features = weights["objective.features.weight"]
        new_features = torch.zeros_like(fresh["objective.features.weight"][:, features.shape[1] :])
        weights["objective.features.weight"] = torch.cat([features, new_features], 1)
        wide.load_state_dict(weights)
        return wide
