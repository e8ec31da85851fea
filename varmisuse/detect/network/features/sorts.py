"""What sort of slot and of candidate a pair has. Only a network with wide slots reads these."""

import numpy as np

from varmisuse.detect.network.batch import Batch
from varmisuse.detect.network.columns import Columns, scaled_log
from varmisuse.syntax.tree.units import Origin, Use


def sorts(batch: Batch) -> Columns:
    """Return columns of [pair]."""
    node = batch.slots[batch.slot]
    use = batch.full_use[node]
    origin = batch.variables["origin"][batch.candidate]
    attribute_counts = np.bincount(batch.variable[batch.is_attribute], minlength=len(batch.variables))
    as_attribute = attribute_counts[batch.candidate] - (batch.written & batch.is_attribute[node])
    return {
        "slot_is_attribute": batch.is_attribute[node],
        "slot_is_written": (use == Use.TARGET) | (use == Use.ATTRIBUTE_WRITE),
        "is_outer": origin == Origin.OUTER,
        "is_attribute_alone": origin == Origin.ATTRIBUTE,
        "is_known_outside": batch.known_outside > 0,
        "log_known_outside": scaled_log(batch.known_outside),
        "is_other_attribute": as_attribute > 0,
        "log_other_attributes": scaled_log(as_attribute),
    }
