"""The arrays that a completion network takes, by name. Training and completing both build them here.

An index one past the end of what it points into means "none".
"""

import numpy as np
from numpy.typing import NDArray

from varmisuse.complete.network.relations import earlier_names, relations
from varmisuse.complete.network.sequences import Sequences
from varmisuse.runtime.kinds.completion import CompletionSettings
from varmisuse.runtime.lanes import Index, pack
from varmisuse.runtime.nodes import Inputs
from varmisuse.runtime.values import PLACEHOLDERS, paper_inputs, shuffle_placeholders
from varmisuse.runtime.vocabulary import FIRST_KNOWN_VALUE, Vocabulary

SPAN = 50  # positions that the papers' attention and pointer see, and steps that a gradient goes back
DEPTHS = 8
_SEGMENT = 80  # tokens for each level of indentation
_LONGEST_SEGMENT = 400


def value_count(settings: CompletionSettings, vocabulary: Vocabulary) -> int:
    """Return how many values the network chooses from, with <EMPTY> and <UNK>."""
    return FIRST_KNOWN_VALUE + (PLACEHOLDERS if settings.anonymized else len(vocabulary.values))


def completion_inputs(
    batch: Sequences, settings: CompletionSettings, vocabulary: Vocabulary, asked: Index | None = None, seed: int = 0
) -> Inputs:
    """`asked` lists the slots for which the vocabulary is scored, by default all. `seed` deals out placeholders."""
    if asked is None:
        asked = np.arange(len(batch.slots))
    inputs = {
        "type": batch.rows_for("symbol", batch.type),  # [node]
        "occurrence_node": batch.occurrences,  # [occurrence]
        "slot_left": batch.slots - 1,  # [slot]
        "slot_parent": batch.parent[batch.slots],  # [slot]
        "slot_grid": batch.slot_grid,  # [unit, slot]
        "slot_place": batch.slot_place,  # [slot]
        "key_grid": batch.key_grid,  # [unit, occurrence]
        "latest": batch.is_latest,  # [unit, slot, occurrence]
        "asked": asked,
    }
    if settings.objective == "copy":
        inputs |= _copy_inputs(batch)
    else:
        inputs |= _next_value_inputs(batch, settings.anonymized, seed)

    # Once a value has occurred, its dynamic embedding speaks for it.
    cell_value = inputs["cell_value"][: len(batch.first_of_cell)]  # without the padding's
    seen = batch.seen(batch.slots[asked], cell_value, value_count(settings, vocabulary))
    seen[:, :FIRST_KNOWN_VALUE] = False
    return inputs | {"seen": seen}  # [asked, value]


def copied_cells(batch: Sequences, inputs: Inputs) -> NDArray[np.int32]:
    """Return [slot, entry]: the cell that each entry of the network's second output stands for, or -1."""
    cell = batch.cell.astype(np.int32)
    by_unit = batch.at_keys(cell, padding=-1)[:, 0].astype(np.int32, copy=False)  # [unit, occurrence]
    of_occurrences = by_unit[batch.unit[batch.slots]]
    if "span" not in inputs:
        return of_occurrences
    of_span = np.pad(cell, (0, 1), constant_values=-1)[inputs["span"]]
    return np.hstack([of_occurrences, of_span])


def copies(batch: Sequences, inputs: Inputs) -> NDArray[np.bool_]:
    """Return which of those entries are the slot's own value."""
    own_cell = batch.cell[batch.slots, None].astype(np.int32)
    same: NDArray[np.bool_] = copied_cells(batch, inputs) == own_cell
    return same


def _next_value_inputs(batch: Sequences, anonymized: bool, seed: int) -> Inputs:
    inputs = paper_inputs(batch, np.unique(batch.name), anonymized)
    if anonymized:
        shuffle_placeholders(inputs["cell_value"], np.random.default_rng(seed))
    span = batch.slots[:, None] + np.arange(-SPAN, 0)
    is_in_unit = span >= batch.root[batch.slots, None]
    is_dynamic = batch.at_keys(inputs["cell_value"][batch.cell]) >= FIRST_KNOWN_VALUE
    return inputs | {
        "span": np.where(is_in_unit, span, len(batch.nodes)),  # [slot, SPAN]
        "latest": batch.is_latest & is_dynamic,
    }


def _copy_inputs(batch: Sequences) -> Inputs:
    names, node_name = np.unique(batch.name, return_inverse=True)
    earlier = earlier_names(batch)
    context = np.stack([nodes[batch.slots] for nodes in earlier], axis=1)
    occurrences_by_cell = np.bincount(batch.cell[batch.occurrences])
    role = batch.rows_for("symbol", batch.role)
    return {
        "pieces": batch.rows_for("pieces", names),  # [name, PIECES]
        "name": node_name,  # [node]
        "role": role,  # [node]
        "occurrence": batch.index_in(batch.occurrences),  # [node]
        "occurrence_left": np.maximum(batch.occurrences - 1, batch.root[batch.occurrences]),  # [occurrence]
        "cell_value": batch.rows_for("value", batch.name[batch.first_of_cell]),  # [cell]
        "slot_role": role[batch.slots],  # [slot]
        "slot_depth": np.minimum(batch.nodes["depth"][batch.slots], DEPTHS - 1).astype(np.int64),  # [slot]
        "slot_context": node_name[context],  # [slot, 3]
        "relations": relations(batch, earlier),  # [3, unit, slot, occurrence]
        **pack(_segments(batch)).named("node"),
        **pack(occurrences_by_cell[occurrences_by_cell > 0]).named("variable"),
    }


def _segments(batch: Sequences) -> Index:
    """Return the lengths of stretches that the LSTMs read side by side. They end between lines, shallow ones first.

    The dynamic embeddings and the pointer carry what lies further back.
    """
    starts_unit = batch.position == 0
    lines = np.flatnonzero((batch.nodes["role"] > 0) | starts_unit)  # each one's first node
    # Per line, how long a stretch must be to end before it.
    least_length = np.minimum(_SEGMENT * (1 + batch.nodes["depth"][lines]), _LONGEST_SEGMENT)
    least_length[starts_unit[lines]] = 0
    starts = [0]
    for line, least in zip(lines[1:].tolist(), least_length[1:].tolist(), strict=True):
        if line - starts[-1] >= least:
            starts.append(line)
    return np.diff([*starts, len(batch.nodes)])
