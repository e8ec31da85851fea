"""The Python API for completion."""

import os
from pathlib import Path

from varmisuse.complete.suggest import Suggestion, suggest
from varmisuse.errors import VarmisuseError
from varmisuse.syntax.languages import language_by_name, language_by_shebang
from varmisuse.syntax.source import LARGEST_SOURCE, check_size, decode

__all__ = ["Suggestion", "complete_file", "complete_text"]
StrPath = str | os.PathLike[str]


def complete_text(
    text: str, line: int, column: int, filename: str = "text.py", *, top: int = 10, model: StrPath | None = None
) -> list[Suggestion]:
    """Suggest names for a position, which counts from 1 and in characters. `filename` picks the language."""
    return complete_data(text.encode(errors="replace"), line, column, filename, top, model, "utf-8-sig")


def complete_file(
    path: StrPath, line: int, column: int, *, top: int = 10, model: StrPath | None = None
) -> list[Suggestion]:
    """The same for a saved file."""
    try:
        with open(path, "rb") as file:
            data = file.read(LARGEST_SOURCE + 1)
    except OSError as error:
        raise VarmisuseError(f"cannot read {os.fspath(path)}: {error.strerror}") from error
    return complete_data(data, line, column, os.fspath(path), top, model)


def complete_data(
    data: bytes, line: int, column: int, filename: str, top: int, model: StrPath | None, encoding: str | None = None
) -> list[Suggestion]:
    """The same for a file's content."""
    if top < 1:
        raise VarmisuseError(f"top must be 1 or more, not {top}")
    language = language_by_name(filename) or language_by_shebang(data)
    if not language:
        raise VarmisuseError(f"cannot tell a supported language from the name {filename!r}")
    try:
        check_size(data, LARGEST_SOURCE)
        text = decode(data, language, encoding)
    except VarmisuseError as error:
        raise VarmisuseError(f"{filename}: {error}") from error
    return suggest(text, line, column, language, top, Path(model) if model else None)
