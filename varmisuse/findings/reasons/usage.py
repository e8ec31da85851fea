"""Every place that may read a name. Saying that a name is not read rests on this, so any doubt counts as a read."""

import re
from bisect import bisect_left
from collections.abc import Set
from functools import cached_property

from tree_sitter import Node

from varmisuse.findings.code.members import Members, is_parameter_property
from varmisuse.findings.code.names import Code
from varmisuse.findings.code.nodes import FIELDS, Ancestry, field, frame_of, is_attribute, kinds, may_be_variable, up_to
from varmisuse.findings.code.roles import Role, role_of, whole_target
from varmisuse.findings.code.words import Words
from varmisuse.syntax.table import Mode
from varmisuse.syntax.tree.scopes import Variable

# These can read any variable without naming it.
_PYTHON_REFLECTION = re.compile(
    rb"\b(?:locals|globals|eval|exec|f_locals|f_globals|_getframe|currentframe|get_ipython)\b|\bvars\(\s*\)"
)
_JAVASCRIPT_REFLECTION = re.compile(rb"\beval\b")
_ATTRIBUTE_REFLECTION = re.compile(rb"__dict__|\b(?:vars|asdict|astuple|getattr)\(|\bthis\[|\.\.\.this\b(?!\.)")
_STRINGS = kinds("string_content string_fragment")
_JSX_FACTORIES = ("React", "h", "jsx", "Fragment")  # a tag reads them
_MOST_MENTIONS = 200  # of an attribute; one that is mentioned more often is taken to be read


class Usage:
    """Finds the reads of one file's variables and attributes."""

    def __init__(self, code: Code, used_outside: Set[str]) -> None:
        self._code = code
        self.used_outside = used_outside
        self.words = Words(code)
        self.members = Members(code, self.words)
        self._reads: dict[Variable, list[int] | None] = {}
        self._stores: dict[Variable, list[int]] = {}
        self._strays: dict[tuple[str, Node], list[int]] = {}
        self._reflects: dict[Node, bool] = {}
        self._captured: dict[Variable, bool] = {}

    def reads(self, name: str, variable: Variable) -> list[int] | None:
        """Return the offsets that may read a variable, in order, or None if it may be read without being named."""
        if variable not in self._reads:
            self._reads[variable] = None if self._is_read_unseen(name, variable) else self._named_reads(name, variable)
        return self._reads[variable]

    def reads_in(self, name: str, variable: Variable, start: int, stop: int) -> int | None:
        """Return how many places between two offsets may read a variable, or None if that cannot be known."""
        reads = self.reads(name, variable)
        return None if reads is None else bisect_left(reads, stop) - bisect_left(reads, start)

    def stores(self, name: str, variable: Variable) -> list[int]:
        """Return the offsets that give a variable a value or change it, in order."""
        if variable not in self._stores:
            uses = self._code.uses(name, variable)
            changes = (Role.STORE, Role.UPDATE, Role.DELETE)
            self._stores[variable] = [use.offset for use in uses if self._code.role(use) in changes]
        return self._stores[variable]

    def is_captured(self, name: str, variable: Variable) -> bool:
        """Return whether code that may run at any time mentions a variable: another function, or a generator."""
        if variable not in self._captured:
            code, home = self._code, self._code.home(variable)
            uses = (use for use in code.uses(name, variable) if use.mode is not Mode.PARAMETER)
            offsets = [use.offset for use in uses] + self._stray_mentions(name, home)
            self._captured[variable] = any(_runs_later(code.ancestry(offset), home) for offset in offsets)
        return self._captured[variable]

    def unread_attribute(self, name: str) -> int | None:
        """Return where the file first sets an attribute, if nothing in the file reads one of that name."""
        code = self._code
        if not code.is_complete or name in self.used_outside or name.startswith("#"):
            return None
        stores = []
        mentions = self.words.find(name, code.root)
        for offset in mentions[:_MOST_MENTIONS]:
            ancestry = code.ancestry(offset)
            is_field = ancestry[1].type in FIELDS and ancestry[0].type == "property_identifier"
            if is_field or (is_attribute(ancestry) and role_of(ancestry[1:]) is Role.STORE):
                stores.append(offset)
            elif ancestry[0].type != "comment" and not self._is_plain_variable(offset, name):
                return None
        if not stores or len(mentions) > _MOST_MENTIONS or self._has_attribute_reflection:
            return None
        return stores[0]

    @cached_property
    def _has_attribute_reflection(self) -> bool:
        return bool(_ATTRIBUTE_REFLECTION.search(self._code.source))

    def _is_plain_variable(self, offset: int, name: str) -> bool:
        """Return whether a name is a variable's, and not also an attribute's as in `{name} = this`."""
        occurrence = self._code.occurrence(offset, name)
        if occurrence is None or (occurrence.scope.is_class and occurrence.mode is Mode.READ):
            return False
        return offset not in self._code.parsed.shorthands

    def _named_reads(self, name: str, variable: Variable) -> list[int]:
        code = self._code
        reads = [use.offset for use in code.uses(name, variable) if code.role(use) not in (Role.STORE, Role.DECLARE)]
        return sorted(reads + self._stray_mentions(name, code.home(variable)))

    def _stray_mentions(self, name: str, home: Node) -> list[int]:
        """Return the mentions that the outline does not take for variables, but that may be: types, tags, exports."""
        if (name, home) not in self._strays:
            offsets = self.words.find(name, home)
            self._strays[name, home] = [offset for offset in offsets if self._may_be_stray(offset, name, home)]
        return self._strays[name, home]

    def _may_be_stray(self, offset: int, name: str, home: Node) -> bool:
        code = self._code
        occurrence = code.occurrence(offset, name)
        if occurrence:
            variable = code.resolve(occurrence.scope, name)
            # A class's body reads the outer name until it has its own.
            return variable is not None and variable.scope.is_class and code.role(occurrence) is not Role.STORE
        ancestry = code.ancestry(offset)
        leaf = ancestry[0]
        if leaf.type in _STRINGS:
            # `__all__`, an annotation in quotes, or a small language such as that of pandas' `query("@limit")`
            is_in_type = bool(up_to(ancestry, kinds("type")))
            return code.is_python and (home == code.root or is_in_type or code.source[offset - 1 : offset] == b"@")
        return may_be_variable(ancestry)

    def _is_read_unseen(self, name: str, variable: Variable) -> bool:
        code = self._code
        home = code.home(variable)
        declaration = code.ancestry(code.declaration(variable))
        if variable.scope.is_class or home.has_error:
            return True
        if home == code.root and (not code.is_complete or name in self.used_outside):
            return True
        if home not in self._reflects:
            pattern = _PYTHON_REFLECTION if code.is_python else _JAVASCRIPT_REFLECTION
            self._reflects[home] = bool(pattern.search(code.source, home.start_byte, home.end_byte))
        if self._reflects[home]:
            return True
        if code.is_python:
            return variable.mode is Mode.PARAMETER and self._is_read_by_super(declaration, home)
        if variable.mode is Mode.PARAMETER:
            return is_parameter_property(declaration[1]) or bool(self.words.find("arguments", home))
        statements = whole_target(declaration)[1:4]
        is_exported = any(node.type == "export_statement" for node in statements) and not variable.scope.parent
        is_in_namespace = home == code.root and variable.scope.function.parent is not None
        return is_exported or is_in_namespace or name in _JSX_FACTORIES or declaration[2].type == "using_declaration"

    def _is_read_by_super(self, declaration: Ancestry, home: Node) -> bool:
        parameters = field(home, "parameters")
        is_first = parameters is not None and parameters.named_child(0) in declaration
        return is_first and bool(self.words.find("super", home))


def _runs_later(ancestry: Ancestry, home: Node) -> bool:
    inside = ancestry[: ancestry.index(home)]
    return frame_of(ancestry)[0] != home or any(node.type == "generator_expression" for node in inside)
