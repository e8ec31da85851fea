"""From a line and a column to the tokens before the cursor."""

from typing import NamedTuple

from varmisuse.errors import VarmisuseError
from varmisuse.syntax.table import Language
from varmisuse.syntax.tokens import DOTS, Tokens, tokenize

_ANY_LETTER = "ǂ"  # makes a name of nothing, and no keyword or string prefix of anything


class Cursor(NamedTuple):
    """A place where a name can stand."""

    tokens: Tokens  # the last one is that name
    typed: str  # its letters so far
    reserved: frozenset[str]  # words that are no names here


def text_before(text: str, line: int, column: int) -> str:
    """Return what precedes a position. Both count from 1, and the column in characters."""
    lines = text.split("\n")
    if not 1 <= line <= len(lines):
        raise VarmisuseError(f"line {line} is outside the file, where lines go from 1 to {len(lines)}")
    last = len(lines[line - 1]) + 1
    if not 1 <= column <= last:
        raise VarmisuseError(f"column {column} is outside line {line}, where columns go from 1 to {last}")
    return "\n".join([*lines[: line - 1], lines[line - 1][: column - 1]])


def cursor_after(before: str, language: Language) -> Cursor | None:
    """Return the cursor at the end of some text, unless it is in a comment or a literal."""
    tokens = tokenize(before + _ANY_LETTER, language)
    strings = list(tokens.strings)
    name = strings[tokens.names[-1]]
    if not name or tokens.offsets[-1] + len(name) <= len(before):
        return None
    return Cursor(tokens, name[:-1], frozenset() if strings[tokens.types[-2]] in DOTS else language.lexicon.keywords)
