"""Whether an edit could make working code crash. A finding whose edit could do so is reported without it."""

from collections.abc import Callable, Mapping

from varmisuse.findings.code.names import Code
from varmisuse.findings.code.nodes import TooDeep, is_attribute
from varmisuse.findings.code.pieces import Piece, pieces_of
from varmisuse.findings.code.roles import Role, role_of, whole_target
from varmisuse.findings.code.words import Words
from varmisuse.findings.safety.attributes import AttributeChecker
from varmisuse.findings.safety.javascript import JavaScriptChecker
from varmisuse.findings.safety.python import PythonChecker
from varmisuse.syntax.parse import Parsed

_NO_VARIABLE = "the name is neither a variable nor an attribute"


class Safety:
    """Judges the edits to one file. Offsets count bytes of `Parsed.source`.

    `planned` has the new name at each offset where an edit may be offered. No edit is then allowed that relies on
    another's not being made, so any selection of the allowed ones is safe.
    """

    def __init__(self, parsed: Parsed, planned: Mapping[int, str] | None = None) -> None:
        self._pieces = pieces_of(parsed)
        self._planned = planned or {}
        self._judges: dict[Piece, _Judge] = {}

    def objection(self, offset: int, new_name: str) -> str | None:
        """Return why putting a name in place of the one at an offset could make working code crash, or None."""
        return self._ask(offset, lambda judge, start: judge.replacement(offset - start, new_name))

    def swap_objection(self, offset: int, second_offset: int) -> str | None:
        """Return why making two names change places could make working code crash, or None."""
        return self._ask(offset, lambda judge, start: judge.swap(offset - start, second_offset - start))

    def _ask(self, offset: int, question: Callable[["_Judge", int], str | None]) -> str | None:
        piece = self._pieces.at(offset)
        if piece is None:
            return "the code around it cannot be parsed"
        if piece not in self._judges:
            planned = {place - piece.start: name for place, name in self._planned.items()}
            self._judges[piece] = _Judge(piece.code, planned)
        try:
            return question(self._judges[piece], piece.start)
        except TooDeep:
            return "the code is nested too deeply to check the edit"


class _Judge:
    """Hands each edit in one piece of code to the checker for its kind of name."""

    def __init__(self, code: Code, planned: Mapping[int, str]) -> None:
        words = Words(code)
        self._code = code
        self._variables = (PythonChecker if code.is_python else JavaScriptChecker)(code, words, planned)
        self._attributes = AttributeChecker(code, words, planned)

    def replacement(self, offset: int, new: str) -> str | None:
        ancestry, old = self._code.ancestry(offset), self._code.name_at(offset)
        if len(ancestry) < 2 or ancestry[0].start_byte != offset:
            return _NO_VARIABLE
        if is_attribute(ancestry):
            return self._attributes.objection(ancestry, old, new)
        place = self._code.occurrence(offset, old)
        if place is None or new.startswith("#"):
            return _NO_VARIABLE
        return self._variables.objection(place, old, new)

    def swap(self, first: int, second: int) -> str | None:
        if self._are_unpacked_together(first, second):
            return None
        first_name, second_name = self._code.name_at(first), self._code.name_at(second)
        return self.replacement(first, second_name) or self.replacement(second, first_name)

    def _are_unpacked_together(self, first: int, second: int) -> bool:
        """Return whether one plain pattern assigns both, so that each keeps its declaration and gets a value."""
        targets, receivers = set(), set()
        for offset in (first, second):
            ancestry = self._code.ancestry(offset)
            if len(ancestry) < 3:
                return False
            target = ancestry[1:] if is_attribute(ancestry) else ancestry
            if role_of(target) is not Role.STORE:
                return False
            targets.add(whole_target(target)[0])
            receivers.add(self._code.source[target[0].start_byte : offset])
        # A default or a subscript in the pattern may read one of the names after it is assigned.
        pattern = targets.pop()
        words = Words(self._code)
        is_plain = all(len(words.find(self._code.name_at(offset), pattern)) == 1 for offset in (first, second))
        return not targets and len(receivers) == 1 and is_plain
