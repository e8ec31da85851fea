"""Reading the network's own pointers off a function, before any ranker."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from varmisuse.detect.network.model import Model, U


class Verdict(NamedTuple):
    """Where a unit's bug pointer peaks. Numbers count within the unit."""

    logit: float  # against a no-bug logit of 0
    node: int
    repair: int  # the variable with at least half of the fix pointer, or -1


def verdicts(model: Model, units: Sequence[U], strings: Sequence[str]) -> Iterator[tuple[U, Verdict]]:
    """Yield the verdict on each unit that has a slot."""
    for members, scores in model.score_units(units, strings):
        batch = scores.batch
        unit = batch.unit[batch.slots]
        order = np.lexsort((-scores.bug_logits, unit))
        for slot in order[np.unique(unit[order], return_index=True)[1]].tolist():
            first, node = batch.first_pair[slot], batch.slots[slot]
            best = first + scores.repair[first : first + batch.sizes[slot]].argmax()
            repair = batch.candidate[best] - batch.first_variable[unit[slot]] if scores.repair[best] >= 0.5 else -1
            yield (
                members[unit[slot]],
                Verdict(float(scores.bug_logits[slot]), int(node - batch.root[node]), int(repair)),
            )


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
