"""The places where a patch hides no read. Each test is given the nodes around the patch, from the root inwards."""

from collections.abc import Sequence

from tree_sitter import Node

from varmisuse.syntax.mending.patches import lands_on, lands_within

_FUNCTIONS = frozenset(
    """arrow_function function_declaration function_expression generator_function generator_function_declaration
    method_definition""".split()
)
IS_TEXT = lands_on("jsx_text string_fragment")
IS_NAME = lands_on(
    """identifier property_identifier type_identifier statement_identifier shorthand_property_identifier
    shorthand_property_identifier_pattern"""
)
IS_KEY = lands_on("property_identifier")
IS_AMONG_MODIFIERS = lands_on(
    """class_body public_field_definition field_definition method_definition method_signature abstract_method_signature
    index_signature import_statement import_specifier named_imports export_statement export_clause"""
)
IS_IN_CALL = lands_on("call_expression")
IS_CONST = lands_on("const")
IS_LOOP = lands_on("for_in_statement lexical_declaration")
IS_STATEMENT = lands_on("program statement_block")
IS_DECLARED = lands_within("ambient_declaration")
IS_IN_TYPE = lands_within(
    """type_annotation type_arguments type_parameters type_alias_declaration interface_declaration ambient_declaration
    type_predicate_annotation asserts_annotation implements_clause type_identifier nested_type_identifier object_type
    tuple_type function_type constructor_type parenthesized_type type_query named_imports export_clause"""
)


def is_in_type_and_no_body(nodes: Sequence[Node]) -> bool:
    """In `function f(): { ... }`, which lacks its type, the parser takes the body for one."""
    last_kinds = " ".join(node.type for node in nodes[-5:])
    may_be_body = "function_signature type_annotation" in last_kinds
    may_be_body |= "class_body method_signature type_annotation" in last_kinds
    return IS_DECLARED(nodes) if may_be_body else IS_IN_TYPE(nodes)


def is_comparison(nodes: Sequence[Node]) -> bool:
    """The patch is the operator of a comparison."""
    return [node.type for node in nodes[-2:]] == ["binary_expression", ">"]


def is_name_outside_coroutine(nodes: Sequence[Node]) -> bool:
    """`await` and `yield` are names only where they cannot be operators."""
    is_in_coroutine = any(
        child.type in ("async", "*") for node in nodes if node.type in _FUNCTIONS for child in node.children
    )
    return IS_NAME(nodes) and not is_in_coroutine
