"""Which nodes of an outline are attributes, targets and plain reads. Only their place decides, never their name."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from varmisuse.syntax.tree.walk import Outline

Flags = NDArray[np.bool_]

_ATTRIBUTES = ("attribute", "member_expression")
_ASSIGNMENTS = ("assignment", "augmented_assignment", "assignment_expression", "augmented_assignment_expression")
_SEQUENCES = ("tuple", "list_pattern", "array_pattern")


class Sorts(NamedTuple):
    """Each is [node]."""

    is_member: Flags  # a name after a dot
    is_attribute: Flags  # such a name that is not called
    is_assigned: Flags  # it stands left of an assignment, alone or in a sequence
    is_plain_name: Flags  # an identifier that is not called


def sorts_of(outline: Outline, nodes: NDArray[np.void], parents: NDArray[np.int64]) -> Sorts:
    """`nodes` and `parents` are those of the whole outline."""
    strings = list(outline.strings)
    types = np.unique(nodes["type"]).tolist()

    def has_type(*wanted: str) -> Flags:
        is_wanted = np.zeros(len(strings), np.bool_)
        is_wanted[types] = [strings[number].partition(" ")[0] in wanted for number in types]  # less any operator
        return is_wanted.take(nodes["type"])

    is_first_child = parents + 1 == np.arange(len(nodes))
    is_call = np.zeros(len(nodes), np.bool_)
    is_call[outline.calls] = True
    is_called = is_call[parents] & is_first_child
    is_member = has_type(*_ATTRIBUTES) & (nodes["name"] > 0)

    is_left = (nodes["role"] == outline.strings.get("left", -1)) & has_type(*_ASSIGNMENTS)[parents]
    is_in_left_sequence = (is_left & has_type(*_SEQUENCES))[parents]
    has_owner = np.append(is_first_child[1:], False)
    return Sorts(
        is_member=is_member,
        is_attribute=is_member & has_owner & ~is_called,
        is_assigned=is_left | is_in_left_sequence,
        is_plain_name=has_type("identifier") & ~is_called,
    )
