"""What the two completion networks have in common."""

from varmisuse.complete.network.inputs import completion_inputs
from varmisuse.complete.network.sequences import Sequences
from varmisuse.runtime.kinds.completion import CompletionSettings
from varmisuse.runtime.nodes import Inputs
from varmisuse.syntax.python.table import PYTHON
from varmisuse.syntax.views import encode
from varmisuse.training.networks.base import SAMPLE, Network


class CompletionNetwork(Network):
    """Gives each slot the probabilities of the vocabulary's values, and of earlier places to copy from."""

    settings: CompletionSettings

    def sample_inputs(self) -> Inputs:
        """Return the inputs for two small files, so that no axis of length one is fixed by the trace."""
        units, strings = encode(SAMPLE, PYTHON, self.settings.input)
        batch = Sequences(units * 2, self.vocabulary.lookup(strings), None, "names")
        return completion_inputs(batch, self.settings, self.vocabulary)
