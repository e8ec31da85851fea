"""Which nodes of an outline are attributes, targets and plain reads. Only their place decides, never their name."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from varmisuse.syntax.tree.walk import Outline

Flags = NDArray[np.bool_]

_OTHER, _NAME, _MEMBER, _ASSIGNMENT, _SEQUENCE = range(5)
_SORTS = {
    "identifier": _NAME,
    **dict.fromkeys(["attribute", "member_expression"], _MEMBER),
    **dict.fromkeys(["assignment", "assignment_expression"], _ASSIGNMENT),
    **dict.fromkeys(["augmented_assignment", "augmented_assignment_expression"], _ASSIGNMENT),
    **dict.fromkeys(["tuple", "list_pattern", "array_pattern"], _SEQUENCE),
}


class Sorts(NamedTuple):
    """Each is [node]."""

    is_member: Flags  # a name after a dot
    is_attribute: Flags  # such a name that is not called
    is_assigned: Flags  # it stands left of an assignment, alone or in a sequence
    is_plain_name: Flags  # an identifier that is not called


def sorts_of(outline: Outline, nodes: NDArray[np.void], parents: NDArray[np.int64]) -> Sorts:
    """`nodes` and `parents` are those of the whole outline."""
    sort_of_type = np.zeros(len(outline.strings), np.uint8)
    for number in set(outline.types):
        sort_of_type[number] = _sort_of(outline.strings.texts[number])
    sort = sort_of_type.take(nodes["type"])

    is_first_child = parents + 1 == np.arange(len(nodes))
    is_call = np.zeros(len(nodes), np.bool_)
    is_call[outline.calls] = True
    is_called = is_call[parents] & is_first_child
    is_member = (sort == _MEMBER) & (nodes["name"] > 0)

    is_left = (nodes["role"] == outline.strings.get("left", -1)) & (sort[parents] == _ASSIGNMENT)
    is_in_left_sequence = (is_left & (sort == _SEQUENCE))[parents]
    has_owner = np.concatenate([is_first_child[1:], [False]])
    return Sorts(
        is_member=is_member,
        is_attribute=is_member & has_owner & ~is_called,
        is_assigned=is_left | is_in_left_sequence,
        is_plain_name=(sort == _NAME) & ~is_called,
    )


@lru_cache(1000)
def _sort_of(node_type: str) -> int:
    without_operator, _, _ = node_type.partition(" ")
    return _SORTS.get(without_operator, _OTHER)
