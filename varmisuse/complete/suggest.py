"""From a cursor in a document to the names for it."""

from pathlib import Path

from varmisuse.complete.cursor import cursor_after
from varmisuse.complete.network.model import Completer
from varmisuse.complete.ranking import Suggestion, ranked
from varmisuse.runtime.folder import ModelError, bundled
from varmisuse.syntax.embedded.document import Document
from varmisuse.syntax.place import Place
from varmisuse.syntax.table import Language


def suggest(document: Document, place: Place, top: int, folder: Path | None) -> list[Suggestion]:
    """Return the best names for a cursor. `folder` holds the user's model, if there is one. No process is started."""
    offset = document.offset_of(place)
    model = completer_for(document.language, folder)
    if offset is None:
        return []
    cursor = cursor_after(document.text[:offset], document.language, document.text[offset:])
    if cursor is None:
        return []
    return ranked(model.last_name(cursor.tokens), cursor, top)


def completer_for(language: Language, folder: Path | None) -> Completer:
    """Return the user's model, or else the bundled one."""
    folder = folder or bundled(language.family, completes=True)
    model = Completer.load(folder)
    if model.description.language != language.family:
        raise ModelError(folder, f"it is for {model.description.language}, not {language.name}")
    if model.description.settings.input != "prefix":
        raise ModelError(folder, "it reads full trees, which unfinished code does not have")
    return model
