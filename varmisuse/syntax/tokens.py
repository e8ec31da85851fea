"""Code as a flat list of tokens, each described only by the text up to it.

A parser cannot give that: it builds its tree from what follows too, and guesses differently when the text is cut.
So nesting is read from brackets on the same line and from indentation, where a mistake does not spread.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from varmisuse.syntax.lexicon import CLOSERS, LINE, NAME, OPENERS, Scanned, scan
from varmisuse.syntax.table import Language
from varmisuse.syntax.tree.units import NODE, Unit, Use, without_variables
from varmisuse.syntax.tree.walk import Strings

_DEEPEST = 100
_MOST_BLOCKS_CLOSED = 3  # a line that closes more has the same role
_CONTINUING = CLOSERS | {"{"}  # a line that starts with one of these goes on with the statement above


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
        nodes["type"] = self.types[part]
        nodes["role"] = self.roles[part]
        nodes["name"] = self.names[part]
        nodes["parent"] = np.maximum(np.array(self.parents[part]) - start, 0)
        nodes["statement"] = np.maximum(np.array(self.statements[part]) - start, 0)
        nodes["depth"] = np.minimum(self.depths[part], _DEEPEST)
        is_name = nodes["name"] > 0
        nodes["use"][is_name] = Use.READ
        return without_variables(nodes)


@dataclass(slots=True)
class _Block:
    """An open level of indentation."""

    indentation: int
    parent: int  # the last token of the line that opens it
    statement: int  # the first token of its latest line


def tokenize(text: str, language: Language) -> Tokens:
    """Read text that has `\\n` line ends. It need not be valid code."""
    return arrange(scan(text, language.lexicon))


def arrange(scanned: Iterable[Scanned]) -> Tokens:
    """Work out the nesting of what `scan` yields."""
    strings = Strings()
    rows = [(strings["start"], 0, 0, 0, 0, 0, 0)]  # in the order of the fields of `Tokens`
    blocks = [_Block(0, 0, 0)]
    brackets: list[int] = []  # open on this line
    indentation: int | None = 0  # of the line, until its first token
    for token_type, word, offset in scanned:
        if token_type is LINE:
            indentation = len(word.expandtabs()) - 1
            continue
        index = len(rows)
        role = 0
        if indentation is not None:
            change = _start_line(blocks, indentation, index, token_type)
            role = strings[f"line {max(change, -_MOST_BLOCKS_CLOSED):+}"]
            indentation = None
            brackets.clear()
        block = blocks[-1]
        name = strings[word] if token_type is NAME else 0
        parent = brackets[-1] if brackets else block.parent
        rows.append((strings[token_type], role, name, parent, block.statement, len(blocks) - 1, offset))
        if token_type in OPENERS:
            brackets.append(index)
        elif brackets and token_type in CLOSERS:
            brackets.pop()
    columns = zip(*rows, strict=True)
    return Tokens(strings, *map(list, columns))


def _start_line(blocks: list[_Block], indentation: int, first_token: int, token_type: str) -> int:
    """Close and open blocks for a new line, and return by how many their number has changed."""
    count_before = len(blocks)
    while indentation < blocks[-1].indentation:
        blocks.pop()
    if indentation > blocks[-1].indentation:
        blocks.append(_Block(indentation, parent=first_token - 1, statement=first_token))
    elif token_type not in _CONTINUING:
        blocks[-1].statement = first_token
    return len(blocks) - count_before
