"""What a suspect stands in. Slips last longest in code that seldom runs, such as the message of an error."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from varmisuse.detect.network.batch import Batch
from varmisuse.detect.network.columns import Columns
from varmisuse.detect.ranker.evidence.sides import Sides, lineage
from varmisuse.detect.ranker.names import CONSTRUCTS

_ANCESTORS = 8
# How the types of each construct's nodes start, in both families of languages.
_TYPES = {
    "raise": ("raise_", "throw_"),
    "handler": ("except_", "catch_"),
    "text": ("string", "template_", "binary_operator %"),
    "other_branch": ("else_", "elif_", "switch_case", "case_"),
    "branch": ("if_statement",),
    "loop": ("for_", "while_"),
    "return": ("return_",),
    "assertion": ("assert_",),
    "comparison": (
        "comparison_",
        "binary_expression ==",
        "binary_expression !=",
        "binary_expression <",
        "binary_expression >",
    ),
    "logic": ("boolean_", "not_", "binary_expression &&", "binary_expression ||"),
    "subscript": ("subscript",),
    "call": ("call", "new_"),
    "keyed": ("keyword_argument", "pair", "jsx_attribute"),
    "attribute": ("attribute", "member_"),
    "assignment": ("assignment", "augmented_", "variable_declarator"),
    "sequence": ("tuple", "list", "array"),
    "module": ("module", "program"),
}


def setting(batch: Batch, sides: Sides, strings: Sequence[str]) -> Columns:
    """Return columns of [suspect]."""
    ancestors = lineage(batch, batch.parent[sides.node], _ANCESTORS)
    types, places = np.unique(batch.type[ancestors], return_inverse=True)
    bits_by_type = np.array([_bits(strings[number]) for number in types.tolist()])
    bits = bits_by_type[places].reshape(_ANCESTORS, -1)  # [ancestor, suspect]
    around = np.bitwise_or.reduce(bits)

    columns: Columns = {
        "log_depth": np.log1p(batch.nodes["depth"][sides.node]),
        "is_first_child": ancestors[0] + 1 == sides.node,
    }
    for bit, construct in enumerate(CONSTRUCTS):
        columns[f"parent_is_{construct}"] = (bits[0] >> bit) & 1
        columns[f"in_{construct}"] = (around >> bit) & 1
    return columns


@lru_cache(1000)
def _bits(node_type: str) -> int:
    """Return a bit for each of CONSTRUCTS that a type of node belongs to."""
    return sum(node_type.startswith(_TYPES[construct]) << bit for bit, construct in enumerate(CONSTRUCTS))
