"""The names of the ranker's inputs, in the order in which it reads them. `evidence/` computes each.

A model folder names the inputs that its ranker reads. Nothing heavy is imported here.
`found` is the variable that the code reads, and `suggested` the one that the network prefers.
"""

from collections.abc import Sequence

from varmisuse.detect.network.feature_names import PAIR_FEATURE_NAMES

BELIEFS = (
    "odds",
    "log_of_odds",
    "log_probability",
    "log_doubt",
    "suggested_logit",
    "found_logit",
    "entropy",
    "log_better_candidates",
    "log_slots_in_unit",
    "log_surprise_in_unit",
    "log_same_confusions",
    "same_confusion_rate",
    "log_reverse_confusions",
    "reverse_confusion_rate",
    "log_surprise_at_found",
    "log_surprise_at_suggested",
)

RIVALS = (
    "behind_best_with_same_unit",
    "is_best_with_same_unit",
    "log_suspects_with_same_unit",
    "behind_best_with_same_found",
    "is_best_with_same_found",
    "log_suspects_with_same_found",
    "behind_best_with_same_suggested",
    "is_best_with_same_suggested",
    "log_suspects_with_same_suggested",
)

_FLOW_OF_ONE = (
    "is_derived",
    "is_being_derived",
    "is_alias",
    "log_derivation_size",
    "is_updated",
    "is_read_in_guard",
    "is_read_in_statement",
)
DATA_FLOW = (
    *(f"suggested_{name}" for name in _FLOW_OF_ONE),
    *(f"found_{name}" for name in _FLOW_OF_ONE),
    "suggested_is_written_later",
    "log_distance_between_writes",
    "writes_share_parent",
    "writes_share_statement",
    "found_stands_before_suggested",
    "suggested_stands_before_found",
)

REPETITION = (
    "log_copies_of_parent",
    "log_copies_of_repaired_parent",
    "log_size_of_parent",
    "log_copies_of_grandparent",
    "log_copies_of_repaired_grandparent",
    "log_size_of_grandparent",
    "log_copies_of_statement",
    "log_copies_of_repaired_statement",
    "log_size_of_statement",
)

_SPELLING_OF_ONE = (
    "root_of_length",
    "is_one_letter",
    "is_part_of_other",
    "is_singular_of_other",
    "ends_in_digit",
    "is_receiver",
    "is_private",
    "is_only_underscores",
)
SPELLING = (
    "shared_pieces_of_found",
    "shared_pieces_of_suggested",
    "shared_bigrams",
    "shared_start",
    "shared_end",
    "differ_in_one_piece",
    "have_same_length",
    *(f"found_{name}" for name in _SPELLING_OF_ONE),
    *(f"suggested_{name}" for name in _SPELLING_OF_ONE),
)

# Rankers in model folders of version 1 end before these.
MANNER = (
    "share_of_one_letter_names",
    "mean_log_name_length",
    "share_of_unread_variables",
    "log_unread_variables",
    "function_is_anonymous",
    "function_is_named_as_found",
    "function_is_named_as_suggested",
)

TWINS = (
    "equals_other_side",
    "equals_larger_other_side",
    "repair_equals_other_side",
    "equals_twin",
    "repair_equals_twin",
    "log_size_of_earlier_twin_with_found",
    "log_size_of_later_twin_with_found",
    "log_size_of_twin_with_suggested",
)

COMPANY = (
    "log_company_like_found",
    "function_is_like_found",
    "nearness_of_company_like_found",
    "log_company_like_suggested",
    "function_is_like_suggested",
    "nearness_of_company_like_suggested",
)

# The sorts of slip besides the read of a wrong local, and the inputs that are repeated for each.
SORTS = ("attribute", "outer", "target")
BY_SORT = ("odds", "log_doubt", "shared_bigrams", "log_size_of_earlier_twin_with_found")
OF_SORT = (
    *(f"is_{sort}" for sort in SORTS),
    "is_attribute_write",
    "only_found_is_outer",
    "only_suggested_is_outer",
    "found_is_known_outside",
    "log_found_known_outside",
    "suggested_is_known_outside",
    "log_suggested_known_outside",
    *(f"{name}_if_{sort}" for sort in SORTS for name in BY_SORT),
)

_TRAITS_OF_ONE = (
    "is_undefined_name",
    "is_out_of_scope",
    "is_builtin",
    "is_builtin_with_namesake",
    "is_outer_with_namesake",
    "is_unread_outer",
    "is_unread_target",
    "is_undefined_attribute",
    "is_undefined_own_attribute",
    "is_unread_attribute",
    "is_attribute_once",
)
TRAITS = (
    "is_own_attribute",
    *(f"found_{name}" for name in _TRAITS_OF_ONE),
    *(f"suggested_{name}" for name in _TRAITS_OF_ONE),
    "is_lone_attribute",
    "is_lone_target",
    "is_lone_read",
)

CONSTRUCTS = (
    "raise",
    "handler",
    "text",
    "other_branch",
    "branch",
    "loop",
    "return",
    "assertion",
    "comparison",
    "logic",
    "subscript",
    "call",
    "keyed",
    "attribute",
    "assignment",
    "sequence",
    "module",
)
SETTING = (
    "log_depth",
    "is_first_child",
    *(f"parent_is_{construct}" for construct in CONSTRUCTS),
    *(f"in_{construct}" for construct in CONSTRUCTS),
)

_OF_MODEL = (
    "has_found",
    "has_suggested",
    "renames_found",
    "renames_another",
    "renames_piece",
    "gains_piece",
    "keeps_found",
    "is_copy",
    "log_size",
    "log_differences",
)
RENAMING = tuple(f"{side}_model_{name}" for side in ("earlier", "later") for name in _OF_MODEL)

_VALUE_OF_ONE = ("is_of_ended_loop", "is_of_open_loop", "has_no_value_yet")
VALUES = tuple(f"{side}_{name}" for side in ("suggested", "found") for name in _VALUE_OF_ONE)

NAMING = (
    "found_is_upper_case",
    "suggested_is_upper_case",
    "found_is_capitalized",
    "suggested_is_capitalized",
    "differ_in_capital",
    "have_same_pieces",
    "suggested_adds_pieces",
    "found_adds_pieces",
    "have_same_last_piece",
)

AFTER_BORROWED = (
    *MANNER,
    "in_test_function",
    *TWINS,
    *COMPANY,
    *OF_SORT,
    *TRAITS,
    *SETTING,
    *RENAMING,
    *VALUES,
    *NAMING,
)
# Only the rankers of earlier releases read this one. It takes `iter_items` for a test.
RETIRED = ("in_test",)
BEFORE_BORROWED = (*BELIEFS, *RIVALS, *DATA_FLOW, *REPETITION, "in_test", *SPELLING)


def borrowed_names(hidden_size: int) -> tuple[str, ...]:
    """Return the inputs that are the network's own: both variables' pair features and hidden vectors."""
    names = []
    for side in ("suggested", "found"):
        names += [f"{side}_pair_{feature}" for feature in PAIR_FEATURE_NAMES]
    for side in ("suggested", "found"):
        names += [f"{side}_hidden_{number}" for number in range(hidden_size)]
    return tuple(names)


def input_names(hidden_size: int) -> tuple[str, ...]:
    """Return the name of each column of the evidence, for a network whose hidden vectors have that size."""
    return (*BEFORE_BORROWED, *borrowed_names(hidden_size), *AFTER_BORROWED)


def fitted_names(hidden_size: int) -> tuple[str, ...]:
    """Return the inputs that a new ranker reads."""
    return tuple(name for name in input_names(hidden_size) if name not in RETIRED)


def columns_of(names: Sequence[str], hidden_size: int) -> list[int]:
    """Return where some inputs stand in the evidence. Raises ValueError for one that is not computed."""
    columns = {name: column for column, name in enumerate(input_names(hidden_size))}
    for name in names:
        if name not in columns:
            raise ValueError(f"its ranker reads {name!r}, which this varmisuse does not compute")
    if list(names) != sorted(set(names), key=columns.__getitem__):
        raise ValueError("its ranker's inputs are repeated or out of order")
    return [columns[name] for name in names]
