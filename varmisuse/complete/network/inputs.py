"""The arrays that a completion network takes, by name. Training and completing both build them here.

An index one past the end of what it points into means "none".
"""

import numpy as np
from numpy.typing import NDArray

from varmisuse.complete.network.relations import earlier_names, relations
from varmisuse.complete.network.sequences import Sequences
from varmisuse.detect.network.inputs import PLACEHOLDERS, Inputs, paper_inputs, shuffle_placeholders
from varmisuse.runtime.architecture import Architecture
from varmisuse.runtime.lanes import Index, pack
from varmisuse.runtime.vocabulary import FIRST_KNOWN_VALUE, Vocabulary

SPAN = 50  # positions that the papers' attention and pointer see, and steps that a gradient goes back
DEPTHS = 8
_SEGMENT = 80  # tokens for each level of indentation
_LONGEST_SEGMENT = 400


def value_count(architecture: Architecture, vocabulary: Vocabulary) -> int:
    """Return how many values the network chooses from, with <EMPTY> and <UNK>."""
    return FIRST_KNOWN_VALUE + (PLACEHOLDERS if architecture.anonymized else len(vocabulary.values))


def completion_inputs(
    batch: Sequences, architecture: Architecture, vocabulary: Vocabulary, asked: Index | None = None, seed: int = 0
) -> Inputs:
    """`asked` lists the slots for which the vocabulary is scored, by default all. `seed` deals out placeholders."""
    asked = np.arange(len(batch.slots)) if asked is None else asked
    names, name = np.unique(batch.name, return_inverse=True)
    inputs = {
        "type": batch.words["symbol"][batch.type].astype(np.int64),
        "occurrence_node": batch.occurrences,
        "slot_left": batch.slots - 1,
        "slot_parent": batch.parent[batch.slots],
        "slot_grid": batch.slot_grid,
        "slot_place": batch.slot_place,
        "key_grid": batch.key_grid,
        "latest": batch.is_latest,
        "asked": asked,
    }
    if architecture.objective == "copy":
        inputs |= _copy(batch, names, name)
    else:
        inputs |= paper_inputs(batch, names, architecture.anonymized)
        if architecture.anonymized:
            shuffle_placeholders(inputs["cell_value"], np.random.default_rng(seed))
        span = batch.slots[:, None] + np.arange(-SPAN, 0)
        inputs["span"] = np.where(span >= batch.root[batch.slots, None], span, len(batch.nodes))
        inputs["latest"] = batch.is_latest & (batch.at_keys(inputs["cell_value"][batch.cell]) >= FIRST_KNOWN_VALUE)
    # Once a value has occurred, its dynamic embedding speaks for it.
    values = value_count(architecture, vocabulary)
    seen = batch.seen(batch.slots[asked], inputs["cell_value"][: len(batch.first_of_cell)], values)
    seen[:, :FIRST_KNOWN_VALUE] = False
    return inputs | {"seen": seen}


def copied_cells(batch: Sequences, inputs: Inputs) -> NDArray[np.int32]:
    """Return the cell that each entry of the network's second output stands for, or -1."""
    cell = batch.cell.astype(np.int32)
    cells: NDArray[np.int32] = batch.at_keys(cell, -1)[batch.unit[batch.slots], 0].astype(np.int32, copy=False)
    return np.hstack([cells, np.pad(cell, (0, 1), constant_values=-1)[inputs["span"]]]) if "span" in inputs else cells


def copies(batch: Sequences, inputs: Inputs) -> NDArray[np.bool_]:
    """Return which of those entries are the slot's own value."""
    same: NDArray[np.bool_] = copied_cells(batch, inputs) == batch.cell[batch.slots, None].astype(np.int32)
    return same


def _copy(batch: Sequences, names: Index, name: Index) -> Inputs:
    earlier = earlier_names(batch)
    counts = np.bincount(batch.cell[batch.occurrences])
    role = batch.words["symbol"][batch.role].astype(np.int64)
    return {
        "pieces": batch.words["pieces"][names].astype(np.int64),
        "name": name,
        "role": role,
        "occurrence": batch.index_in(batch.occurrences),
        "occurrence_left": np.maximum(batch.occurrences - 1, batch.root[batch.occurrences]),
        "cell_value": batch.words["value"][batch.name[batch.first_of_cell]].astype(np.int64),
        "slot_role": role[batch.slots],
        "slot_depth": np.minimum(batch.nodes["depth"][batch.slots], DEPTHS - 1).astype(np.int64),
        "slot_context": name[earlier[:, batch.slots].T],
        "relations": relations(batch, earlier),
        **pack(_segments(batch)).named("node"),
        **pack(counts[counts > 0]).named("variable"),
    }


def _segments(batch: Sequences) -> Index:
    """Return the lengths of stretches that the LSTMs read side by side. They end between lines, shallow ones first.

    The dynamic embeddings and the pointer carry what lies further back.
    """
    lines = np.flatnonzero((batch.nodes["role"] > 0) | (batch.position == 0))
    least = np.minimum(_SEGMENT * (1 + batch.nodes["depth"][lines]), _LONGEST_SEGMENT) * (batch.position[lines] > 0)
    starts = [-1]
    for line, length in zip(lines.tolist(), least.tolist(), strict=True):
        if line - starts[-1] >= length:
            starts.append(line)
    return np.diff([*starts[1:], len(batch.nodes)])
