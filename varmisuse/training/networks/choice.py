"""From an architecture to its module."""

from varmisuse.runtime.architecture import Architecture
from varmisuse.runtime.vocabulary import Vocabulary
from varmisuse.training.networks.base import Network
from varmisuse.training.networks.copying import CopyNetwork
from varmisuse.training.networks.detector import Detector
from varmisuse.training.networks.next_value import NextValueNetwork

_BY_OBJECTIVE = {"slots": Detector, "pointer": Detector, "copy": CopyNetwork, "next-value": NextValueNetwork}


def new_network(architecture: Architecture, vocabulary: Vocabulary) -> Network:
    """Return a network with random weights."""
    return _BY_OBJECTIVE[architecture.objective](architecture, vocabulary)
