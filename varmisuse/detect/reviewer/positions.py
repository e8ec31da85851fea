"""Where a name stands in the syntax tree, as far as the reviewer needs to know."""

from tree_sitter import Node


def _kinds(names: str) -> frozenset[str]:
    return frozenset(names.split())


# Kinds of syntax node, of Python and of JavaScript alike.
_MEMBERS = _kinds("attribute member_expression")
_CALLS = _kinds("call call_expression new_expression")
_BLOCKS = _kinds("module block program statement_block class_body switch_case switch_default")
# The reviewer's doubts in these are noise.
_UNJUDGED = _kinds(
    """type type_annotation type_arguments type_query parameters lambda_parameters formal_parameters decorator
    import_statement import_from_statement export_clause delete_statement case_pattern ERROR"""
)
_TAGS = _kinds("jsx_opening_element jsx_closing_element jsx_self_closing_element")
_PATTERNS = _kinds(
    """pattern_list tuple_pattern list_pattern list_splat_pattern array_pattern object_pattern pair_pattern
    rest_pattern parenthesized_expression"""
)
_ASSIGNMENTS = _kinds(
    "assignment augmented_assignment for_statement for_in_clause assignment_expression augmented_assignment_expression"
)
_CLASSES = _kinds("class_definition class_declaration abstract_class_declaration class")


def judged_statement(node: Node) -> int | None:
    """Return where the innermost statement around a node starts, or None if the node is in an unjudged part of it."""
    parent = node.parent
    while parent and parent.type not in _BLOCKS:
        if parent.type in _UNJUDGED:
            return None
        node, parent = parent, parent.parent
    return node.start_byte


def owner_of(node: Node) -> Node | None:
    """Return what stands before the dot, if a name is an attribute."""
    parent = node.parent
    if parent is None or parent.type not in _MEMBERS:
        return None
    owner = parent.child_by_field_name("object")
    return None if owner == node else owner


def is_called(node: Node) -> bool:
    """Return whether a node is what a call calls."""
    parent = node.parent
    return parent is not None and parent.type in _CALLS and parent.named_child(0) == node


def is_tag(node: Node) -> bool:
    """Return whether a node is part of a name like `<Menu.Item>`, which cannot change without its closing twin."""
    parent = node.parent
    while parent and parent.type in _MEMBERS:
        parent = parent.parent
    return parent is not None and parent.type in _TAGS


def is_assigned(node: Node) -> bool:
    """Return whether a name is a target, perhaps one of several. What JavaScript declares is not."""
    parent = node.parent
    while parent and parent.type in _PATTERNS:
        node, parent = parent, parent.parent
    if parent is None:
        return False
    if parent.type in ("update_expression", "as_pattern_target"):
        return True
    return parent.type in _ASSIGNMENTS and parent.child_by_field_name("left") == node


def enclosing_class(node: Node | None) -> Node | None:
    """Return the innermost class around a node."""
    while node and node.type not in _CLASSES:
        node = node.parent
    return node


def declaring_class(node: Node) -> Node | None:
    """Return the class of which a name declares a method or a field, if it does."""
    member = node.parent
    if member is None:
        return None
    declared = member.child_by_field_name("name") or member.child_by_field_name("property")
    if node not in (declared, member.child_by_field_name("left")):
        return None
    body = member.parent
    if body and body.type in ("expression_statement", "decorated_definition"):
        body = body.parent
    owner = body.parent if body else None
    return owner if owner and owner.type in _CLASSES else None


def is_imported(declaration: Node | None, source: bytes) -> bool:
    """Return whether a name is declared by an import, or as the result of `require`."""
    while declaration and declaration.type not in _BLOCKS:
        if declaration.type in ("import_statement", "import_from_statement"):
            return True
        if declaration.type == "variable_declarator":
            value = declaration.child_by_field_name("value")
            return value is not None and source.startswith(b"require(", value.start_byte)
        declaration = declaration.parent
    return False
