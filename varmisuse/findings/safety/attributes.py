"""The edits to attributes that could make working code crash. Only a class's own attributes can be followed."""

import re
from collections.abc import Mapping

from tree_sitter import Node

from varmisuse.findings.code.members import Member, Members
from varmisuse.findings.code.names import Code
from varmisuse.findings.code.nodes import CLASSES, Ancestry, field, frame_of, has_keyword, holds, parts, up_to
from varmisuse.findings.code.roles import Role, needs_an_object, role_of
from varmisuse.findings.code.words import Words
from varmisuse.findings.safety.checker import MOST_READS
from varmisuse.findings.safety.flow import Flow
from varmisuse.findings.safety.python import is_mangled


class AttributeChecker:
    """Judges edits to the attributes in one file."""

    def __init__(self, code: Code, words: Words, planned: Mapping[int, str]) -> None:
        self._code = code
        self._words = words
        self._planned = planned
        self._members = Members(code, words)

    def objection(self, ancestry: Ancestry, old: str, new: str) -> str | None:
        """Return why one attribute cannot take another's place."""
        role = role_of(ancestry[1:])
        if role is Role.DELETE:
            return f"`{new}` would be deleted"
        objection = self.against_using(ancestry, new)
        if not objection and role is Role.STORE:
            return self._against_removing(ancestry, old)
        return objection

    def against_using(self, ancestry: Ancestry, name: str) -> str | None:
        """Return why an attribute cannot be read or assigned at a place."""
        if not self._is_visible(ancestry, name):
            return f"`{name}` is private to another class"
        owner = self._members.own_class(ancestry)
        if owner is None:
            return None
        role = role_of(ancestry[1:])
        member = self._members.of(owner, name)
        if role is not Role.READ and self._is_read_only(ancestry, member):
            return f"`{name}` cannot be assigned"
        if role is not Role.STORE and not self._has_value(ancestry, owner, member):
            return f"`{name}` may have no value yet here"
        return None

    def _is_visible(self, ancestry: Ancestry, name: str) -> bool:
        classes = [node for node in ancestry if node.type in CLASSES]
        if name.startswith("#"):
            return any(self._members.of(owner, name).definitions for owner in classes)
        if self._code.is_python and is_mangled(name):
            return bool(classes) and any(self._members.of(classes[0], name))
        return True

    def _is_read_only(self, ancestry: Ancestry, member: Member) -> bool:
        definitions = [self._code.ancestry(offset) for offset in member.definitions[:MOST_READS]]
        if self._code.is_python:
            heads = [self._code.source[found[2].start_byte : found[1].start_byte] for found in definitions]
            has_getter = any(re.search(rb"@property\b", head) for head in heads)
            return has_getter and not any(b".setter" in head for head in heads)
        nodes = [found[1] for found in definitions]
        if any(has_keyword(node, "readonly") for node in nodes):
            return not self._is_in_constructor(ancestry)
        if any(has_keyword(node, "set") for node in nodes):
            return False
        is_private = any(found[0].type == "private_property_identifier" for found in definitions)
        return any(has_keyword(node, "get") or (is_private and node.type == "method_definition") for node in nodes)

    def _has_value(self, ancestry: Ancestry, owner: Node, member: Member) -> bool:
        """An attribute is missing before the constructor sets it, or if nothing sets it."""
        if not self._code.is_python and not needs_an_object(ancestry[1:]):
            return True
        if any(self._gives_value(offset) for offset in member.definitions):
            return True
        frame = frame_of(ancestry)[0]
        if self._flow(member).is_bound(ancestry, frame):
            return True
        if self._is_in_constructor(ancestry) and any(holds(frame, offset) for offset in member.stores[:MOST_READS]):
            return False
        return any(member) or _has_base(self._code, owner)

    def _against_removing(self, ancestry: Ancestry, name: str) -> str | None:
        code, offset = self._code, ancestry[0].start_byte
        owner = self._members.own_class(ancestry)
        refusal = f"`{name}` may be left without a value"
        frame = frame_of(ancestry)[0]
        if owner is None:
            return refusal if self._is_read_later(ancestry, name, frame) else None
        member = self._members.of(owner, name)
        if any(self._gives_value(definition) for definition in member.definitions):
            return None
        flow = self._flow(member, without=offset)
        if flow.is_bound(ancestry, frame):
            return None
        reads = member.reads[:MOST_READS]
        if self._is_in_constructor(ancestry):
            inside = [code.ancestry(read) for read in reads if holds(frame, read)]
            is_set_anyway = flow.settles(parts(frame)[-1]) and all(flow.is_bound(read, frame) for read in inside)
            return None if is_set_anyway else refusal
        for store in member.stores[:MOST_READS]:
            if store not in self._planned and self._is_in_constructor(code.ancestry(store)):
                return None
        return refusal if reads else None

    def _is_read_later(self, ancestry: Ancestry, name: str, frame: Node) -> bool:
        """Return whether the function goes on to need an attribute that it has not mentioned before."""
        code, offset = self._code, ancestry[0].start_byte
        spelling = code.text(ancestry[1])
        for other in self._words.find(name, frame)[:MOST_READS]:
            use = code.ancestry(other)[1:]
            if other != offset and use[0].type == ancestry[1].type and code.text(use[0]) == spelling:
                is_needed = role_of(use) is not Role.STORE and (code.is_python or needs_an_object(use))
                return other > offset and is_needed
        return False

    def _flow(self, member: Member, without: int | None = None) -> Flow:
        proofs = member.stores[:MOST_READS] + (member.reads[:MOST_READS] if self._code.is_python else [])
        return Flow(self._code, sorted(proofs), lambda offset: offset != without and offset not in self._planned)

    def _gives_value(self, definition: int) -> bool:
        """Return whether a definition in a class's body is more than a type."""
        node = self._code.ancestry(definition)[1]
        if node.type == "assignment":
            return field(node, "right") is not None
        return "field_definition" not in node.type or field(node, "value") is not None

    def _is_in_constructor(self, ancestry: Ancestry) -> bool:
        name = field(frame_of(ancestry)[0], "name")
        return self._code.text(name) == self._code.parsed.language.constructor and bool(up_to(ancestry, CLASSES))


def _has_base(code: Code, owner: Node) -> bool:
    if code.is_python:
        return code.text(field(owner, "superclasses")) not in ("", "()", "(object)")
    return any(child.type == "class_heritage" for child in owner.children)
