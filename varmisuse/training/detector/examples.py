"""A detector's inputs together with what it should answer."""

import numpy as np

from varmisuse.detect.network.batch import Batch
from varmisuse.detect.network.inputs import network_inputs
from varmisuse.runtime.kinds.detector import DetectorSettings
from varmisuse.runtime.lanes import Index, ramp
from varmisuse.runtime.nodes import Inputs
from varmisuse.runtime.values import shuffle_placeholders
from varmisuse.syntax.tree.units import Use
from varmisuse.training.corpus.injection import inject
from varmisuse.training.data import Dataset
from varmisuse.training.detector.teacher import Teacher

_BUGGY_SHARE = 0.5


def slots_example(data: Dataset, members: Index, settings: DetectorSettings, teacher: Teacher | None = None) -> Inputs:
    """Ask for the written variable at every slot, or for what a teacher makes of it."""
    units = data.units(members)
    batch = Batch(units, data.words, data.first_words(members))
    share = teacher.shares(batch, units) if teacher else batch.written.astype(np.float32)  # [pair]
    column = ramp(batch.sizes)  # [pair]: its number among its slot's candidates
    return network_inputs(batch, settings) | {"column": column, "share": share, "target": column[batch.written]}


def pointer_example(data: Dataset, members: Index, settings: DetectorSettings, random: np.random.Generator) -> Inputs:
    """Inject a bug into half the units, and ask for its place and its repair."""
    units = data.units(members)
    bug_node = np.full(len(units), -1)  # within its unit, as the variable is
    right_variable = np.full(len(units), -1)
    for number in np.flatnonzero(random.random(len(units)) < _BUGGY_SHARE):
        injected = inject(units[number], random)
        if injected:
            units[number], bug = injected
            bug_node[number] = bug.node
            right_variable[number] = bug.right

    batch = Batch(units, data.words, data.first_words(members))
    inputs = network_inputs(batch, settings)
    if settings.anonymized:
        shuffle_placeholders(inputs["cell_value"], random)
    slot_unit = batch.unit[batch.slots]
    is_bug = batch.slots - batch.root[batch.slots] == bug_node[slot_unit]
    occurrence_unit = batch.unit[batch.occurrences]
    is_variable = batch.use[batch.occurrences] != Use.MENTION
    is_right = batch.nodes["variable"][batch.occurrences] == right_variable[occurrence_unit]
    return inputs | {
        "slot_unit": slot_unit,  # [slot]
        "is_bug": is_bug,  # [slot]
        "occurrence_unit": occurrence_unit,  # [occurrence]
        "is_variable": is_variable,  # [occurrence]
        "is_repair": is_variable & is_right,  # [occurrence]
        "target": np.bincount(slot_unit, is_bug, len(units)) > 0,  # [unit]: whether it has a bug
    }
