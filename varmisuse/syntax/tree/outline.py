"""What the walk makes of a file."""

from dataclasses import dataclass, field

from varmisuse.syntax.table import Mode
from varmisuse.syntax.tree.scopes import Scope


class Strings(dict[str, int]):
    """Numbers each string on first sight. The empty string is 0."""

    def __init__(self) -> None:
        super().__init__({"": 0})
        self.texts = [""]  # by number

    def __missing__(self, text: str) -> int:
        index = len(self)
        self[text] = index
        self.texts.append(text)
        return index


@dataclass
class Outline:
    """A whole file, flattened."""

    strings: Strings

    # By node, in depth-first order. Types, roles and names are indices into `strings`.
    types: list[int] = field(default_factory=list)
    roles: list[int] = field(default_factory=list)  # in the parent
    names: list[int] = field(default_factory=list)
    parents: list[int] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)  # one past the last descendant
    depths: list[int] = field(default_factory=list)
    statements: list[int] = field(default_factory=list)  # the statement that it is part of
    offsets: list[int] = field(default_factory=list)  # in bytes

    # Every name that could be a variable, with its scope. Attributes, keys and strings have no mode.
    occurrences: dict[int, tuple[Scope, Mode | None]] = field(default_factory=dict)
    label_offsets: dict[int, int] = field(default_factory=dict)  # where the label stands that gave a node its name
    functions: dict[int, Scope] = field(default_factory=dict)
    spans: dict[int, tuple[int, int]] = field(default_factory=dict)  # of functions, in bytes
    broken: set[int] = field(default_factory=set)  # functions, and the root, that hold a syntax error
    classes: set[int] = field(default_factory=set)
    calls: list[int] = field(default_factory=list)
    shorthands: set[int] = field(default_factory=set)  # offsets
    used_outside: set[int] = field(default_factory=set)  # names that code elsewhere uses
