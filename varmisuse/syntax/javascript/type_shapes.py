"""Whether some tokens could be a type. Broken code can look like one to the parser, and must not be blanked as one."""

from collections.abc import Sequence

from varmisuse.syntax.lexicon import NAME
from varmisuse.syntax.mending.brackets import Word

# Words that have a meaning only in some places, and are names elsewhere.
PRIMITIVES = frozenset("any bigint boolean never number object string symbol undefined unknown".split())
SOFT_KEYWORDS = frozenset(
    """abstract accessor as assert asserts async await declare from get global implements infer interface is keyof let
    module namespace of out override private protected public readonly require satisfies set static type unique using
    yield""".split()
)

_VALUE_OPERATORS = frozenset("&& || ?? == === != !== ! / % ++ -- += -= *= /= regex".split())
_STATEMENT_KEYWORDS = frozenset("await for function if let return throw try var while yield".split())
_OPERANDS = frozenset((NAME, "string", "number"))
_CANNOT_FOLLOW = {":": frozenset(",;)]}>="), **dict.fromkeys(",;<({", frozenset(",:"))}


def could_be_type(words: Sequence[Word]) -> bool:
    """Return False if the tokens, which begin and end with a bracket, do something or are plainly malformed."""
    for previous, word, following in zip(words, words[1:], words[2:], strict=False):
        if _does_something(previous, word, following) or _clash(previous, word) or _clash(word, following):
            return False
    return True


def _does_something(previous: Word, word: Word, following: Word) -> bool:
    if word.type in _STATEMENT_KEYWORDS:
        is_key = following.type in (":", "?", ",")
        is_iterator_method = word.type in ("return", "throw") and following.type in ("(", "<")
        return not is_key and not is_iterator_method
    if word.type == "=":
        return word.around is None or word.around.opener != "<"  # or else the default of a type parameter
    if word.type in ("+", "-", "*"):
        return previous.type in _OPERANDS and following.type in _OPERANDS and not word.starts_line
    is_method_call = previous.type == "." and following.type == "("
    return is_method_call or word.type in _VALUE_OPERATORS


def _clash(word: Word, following: Word) -> bool:
    """Return whether two tokens cannot stand next to each other."""
    if following.type in _CANNOT_FOLLOW.get(word.type, ()):
        return True
    both_are_operands = word.type in _OPERANDS and following.type in _OPERANDS
    has_keyword = word.text in SOFT_KEYWORDS or following.text in SOFT_KEYWORDS
    return both_are_operands and not has_keyword and not following.starts_line
