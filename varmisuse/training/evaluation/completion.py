"""How often completion is right: at a cursor, as users meet it, and by the papers' metric."""

import random
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from varmisuse.complete.cursor import cursor_after
from varmisuse.complete.network.model import Completer
from varmisuse.complete.suggest import completer_for, ranked
from varmisuse.errors import VarmisuseError
from varmisuse.syntax.parse import outline_of
from varmisuse.syntax.table import Language, Mode
from varmisuse.syntax.tokens import DOTS, tokenize
from varmisuse.syntax.views import encode
from varmisuse.training.corpus.build import is_held_out, splits_by_repository
from varmisuse.training.corpus.files import OwnFile, own_files
from varmisuse.training.corpus.sources import Source


class Position(NamedTuple):
    """A name to be guessed."""

    before: str
    name: str
    language: Language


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
    outline, tokens = outline_of(text, language), tokenize(text, language)
    if outline.broken:
        return []
    source = np.frombuffer(text.encode(errors="replace"), np.uint8)
    in_bytes = np.flatnonzero(source & 0xC0 != 0x80)
    inside = np.zeros(len(source), np.bool_)
    for function, span in outline.spans.items():
        inside[slice(*span)] |= function > 0
    reads = {outline.offsets[node] for node, (_, mode) in outline.occurrences.items() if mode is Mode.READ}
    strings = list(tokens.strings)
    types = ["", *(strings[kind] for kind in tokens.types), ""]
    return [
        (offset, strings[name])
        for name, offset, left, right in zip(tokens.names, tokens.offsets, types, types[2:], strict=False)
        if name and inside[in_bytes[offset]] and (in_bytes[offset] in reads or (left in DOTS and right != "="))
    ]


def sample_positions(files: Sequence[OwnFile], count: int, seed: int) -> Iterator[Position]:
    """Draw evenly from all those reads."""
    reads = [(file, *read) for file in files for read in reads_in_functions(*file[1:])]
    if not reads:
        raise VarmisuseError("found no names that are read inside functions")
    for (_, text, language), offset, name in random.Random(seed).sample(reads, min(count, len(reads))):
        yield Position(text[:offset], name, language)


def at_cursors(positions: Iterator[Position], folder: Path | None) -> dict[str, float]:
    """Complete each position from the text before it, with no letter typed and with one."""
    hits = []
    for before, name, language in positions:
        cursor = cursor_after(before, language)
        assert cursor is not None
        chances = completer_for(language, folder).last_name(cursor.tokens)
        lists = [[text for text, _ in ranked(chances, cursor._replace(typed=typed), 5)] for typed in ("", name[0])]
        hits.append([name in offered[:top] for offered in lists for top in (1, 5)])
    names = ("top_1", "top_5", "top_1_with_a_letter", "top_5_with_a_letter")
    return {"positions": len(hits), **dict(zip(names, np.mean(hits, 0).tolist(), strict=True))}


def on_trees(files: Sequence[OwnFile], models: Sequence[Completer]) -> dict[str, float]:
    """Predict every node's value, <EMPTY> included. Of several models, the surest answers at each node."""
    nodes = right = 0
    for _, text, language in files:
        units, strings = encode(text, language, "tree")
        for unit in units:
            probability, is_right = zip(*(model.guesses(unit, strings) for model in models), strict=True)
            right += int(np.choose(np.argmax(probability, 0), is_right).sum())
            nodes += len(is_right[0])
    if not nodes:
        raise VarmisuseError("found no files that parse and are short enough")
    return {"nodes": nodes, "accuracy": right / nodes}
