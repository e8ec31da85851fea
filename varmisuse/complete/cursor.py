"""What a file says about the name at a cursor."""

from bisect import bisect_right
from collections.abc import Sequence
from operator import itemgetter
from typing import NamedTuple

from varmisuse.complete.scopes import javascript, python
from varmisuse.complete.scopes.scope import Surroundings, members_defined_later, surroundings_of
from varmisuse.syntax.lexicon import DOTS, LINE, NAME, Scanned, scan
from varmisuse.syntax.table import Language
from varmisuse.syntax.tokens import Tokens, arrange

_ANY_LETTER = "ǂ"  # makes a name of nothing, and no keyword or string prefix of anything
_RECEIVERS = ("self", "cls", "this")


class Cursor(NamedTuple):
    """A place where a name can stand."""

    tokens: Tokens  # up to the cursor; the last one is that name
    typed: str  # its letters so far
    reserved: frozenset[str]  # words that are no names here
    surroundings: Surroundings


def cursor_after(before: str, language: Language, after: str = "") -> Cursor | None:
    """Return the cursor between two texts, unless it is in a comment or a literal."""
    scanned = list(scan(before + _ANY_LETTER + after, language.lexicon))
    count = bisect_right(scanned, len(before), key=itemgetter(2))  # of the tokens that start by the cursor
    if not count:
        return None
    token_type, word, offset = scanned[count - 1]
    if token_type is not NAME or offset + len(word) <= len(before):
        return None

    typed = before[offset:]
    tokens = arrange([*scanned[: count - 1], (NAME, typed + _ANY_LETTER, offset)])
    previous = _words_before(scanned, count - 1)
    follows_dot = previous[0] in DOTS
    reserved = frozenset() if follows_dot else language.lexicon.keywords
    if follows_dot and previous[1] not in _RECEIVERS:
        return Cursor(tokens, typed, reserved, Surroundings())

    reader = python if language.family == "python" else javascript
    here = reader.scope_at(scanned, offset)
    if follows_dot:
        surroundings = Surroundings(defined_later=members_defined_later(here, offset))
    elif any(word in scope.declarations for scope in (*here.outwards(), *here.children)):
        surroundings = Surroundings()  # a new name, for which those of other functions are good guesses
    else:
        surroundings = surroundings_of(here, offset, reader.BUILTINS)
    return Cursor(tokens, typed, reserved, surroundings)


def _words_before(scanned: Sequence[Scanned], index: int) -> list[str]:
    """Return the two words before a token, the nearer one first."""
    words: list[str] = []
    while index > 0 and len(words) < 2:
        index -= 1
        token_type, word, _ = scanned[index]
        if token_type is not LINE:
            words.append(word)
    return [*words, "", ""][:2]
