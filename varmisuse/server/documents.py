"""The documents and notebooks that the editor has open, kept in step with its messages."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from urllib.parse import unquote

from lsprotocol import types

from varmisuse.errors import VarmisuseError
from varmisuse.server.snapshot import Snapshot
from varmisuse.server.text import Text


class Documents:
    """Clients escape one address in several ways, so addresses are compared without their escapes."""

    def __init__(self, encoding: str, warn: Callable[[str], None]) -> None:
        self._encoding = encoding
        self._warn = warn
        self._texts: dict[str, Text] = {}  # cells too
        self._notebooks: dict[str, list[types.NotebookCell]] = {}
        self._notebook_of_cell: dict[str, str] = {}

    def snapshot(self, uri: str) -> Snapshot:
        """Return a document or a notebook as it is now. A cell stands for its notebook."""
        uri = self._notebook_of_cell.get(unquote(uri), uri)
        cells = self._notebooks.get(unquote(uri))
        if cells is None:
            return Snapshot(uri, (self._text(uri),))
        return Snapshot(uri, tuple(map(self._cell_text, cells)), is_notebook=True)

    def open_text(self, item: types.TextDocumentItem) -> None:
        """Add a text, or replace it."""
        self._texts[unquote(item.uri)] = Text.opened(item, self._encoding)

    def change_text(
        self, document: types.VersionedTextDocumentIdentifier, changes: Sequence[types.TextDocumentContentChangeEvent]
    ) -> None:
        """Edit a text."""
        text = self._text(document.uri)
        first = changes[0] if changes else None
        if isinstance(first, types.TextDocumentContentChangePartial) and not text.holds(first.range.start):
            self._warn(f"an edit starts past the end of its line or of {document.uri}, and was made at that end")
        self._texts[unquote(document.uri)] = text.changed(changes, document.version)

    def close_text(self, uri: str) -> None:
        """Forget a text."""
        self._text(uri)
        del self._texts[unquote(uri)]

    def open_notebook(self, notebook: types.NotebookDocument, items: Iterable[types.TextDocumentItem]) -> None:
        """Add a notebook with its cells."""
        self._notebooks[unquote(notebook.uri)] = list(notebook.cells)
        self._open_cells(notebook.uri, items)

    def change_notebook(self, uri: str, changes: types.NotebookDocumentCellChanges) -> None:
        """Add, remove, move and edit cells."""
        cells = self._cells(uri)
        if changes.structure:
            array = changes.structure.array
            cells[array.start : array.start + array.delete_count] = array.cells or []
            # A cell whose language changes is closed, and opened again under the same address.
            self._close_cells(closed.uri for closed in changes.structure.did_close or [])
            self._open_cells(uri, changes.structure.did_open or [])
        updated = {cell.document: cell for cell in changes.data or []}
        cells[:] = [updated.get(cell.document, cell) for cell in cells]
        for content in changes.text_content or []:
            self.change_text(content.document, content.changes)

    def close_notebook(self, uri: str) -> None:
        """Forget a notebook with its cells."""
        self._close_cells(cell.document for cell in self._cells(uri))
        del self._notebooks[unquote(uri)]

    def _open_cells(self, notebook_uri: str, items: Iterable[types.TextDocumentItem]) -> None:
        for item in items:
            self.open_text(item)
            self._notebook_of_cell[unquote(item.uri)] = notebook_uri

    def _close_cells(self, uris: Iterable[str]) -> None:
        for uri in uris:
            self._texts.pop(unquote(uri), None)
            self._notebook_of_cell.pop(unquote(uri), None)

    def _cell_text(self, cell: types.NotebookCell) -> Text:
        """A cell whose text was never sent is empty, so that the cells after it keep their numbers."""
        text = self._texts.get(unquote(cell.document)) or Text(cell.document, "raw", 0, ("",), self._encoding)
        return text if cell.kind == types.NotebookCellKind.Code else replace(text, language_id="markdown")

    def _text(self, uri: str) -> Text:
        if unquote(uri) not in self._texts:
            raise VarmisuseError(f"{uri} is not open")
        return self._texts[unquote(uri)]

    def _cells(self, uri: str) -> list[types.NotebookCell]:
        if unquote(uri) not in self._notebooks:
            raise VarmisuseError(f"the notebook {uri} is not open")
        return self._notebooks[unquote(uri)]
