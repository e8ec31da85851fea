"""Where a class uses and defines its attributes."""

from typing import NamedTuple

from tree_sitter import Node

from varmisuse.findings.code.names import Code
from varmisuse.findings.code.nodes import CLASSES, FIELDS, Ancestry, field, is_attribute, kinds, up_to
from varmisuse.findings.code.roles import Role, role_of
from varmisuse.findings.code.words import Words

RECEIVERS = ("self", "cls", "this")
_PARAMETERS = kinds("required_parameter optional_parameter")


class Member(NamedTuple):
    """One attribute of one class. The lists hold the offsets of its name, in order."""

    definitions: list[int]  # in the class's body: fields, methods and class variables
    stores: list[int]  # on the receiver, as are the reads
    reads: list[int]
    strings: list[int]  # that spell it, as `__slots__` and `setattr` do


class Members:
    """Looks up the attributes of one file's classes."""

    def __init__(self, code: Code, words: Words) -> None:
        self._code = code
        self._words = words
        self._found: dict[tuple[Node, str], Member] = {}

    def own_class(self, ancestry: Ancestry) -> Node | None:
        """Return the class around an attribute's name, if the attribute is one of `self`, `cls` or `this`."""
        receiver = field(ancestry[1], "object")
        is_own = receiver is not None and receiver.child_count == 0 and self._code.text(receiver) in RECEIVERS
        around = up_to(ancestry, CLASSES)
        return around[0] if is_own and around else None

    def of(self, owner: Node, name: str) -> Member:
        """Return all that a class does with an attribute."""
        if (owner, name) not in self._found:
            member = self._found[owner, name] = Member([], [], [], [])
            is_private = name.startswith("#")
            for word_offset in self._words.find(name.removeprefix("#"), owner):
                self._add(member, owner, name, word_offset - is_private)
        return self._found[owner, name]

    def _add(self, member: Member, owner: Node, name: str, offset: int) -> None:
        ancestry = self._code.ancestry(offset)
        if ancestry[0].byte_range != (offset, offset + len(name.encode())):
            return
        if ancestry[0].type in ("string_content", "string_fragment"):
            member.strings.append(offset)
        elif is_attribute(ancestry):
            if self.own_class(ancestry) == owner:
                is_store = role_of(ancestry[1:]) is Role.STORE
                (member.stores if is_store else member.reads).append(offset)
        elif self._defines(ancestry, name) and owner in up_to(ancestry[2:], CLASSES)[:1]:
            member.definitions.append(offset)

    def _defines(self, ancestry: Ancestry, name: str) -> bool:
        leaf, parent = ancestry[:2]
        if self._code.is_python:
            occurrence = self._code.occurrence(leaf.start_byte, name)
            return occurrence is not None and occurrence.scope.is_class and self._code.role(occurrence) is not Role.READ
        if is_parameter_property(parent):
            return True
        is_member = parent.type in FIELDS or (parent.type == "method_definition" and ancestry[2].type == "class_body")
        return is_member and leaf in (field(parent, "name"), field(parent, "property"))


def is_parameter_property(node: Node) -> bool:
    """Return whether a node is a parameter that is also an attribute, as in `constructor(private width)`."""
    if node.type not in _PARAMETERS:
        return False
    return any(child.type in ("accessibility_modifier", "override_modifier", "readonly") for child in node.children)
