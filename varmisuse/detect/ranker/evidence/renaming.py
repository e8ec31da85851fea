"""Whether code of the same shape elsewhere in the unit has one name wherever this code has the other, but for here.

That is how a pasted copy looks when all its names but one were changed. Such code is a *model* of the suspect's.
"""

import numpy as np

from varmisuse.detect.network.batch import Batch
from varmisuse.detect.network.columns import Columns
from varmisuse.detect.network.subtrees import Subtrees
from varmisuse.detect.ranker.evidence.sides import Sides, lineage
from varmisuse.runtime.lanes import Index

_ANCESTORS = 7  # of a suspect, whose models are looked for
_REACH = 24  # nodes on either side of a suspect that are compared
_STEPS = np.array([step for step in range(-_REACH, _REACH + 1) if step])[:, None]


def renaming(batch: Batch, sides: Sides, subtrees: Subtrees) -> Columns:
    """Return columns of [suspect], about the nearest model on each side of the largest ancestor that has one."""
    ancestors = lineage(batch, batch.parent[sides.node], _ANCESTORS)  # [ancestor, suspect]
    suspects = np.arange(len(sides.node))

    columns: Columns = {}
    for side, models in zip(("earlier", "later"), _models(batch, subtrees), strict=True):
        has_model = models[ancestors] != ancestors
        largest = ancestors[np.where(has_model, ancestors, len(batch.nodes)).argmin(0), suspects]
        for name, column in _compared(batch, sides, largest, models[largest]).items():
            columns[f"{side}_model_{name}"] = column
    return columns


def _models(batch: Batch, subtrees: Subtrees) -> tuple[Index, Index]:
    """Return for each node the previous and the next one of its shape in its unit, or else the node itself."""
    shapes = subtrees.shapes + batch.unit.astype(np.uint64)
    inner = np.flatnonzero(batch.end > np.arange(len(shapes)) + 1)
    by_shape = inner[np.argsort(shapes[inner], kind="stable")]
    is_repeat = shapes[by_shape[1:]] == shapes[by_shape[:-1]]
    first, second = by_shape[:-1][is_repeat], by_shape[1:][is_repeat]
    earlier, later = np.arange(len(shapes)), np.arange(len(shapes))
    earlier[second] = first
    later[first] = second
    return earlier, later


def _compared(batch: Batch, sides: Sides, own: Index, model: Index) -> Columns:
    """Compare a subtree around each suspect with its model, name by name. One that is its own model has none."""
    exists = model != own
    shift = model - own
    found = batch.name[sides.node]
    suggested = batch.variable_name[sides.suggested.variable]
    counterpart = batch.name[sides.node + shift]
    signatures = batch.words["signature"]
    only_found = signatures[found] & ~signatures[suggested]
    only_suggested = signatures[suggested] & ~signatures[found]

    # [step, suspect]
    node = sides.node + _STEPS
    is_inside = (node >= own) & (node < batch.end[own]) & exists
    node = np.where(is_inside, node, own)
    ours, theirs = batch.name[node], batch.name[node + shift]
    differs = is_inside & (ours != theirs)
    gained, lost = signatures[ours] & ~signatures[theirs], signatures[theirs] & ~signatures[ours]
    gains_piece = np.bitwise_count(gained & only_suggested) >= 2
    loses_piece = np.bitwise_count(lost & only_found) >= 2
    has_counterpart = is_inside & (theirs == counterpart)

    was_left = exists & (counterpart == found)
    is_renamed = (has_counterpart & (ours == suggested)).any(0) & (counterpart != suggested)
    return {
        "has_found": was_left,
        "has_suggested": exists & (counterpart == suggested),
        "renames_found": was_left & is_renamed,
        "renames_another": ~was_left & is_renamed,
        "renames_piece": was_left & (differs & gains_piece & loses_piece).any(0),
        "gains_piece": was_left & (differs & gains_piece).any(0),
        "keeps_found": (has_counterpart & (ours == found)).any(0),
        "is_copy": was_left & ~differs.any(0),
        "log_size": np.log1p(is_inside.sum(0)),
        "log_differences": np.log1p(differs.sum(0)),
    }
