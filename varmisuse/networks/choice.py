"""From an architecture to its module."""

from varmisuse.inference.architecture import Architecture
from varmisuse.inference.vocabulary import Vocabulary
from varmisuse.networks.base import Network
from varmisuse.networks.copying import CopyNetwork
from varmisuse.networks.detector import Detector
from varmisuse.networks.next_value import NextValueNetwork

_BY_OBJECTIVE = {"slots": Detector, "pointer": Detector, "copy": CopyNetwork, "next-value": NextValueNetwork}


def new_network(architecture: Architecture, vocabulary: Vocabulary) -> Network:
    """Return a network with random weights."""
    return _BY_OBJECTIVE[architecture.objective](architecture, vocabulary)
