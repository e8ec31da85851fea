"""What the readers of both languages produce, and what follows from it for a cursor."""

from __future__ import annotations

from collections.abc import Iterator, Set
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

_DEEPEST = 100  # deeper scopes count as part of the one around them, which keeps the cost linear


class Kind(Enum):
    """What a name is declared as."""

    VARIABLE = auto()
    DEFINITION = auto()  # a function or a class
    MEMBER = auto()  # a method or a field, which is reached through a dot


class Declaration(NamedTuple):
    """The first declaration of a name in a scope."""

    kind: Kind
    offset: int


@dataclass(eq=False, slots=True)
class Scope:
    """The names declared and read directly in one stretch of code."""

    parent: Scope | None = None
    is_function: bool = False
    depth: int = 0
    declarations: dict[str, Declaration] = field(default_factory=dict)
    reads: set[str] = field(default_factory=set)
    children: list[Scope] = field(default_factory=list)

    def child(self, *, is_function: bool = False) -> Scope:
        """Open a scope within this one."""
        if self.depth >= _DEEPEST:
            return self
        scope = Scope(self, is_function, self.depth + 1)
        self.children.append(scope)
        return scope

    def declare(self, name: str, offset: int, kind: Kind = Kind.VARIABLE) -> None:
        """Record a declaration, unless the name has one here."""
        if name not in self.declarations:
            self.declarations[name] = Declaration(kind, offset)

    def outwards(self) -> Iterator[Scope]:
        """Yield this scope and those around it."""
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent

    def variables(self) -> set[str]:
        """Return the names declared here that need no dot."""
        return {name for name, declaration in self.declarations.items() if declaration.kind is not Kind.MEMBER}


class Surroundings(NamedTuple):
    """What the file's declarations say about the names that could stand at a cursor."""

    out_of_scope: Set[str] = frozenset()  # declared only where the cursor cannot see them
    defined_later: Set[str] = frozenset()  # after the cursor, and usable at it


def surroundings_of(here: Scope, offset: int, builtins: Set[str]) -> Surroundings:
    """Return the surroundings of a name that follows no dot. `here` is its scope."""
    chain = list(here.outwards())
    declared: set[str] = set()
    global_names = _unresolved(chain[-1], declared)

    visible = set(here.declarations)  # the body of a Python class sees its own members
    later = set()
    runs_later = False  # whether a function lies between the cursor and the scope
    for scope in chain:
        for name, declaration in scope.declarations.items():
            if declaration.kind is Kind.MEMBER:
                continue
            visible.add(name)
            if declaration.offset > offset and (runs_later or declaration.kind is Kind.DEFINITION):
                later.add(name)
        runs_later = runs_later or scope.is_function
    return Surroundings(declared - visible - global_names - builtins, later)


def members_defined_later(here: Scope, offset: int) -> set[str]:
    """Return the members that the classes around a cursor declare after it."""
    names = set()
    for scope in here.outwards():
        for name, declaration in scope.declarations.items():
            if declaration.kind is Kind.MEMBER and declaration.offset > offset:
                names.add(name)
    return names


def _unresolved(scope: Scope, declared: set[str]) -> set[str]:
    """Return the names that a scope reads from outside itself. Add what it declares, at any depth, to `declared`."""
    reads = set(scope.reads)
    for child in scope.children:
        reads |= _unresolved(child, declared)
    if scope.declarations:
        declared.update(scope.declarations)
        reads -= scope.variables()
    return reads
