"""The terms in which a language's tokens are described, and the scanner that follows such a description."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

# Types of token. Keywords and punctuation are their own types.
NAME = "name"
LINE = "line"  # a line break, with the indentation that follows it
ITSELF = "itself"

CODE = "code"  # the mode that a file starts in

DOTS = frozenset((".", "?."))
OPENERS = frozenset(("(", "[", "{", "${"))
CLOSERS = frozenset((")", "]", "}"))
# The types that an expression can end with.
OPERANDS = CLOSERS | {NAME, "string", "number", "regex", "/>", "++", "--", "this", "true", "false", "null"}

Scanned = tuple[str, str, int]  # a token's type, text and offset; plain, because there is one for each token


class Token(NamedTuple):
    """One kind of token. Its pattern has no groups, and must also match a token that the text ends in."""

    pattern: str
    type: str | None = ITSELF  # None leaves it out
    pops: bool = False  # leaves the current mode
    push: str = ""  # enters another
    leading: bool = False  # only where an expression can start


@dataclass(frozen=True, eq=False)
class Lexicon:
    """Each mode's tokens, of which the first that matches wins. A character that none matches is skipped."""

    keywords: frozenset[str]
    modes: Mapping[str, Sequence[Token]]


def name(letters: str = "") -> Token:
    """Return the token for names, which may also hold the given letters."""
    return Token(rf"(?!\d)(?:[\w{letters}]++|[^\x00-\x7f\s])++", NAME)


def quoted(quote: str) -> str:
    """Return the pattern of a string that, unless its quotes are triple, ends with its line at the latest."""
    stop = quote if len(quote) > 1 else rf"{quote}|\n"
    return rf"{quote}(?:[^\\\n{quote[0]}]++|\\(?s:.)?|(?!{stop})(?s:.))*+(?:{quote})?"


NEW_LINE = Token(r"\n[ \t]*", LINE)
NUMBER = Token(r"\d[\w.]*", "number")
BRACKETS = (Token(r"[(\[{]", push=CODE), Token(r"[)\]}]", pops=True))
_SKIPPED = Token(r"(?s:.)|\Z", None)


def scan(text: str, lexicon: Lexicon, start: int = 0) -> Iterator[Scanned]:
    """Yield the type, the text and the offset of each token from `start` on. The text need not be valid code."""
    keywords = lexicon.keywords
    modes = [CODE]
    position = start
    previous_type = ""  # line breaks aside
    while position < len(text):
        pattern, tokens = _compiled(lexicon, modes[-1], previous_type in OPERANDS)
        match = pattern.match(text, position)
        assert match is not None
        position = match.end()
        group = match.lastindex or 0
        _, token_type, pops, push, _ = tokens[group - 1]
        if pops and len(modes) > 1:
            modes.pop()
        if push:
            modes.append(push)
        if token_type is None:
            continue
        word = match[group]
        if token_type is ITSELF or (token_type is NAME and word in keywords and previous_type not in DOTS):
            token_type = word
        if token_type is not LINE:
            previous_type = token_type
        yield token_type, word, position - len(word)


@cache
def _compiled(lexicon: Lexicon, mode: str, after_operand: bool) -> tuple[re.Pattern[str], list[Token]]:
    """Return a pattern with one group for each token that can come next, and those tokens."""
    tokens = [token for token in lexicon.modes[mode] if not (token.leading and after_operand)]
    tokens.append(_SKIPPED)
    alternatives = "|".join(f"({token.pattern})" for token in tokens)
    return re.compile(rf"[ \t]*+(?:{alternatives})"), tokens
