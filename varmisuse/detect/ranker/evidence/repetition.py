"""Whether the expression around a suspect stands elsewhere in its unit too, as written or as repaired."""

from collections.abc import Sequence

import numpy as np

from varmisuse.detect.network.batch import Batch
from varmisuse.detect.network.columns import Columns
from varmisuse.detect.network.hashing import Hashes
from varmisuse.detect.network.subtrees import Subtrees, siblings
from varmisuse.detect.ranker.evidence.sides import Sides, lineage
from varmisuse.runtime.lanes import Index

_ANCESTORS = 8  # of a suspect, itself included, whose siblings are looked at
_TWO_SIDED = ("binary_", "boolean_", "comparison_", "assignment")  # how the types of such nodes start


def subtrees_of(batch: Batch) -> Subtrees:
    """Return the batch's subtrees."""
    hashes = batch.words["hash"]
    return Subtrees(hashes[batch.type].astype(np.uint64), hashes[batch.name].astype(np.uint64), batch.end)


def repetition(batch: Batch, sides: Sides, subtrees: Subtrees) -> Columns:
    """Return columns of [suspect], about copies anywhere in the unit."""
    all_hashes = np.sort(subtrees.hashes + batch.unit.astype(np.uint64))  # no two units share one
    unit = sides.unit.astype(np.uint64)
    suggested_hash = _suggested_hash(batch, sides)
    parent = batch.parent[sides.node]
    ancestors = {"parent": parent, "grandparent": batch.parent[parent], "statement": batch.statement[sides.node]}
    columns: Columns = {}
    for name, ancestor in ancestors.items():
        as_written = subtrees.hashes[ancestor] + unit
        as_repaired = subtrees.renamed(ancestor, sides.node, suggested_hash) + unit
        columns[f"log_copies_of_{name}"] = np.log1p(_copies(as_written, all_hashes))
        columns[f"log_copies_of_repaired_{name}"] = np.log1p(_copies(as_repaired, all_hashes))
        columns[f"log_size_of_{name}"] = np.log(batch.end[ancestor] - ancestor)
    return columns


def twins(batch: Batch, sides: Sides, subtrees: Subtrees, strings: Sequence[str]) -> Columns:
    """Return columns of [suspect], about *twins*: siblings of the same shape, such as a line and its pasted copy."""
    # [ancestor, suspect]
    ancestor = lineage(batch, sides.node, _ANCESTORS)
    size = batch.end[ancestor] - ancestor
    as_repaired = subtrees.renamed(ancestor, sides.node, _suggested_hash(batch, sides))
    is_two_sided = np.zeros(len(batch.words), np.bool_)
    parent_type = batch.type[batch.parent[ancestor]]
    for kind in set(parent_type.ravel().tolist()):
        is_two_sided[kind] = strings[kind].startswith(_TWO_SIDED)
    is_operand = is_two_sided[parent_type]

    # [before or after, ancestor, suspect]
    sibling = np.stack(siblings(batch.parent, batch.end))[:, ancestor]
    shapes = subtrees.shapes
    is_twin = (sibling >= 0) & (shapes[sibling] == shapes[ancestor])
    counterpart = np.where(is_twin, sides.node - ancestor + sibling, sides.node)
    is_copy = is_twin & (subtrees.hashes[sibling] == subtrees.hashes[ancestor])
    becomes_copy = is_twin & (subtrees.hashes[sibling] == as_repaired)
    has_found = is_twin & (batch.name[counterpart] == batch.name[sides.node])
    has_suggested = is_twin & (batch.name[counterpart] == batch.variable_name[sides.suggested.variable])
    return {
        "equals_other_side": (is_copy & is_operand).any((0, 1)),
        "equals_larger_other_side": (is_copy & is_operand & (size > 1)).any((0, 1)),
        "repair_equals_other_side": (becomes_copy & is_operand).any((0, 1)),
        "equals_twin": is_copy.any((0, 1)),
        "repair_equals_twin": becomes_copy.any((0, 1)),
        "log_size_of_earlier_twin_with_found": np.log1p((has_found[0] * size).max(0)),
        "log_size_of_later_twin_with_found": np.log1p((has_found[1] * size).max(0)),
        "log_size_of_twin_with_suggested": np.log1p((has_suggested * size).max((0, 1))),
    }


def _suggested_hash(batch: Batch, sides: Sides) -> Hashes:
    hashes: Hashes = batch.words["hash"][batch.variable_name[sides.suggested.variable]].astype(np.uint64)
    return hashes


def _copies(wanted: Hashes, sorted_hashes: Hashes) -> Index:
    return np.searchsorted(sorted_hashes, wanted, "right") - np.searchsorted(sorted_hashes, wanted, "left")
