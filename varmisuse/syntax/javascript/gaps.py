"""Valid JavaScript, TypeScript and Flow that the tree-sitter grammars reject."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from varmisuse.syntax.javascript.guesses import Guesser
from varmisuse.syntax.javascript.landings import IS_IN_CALL, IS_IN_TYPE, IS_TEXT
from varmisuse.syntax.mending.comments import joined_comments, run_of
from varmisuse.syntax.mending.patches import Landing, Patch
from varmisuse.syntax.table import Gaps


class _Mask(NamedTuple):
    """A stand-in that is grammatical wherever the original is, so that it can be tried everywhere at once."""

    pattern: bytes  # its group `gap` is replaced
    filler: bytes
    landing: Landing | None


_COMMENT_RUN = run_of(rb"//[^\n]*+|/\*(?:[^*/]++|\*(?!/)|/(?!\*))*+\*/(?=[ \t]*\n)")

# These are common, or can throw the parser off far from where they stand, out of the reach of guesses.
_MASKS = (
    # Text that the grammars take for a faulty entity, the end of a tag, a faulty escape, or the end of the file
    _Mask(rb"(?P<gap>&+)", b"|", IS_TEXT),
    _Mask(rb"(?<!-)-(?P<gap>>)", b"-", IS_TEXT),
    _Mask(rb"(?<!\\)(?:\\\\)*+(?P<gap>\\)(?:u(?![\da-fA-F]{4}|\{[\da-fA-F]+\})|x(?![\da-fA-F]{2}))", b"_", IS_TEXT),
    _Mask(rb"(?P<gap>\x00+)", b"_", IS_TEXT),
    # Types that they take for expressions, and Flow's `Module<>`
    _Mask(rb"""(?P<gap>\bimport\(\s*+(?:"[^"\n]*+"|'[^'\n]*+')\s*+\))""", b"_", IS_IN_TYPE),
    _Mask(rb"(?<=[\w)])(?P<gap><[\w$., ]++>)`", b" ", IS_IN_CALL),
    _Mask(rb"\b[A-Z]\w*+(?P<gap><>)", b"_", IS_IN_TYPE),
    # Keywords in front of what can only follow a name
    _Mask(rb"\b(?P<gap>as|asserts|infer|keyof|satisfies)\ *+(?:[=.,;:)\]}]|\?[.:])", b"_", None),
    _Mask(rb"\b(?P<gap>abstract|accessor|unique|using)\ *+(?:[=.,;:()\]}]|\?[.:])", b"_", None),
    # `a ?.5 : b`
    _Mask(rb"\?(?P<gap>\.)\d", b" ", None),
)


def _precautions(source: bytes) -> Iterator[Patch]:
    return joined_comments(source, _COMMENT_RUN, b"//")


def _masks(source: bytes) -> Iterator[Patch]:
    for pattern, filler, landing in _MASKS:
        for match in re.finditer(pattern, source):
            yield Patch(match.start("gap"), filler * len(match["gap"]), landing)


GAPS = Gaps(_precautions, _masks, Guesser)
