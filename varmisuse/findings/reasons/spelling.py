"""The words that names are made of."""

import re
from functools import lru_cache

_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_A-Za-z]+")


def words_of(name: str) -> list[str]:
    """Return a name's words in lower case: `maxHTTPRetries2` has max, http, retries and 2."""
    return [part.lower() for part in _PART.findall(name)]


@lru_cache(maxsize=1024)
def difference(first: str, second: str) -> tuple[str, str]:
    """Return what is left of two names without the words that both begin or end with: width and height, or x and y."""
    left, right = words_of(first), words_of(second)
    while left and right and left[0] == right[0]:
        left, right = left[1:], right[1:]
    while left and right and left[-1] == right[-1]:
        left, right = left[:-1], right[:-1]
    one, other = " ".join(left), " ".join(right)
    if len(one) == len(other):  # `dx` and `dy`
        changed = [(a, b) for a, b in zip(one, other, strict=True) if a != b]
        if len(changed) == 1:
            return changed[0]
    return one, other


def telling_word(label: str, suggested: str, found: str) -> str | None:
    """Return a word that only `suggested` shares with a label, provided that none is shared only by `found`."""
    in_label, in_suggested, in_found = set(words_of(label)), words_of(suggested), words_of(found)
    if any(word in in_label and word not in in_suggested for word in in_found):
        return None
    return next((word for word in in_suggested if word in in_label and word not in in_found), None)
