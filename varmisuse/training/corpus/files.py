"""The files of a source that are worth learning from."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from varmisuse.errors import VarmisuseError
from varmisuse.git import git
from varmisuse.project.foreign import NOT_FOR_TRAINING
from varmisuse.syntax.embedded.kinds import is_notebook
from varmisuse.syntax.embedded.opening import open_document
from varmisuse.syntax.languages import language_of
from varmisuse.syntax.source import decode, is_source, machine_made
from varmisuse.syntax.table import Language
from varmisuse.training.corpus.objects import blob_reader, blobs_by_path
from varmisuse.training.corpus.sources import Source

LARGEST_FILE = 400_000  # bytes
LONGEST_MEAN_LINE = 150  # characters; past this, a file is mostly data

PathFilter = Callable[[str], bool]


class OwnFile(NamedTuple):
    """Code that the source's own people wrote."""

    path: str
    text: str
    language: Language


def is_of_family(path: str, family: str | None) -> bool:
    """Return whether a file's suffix is that of a language in the family, or of any language."""
    language = language_of(path)
    return language is not None and family in (None, language.family)


def is_own_code(path: str, family: str | None) -> bool:
    """Return whether a file is of the family (or any), and its path does not mark it as vendored or built."""
    return is_of_family(path, family) and not NOT_FOR_TRAINING.covers(path)


def own_files(
    source: Source,
    folder: Path,
    family: str,
    snapshots: int = 1,
    wanted: PathFilter = lambda path: True,
    *,
    with_notebooks: bool = False,
) -> Iterator[OwnFile]:
    """Yield a source's own files, in a fixed pseudo-random order.

    Further `snapshots` are spread evenly over the commit's history, and come after it.
    """

    def is_wanted(path: str) -> bool:
        is_own_notebook = with_notebooks and is_notebook(path) and not NOT_FOR_TRAINING.covers(path)
        return (is_own_notebook or is_own_code(path, family)) and wanted(path)

    if source.commit:
        contents = committed_files(folder, _snapshots(folder, source.commit, snapshots), is_wanted)
    else:
        contents = _files_on_disk(folder, is_wanted)
    for path, data in contents:
        if is_notebook(path):
            file = _code_of_notebook(path, data, family)
        else:
            file = as_own_file(path, data) if len(data) <= LARGEST_FILE and is_source(data) else None
        if file and len(file.text) < LONGEST_MEAN_LINE * (file.text.count("\n") + 1):
            yield file


def as_own_file(path: str, data: bytes) -> OwnFile | None:
    """Decode a file, or return None if it is empty, cannot be decoded, or was made by a program."""
    language = language_of(path)
    if not language or not data:
        return None
    try:
        text = decode(data, language)
    except VarmisuseError:
        return None
    return None if machine_made(text) else OwnFile(path, text, language)


def _code_of_notebook(path: str, data: bytes, family: str) -> OwnFile | None:
    """Return the sound cells of a notebook of the family, as one module."""
    try:
        notebook = open_document(path, data)
    except VarmisuseError:
        return None
    if notebook is None or notebook.language.family != family or len(notebook.text) > LARGEST_FILE:
        return None
    return OwnFile(path, notebook.sound_text(), notebook.language)


def committed_files(clone: Path, commits: Sequence[str], wanted: PathFilter) -> Iterator[tuple[str, bytes]]:
    """Yield each version of each wanted file, commit by commit, in a fixed pseudo-random order."""
    seen = set()
    with blob_reader(clone) as read:
        for commit in commits:
            blobs = blobs_by_path(clone, commit)
            for path in _shuffled(blobs):
                version = (path, blobs[path])
                if wanted(path) and version not in seen:
                    seen.add(version)
                    yield path, read(blobs[path])


def _snapshots(clone: Path, commit: str, count: int) -> list[str]:
    if count == 1:
        return [commit]
    history = git(clone, "rev-list", "--first-parent", commit).decode().split()
    return [history[len(history) * number // count] for number in range(count)]


def _files_on_disk(folder: Path, wanted: PathFilter) -> Iterator[tuple[str, bytes]]:
    paths = []
    for root, folders, names in os.walk(folder):
        inside = Path(root).relative_to(folder)
        folders[:] = [name for name in folders if not NOT_FOR_TRAINING.covers(f"{name}/")]
        paths += [(inside / name).as_posix() for name in names]
    for path in _shuffled(paths):
        if wanted(path) and (folder / path).is_file():
            yield path, (folder / path).read_bytes()


def _shuffled(paths: Iterable[str]) -> list[str]:
    return sorted(paths, key=lambda path: hashlib.sha256(os.fsencode(path)).digest())
