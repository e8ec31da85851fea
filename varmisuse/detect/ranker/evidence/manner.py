"""What kind of code a suspect is in. Short names and unread variables mark samples and tests, where anything goes."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from varmisuse.detect.network.batch import Batch
from varmisuse.detect.network.columns import Columns
from varmisuse.detect.ranker.evidence.sides import Sides
from varmisuse.runtime.vocabulary import split_name
from varmisuse.syntax.tree.units import Use
from varmisuse.syntax.tree.wide import TEST_CALLEES

_TEST_PREFIXES = ("test", "it")


def manner(batch: Batch, sides: Sides, strings: Sequence[str]) -> Columns:
    """Return columns of [suspect]."""
    return _of_variables(batch, sides, strings) | _of_function(batch, sides, strings)


def _of_variables(batch: Batch, sides: Sides, strings: Sequence[str]) -> Columns:
    def sum_in_unit(by_variable: NDArray[Any]) -> NDArray[np.float32]:
        by_unit: NDArray[np.float32] = np.add.reduceat(
            by_variable * batch.is_local, batch.first_variable, dtype=np.float32
        )
        return by_unit[sides.unit]

    # [variable]
    name_length = np.array([len(strings[name]) for name in batch.variable_name.tolist()])
    reads = np.bincount(batch.variable[batch.use == Use.READ], minlength=len(batch.variables))
    is_unread = (reads == 0) & (batch.variables["elsewhere"] == 0)
    # [suspect]
    variables = np.maximum(sum_in_unit(batch.is_local), 1)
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
        "in_test_function": np.array([_is_test(strings[name]) for name in function_name.tolist()]),
        "function_is_anonymous": batch.nodes["name"][batch.root[sides.node]] == 0,
        "function_is_named_as_found": function_name == batch.name[sides.node],
        "function_is_named_as_suggested": function_name == batch.variable_name[sides.suggested.variable],
    }


@lru_cache(10_000)
def _is_test(function_name: str) -> bool:
    """In a wide unit, a test's callback is named after the function that it is handed to."""
    return function_name in TEST_CALLEES or split_name(function_name)[:1] == ["test"]
