"""A finding, as those who look for facts about it see it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from varmisuse.findings.code.names import Code, Occurrence, Span
from varmisuse.findings.code.nodes import Ancestry, is_attribute
from varmisuse.findings.code.roles import Role, role_of
from varmisuse.findings.reasons.usage import Usage
from varmisuse.syntax.tree.scopes import Variable

_LONGEST_QUOTE = 50  # characters


class Fact(NamedTuple):
    """A sentence that a reader can check, and the byte ranges of the places that show it to be true."""

    text: str
    spans: tuple[Span, ...]


@dataclass(frozen=True)
class Slip:
    """`found` stands at `offset`, where `suggested` may be meant. In a swap, `suggested` stands at `second_offset`."""

    code: Code
    usage: Usage
    line: Callable[[int], str]  # names the line of an offset, as in "line 7"
    offset: int
    found: str
    suggested: str
    second_offset: int | None = None

    @property
    def is_name(self) -> bool:
        """Return whether the tree has the found name there, as a variable or an attribute."""
        ancestry = self.code.ancestry(self.offset)
        is_there = len(ancestry) > 1 and ancestry[0].byte_range == span_of(self.offset, self.found)
        return is_there and (self.is_attribute or self.place is not None)

    @cached_property
    def is_attribute(self) -> bool:
        """Return whether the name stands after a dot."""
        return is_attribute(self.code.ancestry(self.offset))

    @cached_property
    def ancestry(self) -> Ancestry:
        """Return the ancestry of the variable, or of the attribute together with its object."""
        return self.code.ancestry(self.offset)[self.is_attribute :]

    @cached_property
    def role(self) -> Role:
        """Return what the name does."""
        return self.code.role(self.place) if self.place else role_of(self.ancestry)

    @cached_property
    def place(self) -> Occurrence | None:
        """Return the occurrence, if the name is a variable's."""
        return self.code.occurrence(self.offset, self.found)

    @cached_property
    def found_variable(self) -> Variable | None:
        """Return the variable that stands there."""
        return self.code.resolve(self.place.scope, self.found) if self.place else None

    @cached_property
    def suggested_variable(self) -> Variable | None:
        """Return the variable that may be meant."""
        return self.code.resolve(self.place.scope, self.suggested) if self.place else None

    @cached_property
    def receiver(self) -> str:
        """Return what stands before an attribute's name, such as `self.`. A variable has nothing."""
        return self.code.source[self.ancestry[0].start_byte : self.offset].decode(errors="replace")

    def spelled(self, name: str) -> str:
        """Return a name for a sentence, with its receiver if that is short."""
        return quoted(self.receiver + name) or f"`{name}`"

    def quote(self, node: Node) -> str | None:
        """Return a node's source for a sentence, if it is short enough."""
        return quoted(self.code.text(node)) if node.end_byte - node.start_byte <= 4 * _LONGEST_QUOTE else None

    def line_of(self, offset: int) -> str:
        """Return "this line" for the finding's own, or else the line's name."""
        is_own = self.code.parsed.line_at(offset) == self.code.parsed.line_at(self.offset)
        return "this line" if is_own else self.line(offset)


def quoted(text: str) -> str | None:
    """Return code in backticks, unless it is long, takes several lines or holds what a sentence should not."""
    is_fit = len(text) <= _LONGEST_QUOTE and text.isprintable() and "`" not in text
    return f"`{text}`" if is_fit else None


def span_of(offset: int, name: str) -> Span:
    """Return the byte range of a name."""
    return offset, offset + len(name.encode())
