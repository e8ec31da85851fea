"""The scopes of JavaScript and TypeScript, by brackets."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from varmisuse.complete.scopes.scope import Kind, Scope
from varmisuse.syntax.lexicon import CLOSERS, DOTS, LINE, NAME, OPENERS, OPERANDS, Scanned

# Globals that are also common as the names of variables. Others show that they are global by being read.
BUILTINS = frozenset(("window", "document", "console", "process", "module", "exports", "require", "global", "fetch"))

_OPENER_OF = {")": ("(",), "]": ("[",), "}": ("{", "${")}
_DECLARERS = frozenset(("const", "let", "var"))
_DEFINERS = frozenset(("function", "class", "enum", "interface"))
_STATEMENT_STARTS = _DECLARERS | {";", "export", "import"}
_CONDITIONS = frozenset(("if", "while", "switch", "with"))
_BEFORE_PATTERN = _DECLARERS | {"(", "[", "{", ",", "...", "private", "protected", "public", "readonly"}
_AFTER_PATTERN = frozenset(("", ")", "]", "}", ",", "=", ":", "?", ";", "!", "in", "of"))
_BEFORE_BODY = OPERANDS | {"=>", ">", "void", "undefined"}  # any other `{` after a head is part of its type
_LONGEST_TYPE = 40  # tokens between a parameter list and its body
_MOST_UNCLOSED = 20  # brackets that one closing bracket can end


@dataclass(slots=True)
class _Bracket:
    """An open bracket, or the file."""

    opener: str
    index: int  # of its token
    base: Scope  # the scope within it
    scope: Scope  # `base`, or that of a function or a loop whose head has been read
    is_pattern: bool = False  # whether it stands where a declaration's name could
    patterns: list[Scanned] = field(default_factory=list)  # its names, should it turn out to declare them
    declaring: Scope | None = None  # where the current `const`, `let` or `var` declares
    is_after_arrow: bool = False
    is_class_next: bool = False
    is_class_body: bool = False


def scope_at(tokens: Sequence[Scanned], offset: int) -> Scope:
    """Read a whole file, and return the scope of the name at an offset."""
    return _Reader(tokens).read(offset)


class _Reader:
    def __init__(self, tokens: Sequence[Scanned]) -> None:
        self.tokens = [token for token in tokens if token[0] is not LINE]
        # The padding serves both ends: an index of -1 or -2 finds it too.
        self.types = [token_type for token_type, _, _ in self.tokens] + ["", ""]
        module = Scope()
        self.stack = [_Bracket("", -1, module, module)]

    def read(self, offset: int) -> Scope:
        here = self.stack[0].scope
        for index, token in enumerate(self.tokens):
            token_type = token[0]
            bracket = self.stack[-1]
            if token_type is NAME:
                if token[2] == offset:
                    here = bracket.scope
                if self.types[index - 1] not in DOTS:
                    self._name(bracket, index)
            elif token_type in OPENERS:
                self._open(bracket, index)
            elif token_type in CLOSERS:
                self._close(index)
            elif token_type in _STATEMENT_STARTS:
                self._start_statement(bracket, token_type)
            elif token_type == "," and bracket.is_after_arrow:
                self._end_head(bracket)
            elif token_type == "=>":
                bracket.is_after_arrow = True
            elif token_type == "class":
                bracket.is_class_next = True
        while len(self.stack) > 1:
            self._pop(len(self.tokens))
        return here

    def _is_pattern_position(self, bracket: _Bracket, index: int) -> bool:
        previous = self.types[index - 1]
        return previous in _BEFORE_PATTERN or (previous == ":" and bracket.opener == "{" and bracket.is_pattern)

    def _name(self, bracket: _Bracket, index: int) -> None:
        token = self.tokens[index]
        _, word, offset = token
        previous = self.types[index - 1]
        following = self.types[index + 1]
        if previous in _DEFINERS or (previous == "*" and self.types[index - 2] == "function"):
            bracket.base.declare(word, offset, Kind.DEFINITION)
        elif following == "=>" and previous != ":":
            bracket.scope = bracket.scope.child(is_function=True)
            bracket.scope.declare(word, offset)
        elif bracket.declaring and (previous in _DECLARERS or previous == ","):
            bracket.declaring.declare(word, offset, Kind.DEFINITION if self._is_function(index) else Kind.VARIABLE)
        elif bracket.is_class_body and following in ("(", "=", ":", "?") and previous not in ("=", ":", "@", "new"):
            bracket.base.declare(word, offset, Kind.MEMBER)
        elif following == ":" and bracket.opener == "{" and previous in ("{", ",", ";"):
            pass  # a key
        elif following in _AFTER_PATTERN and self._is_pattern_position(bracket, index):
            bracket.patterns.append(token)
        elif following != "=":  # that may be an attribute in JSX
            bracket.scope.reads.add(word)

    def _is_function(self, index: int) -> bool:
        """Return whether the variable declared at an index seems to be given a function or a class."""
        sign, *value = self.types[index + 1 : index + 4]
        return sign == "=" and (value[0] in ("function", "class", "async", "(") or value[-1] == "=>")

    def _open(self, outer: _Bracket, index: int) -> None:
        opener = self.types[index]
        has_scope = opener == "{" or self.types[index - 1] in ("for", "await")
        scope = outer.scope.child() if has_scope else outer.scope
        bracket = _Bracket(opener, index, scope, scope)
        bracket.is_pattern = opener != "(" and self._is_pattern_position(outer, index)
        if opener == "{":
            bracket.is_class_body = outer.is_class_next
            outer.is_class_next = False
        self.stack.append(bracket)

    def _close(self, index: int) -> None:
        """End the bracket that matches, and any that were left open within it."""
        openers = _OPENER_OF[self.types[index]]
        for count, bracket in enumerate(reversed(self.stack[-_MOST_UNCLOSED:]), 1):
            if bracket.opener in openers:
                for _ in range(count):
                    self._pop(index)
                return
            if bracket.opener == "{":
                return

    def _pop(self, index: int) -> None:
        bracket = self.stack.pop()
        outer = self.stack[-1]
        before = self.types[bracket.index - 1]
        if bracket.opener == "(" and "for" in (before, self.types[bracket.index - 2]):
            outer.scope = bracket.base
        elif bracket.opener == "(" and self._is_parameter_list(bracket, index):
            outer.scope = outer.scope.child(is_function=True)
            self._declare(bracket.patterns, outer.scope)
        elif bracket.is_pattern and outer.declaring:
            self._declare(bracket.patterns, outer.declaring)
        elif bracket.is_pattern and len(self.stack) < _MOST_UNCLOSED:
            outer.patterns += bracket.patterns
        else:
            bracket.base.reads.update(word for _, word, _ in bracket.patterns)
            if bracket.opener == "{" and before in _BEFORE_BODY:
                self._end_head(outer)

    def _is_parameter_list(self, bracket: _Bracket, close: int) -> bool:
        before = self.types[bracket.index - 1]
        if "function" in (before, self.types[bracket.index - 2]):
            return True
        following = self.types[close + 1]
        if following == ":":
            rest = self.types[close + 2 : close + _LONGEST_TYPE]
            following = next((kind for kind in rest if kind in ("{", "=>", ";", "=", "?", "(")), "")
        return following in ("{", "=>") and before not in _CONDITIONS

    def _declare(self, names: Sequence[Scanned], scope: Scope) -> None:
        for _, word, offset in names:
            scope.declare(word, offset)

    def _start_statement(self, bracket: _Bracket, keyword: str) -> None:
        self._end_head(bracket)
        bracket.declaring = bracket.base if keyword in _DECLARERS else None
        if keyword == "var":
            owners = (scope for scope in bracket.base.outwards() if scope.is_function or not scope.parent)
            bracket.declaring = next(owners)

    def _end_head(self, bracket: _Bracket) -> None:
        """Leave the function or the loop that started directly within a bracket."""
        bracket.scope = bracket.base
        bracket.is_after_arrow = False
