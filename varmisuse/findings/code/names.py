"""A file's names: where each occurs, and which variable it means there. Everything is worked out on demand."""

import builtins
import re
from bisect import bisect_left
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tree_sitter import Node

from varmisuse.findings.code.nodes import DEEPEST, FUNCTIONS, Ancestry, TooDeep, frame_of, up_to
from varmisuse.findings.code.roles import Role, role_of
from varmisuse.syntax.parse import Parsed
from varmisuse.syntax.table import Mode
from varmisuse.syntax.tree.scopes import Scope, Variable

Span = tuple[int, int]  # of bytes, without its end
BUILTINS = frozenset(dir(builtins)) - {"_"} | {"__file__"}  # Python's
MOST_SEARCHES = 32  # for a few names, searching is cheaper than an index; for many, it would be quadratic
WORD = re.compile(rb"[\w$\x80-\xff]+")


class Occurrence(NamedTuple):
    """A variable's name at one place."""

    offset: int
    scope: Scope
    mode: Mode


class _Namesakes(NamedTuple):
    """The occurrences of one spelling."""

    by_offset: dict[int, Occurrence]
    by_variable: dict[Variable | None, list[Occurrence]]  # in source order; None where it resolves to nothing


class Code:
    """The whole of a file, or one function that was parsed alone."""

    def __init__(self, parsed: Parsed, *, is_whole: bool = True) -> None:
        self.parsed = parsed
        self.source = parsed.source
        self.root = parsed.reading.tree.root_node
        self.is_python = parsed.language.family == "python"
        self.is_complete = is_whole and parsed.error is None  # whether the outline has all of the file's names
        self._namesakes: dict[str, _Namesakes] = {}
        self._ancestries: dict[int, Ancestry] = {}
        self._roles: dict[int, Role] = {}

    @cached_property
    def has_star_import(self) -> bool:
        """Return whether Python's `import *` may define any name."""
        return self.is_python and re.search(rb"import\s*\*", self.source) is not None

    def text(self, node: Node | None) -> str:
        """Return a node's source."""
        return self.source[node.start_byte : node.end_byte].decode(errors="replace") if node else ""

    def name_at(self, offset: int) -> str:
        """Return the name that starts at an offset."""
        return self.text(self.ancestry(offset)[0])

    def ancestry(self, offset: int) -> Ancestry:
        """Return the ancestry of the smallest node at an offset."""
        if offset not in self._ancestries:
            leaf = self.root.named_descendant_for_byte_range(offset, offset + 1)
            self._ancestries[offset] = self.ancestry_of(leaf or self.root)
        return self._ancestries[offset]

    def ancestry_of(self, node: Node) -> Ancestry:
        """Return a node's ancestry, or raise `TooDeep`."""
        descent = [self.root]
        while descent[-1] != node:
            child = descent[-1].child_with_descendant(node)
            if child is None or len(descent) > DEEPEST:
                raise TooDeep
            descent.append(child)
        return descent[::-1]

    def occurrence(self, offset: int, name: str) -> Occurrence | None:
        """Return the occurrence that starts at an offset, unless the name is no variable's there."""
        return self._spelled(name).by_offset.get(offset)

    def resolve(self, scope: Scope, name: str) -> Variable | None:
        """Return the variable that a name means in a scope."""
        number = self.parsed.outline.strings.get(name)
        return None if number is None else scope.resolve(number)

    def uses(self, name: str, variable: Variable | None) -> list[Occurrence]:
        """Return a variable's occurrences in source order, or with None those of a name that resolves to nothing."""
        return self._spelled(name).by_variable.get(variable, [])

    def first_use(self, name: str, variable: Variable | None, node: Node) -> int | None:
        """Return the offset of a variable's first occurrence in a node."""
        uses = self.uses(name, variable)
        index = bisect_left(uses, node.start_byte, key=lambda use: use.offset)
        return uses[index].offset if index < len(uses) and uses[index].offset < node.end_byte else None

    def variables(self, name: str) -> list[Variable]:
        """Return all of the file's variables that have a name."""
        return [variable for variable in self._spelled(name).by_variable if variable]

    def declaration(self, variable: Variable) -> int:
        """Return the offset of a variable's first declaration."""
        return self.parsed.outline.offsets[variable.node]

    def home(self, variable: Variable) -> Node:
        """Return the function or module whose code declares a variable."""
        declaration = self.ancestry(self.declaration(variable))
        if variable.mode is Mode.PARAMETER:
            return (up_to(declaration, FUNCTIONS) or [self.root])[0]
        return frame_of(declaration)[0]

    def role(self, occurrence: Occurrence) -> Role:
        """Return what an occurrence does."""
        is_binding = occurrence.mode is not Mode.READ
        if self.is_python and not is_binding:
            return Role.READ
        if occurrence.offset not in self._roles:
            self._roles[occurrence.offset] = role_of(self.ancestry(occurrence.offset), is_binding=is_binding)
        return self._roles[occurrence.offset]

    def _spelled(self, name: str) -> _Namesakes:
        if name not in self._namesakes:
            outline = self.parsed.outline
            number = outline.strings.get(name, -1)
            namesakes = self._namesakes[name] = _Namesakes({}, {})
            for node in sorted(self._nodes_named(number), key=outline.offsets.__getitem__):
                scope, mode = outline.occurrences[node]
                if mode:
                    occurrence = Occurrence(outline.offsets[node], scope, mode)
                    namesakes.by_offset[occurrence.offset] = occurrence
                    namesakes.by_variable.setdefault(scope.resolve(number), []).append(occurrence)
        return self._namesakes[name]

    def _nodes_named(self, number: int) -> list[int]:
        """Return the outline's nodes that are occurrences of a name."""
        if len(self._namesakes) > MOST_SEARCHES:
            return self._nodes.get(number, [])
        occurrences = self.parsed.outline.occurrences
        return [node for node in np.flatnonzero(self._names == number).tolist() if node in occurrences]

    @cached_property
    def _names(self) -> NDArray[np.int32]:
        """[node]: the number of its name."""
        names = self.parsed.outline.names
        return np.fromiter(names, np.int32, len(names))

    @cached_property
    def _nodes(self) -> dict[int, list[int]]:
        """The outline's nodes, by the number of their name."""
        nodes = defaultdict(list)
        names = self.parsed.outline.names
        for node in self.parsed.outline.occurrences:
            nodes[names[node]].append(node)
        return nodes
