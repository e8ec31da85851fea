"""The names of the ranker's inputs, in the order in which it reads them. `evidence/` computes each.

New inputs go at the end, so that an older ranker reads a prefix of them. Nothing heavy is imported here.
`found` is the variable that the code reads, and `suggested` the one that the network prefers.
"""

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
    return (*BEFORE_BORROWED, *borrowed_names(hidden_size), *MANNER)
