"""An encoder with an objective on top."""

from torch import Tensor, nn

from varmisuse.errors import VarmisuseError
from varmisuse.inference.vocabulary import Vocabulary
from varmisuse.inference.architecture import Architecture
from varmisuse.networks.encoder import Encoder
from varmisuse.networks.layered import LayeredEncoder
from varmisuse.networks.layers import Inputs
from varmisuse.networks.slots import SlotsObjective

ENCODERS = {"layered": LayeredEncoder}
OBJECTIVES = {"slots": SlotsObjective}


class Detector(nn.Module):
    """The whole network."""

    def __init__(self, architecture: Architecture, vocabulary: Vocabulary) -> None:
        super().__init__()
        for kind, name, known in (
            ("encoder", architecture.encoder, ENCODERS),
            ("objective", architecture.objective, OBJECTIVES),
        ):
            if name not in known:
                raise VarmisuseError(f"unknown {kind} {name!r}; choose from {', '.join(known)}")
        self.architecture = architecture
        self.vocabulary = vocabulary
        self.encoder: Encoder = ENCODERS[architecture.encoder](architecture, vocabulary)
        self.objective = OBJECTIVES[architecture.objective](architecture)

    def forward(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        """Return each pair's logit and hidden vector."""
        logits, hidden = self.objective(inputs, self.encoder(inputs))
        return logits, hidden
