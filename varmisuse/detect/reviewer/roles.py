"""What a name does where it stands: whether the reviewer may doubt it, and which names could take its place."""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from varmisuse.detect.reviewer.sites import Sites
from varmisuse.findings.rules import ATTRIBUTE_MISUSE, VARIABLE_MISUSE, WRONG_TARGET
from varmisuse.syntax.parse import Parsed
from varmisuse.syntax.table import Mode
from varmisuse.syntax.tree.scopes import Scope, Variable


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
_ASSIGNMENTS = _kinds("assignment augmented_assignment assignment_expression augmented_assignment_expression")
_CLASSES = _kinds("class_definition class_declaration abstract_class_declaration class")
_RECEIVERS = frozenset({b"self", b"cls", b"this"})


class Role(NamedTuple):
    """A site that may be judged."""

    rule: str  # that it would break
    node: Node
    statement: int  # where the innermost statement around it starts
    scope: Scope | None = None  # of a variable
    is_local: bool = False  # whether it is the read of a function's variable
    owner: bytes = b""  # of an attribute: the text before the dot


class Roles:
    """Answers questions about one file's sites."""

    def __init__(self, parsed: Parsed, sites: Sites) -> None:
        self._parsed = parsed
        self._sites = sites

    def role(self, site: int) -> Role | None:
        """Return what a site does, or None if it is not to be judged."""
        node = self._node(site)
        if node is None or node.parent is None or self._is_left_out(node.start_byte):
            return None
        statement = _judged_statement(node)
        if statement is None:
            return None
        owner = _owner(node)
        if owner is not None:
            if _is_called(node.parent) or _is_tag(node.parent) or self._is_import(owner):
                return None
            return Role(ATTRIBUTE_MISUSE, node, statement, owner=self._text(owner))
        if node.start_byte not in self._occurrences:
            return None  # a key, a keyword or a label
        scope, mode = self._occurrences[node.start_byte]
        if _is_assigned(node):
            return None if scope.is_class else Role(WRONG_TARGET, node, statement, scope)
        if mode is not Mode.READ:
            return None
        variable = self._variable(scope, self._sites.names[site])
        is_local = variable is not None and variable.scope.parent is not None
        if _is_called(node) and not is_local:
            return None
        return Role(VARIABLE_MISUSE, node, statement, scope, is_local)

    def definition(self, role: Role, name: str) -> int | None:
        """Return where a name is declared or first stands, or None if it would not resolve in place of a site."""
        if role.scope is None:
            return self._attribute_definition(role, name)
        variable = self._variable(role.scope, name)
        if variable is None:
            return None
        if role.rule == WRONG_TARGET and not self._can_assign(role.scope, variable):
            return None
        return self._parsed.outline.offsets[variable.node]

    def _attribute_definition(self, role: Role, name: str) -> int | None:
        """An attribute resolves if the file shows it on the same owner, or declares it in the receiver's class."""
        enclosing = _enclosing_class(role.node)
        for site in self._sites_by_name[name]:
            node = self._node(site)
            if node is None:
                continue
            owner = _owner(node)
            if role.owner not in _RECEIVERS:
                resolves = owner is not None
            elif owner is not None:
                resolves = self._text(owner) in _RECEIVERS
            else:
                resolves = enclosing is not None and _declaring_class(node) == enclosing
            if resolves:
                return node.start_byte
        return None

    def _can_assign(self, scope: Scope, variable: Variable) -> bool:
        """In Python, assigning to another function's variable would make a new local instead."""
        if variable.mode is Mode.DEFINITION:
            return False
        if self._parsed.language.family != "python":
            return True
        return variable.scope is scope.function or variable.name in scope.function.redirected

    def _is_import(self, node: Node) -> bool:
        """Return whether a node names something imported. The reviewer takes a library's members for one another."""
        if node.type != "identifier" or node.start_byte not in self._occurrences:
            return False
        scope, _ = self._occurrences[node.start_byte]
        variable = self._variable(scope, self._text(node).decode(errors="replace"))
        if variable is None:
            return False
        offset = self._parsed.outline.offsets[variable.node]
        declaration = self._parsed.reading.tree.root_node.descendant_for_byte_range(offset, offset + 1)
        while declaration and declaration.type not in _BLOCKS:
            if declaration.type in ("import_statement", "import_from_statement"):
                return True
            if declaration.type == "variable_declarator":
                value = declaration.child_by_field_name("value")
                return value is not None and self._parsed.source.startswith(b"require(", value.start_byte)
            declaration = declaration.parent
        return False

    def _is_left_out(self, offset: int) -> bool:
        """Return whether the innermost function around an offset, or else the module, has a syntax error."""
        outline = self._parsed.outline
        if not outline.broken:
            return False
        around = [node for node, (start, stop) in outline.spans.items() if start <= offset < stop]
        return max(around, default=0) in outline.broken

    def _variable(self, scope: Scope, name: str) -> Variable | None:
        number = self._parsed.outline.strings.get(name)
        return None if number is None else scope.resolve(number)

    def _node(self, site: int) -> Node | None:
        start, stop = int(self._sites.starts[site]), int(self._sites.stops[site])
        node = self._parsed.reading.tree.root_node.descendant_for_byte_range(start, stop)
        return node if node and node.byte_range == (start, stop) else None

    def _text(self, node: Node) -> bytes:
        return self._parsed.source[node.start_byte : node.end_byte]

    @cached_property
    def _occurrences(self) -> dict[int, tuple[Scope, Mode]]:
        """Each occurrence of a variable, by its offset."""
        outline = self._parsed.outline
        return {outline.offsets[node]: (scope, mode) for node, (scope, mode) in outline.occurrences.items() if mode}

    @cached_property
    def _sites_by_name(self) -> dict[str, list[int]]:
        by_name = defaultdict(list)
        for site, name in enumerate(self._sites.names):
            by_name[name].append(site)
        return by_name


def _judged_statement(node: Node) -> int | None:
    """Return where the innermost statement around a node starts, or None if the node is in an unjudged part of it."""
    parent = node.parent
    while parent and parent.type not in _BLOCKS:
        if parent.type in _UNJUDGED:
            return None
        node, parent = parent, parent.parent
    return node.start_byte


def _owner(node: Node) -> Node | None:
    """Return what stands before the dot, if a name is an attribute."""
    parent = node.parent
    if parent is None or parent.type not in _MEMBERS:
        return None
    owner = parent.child_by_field_name("object")
    return None if owner == node else owner


def _is_called(node: Node) -> bool:
    parent = node.parent
    return parent is not None and parent.type in _CALLS and parent.named_child(0) == node


def _is_tag(node: Node) -> bool:
    """Return whether a node is part of a name like `<Menu.Item>`, which cannot change without its closing twin."""
    parent = node.parent
    while parent and parent.type in _MEMBERS:
        parent = parent.parent
    return parent is not None and parent.type in _TAGS


def _is_assigned(node: Node) -> bool:
    """Return whether a name is the target of an assignment, perhaps one of several. A declaration is not."""
    parent = node.parent
    while parent and parent.type in _PATTERNS:
        node, parent = parent, parent.parent
    if parent is None:
        return False
    return parent.type == "update_expression" or (parent.type in _ASSIGNMENTS and parent.named_child(0) == node)


def _enclosing_class(node: Node | None) -> Node | None:
    while node and node.type not in _CLASSES:
        node = node.parent
    return node


def _declaring_class(node: Node) -> Node | None:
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
