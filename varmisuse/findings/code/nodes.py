"""Small helpers for tree-sitter's nodes. Python's and JavaScript's kinds of node share each table."""

from tree_sitter import Node

# A node, then its parent, and so on up to the root. `Node.parent` searches from the root at every step.
Ancestry = list[Node]

DEEPEST = 200  # levels of syntax. No question is answered below them, which bounds both cost and recursion.


class TooDeep(Exception):
    """A name lies more than `DEEPEST` levels down."""


def kinds(names: str) -> frozenset[str]:
    """Return the kinds of node in a string that separates them with white space."""
    return frozenset(names.split())


FUNCTIONS = kinds(
    """function_definition lambda function_declaration generator_function_declaration function_expression
    generator_function arrow_function method_definition"""
)
HOISTED = kinds("function_declaration generator_function_declaration")  # callable from the start of their block
CLASSES = kinds("class_definition class_declaration abstract_class_declaration class")
FIELDS = kinds("field_definition public_field_definition")
BLOCKS = kinds("module block program statement_block switch_case switch_default")
LOOPS = kinds("for_statement for_in_statement while_statement do_statement")
COMPREHENSIONS = kinds("list_comprehension set_comprehension dictionary_comprehension generator_expression")
CALLS = kinds("call call_expression new_expression")
ARGUMENTS = kinds("argument_list arguments")
MEMBERS = kinds("attribute member_expression")
SUBSCRIPTS = kinds("subscript subscript_expression")
ASSIGNMENTS = kinds("assignment assignment_expression")
GIVERS = ASSIGNMENTS | {"variable_declarator"}
# These leave the value of the expression in them as it is.
WRAPPERS = kinds("parenthesized_expression non_null_expression as_expression satisfies_expression type_assertion")
_NEVER_VARIABLES = kinds(
    """comment string_content string_fragment jsx_text regex_pattern property_identifier private_property_identifier
    statement_identifier"""
)


def field(node: Node, name: str) -> Node | None:
    """Return the child in a field of the grammar."""
    return node.child_by_field_name(name)


def fields(node: Node, *names: str) -> list[Node]:
    """Return the child in each of some fields that has one."""
    return [child for child in map(node.child_by_field_name, names) if child]


def alternatives(node: Node) -> list[Node]:
    """Return a statement's `elif` and `else` clauses."""
    return node.children_by_field_name("alternative")


def parts(node: Node) -> list[Node]:
    """Return the children that are neither punctuation, keywords nor comments."""
    return [child for child in node.named_children if not child.is_extra]


def value_of(assignment: Node) -> Node | None:
    """Return the right-hand side of an assignment or a declarator."""
    return field(assignment, "right") or field(assignment, "value")


def operator_of(node: Node) -> str:
    """Return a node's operator, or nothing. A chain of comparisons has all of its operators, with spaces between."""
    is_chain = node.type == "comparison_operator"
    operators = node.children_by_field_name("operators") if is_chain else fields(node, "operator")
    return " ".join(operator.type for operator in operators)


def holds(node: Node | None, offset: int) -> bool:
    """Return whether an offset lies in a node."""
    return node is not None and node.start_byte <= offset < node.end_byte


def has_keyword(node: Node, keyword: str) -> bool:
    """Return whether a keyword, such as `static`, is one of a node's own tokens."""
    return any(child.type == keyword and not child.is_named for child in node.children)


def without_parentheses(node: Node) -> Node:
    """Return the expression inside any parentheses."""
    while node.type == "parenthesized_expression" and len(parts(node)) == 1:
        node = parts(node)[0]
    return node


def up_to(ancestry: Ancestry, wanted: frozenset[str]) -> Ancestry:
    """Return the ancestry of the nearest node of some kinds. It is empty if there is none."""
    for index, node in enumerate(ancestry):
        if node.type in wanted:
            return ancestry[index:]
    return []


def past_wrappers(ancestry: Ancestry) -> Ancestry:
    """Return the ancestry of the widest expression that has the first node's value."""
    index = 0
    while ancestry[index + 1].type in WRAPPERS:
        index += 1
    return ancestry[index:]


def is_attribute(ancestry: Ancestry) -> bool:
    """Return whether a name stands after a dot."""
    name, parent = ancestry[:2]
    return parent.type in MEMBERS and name != field(parent, "object")


def may_be_variable(ancestry: Ancestry) -> bool:
    """Return whether a word is in code, and is not the name of an attribute, a key or a keyword argument."""
    if len(ancestry) < 2:  # text that the parser was not shown
        return True
    word, parent = ancestry[:2]
    is_keyword = parent.type == "keyword_argument" and word == field(parent, "name")
    return word.type not in _NEVER_VARIABLES and not is_keyword and not is_attribute(ancestry)


def defers(parent: Node, child: Node) -> bool:
    """Return whether a child runs when its parent is called or instantiated, and not where it stands."""
    kind = parent.type
    if kind in ("function_definition", "lambda"):
        return child == field(parent, "body")
    if kind in FUNCTIONS:
        return child != field(parent, "name") and child.type != "decorator"
    return kind in FIELDS and child == field(parent, "value") and not has_keyword(parent, "static")


def frame_of(ancestry: Ancestry) -> Ancestry:
    """Return the ancestry of the function that runs the first node, or of the root."""
    for index in range(1, len(ancestry)):
        if defers(ancestry[index], ancestry[index - 1]):
            return ancestry[index:]
    return ancestry[-1:]
