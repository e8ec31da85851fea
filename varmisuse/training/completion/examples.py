"""A completion network's inputs together with what it should answer."""

import numpy as np

from varmisuse.complete.network.inputs import SPAN, completion_inputs, copies
from varmisuse.complete.network.sequences import Sequences
from varmisuse.runtime.kinds.completion import CompletionSettings
from varmisuse.runtime.nodes import Inputs
from varmisuse.runtime.vocabulary import Vocabulary


def copy_example(batch: Sequences, settings: CompletionSettings, vocabulary: Vocabulary) -> Inputs:
    """Ask for every name. The vocabulary is scored only where a name first occurs."""
    cells = batch.cell[batch.slots]
    new = np.flatnonzero(batch.first_of_cell[cells] == batch.slots)
    inputs = completion_inputs(batch, settings, vocabulary, asked=new)
    return inputs | {
        "target": inputs["cell_value"][cells],  # [slot]
        "is_copy": copies(batch, inputs),  # [slot, occurrence]
    }


def next_value_example(
    batch: Sequences, settings: CompletionSettings, vocabulary: Vocabulary, random: np.random.Generator
) -> Inputs:
    """Ask for every slot's value. The pointer's target is the value's last occurrence in the span."""
    inputs = completion_inputs(batch, settings, vocabulary, seed=int(random.integers(2**32)))
    is_copy = copies(batch, inputs)
    nearest_first = np.fliplr(is_copy[:, -SPAN:])  # a view, [slot, SPAN]
    nearest_first &= np.cumsum(nearest_first, axis=1) == 1
    return inputs | {
        "target": inputs["cell_value"][batch.cell[batch.slots]],  # [slot]
        "is_copy": is_copy,  # [slot, occurrence + SPAN]
        "coin": random.random(len(batch.slots)) < 0.5,  # [slot], for the random pointer loss
    }
