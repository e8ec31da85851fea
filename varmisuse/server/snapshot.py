"""A document or a notebook at one moment. Work on other threads sees only these."""

import os
from dataclasses import dataclass
from urllib.parse import unquote

from lsprotocol import types
from pygls.uris import to_fs_path

from varmisuse.findings.finding import Span
from varmisuse.server.content import Content
from varmisuse.server.text import Text
from varmisuse.syntax.place import Place


@dataclass(frozen=True)
class Snapshot:
    """The texts that are checked together."""

    uri: str
    texts: tuple[Text, ...]  # a notebook's cells, or else one
    is_notebook: bool = False

    @property
    def file(self) -> str | None:
        """The absolute path of the file that it stands for, if any. `git:/work/a.py` stands for one too."""
        address = self.uri.partition(":")[2]
        try:
            path = to_fs_path(f"file:{address}") if address.startswith("/") else None
        except ValueError:
            return None
        # Neovim calls a buffer without a name `file://`.
        return os.path.abspath(path) if path and os.path.basename(path) else None

    def content(self) -> Content:
        """Return what is to be checked. A buffer that is no file's counts as one in the working folder."""
        name = os.path.basename(unquote(self.uri.partition(":")[2]))
        path = self.file or os.path.abspath(name or "untitled")
        return Content(path, [(text.language_id, text.source) for text in self.texts], self.is_notebook)

    def index_of(self, uri: str) -> int | None:
        """Return which of the texts has an address."""
        for index, text in enumerate(self.texts):
            if unquote(text.uri) == unquote(uri):
                return index
        return None

    def cell_number(self, index: int) -> int | None:
        """Return what the places in one of the texts have as their `cell`."""
        return index + 1 if self.is_notebook else None

    def text_at(self, place: Place) -> Text:
        """Return the text that a place lies in."""
        return self.texts[place.cell - 1 if place.cell else 0]

    def location(self, span: Span) -> types.Location:
        """Return where the editor has a span."""
        text = self.text_at(span.place)
        return types.Location(text.uri, text.range(span.place, len(span.text)))
