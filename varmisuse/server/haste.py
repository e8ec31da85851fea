"""Parsing half-written JavaScript and TypeScript quickly.

At an error, a scan tries other grammars and many patches, in case the code is valid after all. That takes several
times as long as the parse, and between two keys it is nearly always in vain. So the server leaves it for a pause,
except in a file that is known to need it.
"""

from dataclasses import replace
from functools import cache

import tree_sitter

from varmisuse.syntax.parse import Parsed
from varmisuse.syntax.table import Language


@cache
def hurried(language: Language) -> Language:
    """Return a language that gives up at its first grammar's first error. One that never guesses is quick as it is."""
    if language.gaps.guesser is None:
        return language
    gaps = language.gaps._replace(masks=lambda _source: (), guesser=None)
    return replace(language, grammars=language.grammars[:1], gaps=gaps)


def needed_mending(parsed: Parsed) -> bool:
    """Return whether valid code was read only with the help that `hurried` does without."""
    first_grammar = tree_sitter.Language(parsed.language.grammars[0]())
    return parsed.reading.earlier is not None or parsed.reading.tree.language != first_grammar
