"""The Python API for completion."""

import os
from pathlib import Path

from varmisuse.complete.ranking import Suggestion
from varmisuse.complete.suggest import suggest
from varmisuse.errors import VarmisuseError
from varmisuse.syntax.embedded.kinds import LARGEST_SOURCE, is_component, is_notebook
from varmisuse.syntax.embedded.opening import open_document
from varmisuse.syntax.languages import language_of
from varmisuse.syntax.place import Place

__all__ = ["Suggestion", "complete_file", "complete_text"]
StrPath = str | os.PathLike[str]


def complete_text(
    text: str, line: int, column: int, filename: str = "text.py", *, top: int = 10, model: StrPath | None = None
) -> list[Suggestion]:
    """Suggest names for a position, which counts from 1 and in characters. `filename` picks the language."""
    data = text.encode(errors="replace")
    return complete_data(data, Place(line, column), filename, top, model, is_decoded=True)


def complete_file(
    path: StrPath, line: int, column: int, *, top: int = 10, model: StrPath | None = None
) -> list[Suggestion]:
    """The same for a saved file."""
    try:
        with open(path, "rb") as file:
            data = file.read(LARGEST_SOURCE + 1)
    except OSError as error:
        raise VarmisuseError(f"cannot read {os.fspath(path)}: {error.strerror}") from error
    return complete_data(data, Place(line, column), os.fspath(path), top, model)


def complete_data(
    data: bytes, place: Place, filename: str, top: int, model: StrPath | None, *, is_decoded: bool = False
) -> list[Suggestion]:
    """The same for a file's content."""
    if top < 1:
        raise VarmisuseError(f"top must be 1 or more, not {top}")
    if is_notebook(filename):
        raise VarmisuseError(f"{filename} is a notebook; pass a cell's code under a name such as cell.py")
    if not is_component(filename) and not language_of(filename, data):
        raise VarmisuseError(f"cannot tell a supported language from the name {filename!r}")
    try:
        document = open_document(filename, data, is_decoded=is_decoded)
    except VarmisuseError as error:
        raise VarmisuseError(f"{filename}: {error}") from error
    if document is None:
        return []
    return suggest(document, place, top, Path(model) if model else None)
