"""A completion model, ready to predict."""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from varmisuse.complete.network.inputs import completion_inputs, copied_cells, copies
from varmisuse.complete.network.sequences import Sequences
from varmisuse.runtime.kinds.completion import CompletionDescription
from varmisuse.runtime.session import Runtime
from varmisuse.runtime.vocabulary import FIRST_KNOWN_VALUE, UNKNOWN_VALUE
from varmisuse.syntax.tokens import Tokens
from varmisuse.syntax.tree.units import Unit

CONTEXT = 3000  # the last tokens before the cursor, which the network reads; more are slower and no more accurate


class Guesses(NamedTuple):
    """Per node after the first, the top of the papers' joined distribution over values and positions."""

    probability: NDArray[np.float32]
    is_right: NDArray[np.bool_]  # <UNK> never is


class Completer(Runtime[CompletionDescription]):
    """A loaded model that suggests names."""

    description_type = CompletionDescription

    def last_name(self, tokens: Tokens) -> dict[str, float]:
        """Return how likely each name is as the last token, whose own text is not looked at."""
        strings = list(tokens.strings)
        end = len(tokens.types)
        start = max(0, end - CONTEXT)
        batch = Sequences([tokens.window(start, end)], self.vocabulary.lookup(strings), None, "last")
        inputs = completion_inputs(batch, self.description.settings, self.vocabulary)
        (by_value,), (by_entry,) = self.run(inputs)

        cell_count = len(batch.first_of_cell)
        by_cell = np.bincount(copied_cells(batch, inputs)[0], by_entry, cell_count)
        if self.description.settings.anonymized:  # the values are placeholders, each standing for a cell
            cell_value = inputs["cell_value"][:cell_count]
            by_cell += np.where(cell_value >= FIRST_KNOWN_VALUE, by_value[cell_value], 0)

        known = zip(self.vocabulary.values, by_value[FIRST_KNOWN_VALUE:].tolist(), strict=False)
        chances = defaultdict(float, known)
        in_context = set(tokens.names[start:-1])
        cell_names = batch.name[batch.first_of_cell].tolist()
        for name, chance in zip(cell_names, by_cell.tolist(), strict=True):
            if name and name in in_context:
                chances[strings[name]] += chance

        # To the network, a name from before its context is an unknown one. Such names share under half of that chance.
        distant = Counter(name for name in tokens.names[:start] if name and name not in in_context)
        chance_of_each = float(by_value[UNKNOWN_VALUE]) / (2 * distant.total() + 100)
        for name, times in distant.items():
            chances[strings[name]] += chance_of_each * times
        return chances

    def guesses(self, unit: Unit, strings: list[str]) -> Guesses:
        """Predict every value of a unit from what comes before it."""
        batch = Sequences([unit], self.vocabulary.lookup(strings), None, "nodes")
        inputs = completion_inputs(batch, self.description.settings, self.vocabulary)
        by_value, by_entry = self.run(inputs)  # [slot, value] and [slot, entry]
        slot = np.arange(len(batch.slots))

        target = inputs["cell_value"][batch.cell[batch.slots]]
        best_value = by_value.argmax(1)
        value_chance = by_value[slot, best_value]
        is_value_right = (best_value == target) & (target != UNKNOWN_VALUE)

        best_entry = by_entry.argmax(1)
        entry_chance = by_entry[slot, best_entry]
        is_entry_right = copies(batch, inputs)[slot, best_entry]

        is_right = np.where(value_chance >= entry_chance, is_value_right, is_entry_right)
        return Guesses(np.maximum(value_chance, entry_chance), is_right)
