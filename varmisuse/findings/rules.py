"""The table of rules. Writers, baselines and `varmisuse rule` take all that they say about a rule from here."""

from typing import NamedTuple

VARIABLE_MISUSE = "variable-misuse"
ATTRIBUTE_MISUSE = "attribute-misuse"
WRONG_TARGET = "wrong-target"
SWAPPED_NAMES = "swapped-names"


class Rule(NamedTuple):
    """One kind of slip."""

    name: str
    summary: str
    message: str  # a template with `found` and `suggested`


_ALL = (
    Rule(
        VARIABLE_MISUSE,
        "One variable is read where another may be meant.",
        "`{found}` is read here, but `{suggested}` may be meant",
    ),
    Rule(
        ATTRIBUTE_MISUSE,
        "One attribute is used where another may be meant.",
        "the attribute `{found}` is used here, but `{suggested}` may be meant",
    ),
    Rule(
        WRONG_TARGET,
        "One variable is assigned where another may be meant.",
        "`{found}` is assigned here, but `{suggested}` may be meant",
    ),
    Rule(
        SWAPPED_NAMES,
        "Two names may have changed places.",
        "`{found}` and `{suggested}` may have changed places",
    ),
)
RULES = {rule.name: rule for rule in _ALL}
