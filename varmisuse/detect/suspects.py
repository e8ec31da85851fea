"""The pipeline's first step: from the network's scores to the names that are worth ranking."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from varmisuse.detect.network.batch import Batch, Flags
from varmisuse.detect.network.scores import Floats, Scores
from varmisuse.detect.ranker.evidence import evidence
from varmisuse.runtime.lanes import Index, ramp
from varmisuse.syntax.tree.units import UNDEFINED, Use

MOST_PER_SLOT = 2
LEAST_PROBABILITY = 0.1
LEAST_WIDER_LOG_ODDS = 1.0  # other names than locals are harder to predict, so a slight preference says nothing


@dataclass(frozen=True)
class Suspects:
    """Slots at which the network prefers another variable. Each array has a row for each suspect.

    `unit` counts the units that were scored together. Nodes and variables are numbered within their unit.
    """

    unit: Index
    node: Index
    found: Index  # the variable that stands there
    suggested: Index  # the one that the network prefers
    is_local_read: Flags  # of one local for another
    log_odds: Floats  # of the suggested variable against the found one
    evidence: Floats  # [suspect, ranker input]; it has no columns unless it was asked for

    def __len__(self) -> int:
        return len(self.node)


def suspect_pairs(scores: Scores) -> Index:
    """Return the pairs of the best few candidates that beat the written variable, by slot and best first."""
    beats_written = scores.log_odds > 0
    is_likely = scores.log_probability > np.log(LEAST_PROBABILITY)
    pairs = np.flatnonzero(beats_written & is_likely)
    pairs = pairs[_are_local_reads(scores.batch, pairs) | (scores.log_odds[pairs] > LEAST_WIDER_LOG_ODDS)]
    slots = scores.batch.slot[pairs]
    best_first = pairs[np.lexsort((-scores.logits[pairs], slots))]
    rank_in_slot = ramp(np.bincount(slots))
    return best_first[rank_in_slot < MOST_PER_SLOT]


def find_suspects(scores: Scores, strings: Sequence[str], *, with_evidence: bool) -> Suspects:
    """Return a batch's suspects."""
    batch = scores.batch
    pairs = suspect_pairs(scores)
    pairs = pairs[~_are_backing_fields(scores, pairs, strings)]
    nodes = batch.slots[batch.slot[pairs]]
    units = batch.unit[nodes]
    first_variable = batch.first_variable[units]
    found, suggested = batch.variable[nodes], batch.candidate[pairs]
    needs_evidence = with_evidence and len(pairs) > 0
    return Suspects(
        unit=units,
        node=nodes - batch.root[nodes],
        found=found - first_variable,
        suggested=suggested - first_variable,
        is_local_read=_are_local_reads(batch, pairs),
        log_odds=scores.log_odds[pairs],
        evidence=evidence(scores, pairs, strings) if needs_evidence else np.empty((len(pairs), 0), np.float32),
    )


def _are_local_reads(batch: Batch, pairs: Index) -> Flags:
    nodes = batch.slots[batch.slot[pairs]]
    are_both_local = batch.is_local[batch.variable[nodes]] & batch.is_local[batch.candidate[pairs]]
    return np.asarray(are_both_local & (batch.full_use[nodes] == Use.READ))


def _are_backing_fields(scores: Scores, pairs: Index, strings: Sequence[str]) -> Flags:
    """Where a file defines both `size` and `_size`, one is a property that stands for the other, and either will do."""
    batch = scores.batch
    nodes = batch.slots[batch.slot[pairs]]
    written = scores.written[batch.slot[pairs]]
    are_backing = batch.is_attribute[nodes] & ((batch.entry[written] & UNDEFINED) == 0)
    for row in np.flatnonzero(are_backing).tolist():
        found = strings[batch.name[nodes[row]]]
        suggested = strings[batch.variable_name[batch.candidate[pairs[row]]]]
        are_backing[row] = found.strip("_") == suggested.strip("_")
    return np.asarray(are_backing)


def joined(groups: Sequence[Suspects]) -> Suspects:
    """Return the suspects of several batches as one table. Their units are numbered on, so that they stay apart."""
    groups = [group for group in groups if len(group)]
    if not groups:
        none = np.empty(0, np.int64)
        return Suspects(none, none, none, none, none > 0, np.empty(0, np.float32), np.empty((0, 0), np.float32))
    units = []
    first_unit = 0
    for group in groups:
        units.append(group.unit + first_unit)
        first_unit += int(group.unit.max()) + 1
    return Suspects(
        unit=np.concatenate(units),
        node=np.concatenate([group.node for group in groups]),
        found=np.concatenate([group.found for group in groups]),
        suggested=np.concatenate([group.suggested for group in groups]),
        is_local_read=np.concatenate([group.is_local_read for group in groups]),
        log_odds=np.concatenate([group.log_odds for group in groups]),
        evidence=np.concatenate([group.evidence for group in groups]),
    )
