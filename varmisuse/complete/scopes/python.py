"""Python's scopes, by indentation."""

import builtins
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from varmisuse.complete.scopes.scope import Kind, Scope
from varmisuse.syntax.lexicon import CLOSERS, LINE, NAME, OPENERS, Scanned

BUILTINS = frozenset(dir(builtins)) - {"_"}

_HEADERS = ("def", "class")
_BEFORE_PARAMETER = frozenset(("(", ",", "*", "**", "lambda"))
_BEFORE_TARGET = frozenset(("", ",", "(", "*"))
_AFTER_TARGET = frozenset((",", ")", ":"))


class _Block(NamedTuple):
    """A function, a class or the module, while it is open."""

    indentation: int  # of its header
    scope: Scope
    is_class: bool


def scope_at(tokens: Sequence[Scanned], offset: int) -> Scope:
    """Read a whole file, and return the scope of the token at an offset."""
    here = module = Scope()
    blocks = [_Block(-1, module, is_class=False)]
    for indentation, line in _logical_lines(tokens):
        while indentation <= blocks[-1].indentation:
            blocks.pop()
        block = blocks[-1]
        if line[0][0] == "async":
            del line[0]
        types = [token_type for token_type, _, _ in line]
        if len(line) > 1 and types[0] in _HEADERS:
            scope = _read_header(line, types, block)
            blocks.append(_Block(indentation, scope, is_class=types[0] == "class"))
        else:
            scope = _read_statement(line, types, block)
        if line and line[0][2] <= offset:
            here = scope
    return here


def _logical_lines(tokens: Sequence[Scanned]) -> Iterator[tuple[int, list[Scanned]]]:
    """Yield each statement's indentation and tokens. A bracket that is left open ends at the next definition."""
    line: list[Scanned] = []
    indentation = depth = 0
    line_break: str | None = ""  # the one just passed, with the indentation after it
    for token in tokens:
        token_type = token[0]
        if token_type is LINE:
            line_break = token[1][1:]
            continue
        if line_break is not None and (depth <= 0 or token_type in _HEADERS or token_type == "async"):
            if line:
                yield indentation, line
            line = []
            indentation = len(line_break.expandtabs())
            depth = 0
        line_break = None
        line.append(token)
        if token_type in OPENERS:
            depth += 1
        elif token_type in CLOSERS:
            depth -= 1
    if line:
        yield indentation, line


def _read_header(line: list[Scanned], types: list[str], block: _Block) -> Scope:
    """Read `def …` or `class …`, and return the scope that it opens."""
    _, name, offset = line[1]
    block.scope.declare(name, offset, Kind.MEMBER if block.is_class else Kind.DEFINITION)
    is_function = types[0] == "def"
    scope = block.scope.child(is_function=is_function)
    depth = 0
    for index in range(2, len(line)):
        token_type, word, offset = line[index]
        depth += (token_type in OPENERS) - (token_type in CLOSERS)
        if token_type is not NAME or types[index - 1] == ".":
            continue
        if is_function and depth == 1 and types[index - 1] in _BEFORE_PARAMETER:
            scope.declare(word, offset)
        else:
            scope.reads.add(word)
    return scope


def _read_statement(line: list[Scanned], types: list[str], block: _Block) -> Scope:
    """Read any other line. Return its scope, which is one of its own if it has a lambda or a comprehension."""
    has_own_variables = "lambda" in types or "for" in types[1:]
    scope = block.scope.child() if has_own_variables else block.scope
    kind = Kind.MEMBER if block.is_class else Kind.VARIABLE
    targets_end = _assignment_sign(types)
    depth = 0
    declaring = ""  # the keyword whose names are being listed
    previous = ""
    for index, (token_type, word, offset) in enumerate(line):
        if token_type is NAME and previous != ".":
            following = types[index + 1] if index + 1 < len(types) else ""
            is_unpacked = index < targets_end and previous in _BEFORE_TARGET and following in _AFTER_TARGET
            is_assigned = is_unpacked or following == ":=" or (following == "=" and depth == 0 and previous != ":")
            if declaring == "for" or (declaring == "lambda" and previous in _BEFORE_PARAMETER):
                owner = block.scope if types[0] == "for" else scope
                owner.declare(word, offset)
            elif is_assigned or previous == "as" or declaring == "import":
                block.scope.declare(word, offset, kind)
            elif types[0] == "global":
                *_, module = scope.outwards()
                module.declare(word, offset)
            elif following != "=":  # that would be a keyword argument
                scope.reads.add(word)
        elif token_type in OPENERS:
            depth += 1
        elif token_type in CLOSERS:
            depth -= 1
        elif token_type in ("for", "lambda", "import"):
            declaring = token_type
        elif token_type in ("in", ":"):
            declaring = ""
        previous = token_type
    return scope


def _assignment_sign(types: list[str]) -> int:
    """Return the index of the line's first `=` if it stands outside brackets, and else 0."""
    if "=" not in types:
        return 0
    index = types.index("=")
    is_outside = types[:index].count("(") == types[:index].count(")")
    return index if is_outside else 0
