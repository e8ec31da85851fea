"""The names of the pair features, in the order in which a network reads them. `features/` computes each.

A name that starts with `log_` is a scaled logarithm of one plus a count or a distance. Distances count nodes.
"""

# How near and how often the candidate is used. `previous` and `next` are its occurrences on either side of the slot.
USAGE = (
    "log_previous_distance",
    "previous_closeness",
    "previous_is_read",
    "previous_is_write",
    "previous_is_mention",
    "log_next_distance",
    "next_closeness",
    "next_is_read",
    "next_is_write",
    "next_is_mention",
    "no_reads_before",
    "log_reads_before",
    "no_reads_after",
    "log_reads_after",
    "no_reads_since_write",
    "log_reads_since_write",
    "no_writes_before",
    "log_writes_before",
    "no_writes_after",
    "log_writes_after",
    "no_uses_elsewhere",
    "log_uses_elsewhere",
    "log_candidates",
    "is_parameter",
    "is_definition",
    "is_captured",
)

# Where its occurrences stand in the tree. A statement, block or parent is `open` if it reaches past the slot.
STRUCTURE = (
    "previous_in_same_statement",
    "previous_in_open_statement",
    "previous_in_open_block",
    "last_write_in_same_statement",
    "last_write_in_open_statement",
    "last_write_in_open_block",
    "first_in_same_statement",
    "first_in_open_statement",
    "first_in_open_block",
    "next_in_same_statement",
    "next_within_statement",
    "next_within_block",
    "previous_within_block_owner",
    "last_write_in_open_parent",
    "log_last_write_distance",
)

# How often it stands elsewhere in a place like the slot's, or beside the same variable as the slot does.
REPEATS = (
    "seen_in_narrow_place",
    "log_seen_in_narrow_place",
    "seen_in_wide_place",
    "log_seen_in_wide_place",
    "seen_after_same_variable",
    "log_seen_after_same_variable",
    "seen_before_same_variable",
    "log_seen_before_same_variable",
    "seen_in_place_after_same_variable",
    "log_seen_in_place_after_same_variable",
)

# The names around a slot that the candidate's name is compared with.
NEIGHBOURS = (
    "third_name_before",
    "second_name_before",
    "name_before",
    "name_after",
    "second_name_after",
    "parent",
    "grandparent",
    "statement_start",
    "function",
    "parameter_hint",
)
SPELLING = (
    *(f"overlaps_{neighbour}" for neighbour in NEIGHBOURS),
    *(f"spelled_as_{neighbour}" for neighbour in NEIGHBOURS),
    "log_name_size",
)

PAIR_FEATURE_NAMES = (*USAGE, *STRUCTURE, *REPEATS, *SPELLING)

# A network with wide slots reads these too: what sort of slot and of candidate it is.
SORTS = (
    "slot_is_attribute",
    "slot_is_written",
    "is_outer",
    "is_attribute_alone",
    "is_known_outside",
    "log_known_outside",
    "is_other_attribute",
    "log_other_attributes",
)


def pair_feature_names(*, is_wide: bool) -> tuple[str, ...]:
    """Return the features that a network reads."""
    return (*PAIR_FEATURE_NAMES, *SORTS) if is_wide else PAIR_FEATURE_NAMES
