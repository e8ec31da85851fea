"""From a file's bytes to parsed code, unless the file is not ours to check."""

from typing import NamedTuple

from varmisuse.project.skip import SkipKind
from varmisuse.scan.outcome import Task
from varmisuse.syntax.embedded.document import Document
from varmisuse.syntax.embedded.kinds import is_notebook
from varmisuse.syntax.embedded.opening import open_document
from varmisuse.syntax.parse import Parsed
from varmisuse.syntax.source import is_source, machine_made


class Skipped(Exception):
    """A file is passed over for what it holds."""

    def __init__(self, kind: SkipKind) -> None:
        super().__init__(kind)
        self.kind = kind


class Code(NamedTuple):
    """A file's code, and its parse."""

    document: Document
    parsed: Parsed


def document_of(task: Task, data: bytes) -> Document:
    """Return the code in a file. Raises `Skipped`, or `VarmisuseError` if the file cannot be decoded."""
    # This comes first, so that a generated file is no problem for its size or its encoding.
    if not task.even_if_generated and not is_notebook(task.path) and is_source(data):
        kind = machine_made(data.decode("latin-1"))
        if kind:
            raise Skipped(kind)
    document = task.buffer or open_document(task.path, data, is_decoded=task.is_decoded)
    if document is None:
        raise Skipped("unsupported")
    return document


def open_code(task: Task, data: bytes) -> Code:
    """The same, parsed."""
    document = document_of(task, data)
    return Code(document, document.parse(ask_judge=task.buffer is None))
