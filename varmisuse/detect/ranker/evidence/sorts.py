"""What sort of slip a suspect would be, and what the names around it say."""

import numpy as np

from varmisuse.detect.network.batch import Batch
from varmisuse.detect.network.columns import Columns, scaled_log
from varmisuse.detect.ranker.evidence.sides import Sides
from varmisuse.detect.ranker.names import BY_SORT, SORTS
from varmisuse.syntax.tree.units import Use

_STEPS = np.array([step for step in range(-8, 9) if step])[:, None]  # the nodes around a suspect


def sorts(batch: Batch, sides: Sides, others: Columns) -> Columns:
    """Return columns of [suspect]. Some of the `others` are repeated for each sort, where they may weigh otherwise."""
    use = batch.full_use[sides.node]
    is_read = use == Use.READ
    found_is_outer = is_read & ~batch.is_local[sides.found.variable]
    suggested_is_outer = is_read & ~batch.is_local[sides.suggested.variable]
    columns: Columns = {
        "is_attribute": batch.is_attribute[sides.node],
        "is_outer": found_is_outer | suggested_is_outer,
        "is_target": use == Use.TARGET,
        "is_attribute_write": use == Use.ATTRIBUTE_WRITE,
        "only_found_is_outer": found_is_outer & ~suggested_is_outer,
        "only_suggested_is_outer": suggested_is_outer & ~found_is_outer,
    }
    for name, side in (("found", sides.found), ("suggested", sides.suggested)):
        known = batch.known_outside[side.pair]
        columns[f"{name}_is_known_outside"] = known > 0
        columns[f"log_{name}_known_outside"] = scaled_log(known)
    for sort in SORTS:
        for name in BY_SORT:
            columns[f"{name}_if_{sort}"] = others[name] * columns[f"is_{sort}"]
    return columns


def company(batch: Batch, sides: Sides) -> Columns:
    """Return columns of [suspect]: whether other names have the pieces that tell its two names apart.

    In `test_score = score(test_y, predict(train_x))`, two have the `test` of `test_x`, and none the `train`.
    """
    signatures = batch.words["signature"]
    found = signatures[batch.variable_name[sides.found.variable]]
    suggested = signatures[batch.variable_name[sides.suggested.variable]]
    root = batch.root[sides.node]
    # [step, suspect]
    around = np.clip(sides.node + _STEPS, root, batch.last[sides.node])
    is_company = (around != sides.node) & (batch.statement[around] == batch.statement[sides.node])
    of_company = signatures[batch.name[around]] * is_company

    columns: Columns = {}
    for name, own_bits in (("found", found & ~suggested), ("suggested", suggested & ~found)):
        has_piece = np.bitwise_count(of_company & own_bits) >= 2
        is_another_name = (of_company != found) & (of_company != suggested)
        is_like = has_piece & is_another_name
        columns[f"log_company_like_{name}"] = np.log1p(is_like.sum(0))
        columns[f"nearness_of_company_like_{name}"] = (is_like / np.abs(_STEPS)).max(0)
        columns[f"function_is_like_{name}"] = np.bitwise_count(signatures[batch.name[root]] & own_bits) >= 2
    return columns
