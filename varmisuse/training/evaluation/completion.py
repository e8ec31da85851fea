"""How often completion is right: at a cursor, as users meet it, and by the papers' metric."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from varmisuse.complete.cursor import cursor_after
from varmisuse.complete.network.model import Completer
from varmisuse.complete.ranking import ranked
from varmisuse.complete.suggest import completer_for
from varmisuse.errors import VarmisuseError
from varmisuse.syntax.lexicon import DOTS, LINE, NAME, scan
from varmisuse.syntax.parse import outline_of
from varmisuse.syntax.table import Language, Mode
from varmisuse.syntax.views import encode
from varmisuse.training.corpus.build import is_held_out, splits_by_repository
from varmisuse.training.corpus.files import OwnFile, own_files
from varmisuse.training.corpus.sources import Source


class Position(NamedTuple):
    """A name to be guessed."""

    before: str
    name: str
    language: Language
    after: str = ""  # the lines below it; the rest of its own line is still to be written


def sample_files(sources: Sequence[Source], family: str, held_out_only: bool, most: int) -> list[OwnFile]:
    """Return at most `most` files, spread evenly over the sources and always the same."""
    by_repository = splits_by_repository(sources)
    if held_out_only and by_repository:
        sources = [source for source in sources if is_held_out(source.name)]

    def is_wanted(path: str) -> bool:
        return by_repository or not held_out_only or is_held_out(path)

    files: list[OwnFile] = []
    for number, source in enumerate(sources):
        with source.fetched() as folder:
            share = (most - len(files)) // (len(sources) - number)
            files += islice(own_files(source, folder, family, wanted=is_wanted), share)
    return files


def reads_in_functions(text: str, language: Language) -> list[tuple[int, str]]:
    """Return the offset and text of each name and attribute that is read inside a function."""
    outline = outline_of(text, language)
    if outline.broken:
        return []
    # The outline counts bytes, and tokens count characters.
    source = np.frombuffer(text.encode(errors="replace"), np.uint8)
    continues_a_character = source & 0xC0 == 0x80
    byte_offsets = np.flatnonzero(~continues_a_character)  # [character]
    is_in_function = np.zeros(len(source), np.bool_)  # [byte]
    for function, (start, end) in outline.spans.items():
        if function > 0:
            is_in_function[start:end] = True
    variable_reads = {outline.offsets[node] for node, (_, mode) in outline.occurrences.items() if mode is Mode.READ}

    tokens = [token for token in scan(text, language.lexicon) if token[0] is not LINE]
    types = [token_type for token_type, _, _ in tokens] + [""]  # the padding serves both ends
    reads = []
    for index, (token_type, word, offset) in enumerate(tokens):
        if token_type is not NAME or not is_in_function[byte_offsets[offset]]:
            continue
        is_attribute_read = types[index - 1] in DOTS and types[index + 1] != "="
        if is_attribute_read or byte_offsets[offset] in variable_reads:
            reads.append((offset, word))
    return reads


def sample_positions(files: Sequence[OwnFile], count: int, seed: int) -> Iterator[Position]:
    """Draw evenly from all those reads."""
    reads = []
    for file in files:
        reads += [(file, offset, name) for offset, name in reads_in_functions(file.text, file.language)]
    if not reads:
        raise VarmisuseError("found no names that are read inside functions")
    for file, offset, name in random.Random(seed).sample(reads, min(count, len(reads))):
        _, line_end, later_lines = file.text[offset:].partition("\n")
        yield Position(file.text[:offset], name, file.language, line_end + later_lines)


def at_cursors(positions: Iterator[Position], folder: Path | None) -> dict[str, float]:
    """Complete each position from the text before it, and again with the lines below it, as when editing a file."""
    hits: Counter[str] = Counter()
    count = 0
    for position in positions:
        at_the_end = cursor_after(position.before, position.language)
        in_the_middle = cursor_after(position.before, position.language, position.after)
        assert at_the_end is not None
        assert in_the_middle is not None
        chances = completer_for(position.language, folder).last_name(at_the_end.tokens)
        for prefix, cursor in (("", at_the_end), ("editing_", in_the_middle)):
            for suffix, typed in (("", ""), ("_with_a_letter", position.name[0])):
                offered = [suggestion.text for suggestion in ranked(chances, cursor._replace(typed=typed), 5)]
                for top in (1, 5):
                    hits[f"{prefix}top_{top}{suffix}"] += position.name in offered[:top]
        count += 1
    return {"positions": count} | {figure: times / count for figure, times in hits.items()}


def on_trees(files: Sequence[OwnFile], models: Sequence[Completer]) -> dict[str, float]:
    """Predict every node's value, <EMPTY> included. Of several models, the surest answers at each node."""
    nodes = right = 0
    for file in files:
        units, strings = encode(file.text, file.language, "tree")
        for unit in units:
            guesses = [model.guesses(unit, strings) for model in models]
            surest = np.argmax([guess.probability for guess in guesses], 0)  # [node]
            is_right = np.choose(surest, [guess.is_right for guess in guesses])
            right += int(is_right.sum())
            nodes += len(is_right)
    if not nodes:
        raise VarmisuseError("found no files that parse and are short enough")
    return {"nodes": nodes, "accuracy": right / nodes}
