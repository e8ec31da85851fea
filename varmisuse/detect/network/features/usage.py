"""How near and how often the candidate is read and written, on either side of the slot."""

import numpy as np

from varmisuse.detect.network.batch import Batch
from varmisuse.detect.network.columns import Columns, running_count, scaled_log, with_default
from varmisuse.runtime.lanes import Index
from varmisuse.syntax.tree.units import Origin, Use

TYPICAL_LOG_DISTANCE = 1.5  # taken off, so that distances centre on zero


def usage(batch: Batch) -> Columns:
    """Return columns of [pair]."""
    uses = with_default(batch.use[batch.occurrences], Use.NONE)  # [occurrence]
    columns = _neighbour("previous", batch.back, uses[batch.before])
    columns |= _neighbour("next", batch.ahead, uses[batch.after])
    for name, count in _counts(batch).items():
        columns[f"no_{name}"] = count == 0
        columns[f"log_{name}"] = scaled_log(count)

    origin = batch.variables["origin"][batch.candidate]
    columns["log_candidates"] = scaled_log(batch.training_sizes)[batch.slot]
    columns["is_parameter"] = origin == Origin.PARAMETER
    columns["is_definition"] = origin == Origin.DEFINITION
    columns["is_captured"] = batch.variables["captured"][batch.candidate]
    return columns


def _neighbour(side: str, distance: Index, use: Index) -> Columns:
    """Describe the candidate's nearest occurrence on one side."""
    return {
        f"log_{side}_distance": scaled_log(distance) - TYPICAL_LOG_DISTANCE,
        f"{side}_closeness": distance.astype(np.float32) ** -0.5,
        f"{side}_is_read": use == Use.READ,
        f"{side}_is_write": use == Use.WRITE,
        f"{side}_is_mention": use == Use.MENTION,
    }


def _counts(batch: Batch) -> Columns:
    uses = batch.use[batch.occurrences]
    reads = running_count(uses == Use.READ)
    writes = running_count(uses == Use.WRITE)

    # The candidate's occurrences run from `start` to `split`, and after the slot from `resume` to `stop`.
    start = batch.first_occurrence[batch.candidate]
    split = batch.split
    resume = split + batch.written
    stop = start + batch.counts[batch.candidate]
    since_write = np.maximum(batch.last_write, start)
    return {
        "reads_before": reads[split] - reads[start],
        "reads_after": reads[stop] - reads[resume],
        "reads_since_write": reads[split] - reads[since_write],
        "writes_before": writes[split] - writes[start],
        "writes_after": writes[stop] - writes[resume],
        "uses_elsewhere": batch.variables["elsewhere"][batch.candidate],
    }
