"""The edits that could make working Python raise `NameError`, `UnboundLocalError` or `SyntaxError`."""

from functools import cached_property

from tree_sitter import Node

from varmisuse.findings.code.names import BUILTINS, Occurrence
from varmisuse.findings.code.nodes import (
    BLOCKS,
    CLASSES,
    Ancestry,
    field,
    frame_of,
    holds,
    kinds,
    past_wrappers,
    up_to,
)
from varmisuse.findings.code.roles import Role, handler_of, whole_target
from varmisuse.findings.safety.checker import MOST_READS, Checker
from varmisuse.findings.safety.closures import closure_under
from varmisuse.findings.safety.flow import Flow
from varmisuse.syntax.table import Mode, Opens
from varmisuse.syntax.tree.scopes import Scope, Variable

_ASSIGNERS = kinds("assignment augmented_assignment named_expression for_statement for_in_clause as_pattern_target")


class PythonChecker(Checker):
    """Judges edits to Python's variables."""

    def proves(self, occurrence: Occurrence) -> bool:
        """A read proves as much as an assignment, since it raises where there is no value."""
        role = self.code.role(occurrence)
        is_class_read = role is Role.READ and occurrence.scope.is_class  # it may have fallen back on a global
        return role not in (Role.DECLARE, Role.DELETE) and not is_class_read

    def kills(self, name: str, variable: Variable | None) -> list[int]:
        """Both `del` and the end of an `except ... as` take the value away."""
        offsets = []
        for use in self.code.uses(name, variable):
            if use.mode is not Mode.LOCAL:
                continue
            handler = handler_of(self.code.ancestry(use.offset))
            if handler:
                offsets.append(handler.end_byte)
            elif self.code.role(use) is Role.DELETE:
                offsets.append(use.offset)
        return sorted(offsets)

    def against_reading(self, place: Occurrence, name: str) -> str | None:
        """The name must resolve, and have a value on every way to the place."""
        ancestry = self.code.ancestry(place.offset)
        variable = self.code.resolve(place.scope, name)
        flow = self.flow(name, variable)
        if self._outer_statement(place.scope, name) > place.offset:
            return f"`{name}` would be read before its `global` or `nonlocal` statement"
        if variable is None:
            is_known = name in BUILTINS or flow.is_bound(ancestry, frame_of(ancestry)[0]) or self._is_starred(name)
            return None if is_known else f"`{name}` is not defined here"
        if not _is_same_mangling(name, ancestry, self.code.ancestry(self.code.declaration(variable))):
            return f"`{name}` is private to another class"
        if self._is_bound(flow, variable, ancestry) or (variable.scope.parent is None and name in BUILTINS):
            return None
        if any(kill <= place.offset for kill in flow.kills[:1]):
            return f"`{name}` may be gone here, after `del` or the end of its `except`"
        return f"`{name}` may have no value yet here"

    def against_storing(self, place: Occurrence, name: str) -> str | None:
        """The name must already belong to the scope that the assignment binds in, as a plain variable."""
        code = self.code
        ancestry = code.ancestry(place.offset)
        if whole_target(ancestry)[1].type not in _ASSIGNERS:
            return "the name is a parameter, a definition, an import or a pattern"
        scope = place.scope.function if place.mode is Mode.HOISTED else place.scope
        variable = code.resolve(scope, name)
        outer_statement = self._outer_statement(scope, name)
        if outer_statement > place.offset:
            return f"`{name}` would be assigned before its `global` or `nonlocal` statement"
        if outer_statement >= 0 and field(past_wrappers(ancestry)[1], "type"):
            return f"`{name}` is `global` or `nonlocal`, and cannot be annotated"
        if handler_of(ancestry) and code.uses(name, variable):
            return f"`{name}` would be deleted at the end of the `except`"
        if variable is None:
            is_harmless = code.is_complete and name not in BUILTINS and not self._is_starred(name)
            return None if is_harmless else f"assigning to `{name}` here may hide another `{name}`"
        if variable is not code.resolve(place.scope, name):
            return f"`{name}` is a variable of the comprehension"
        if variable.scope is not scope and variable.name not in scope.redirected:
            return f"assigning to `{name}` here would make it a new local variable"
        if variable.mode is Mode.DEFINITION:
            return f"`{name}` is an import, a function or a class"
        return None

    def against_removing(self, place: Occurrence, name: str) -> str | None:
        """Every later read must find a value all the same, and so must other modules."""
        code = self.code
        variable = code.resolve(place.scope, name)
        flow = self.flow(name, variable, without=place.offset)
        ancestry = code.ancestry(place.offset)
        if variable and self._is_bound(flow, variable, ancestry):
            return None
        refusal = f"`{name}` may be left without a value"
        needs = self.needs(name, variable)
        if variable is None or needs is None:
            return refusal
        is_public = variable.scope.opens in (Opens.MODULE, Opens.CLASS)
        if is_public and not flow.settles(self._body(variable)):
            return refusal
        if any(use.mode is Mode.NONLOCAL for use in code.uses(name, variable)):
            return refusal
        return None if all(self._is_bound(flow, variable, need) for need in needs) else refusal

    def _is_bound(self, flow: Flow, variable: Variable, ancestry: Ancestry) -> bool:
        home = self.code.home(variable)
        closure = closure_under(ancestry, home)
        if flow.kills and (closure or self._may_be_killed_later(flow, ancestry, home)):
            return False
        if not closure:
            return flow.is_bound(ancestry, home)
        # The nested function may give it a value itself, or be made after it has one.
        if flow.is_bound(ancestry, home):
            return True
        # Otherwise the block that defines the function must give it one before anything can call the function.
        block = up_to(closure, BLOCKS)
        while len(block) > 1 and block[1].type in CLASSES:
            block = up_to(block[1:], BLOCKS)
        if not block or not holds(home, block[0].start_byte) or variable.scope.opens is Opens.BLOCK:
            return False
        first_run = self.closures.first_run(closure)
        if first_run >= block[0].end_byte:
            return flow.settles(block[0])
        call = self.code.ancestry(first_run)
        return block[0] in call and flow.is_bound(call[call.index(block[0]) - 1 :], home)

    def _may_be_killed_later(self, flow: Flow, ancestry: Ancestry, home: Node) -> bool:
        """Return whether the order of the text is no guide: a generator reads late, and a function may delete."""
        if any(node.type == "generator_expression" for node in ancestry) and flow.kills[-1] > ancestry[0].start_byte:
            consumer = up_to(ancestry, kinds("generator_expression"))[1]
            if consumer.type != "call":
                return True
        if len(flow.kills) > MOST_READS:
            return True
        deletions = (self.code.ancestry(kill) for kill in flow.kills)
        return any(up_to(found, kinds("delete_statement")) and frame_of(found)[0] != home for found in deletions)

    def _body(self, variable: Variable) -> Node:
        """Return the code of the module or class that a variable belongs to."""
        declaration = self.code.ancestry(self.code.declaration(variable))
        owner = up_to(declaration[2:], CLASSES) if variable.scope.is_class else []
        return (field(owner[0], "body") if owner else None) or self.code.root

    def _outer_statement(self, scope: Scope, name: str) -> int:
        """Return the offset at which a scope last calls a name `global` or `nonlocal`, or -1."""
        if self.code.parsed.outline.strings.get(name) not in scope.redirected:
            return -1
        if (scope, name) not in self._outer_statements:
            uses = self.code.uses(name, self.code.resolve(scope, name))
            offsets = [use.offset for use in uses if use.scope is scope and use.mode in (Mode.GLOBAL, Mode.NONLOCAL)]
            self._outer_statements[scope, name] = max(offsets, default=-1)
        return self._outer_statements[scope, name]

    @cached_property
    def _outer_statements(self) -> dict[tuple[Scope, str], int]:
        return {}

    def _is_starred(self, name: str) -> bool:
        """Return whether the file takes a name from an `import *`, as far as can be told."""
        uses = self.code.uses(name, None)
        return bool(uses) and self.code.has_star_import and all(use.mode is Mode.READ for use in uses[:MOST_READS])


def is_mangled(name: str) -> bool:
    """Return whether Python respells a name inside a class."""
    return name.startswith("__") and not name.endswith("__")


def _is_same_mangling(name: str, first: Ancestry, second: Ancestry) -> bool:
    return not is_mangled(name) or up_to(first, CLASSES)[:1] == up_to(second, CLASSES)[:1]
