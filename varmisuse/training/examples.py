"""A network's inputs together with what it should answer."""

import numpy as np

from varmisuse.complete.network.inputs import SPAN, completion_inputs, copies
from varmisuse.detect.network.inputs import Inputs, network_inputs, shuffle_placeholders
from varmisuse.runtime.architecture import Architecture
from varmisuse.runtime.lanes import Index, ramp
from varmisuse.runtime.vocabulary import HASHED_PIECES
from varmisuse.syntax.tree.units import Use
from varmisuse.training.corpus.injection import inject
from varmisuse.training.data import Dataset


def example(
    data: Dataset, members: Index, architecture: Architecture, random: np.random.Generator, name_dropout: float
) -> Inputs:
    """Return one batch. `target` has a row for each prediction."""
    make = {"slots": _slots, "pointer": _pointer, "copy": _copy, "next-value": _next_value}[architecture.objective]
    inputs = make(data, members, architecture, random)
    if architecture.encoder == "layered":
        # Some pieces pass for unknown ones, so that the network cannot learn a function by its names.
        pieces = inputs["pieces"]
        hidden = (pieces > 0) & (random.random(pieces.shape) < name_dropout)
        pieces[hidden] = 1 + (pieces[hidden] + random.integers(HASHED_PIECES)) % HASHED_PIECES
    return inputs


def _slots(data: Dataset, members: Index, architecture: Architecture, _random: np.random.Generator) -> Inputs:
    batch = data.batch(members, data.units(members))
    column = ramp(batch.sizes)
    return {**network_inputs(batch, architecture), "column": column, "target": column[batch.written]}


def _pointer(data: Dataset, members: Index, architecture: Architecture, random: np.random.Generator) -> Inputs:
    """Inject a bug into half the units."""
    units = data.units(members)
    bug_node, repair = np.full((2, len(units)), -1)
    for number in np.flatnonzero(random.random(len(units)) < 0.5):
        if injected := inject(units[number], random):
            units[number], (bug_node[number], _, repair[number]) = injected
    batch = data.batch(members, units)
    slot_unit, occurrence_unit = batch.unit[batch.slots], batch.unit[batch.occurrences]
    is_bug = batch.slots - batch.root[batch.slots] == bug_node[slot_unit]
    is_variable = batch.use[batch.occurrences] != Use.MENTION
    inputs = network_inputs(batch, architecture)
    if architecture.anonymized:
        shuffle_placeholders(inputs["cell_value"], random)
    return inputs | {
        "slot_unit": slot_unit,
        "occurrence_unit": occurrence_unit,
        "is_bug": is_bug,
        "is_variable": is_variable,
        "is_repair": is_variable & (batch.nodes["variable"][batch.occurrences] == repair[occurrence_unit]),
        "target": np.bincount(slot_unit, is_bug, len(units)) > 0,
    }


def _copy(data: Dataset, members: Index, architecture: Architecture, _random: np.random.Generator) -> Inputs:
    batch = data.sequences(members, "names")
    cells = batch.cell[batch.slots]
    new = np.flatnonzero(batch.first_of_cell[cells] == batch.slots)
    inputs = completion_inputs(batch, architecture, data.vocabulary, new)
    return inputs | {"target": inputs["cell_value"][cells], "is_copy": copies(batch, inputs)}


def _next_value(data: Dataset, members: Index, architecture: Architecture, random: np.random.Generator) -> Inputs:
    batch = data.sequences(members, "nodes" if architecture.input == "tree" else "names")
    inputs = completion_inputs(batch, architecture, data.vocabulary, seed=random.integers(2**32).item())
    is_copy = copies(batch, inputs)
    # The pointer's target is the value's last occurrence.
    span = is_copy[:, -SPAN:]
    span &= np.cumsum(span[:, ::-1], axis=1)[:, ::-1] == 1
    target = inputs["cell_value"][batch.cell[batch.slots]]
    return inputs | {"target": target, "is_copy": is_copy, "coin": random.random(len(target)) < 0.5}
