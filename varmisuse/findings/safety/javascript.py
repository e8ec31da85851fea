"""The edits that could make working JavaScript or TypeScript throw, or stop it compiling."""

from collections.abc import Iterator
from functools import cached_property

from varmisuse.findings.code.names import Occurrence
from varmisuse.findings.code.nodes import HOISTED, LOOPS, Ancestry, field, frame_of, holds, operator_of, past_wrappers
from varmisuse.findings.code.roles import Role, needs_an_object, whole_target
from varmisuse.findings.safety.checker import MOST_READS, Checker
from varmisuse.findings.safety.closures import NEVER, closure_under
from varmisuse.findings.safety.declarations import ASSIGNABLE, Kind, case_of, is_initialized, kind_of
from varmisuse.findings.safety.flow import Flow
from varmisuse.syntax.table import Mode
from varmisuse.syntax.tree.scopes import Variable

# Every engine has these.
_STANDARD_GLOBALS = frozenset(
    """Array BigInt Boolean Date Error Infinity JSON Map Math NaN Number Object Promise RangeError Reflect RegExp Set
    String Symbol TypeError WeakMap WeakSet console globalThis""".split()
)


class JavaScriptChecker(Checker):
    """Judges edits to JavaScript's and TypeScript's variables."""

    def proves(self, occurrence: Occurrence) -> bool:
        """A read proves nothing, unless it would throw on `undefined`."""
        role = self.code.role(occurrence)
        if role is Role.READ:
            return needs_an_object(self.code.ancestry(occurrence.offset))
        return role is not Role.DECLARE

    def against_reading(self, place: Occurrence, name: str) -> str | None:
        """The name must be past its declaration, and have been given a value."""
        variable = self.code.resolve(place.scope, name)
        ancestry = self.code.ancestry(place.offset)
        if variable is None:
            return None if self._is_global(name, ancestry) else f"`{name}` is not declared here"
        if self._kind(variable) is Kind.TYPE:
            return f"`{name}` is {Kind.TYPE.value}"
        if not self._is_declared(variable, ancestry):
            return f"`{name}` would be read before its declaration"
        if not self._has_value(self.flow(name, variable), name, variable, ancestry):
            return f"`{name}` may have no value yet here"
        return None

    def against_storing(self, place: Occurrence, name: str) -> str | None:
        """The name must be a variable that can be assigned, and past its declaration."""
        variable = self.code.resolve(place.scope, name)
        if place.mode not in (Mode.ASSIGN, Mode.READ):
            return self._against_declaring(place, name, variable)
        if variable is None:
            return f"`{name}` is not declared here"
        if self._kind(variable) not in ASSIGNABLE:
            return f"`{name}` is {self._kind(variable).value}, and cannot be assigned"
        if not self._is_declared(variable, self.code.ancestry(place.offset)):
            return f"`{name}` would be assigned before its declaration"
        return None

    def against_removing(self, place: Occurrence, name: str) -> str | None:
        """The name must stay declared, and its later reads must find a value all the same."""
        code = self.code
        variable = code.resolve(place.scope, name)
        if place.mode not in (Mode.ASSIGN, Mode.READ) and not self._stays_declared(place, name, variable):
            return f"`{name}` would be left undeclared"
        flow = self.flow(name, variable, without=place.offset)
        ancestry = code.ancestry(place.offset)
        if flow.is_bound(ancestry, code.root):
            return None
        refusal = f"`{name}` may be left without a value"
        needs = self.needs(name, variable)
        if needs is None:
            return refusal
        if variable is None:
            return None if all(flow.is_bound(need, code.root) for need in needs) else refusal
        return None if all(self._has_value(flow, name, variable, need, place.offset) for need in needs) else refusal

    def _against_declaring(self, place: Occurrence, name: str, variable: Variable | None) -> str | None:
        """Only `var` may declare a name again, and no declaration may hide a name that is in use."""
        kind = kind_of(self.code.ancestry(place.offset))
        if kind not in (Kind.VAR, Kind.LET, Kind.CONST):
            return f"the name is {kind.value}"
        if variable is None:
            return f"declaring `{name}` here may hide or repeat another `{name}`"
        is_same_function = variable.scope is place.scope.function
        if kind is Kind.VAR and is_same_function and self._kind(variable) in (Kind.VAR, Kind.PARAMETER):
            return None
        return f"`{name}` is already declared"

    def _stays_declared(self, place: Occurrence, name: str, variable: Variable | None) -> bool:
        for use in self.code.uses(name, variable)[:MOST_READS]:
            is_kept = use.offset != place.offset and use.offset not in self.planned
            if is_kept and use.mode in (Mode.HOISTED, Mode.PARAMETER):
                return True
        return False

    def _kind(self, variable: Variable) -> Kind:
        return kind_of(self.code.ancestry(self.code.declaration(variable)))

    def _is_global(self, name: str, ancestry: Ancestry) -> bool:
        """Return whether the environment supplies a name: a standard one, or one that has been read on the way here."""
        if name in _STANDARD_GLOBALS:
            return True
        if name not in self._global_flows:
            offsets = [use.offset for use in self.code.uses(name, None)]
            self._global_flows[name] = Flow(self.code, offsets, self._throws_if_undeclared)
        return self._global_flows[name].is_bound(ancestry, self.code.root)

    def _throws_if_undeclared(self, offset: int) -> bool:
        user = past_wrappers(self.code.ancestry(offset))[1]
        return offset not in self.planned and operator_of(user) not in ("typeof", "delete")

    @cached_property
    def _global_flows(self) -> dict[str, Flow]:
        return {}

    def _is_declared(self, variable: Variable, ancestry: Ancestry) -> bool:
        """Return whether a variable is surely past its temporal dead zone at a place."""
        declaration = self.code.ancestry(self.code.declaration(variable))
        kind = kind_of(declaration)
        home = self.code.home(variable)
        offset = ancestry[0].start_byte
        if kind is Kind.VAR and holds(field(home, "parameters"), offset):
            return False  # a default cannot see into the body
        closure = closure_under(ancestry, home)
        if not closure or kind in (Kind.VAR, Kind.FUNCTION, Kind.IMPORT):
            return is_initialized(declaration, kind, offset)

        # A function that is made after the declaration cannot run before it, unless it is hoisted above it.
        is_hoisted_above = closure[0].type in HOISTED and holds(closure[1], declaration[0].start_byte)
        if not is_hoisted_above and is_initialized(declaration, kind, closure[0].start_byte):
            return True
        if case_of(declaration):
            return False
        first_run = self.closures.first_run(closure)
        return first_run == NEVER or is_initialized(declaration, kind, first_run)

    def _has_value(
        self, flow: Flow, name: str, variable: Variable, ancestry: Ancestry, without: int | None = None
    ) -> bool:
        """`undefined` is an everyday value, so an assignment on some way is enough unless an object is needed."""
        home = self.code.home(variable)
        if self._kind(variable) not in (Kind.VAR, Kind.LET) or flow.is_bound(ancestry, home):
            return True
        closure = closure_under(ancestry, home)
        read_at = self.closures.first_run(closure) if closure else ancestry[0].start_byte
        if closure and read_at != NEVER and flow.is_bound(self.code.ancestry(read_at), home):
            return True

        must_be_sure = needs_an_object(ancestry) and read_at != NEVER
        reader = frame_of(ancestry)[0]
        loops = [node for node in ancestry[: ancestry.index(home)] if node.type in LOOPS]
        for store in self._kept_stores(name, variable, without):
            writer = frame_of(store)[0]
            if closure and writer not in (home, reader):
                return True  # the order in which two functions are called is the program's business
            is_in_same_loop = any(loop in store for loop in loops)
            may_run_first = writer != home or is_in_same_loop or _end_of_store(store) <= read_at
            if may_run_first and not must_be_sure:
                return True
        return False

    def _kept_stores(self, name: str, variable: Variable, without: int | None) -> Iterator[Ancestry]:
        """Yield the assignments to a variable that no edit may take away."""
        for use in self.code.uses(name, variable)[:MOST_READS]:
            is_kept = use.offset != without and use.offset not in self.planned
            if is_kept and self.code.role(use) in (Role.STORE, Role.UPDATE):
                yield self.code.ancestry(use.offset)


def _end_of_store(store: Ancestry) -> int:
    """Return where an assignment has taken effect, which is after its value has been worked out."""
    owner = whole_target(store)[1]
    return (field(owner, "right") or owner).end_byte
