"""Lexical scopes. Names are indices into the file's table of strings."""

from __future__ import annotations

from dataclasses import dataclass

from varmisuse.errors import VarmisuseError
from varmisuse.syntax.table import Mode, Opens

DEEPEST_SCOPE = 500  # resolving a name costs the depth of its scope
# Looking up a member of an enum is slow.
_ASSIGN, _HOISTED, _GLOBAL, _NONLOCAL = Mode.ASSIGN, Mode.HOISTED, Mode.GLOBAL, Mode.NONLOCAL
_CLASS, _BLOCK = Opens.CLASS, Opens.BLOCK


@dataclass(eq=False, slots=True)
class Variable:
    """One binding of a name."""

    name: int
    mode: Mode
    scope: Scope
    node: int  # its first declaration


class Scope:
    """The names declared in one stretch of code."""

    __slots__ = ("declared", "depth", "function", "is_class", "module", "names", "opens", "parent", "redirected")

    def __init__(self, opens: Opens, parent: Scope | None = None) -> None:
        self.opens = opens
        self.parent = parent
        self.depth: int = parent.depth + 1 if parent else 0
        if self.depth > DEEPEST_SCOPE:
            raise VarmisuseError(f"its functions and blocks are nested past the limit of {DEEPEST_SCOPE}")
        self.is_class = opens is _CLASS
        self.module: Scope = parent.module if parent else self
        self.function: Scope = parent.function if parent and opens is _BLOCK else self
        self.names: dict[int, Variable] = {}
        self.declared: list[Variable] = []  # in source order
        self.redirected: dict[int, Mode] = {}  # by `global` and `nonlocal`

    def bind(self, name: int, mode: Mode, node: int) -> None:
        """Record an occurrence of `name` that is not a read."""
        if mode is _ASSIGN:
            return
        if mode is _GLOBAL or mode is _NONLOCAL:
            self.redirected[name] = mode
            return
        scope = self.function if mode is _HOISTED else self
        is_declared_elsewhere = name in scope.redirected and scope.parent is not None
        if name not in scope.names and not is_declared_elsewhere:
            variable = Variable(name, mode, scope, node)
            scope.names[name] = variable
            scope.declared.append(variable)

    def resolve(self, name: int) -> Variable | None:
        """Return the variable that `name` means here, or None for a name that the file does not declare."""
        scope: Scope | None = self
        while scope:
            if scope is self or not scope.is_class:
                if name in scope.names:
                    return scope.names[name]
                if scope.redirected and scope.redirected.get(name) is _GLOBAL:
                    return scope.module.names.get(name)
            scope = scope.parent
        return None

    def effective(self) -> Scope:
        """Return the nearest scope that resolves every name as this one does."""
        scope = self
        while scope.opens is _BLOCK and not scope.names and scope.parent and not scope.parent.is_class:
            scope = scope.parent
        return scope
