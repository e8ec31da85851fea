"""From bytes to the best syntax tree that a language's grammars can give."""

from collections.abc import Callable
from functools import cache

import tree_sitter

from varmisuse.syntax.mending.patches import Reading, settle
from varmisuse.syntax.mending.search import mend
from varmisuse.syntax.table import Language


def read(source: bytes, language: Language) -> Reading:
    """Return the first reading without an error, or else the one that gets furthest. Each step costs more."""
    gaps = language.gaps
    precautions = list(gaps.precautions(source))
    failed = []
    for load in language.grammars:
        reading = settle(_parser(load), source, precautions)
        if not reading.has_error:
            return reading
        failed.append(reading)

    masks = list(gaps.masks(failed[0].source))
    if masks:
        for load, plain in zip(language.grammars, list(failed), strict=True):
            reading = settle(_parser(load), plain.source, masks)._replace(earlier=plain)
            if not reading.has_error:
                return reading
            failed.append(reading)

    if gaps.guesser:
        guesser = gaps.guesser(source, language.lexicon)
        latest = failed[-len(language.grammars) :]
        failed = []
        for unmended in sorted(latest, key=lambda reading: len(reading.errors())):
            reading = mend(unmended, guesser)
            if not reading.has_error:
                return reading
            failed.append(reading)
    return max(failed, key=lambda reading: reading.first_error() or 0)


def _parser(load: Callable[[], object]) -> tree_sitter.Parser:
    """A parser must stay in its thread, and is cheap to make."""
    return tree_sitter.Parser(_grammar(load))


@cache
def _grammar(load: Callable[[], object]) -> tree_sitter.Language:
    return tree_sitter.Language(load())
