"""Reducing a label or a literal to text that quoting and layout do not change."""

import re
from collections.abc import Iterable
from itertools import islice

MOST_WORDS = 5
_MOST_CHARACTERS = 80
_SHORT = 64  # bytes
_WORD = re.compile(rb"([\w$\x80-\xff]+)")
_WORD_OR_COMMENT = re.compile(rb"(?:#|//)[^\n]*|/\*.*?\*/|([\w$\x80-\xff]+)", re.DOTALL)


def first_words(source: bytes, start: int, end: int, is_code: bool) -> str:
    """Return the first words of a span. Comments in code do not count, and very short text stays as it is."""
    words: Iterable[bytes | None]
    pattern = _WORD_OR_COMMENT if is_code else _WORD
    if end - start < _SHORT:
        text = source[start:end].decode("utf-8", "replace")
        if text.isidentifier() or text.isdecimal() or (len(text) < 3 and not is_code):
            return text
        words = pattern.findall(source, start, end)
    else:
        words = (match[1] for match in pattern.finditer(source, start, end))
    first = islice(filter(None, words), MOST_WORDS)  # a comment gives an empty word
    return b" ".join(first).decode("utf-8", "replace")[:_MOST_CHARACTERS]
