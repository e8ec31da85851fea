"""From bytes to the best syntax tree that a language's grammars can give."""

from collections.abc import Callable
from functools import cache

import tree_sitter

from varmisuse.syntax.mending.patches import Reading, settle
from varmisuse.syntax.mending.search import Guesser, mend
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
        masked = failed[-len(language.grammars) :]
        return _search(masked, gaps.guesser(source, language.lexicon))
    return _furthest(failed)


def _search(readings: list[Reading], guesser: Guesser) -> Reading:
    """Mend each grammar's reading in turn, the most promising first."""
    failed: list[Reading] = []
    for unmended in sorted(readings, key=lambda reading: len(reading.errors())):
        is_same_error = any(reading.first_error() == unmended.first_error() for reading in failed)
        if is_same_error:
            continue
        reading = mend(unmended, guesser)
        if not reading.has_error:
            return reading
        failed.append(reading)
    return _furthest(failed)


def _furthest(readings: list[Reading]) -> Reading:
    return max(readings, key=lambda reading: reading.first_error() or 0)


def _parser(load: Callable[[], object]) -> tree_sitter.Parser:
    """A parser must stay in its thread, and is cheap to make."""
    return tree_sitter.Parser(_grammar(load))


@cache
def _grammar(load: Callable[[], object]) -> tree_sitter.Language:
    return tree_sitter.Language(load())
