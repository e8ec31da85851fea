"""One depth-first pass over a syntax tree, steered by a language's table. This is the front end's hot loop."""

from __future__ import annotations

from dataclasses import dataclass

from tree_sitter import Node, Tree

from varmisuse.syntax.table import Language, Mode, Opens, Shape
from varmisuse.syntax.tree.outline import Outline, Strings
from varmisuse.syntax.tree.plans import PLAIN, Plan, Plans, planner_for
from varmisuse.syntax.tree.scopes import Scope
from varmisuse.syntax.tree.words import first_words

__all__ = ["Outline", "Strings", "walk"]

# Looking up a member of an enum is slow.
_READ, _FUNCTION = Mode.READ, Opens.FUNCTION
_NODE, _LABEL, _LITERAL, _SHORTHAND = Shape.NODE, Shape.LABEL, Shape.LITERAL, Shape.SHORTHAND
_TRANSPARENT, _DROPPED = Shape.TRANSPARENT, Shape.DROPPED

_OWN_STATEMENT = -1
_MOST_OPERATORS = 3  # in one node's type


@dataclass(slots=True)
class _Parent:
    """A syntax node whose children are being visited, and what they inherit."""

    outer: _Parent | None
    plans: Plans
    index: int  # in the outline; for a transparent node, that of the nearest one that is there
    scope: Scope
    mode: Mode
    statement: int  # that the children are part of, or _OWN_STATEMENT if each is one
    depth: int  # of the children
    role: str  # a transparent node hands on its own


def walk(tree: Tree, source: bytes, language: Language, strings: Strings) -> Outline:
    """Flatten a tree. The text of names comes from `source`, whatever the parser saw."""
    builder = _Builder(source, language, strings)
    ends = builder.outline.ends
    planner = planner_for(tree.language, language)
    is_kept = planner.is_kept
    cursor = tree.walk()
    parent = _Parent(None, planner.under(PLAIN), 0, Scope(Opens.MODULE), _READ, _OWN_STATEMENT, 0, "")
    while True:
        node = cursor.node
        assert node is not None
        kind = node.kind_id
        if is_kept[kind]:
            plan = parent.plans[kind, cursor.field_id]
            if plan.refine:
                plan = parent.plans[plan.refine(node), cursor.field_id]
            entered = builder.visit(node, plan, parent)
            if entered is not None:
                cursor.goto_first_child()
                parent = entered
                continue
        elif parent.plans.takes_operators and cursor.field_id and not node.is_named:
            builder.add_operator(node, parent)

        while not cursor.goto_next_sibling():
            if parent.outer is None:
                return builder.outline
            ends[parent.index] = len(ends)
            cursor.goto_parent()
            parent = parent.outer


class _Builder:
    """Adds syntax nodes to an outline."""

    def __init__(self, source: bytes, language: Language, strings: Strings) -> None:
        self.source = source
        self.language = language
        self.strings = strings
        self.outline = Outline(strings)
        self.identifier = strings["identifier"]

    def visit(self, node: Node, plan: Plan, parent: _Parent) -> _Parent | None:
        """Add a node. If its children are to be visited, return it as their parent."""
        parent.plans = parent.plans.for_next_child
        shape, treatment = plan.shape, plan.treatment
        scope = (parent.scope.parent or parent.scope) if plan.is_outer else parent.scope
        if shape is _LABEL:
            self._label(node, plan, scope, parent.index)
            return None
        if shape is _DROPPED:
            return None

        mode = plan.mode or parent.mode
        role = plan.role or parent.role or plan.field
        if shape is _TRANSPARENT:
            if not node.named_child_count:
                return None
            return _Parent(parent, plan.children, parent.index, scope, mode, parent.statement, parent.depth, role)

        outline, strings = self.outline, self.strings
        index = len(outline.types)
        statement = index if parent.statement == _OWN_STATEMENT else parent.statement
        outline.roles.append(strings[role])
        outline.types.append(strings[plan.type])
        outline.names.append(0)
        outline.parents.append(parent.index)
        outline.ends.append(index + 1)
        outline.depths.append(parent.depth)
        outline.statements.append(statement)
        outline.offsets.append(node.start_byte)
        if shape is not _NODE:
            self._name_leaf(node, index, shape, scope, mode)
            return None
        if not node.child_count:
            return None

        if treatment.opens:
            scope = Scope(treatment.opens, scope)
        if treatment.call:
            outline.calls.append(index)
        elif treatment.is_class:
            outline.classes.add(index)
        elif treatment.opens is _FUNCTION or index == 0:
            self._note_function(node, index, scope)
        if treatment.block:
            statement = _OWN_STATEMENT
        return _Parent(parent, plan.children, index, scope, mode, statement, parent.depth + 1, "")

    def add_operator(self, token: Node, parent: _Parent) -> None:
        """Join an operator to its parent's type, which may then have a treatment of its own."""
        types = self.outline.types
        old_type = self.strings.texts[types[parent.index]]
        if old_type.count(" ") >= _MOST_OPERATORS:
            return
        operator = token.type
        if operator == ">":  # may stand in for `<`
            operator = self.source[token.start_byte : token.end_byte].decode("latin-1")
        new_type = f"{old_type} {operator}"
        types[parent.index] = self.strings[new_type]
        treatment = self.language.treatments.get(new_type)
        if treatment:
            parent.plans = parent.plans.planner.under(treatment, is_first=parent.plans.is_first)

    def _label(self, node: Node, plan: Plan, scope: Scope, owner: int) -> None:
        """Name a node after its first label. With a mode, the label declares that name."""
        outline = self.outline
        if outline.names[owner]:
            return
        start = node.start_byte
        name = self.strings[first_words(self.source, start, node.end_byte, plan.is_code)]
        outline.label_offsets[owner] = start
        outline.names[owner] = name
        outline.occurrences[owner] = (scope, plan.mode)
        if plan.mode:
            outline.offsets[owner] = start
            scope.bind(name, plan.mode, owner)

    def _name_leaf(self, node: Node, index: int, shape: Shape, scope: Scope, mode: Mode) -> None:
        outline = self.outline
        start, end = node.start_byte, node.end_byte
        if shape is _LITERAL:
            outline.names[index] = self.strings[first_words(self.source, start, end, is_code=True)]
            return
        name = self.strings[self.source[start:end].decode("utf-8", "replace")]
        outline.names[index] = name
        if shape is _SHORTHAND:
            outline.occurrences[index] = (scope, None)
            index = self._add_value_to_shorthand(index)
        outline.occurrences[index] = (scope, mode)
        if mode is not _READ:
            scope.bind(name, mode, index)

    def _add_value_to_shorthand(self, key: int) -> int:
        """Turn `{a}` into `{a: a}`, and return the index of the value."""
        outline = self.outline
        outline.shorthands.add(outline.offsets[key])
        outline.types.append(self.identifier)
        outline.roles.append(self.strings["value"])
        outline.parents.append(key)
        outline.depths.append(outline.depths[key] + 1)
        outline.ends[key] = key + 2
        for column in (outline.names, outline.ends, outline.statements, outline.offsets):
            column.append(column[key])
        return key + 1

    def _note_function(self, node: Node, index: int, scope: Scope) -> None:
        """The module counts as one."""
        self.outline.functions[index] = scope
        self.outline.spans[index] = node.byte_range
        if node.has_error:
            self.outline.broken.add(index)
