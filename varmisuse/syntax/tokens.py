"""Code as a flat list of tokens, each described only by the text up to it.

A parser cannot give that: it builds its tree from what follows too, and guesses differently when the text is cut.
So nesting is read from brackets on the same line and from indentation, where a mistake does not spread.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from varmisuse.syntax.lexicon import CODE, ITSELF, LINE, NAME, Token
from varmisuse.syntax.table import Language
from varmisuse.syntax.tree.units import NODE, Unit, Use, without_variables
from varmisuse.syntax.tree.walk import Strings

DOTS = frozenset((".", "?."))
_OPENERS, _CLOSERS = frozenset(("(", "[", "{", "${")), frozenset(")]}")
_OPERANDS = _CLOSERS | {NAME, "string", "number", "regex", "/>", "++", "--", "this", "true", "false", "null"}
_DEEPEST = 100


@dataclass
class Tokens:
    """One file's tokens, after one that stands for its start. Literals keep no text."""

    strings: Strings
    types: list[int]
    roles: list[int]  # on the first token of a line, how the indentation changed
    names: list[int]
    parents: list[int]  # the open bracket, or the end of the line that opens the block
    statements: list[int]  # the first token of the line
    depths: list[int]
    offsets: list[int]  # in characters

    def window(self, start: int, stop: int) -> Unit:
        """Return some of the tokens as a unit. A link to an earlier one goes to its first."""
        part = slice(start, stop)
        nodes = np.zeros(len(self.types[part]), NODE)
        nodes["type"], nodes["role"], nodes["name"] = self.types[part], self.roles[part], self.names[part]
        nodes["parent"], nodes["statement"] = np.maximum(
            np.array([self.parents[part], self.statements[part]]) - start, 0
        )
        nodes["depth"] = np.minimum(self.depths[part], _DEEPEST)
        nodes["use"][nodes["name"] > 0] = Use.READ
        return without_variables(nodes)


@cache
def _scanner(language: Language, mode: str, after_operand: bool) -> tuple[re.Pattern[str], list[Token]]:
    tokens = [token for token in language.lexicon.modes[mode] if not (token.leading and after_operand)]
    tokens.append(Token(r"(?s:.)|\Z", None))
    return re.compile(r"[ \t]*+(?:" + "|".join(f"({token.pattern})" for token in tokens) + ")"), tokens


def _scan(text: str, language: Language) -> Iterator[tuple[str, str, int]]:
    """Yield each token's type, text and offset."""
    keywords, modes, position, previous = language.lexicon.keywords, [CODE], 0, ""
    while position < len(text):
        pattern, tokens = _scanner(language, modes[-1], previous in _OPERANDS)
        match = pattern.match(text, position)
        assert match is not None
        group, position = match.lastindex or 0, match.end()
        _, kind, pops, push, _ = tokens[group - 1]
        if pops and len(modes) > 1:
            modes.pop()
        if push:
            modes.append(push)
        if kind:
            word = match[group]
            if kind is ITSELF or (kind is NAME and word in keywords and previous not in DOTS):
                kind = word
            previous = previous if kind is LINE else kind
            yield kind, word, position - len(word)


def tokenize(text: str, language: Language) -> Tokens:
    """Read text that has `\\n` line ends. It need not be valid code."""
    strings = Strings()
    rows = [(strings["start"], 0, 0, 0, 0, 0, 0)]
    blocks = [(0, 0, 0)]  # of each open level: its indentation, its parent, and the first token of its last line
    brackets: list[int] = []  # open on this line
    indentation: int | None = 0  # of the line, until its first token
    for kind, word, offset in _scan(text, language):
        if kind is LINE:
            indentation = len(word.expandtabs()) - 1
            continue
        index, role = len(rows), 0
        if indentation is not None:
            before = len(blocks)
            while indentation < blocks[-1][0]:
                blocks.pop()
            if indentation > blocks[-1][0]:
                blocks.append((indentation, index - 1, index))
            elif kind not in _CLOSERS and kind != "{":  # those go on with the statement above
                blocks[-1] = (indentation, blocks[-1][1], index)
            role, indentation = strings[f"line {max(len(blocks) - before, -3):+}"], None
            brackets.clear()
        _, parent, statement = blocks[-1]
        name = strings[word] if kind is NAME else 0
        rows.append(
            (strings[kind], role, name, brackets[-1] if brackets else parent, statement, len(blocks) - 1, offset)
        )
        if kind in _OPENERS:
            brackets.append(index)
        elif brackets and kind in _CLOSERS:
            brackets.pop()
    return Tokens(strings, *map(list, zip(*rows, strict=True)))
