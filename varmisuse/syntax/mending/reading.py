"""From bytes to the best syntax tree that a language's grammars can give."""

from collections.abc import Callable
from functools import cache

import tree_sitter
from tree_sitter import Parser

from varmisuse.syntax.mending.patches import Reading, settle
from varmisuse.syntax.mending.search import Guesser, mend
from varmisuse.syntax.table import Gaps, Language


def read(source: bytes, language: Language, *, search: bool = True) -> Reading:
    """Return the first reading without an error, or else the one that gets furthest. Each step costs more."""
    gaps = language.gaps
    precautions = list(gaps.precautions(source))
    plain = []
    for load in language.grammars:
        plain.append(settle(Parser(_grammar(load)), source, precautions))
        if not plain[-1].has_error:
            return plain[-1]

    masked = []
    for reading in plain:
        masked.append(_masked(reading, gaps))
        if not masked[-1].has_error:
            return masked[-1]
    if not search or not gaps.guesser:
        return _furthest(plain + masked)

    guesser = gaps.guesser(source, language.lexicon)
    mended: list[Reading] = []
    for reading in sorted(masked, key=lambda reading: len(reading.errors())):
        if mended and not set(mended[0].errors()).isdisjoint(reading.errors()):
            continue  # this grammar has an error that the search could not end in the other
        mended.append(_mended(reading, gaps, guesser))
        if not mended[-1].has_error:
            return mended[-1]
    return _furthest(mended)


def _masked(reading: Reading, gaps: Gaps) -> Reading:
    masks = list(gaps.masks(reading.source))
    if not masks:
        return reading
    masked = settle(Parser(reading.tree.language), reading.source, masks)
    return masked._replace(earlier=reading.earlier or reading)


def _mended(reading: Reading, gaps: Gaps, guesser: Guesser) -> Reading:
    mended = mend(reading, guesser)
    if not mended.has_error or mended.source == reading.source:
        return mended
    # An error that is gone now may have kept a mask from being confirmed.
    return mend(_masked(mended, gaps), guesser)


def _furthest(readings: list[Reading]) -> Reading:
    return max(readings, key=lambda reading: reading.first_error() or 0)


@cache
def _grammar(load: Callable[[], object]) -> tree_sitter.Language:
    return tree_sitter.Language(load())
