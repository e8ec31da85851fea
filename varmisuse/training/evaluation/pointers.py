"""Reading the network's own pointers off a function, before any ranker."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

import numpy as np

from varmisuse.detect.network.batch import Purpose
from varmisuse.detect.network.model import Model
from varmisuse.detect.network.scores import Scores
from varmisuse.syntax.tree.units import Unit

U = TypeVar("U", bound=Unit)


class Peak(NamedTuple):
    """Where a unit's bug pointer is highest. Numbers count within the unit."""

    logit: float  # against a no-bug logit of 0
    node: int
    repair: int  # the variable with at least half of the fix pointer, or -1


def peaks(model: Model, units: Sequence[U], strings: Sequence[str]) -> Iterator[tuple[U, Peak]]:
    """Yield the peak of each unit that has a slot."""
    for members, scores in model.score_units(units, strings, Purpose.LOCALS):
        unit_of_slot = scores.batch.unit[scores.batch.slots]
        best_first = np.lexsort((-scores.bug_logits, unit_of_slot))
        _, first_of_unit = np.unique(unit_of_slot[best_first], return_index=True)
        for slot in best_first[first_of_unit].tolist():
            yield units[members[unit_of_slot[slot]]], _peak_at(scores, slot)


def _peak_at(scores: Scores, slot: int) -> Peak:
    batch = scores.batch
    node = batch.slots[slot]
    first_pair = batch.first_pair[slot]
    shares = scores.repair[first_pair : first_pair + batch.sizes[slot]]  # [candidate]
    repair = -1
    if shares.max() >= 0.5:
        variable = batch.candidate[first_pair + shares.argmax()]
        repair = int(variable - batch.first_variable[batch.unit[node]])
    return Peak(float(scores.bug_logits[slot]), int(node - batch.root[node]), repair)


@dataclass
class Tally:
    """Each example's peak logit, so that any no-bug offset can be applied afterwards."""

    clean: list[float] = field(default_factory=list)
    buggy: list[float] = field(default_factory=list)  # minus infinity unless both pointers were right

    def figures(self, no_bug_offset: float) -> dict[str, float | None]:
        """Return the number of examples, joint accuracy and no-bug accuracy."""
        return {
            "examples": len(self.clean) + len(self.buggy),
            "joint": float(np.mean(np.array(self.buggy) > no_bug_offset)) if self.buggy else None,
            "no_bug": float(np.mean(np.array(self.clean) <= no_bug_offset)) if self.clean else None,
        }
