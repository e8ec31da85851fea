"""A completion model, ready to predict."""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from varmisuse.complete.network.inputs import completion_inputs, copied_cells, copies
from varmisuse.complete.network.sequences import Sequences
from varmisuse.runtime.session import Runtime
from varmisuse.runtime.vocabulary import FIRST_KNOWN_VALUE, UNKNOWN_VALUE
from varmisuse.syntax.tokens import Tokens
from varmisuse.syntax.tree.units import Unit

CONTEXT = 8000  # the last tokens before the cursor, which the network reads


class Guesses(NamedTuple):
    """Per node after the first, the top of the papers' joined distribution over values and positions."""

    probability: NDArray[np.float32]
    is_right: NDArray[np.bool_]  # <UNK> never is


class Completer(Runtime):
    """A loaded model that suggests names."""

    completes = True

    def last_name(self, tokens: Tokens) -> dict[str, float]:
        """Return how likely each name is as the last token, whose own text is not looked at."""
        count, strings = len(tokens.types), list(tokens.strings)
        start = max(0, count - CONTEXT)
        batch = Sequences([tokens.window(start, count)], self.vocabulary.lookup(strings), None, "last")
        inputs = completion_inputs(batch, self.description.architecture, self.vocabulary)
        (known,), (copied,) = self.run(inputs)
        cells = len(batch.first_of_cell)
        shares = np.bincount(copied_cells(batch, inputs)[0], copied, cells)
        names = [strings[name] for name in batch.name[batch.first_of_cell]]

        chances = defaultdict(float, zip(self.vocabulary.values, known[FIRST_KNOWN_VALUE:].tolist(), strict=False))
        if self.description.architecture.anonymized:
            shares += np.append([0] * FIRST_KNOWN_VALUE, known[FIRST_KNOWN_VALUE:])[inputs["cell_value"][:cells]]
        earlier = {strings[name] for name in tokens.names[start:-1] if name}
        for name, share in zip(names, shares.tolist(), strict=True):
            if name in earlier:
                chances[name] += share
        # To the network, a name from before its context is an unknown one.
        distant = Counter(strings[name] for name in tokens.names[:start] if name and strings[name] not in earlier)
        each = float(known[UNKNOWN_VALUE]) / (2 * distant.total() + 100)
        for name, times in distant.items():
            chances[name] += each * times
        return chances

    def guesses(self, unit: Unit, strings: list[str]) -> Guesses:
        """Predict every value of a unit from what comes before it."""
        batch = Sequences([unit], self.vocabulary.lookup(strings), None, "nodes")
        inputs = completion_inputs(batch, self.description.architecture, self.vocabulary)
        known, copied = self.run(inputs)
        target, slot = inputs["cell_value"][batch.cell[batch.slots]], np.arange(len(batch.slots))
        value, position = known.argmax(1), copied.argmax(1)
        by_value, by_position = known[slot, value], copied[slot, position]
        is_value_right = (value == target) & (target != UNKNOWN_VALUE)
        is_right = np.where(by_value >= by_position, is_value_right, copies(batch, inputs)[slot, position])
        return Guesses(np.maximum(by_value, by_position), is_right)
