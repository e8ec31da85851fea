"""Ranking the names that fit a cursor."""

from collections.abc import Mapping
from heapq import nsmallest
from pathlib import Path
from typing import NamedTuple

from varmisuse.complete.cursor import Cursor, cursor_after, text_before
from varmisuse.complete.network.model import Completer
from varmisuse.runtime.folder import ModelError, bundled
from varmisuse.syntax.table import Language


class Suggestion(NamedTuple):
    """A name for the cursor."""

    text: str
    probability: float  # its share of all the names that could be offered


def suggest(text: str, line: int, column: int, language: Language, top: int, folder: Path | None) -> list[Suggestion]:
    """Return the best names for a position in text that has `\\n` line ends."""
    cursor = cursor_after(text_before(text, line, column), language)
    model = completer_for(language, folder)
    return ranked(model.last_name(cursor.tokens), cursor, top) if cursor else []


def completer_for(language: Language, folder: Path | None) -> Completer:
    """Return the user's model, or else the bundled one."""
    folder = folder or bundled(language.family, completes=True)
    model = Completer.load(folder)
    if model.description.language != language.family:
        raise ModelError(folder, f"it is for {model.description.language}, not {language.name}")
    if model.description.architecture.view != "prefix":
        raise ModelError(folder, "it reads full trees, which unfinished code does not have")
    return model


def ranked(chances: Mapping[str, float], cursor: Cursor, top: int) -> list[Suggestion]:
    """Keep the names that go on from the typed letters, best first."""
    fitting = [
        (-chance, name)
        for name, chance in chances.items()
        if name.startswith(cursor.typed)
        and name not in cursor.reserved
        and name.removeprefix("#").replace("$", "_").isidentifier()
    ]
    total = sum(chance for chance, _ in fitting)
    return [Suggestion(name, chance / total if total else 1 / len(fitting)) for chance, name in nsmallest(top, fitting)]
