"""What a name does where it stands: whether the reviewer may doubt it, and which names could take its place."""

import builtins
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from varmisuse.detect.reviewer import positions
from varmisuse.detect.reviewer.sites import Sites
from varmisuse.findings.rules import ATTRIBUTE_MISUSE, VARIABLE_MISUSE, WRONG_TARGET
from varmisuse.syntax.parse import Parsed
from varmisuse.syntax.table import Mode
from varmisuse.syntax.tree.scopes import Scope, Variable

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
        statement = positions.judged_statement(node)
        if statement is None:
            return None
        owner = positions.owner_of(node)
        if owner is not None:
            if positions.is_called(node.parent) or positions.is_tag(node.parent) or self._is_import(owner):
                return None
            return Role(ATTRIBUTE_MISUSE, node, statement, owner=self._text(owner))
        if node.start_byte not in self._occurrences:
            return None  # a key, a keyword or a label
        scope, mode = self._occurrences[node.start_byte]
        if positions.is_assigned(node):
            return None if scope.is_class else Role(WRONG_TARGET, node, statement, scope)
        if mode is not Mode.READ:
            return None
        variable = self._variable(scope, self._sites.names[site])
        is_local = variable is not None and variable.scope.parent is not None
        if positions.is_called(node) and not is_local:
            return None
        return Role(VARIABLE_MISUSE, node, statement, scope, is_local)

    def definition(self, role: Role, name: str) -> int | None:
        """Return where a name is declared or first stands, or None if it would not resolve in place of a site."""
        if role.scope is None:
            return self._attribute_definition(role, name)
        variable = self._variable(role.scope, name)
        if variable is None:
            return self._unbound_read(role.scope, name) if role.rule == WRONG_TARGET else None
        if role.rule == WRONG_TARGET and not self._can_assign(role.scope, variable):
            return None
        return self._parsed.outline.offsets[variable.node]

    def _attribute_definition(self, role: Role, name: str) -> int | None:
        """An attribute resolves if the file shows it on the same owner, or declares it in the receiver's class."""
        enclosing = positions.enclosing_class(role.node)
        for site in self._sites_by_name[name]:
            node = self._node(site)
            if node is None:
                continue
            owner = positions.owner_of(node)
            if role.owner not in _RECEIVERS:
                resolves = owner is not None
            elif owner is not None:
                resolves = self._text(owner) in _RECEIVERS
            else:
                resolves = enclosing is not None and positions.declaring_class(node) == enclosing
            if resolves:
                return node.start_byte
        return None

    def _can_assign(self, scope: Scope, variable: Variable) -> bool:
        """In Python, assigning to another function's variable would make a new local instead."""
        if variable.mode is Mode.DEFINITION:
            return False
        if self._parsed.language.family != "python":
            return True
        return variable.scope is scope or variable.name in scope.redirected

    def _unbound_read(self, scope: Scope, name: str) -> int | None:
        """In Python an assignment declares its target, so it may take a name that its scope reads and nothing binds."""
        if self._parsed.language.family != "python" or hasattr(builtins, name):
            return None
        for site in self._sites_by_name[name]:
            offset = int(self._sites.starts[site])
            if self._occurrences.get(offset) == (scope, Mode.READ):
                return offset
        return None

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
        return positions.is_imported(declaration, self._parsed.source)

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
