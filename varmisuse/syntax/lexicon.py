"""The terms in which a language is described to the tokenizer."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

NAME, LINE, ITSELF = "name", "line", "itself"
CODE = "code"  # the mode that a file starts in


class Token(NamedTuple):
    """One kind of token. Its pattern has no groups, and must also match a token that the text ends in."""

    pattern: str
    type: str | None = ITSELF  # None leaves it out
    pops: bool = False  # leaves the current mode
    push: str = ""  # enters another
    leading: bool = False  # only where an expression can start


class Lexicon(NamedTuple):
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
