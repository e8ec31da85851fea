"""What kind of code a suspect is in. Short names and unread variables mark samples and tests, where anything goes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from varmisuse.detect.network.batch import Batch
from varmisuse.detect.network.columns import Columns
from varmisuse.detect.ranker.evidence.sides import Sides
from varmisuse.syntax.tree.units import Use

_TEST_PREFIXES = ("test", "it")


def manner(batch: Batch, sides: Sides, strings: Sequence[str]) -> Columns:
    """Return columns of [suspect]."""
    return _of_variables(batch, sides, strings) | _of_function(batch, sides, strings)


def _of_variables(batch: Batch, sides: Sides, strings: Sequence[str]) -> Columns:
    def sum_in_unit(by_variable: NDArray[Any]) -> NDArray[np.float32]:
        by_unit: NDArray[np.float32] = np.add.reduceat(by_variable, batch.first_variable, dtype=np.float32)
        return by_unit[sides.unit]

    # [variable]
    name_length = np.array([len(strings[name]) for name in batch.variable_name.tolist()])
    reads = np.bincount(batch.variable[batch.use == Use.READ], minlength=len(batch.variables))
    is_unread = (reads == 0) & (batch.variables["elsewhere"] == 0)
    # [suspect]
    variables = batch.widths[sides.unit]
    unread = sum_in_unit(is_unread)
    return {
        "share_of_one_letter_names": sum_in_unit(name_length == 1) / variables,
        "mean_log_name_length": sum_in_unit(np.log1p(name_length)) / variables,
        "share_of_unread_variables": unread / variables,
        "log_unread_variables": np.log1p(unread),
    }


def _of_function(batch: Batch, sides: Sides, strings: Sequence[str]) -> Columns:
    function_name = batch.name[batch.root[sides.node]]
    in_test = [strings[name].lower().startswith(_TEST_PREFIXES) for name in function_name.tolist()]
    return {
        "in_test": np.array(in_test),
        "function_is_anonymous": function_name == 0,
        "function_is_named_as_found": function_name == batch.name[sides.node],
        "function_is_named_as_suggested": function_name == batch.variable_name[sides.suggested.variable],
    }
