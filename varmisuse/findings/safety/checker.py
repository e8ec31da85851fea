"""What the objections of the two language families have in common."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

from varmisuse.findings.code.names import Code, Occurrence
from varmisuse.findings.code.nodes import Ancestry, may_be_variable
from varmisuse.findings.code.roles import Role
from varmisuse.findings.code.words import Words
from varmisuse.findings.safety.closures import Closures
from varmisuse.findings.safety.flow import Flow
from varmisuse.syntax.tree.scopes import Variable

MOST_READS = 200  # that are checked when one assignment is taken away; with more, the edit is withheld


class Checker(ABC):
    """Judges edits to the variables of one file. `planned` has the new name at each offset that may be edited."""

    def __init__(self, code: Code, words: Words, planned: Mapping[int, str]) -> None:
        self.code = code
        self.words = words
        self.planned = planned
        self.closures = Closures(code)
        self._offsets: dict[tuple[str, Variable | None], list[int]] = {}
        self._flows: dict[tuple[str, Variable | None], Flow] = {}

    @abstractmethod
    def against_reading(self, place: Occurrence, name: str) -> str | None:
        """Return why a name cannot be read at a place."""

    @abstractmethod
    def against_storing(self, place: Occurrence, name: str) -> str | None:
        """Return why a name cannot be the target at a place."""

    @abstractmethod
    def against_removing(self, place: Occurrence, name: str) -> str | None:
        """Return why a name cannot do without the value that it gets at a place."""

    @abstractmethod
    def proves(self, occurrence: Occurrence) -> bool:
        """Return whether a variable has a value once one of its occurrences has run."""

    def kills(self, name: str, variable: Variable | None) -> list[int]:
        """Return the offsets at which a variable loses its value, in order."""
        return []

    def objection(self, place: Occurrence, old: str, new: str) -> str | None:
        """Return why one name cannot take another's place."""
        role = self.code.role(place)
        if role is Role.READ:
            return self.against_reading(place, new)
        if role is Role.UPDATE:
            objection = self.against_storing(place, new) or self.against_reading(place, new)
            # JavaScript's `a ??= b` and `a++` may give a variable its first value.
            return objection if objection or self.code.is_python else self.against_removing(place, old)
        if role is Role.DELETE:
            return f"`{new}` would be deleted"
        return self.against_storing(place, new) or self.against_removing(place, old)

    def needs(self, name: str, variable: Variable | None) -> list[Ancestry] | None:
        """Return the places that need a variable to have a value, or None if they are too many to check."""
        code = self.code
        mentions = self.words.find(name, code.home(variable) if variable else code.root)
        if len(mentions) > MOST_READS:
            return None
        places = []
        for offset in mentions:
            ancestry, occurrence = code.ancestry(offset), code.occurrence(offset, name)
            if occurrence is None:  # the outline leaves out annotations and tags
                is_needed = may_be_variable(ancestry)
            else:
                is_same = code.resolve(occurrence.scope, name) is variable
                is_needed = is_same and code.role(occurrence) not in (Role.STORE, Role.DECLARE)
            if is_needed:
                places.append(ancestry)
        return places

    def flow(self, name: str, variable: Variable | None, without: int | None = None) -> Flow:
        """Return a variable's flow. It relies neither on the occurrence at `without`, nor on any that may be edited."""
        key = (name, variable)
        is_shared = without is None or without in self.planned
        if is_shared and key in self._flows:
            return self._flows[key]

        def proves(offset: int) -> bool:
            occurrence = self.code.occurrence(offset, name)
            return offset != without and offset not in self.planned and bool(occurrence and self.proves(occurrence))

        if is_shared:
            self._offsets[key] = [use.offset for use in self.code.uses(name, variable)]
            self._flows[key] = Flow(self.code, self._offsets[key], proves, self.kills(name, variable))
            return self._flows[key]
        shared = self.flow(name, variable)
        return Flow(self.code, self._offsets[key], proves, shared.kills)
