"""What an editor's buffer holds, as plain data that can go to another process."""

from typing import NamedTuple

from varmisuse.syntax.embedded.document import Document
from varmisuse.syntax.embedded.kernels import language_named
from varmisuse.syntax.embedded.kinds import COMPONENT_SUFFIXES, has_supported_suffix, is_notebook
from varmisuse.syntax.embedded.notebook import notebook_of_cells
from varmisuse.syntax.embedded.opening import open_document
from varmisuse.syntax.languages import SHEBANG_BYTES, language_of


class Content(NamedTuple):
    """A text document, or a notebook."""

    path: str  # made up, if the buffer is no file's
    parts: list[tuple[str, str]]  # the language id and the text of each cell, or of the one text
    is_notebook: bool

    def open(self) -> Document | None:
        """Return the code, or None if none is in a language of ours. Raises `VarmisuseError` if it is too large."""
        if self.is_notebook:
            return notebook_of_cells([(language_id, text.removeprefix("\ufeff")) for language_id, text in self.parts])
        ((language_id, text),) = self.parts
        data = text.encode(errors="replace")
        # A text that is named as a notebook is one of its cells, or a plug-in's view of it, or else its JSON.
        has_own_suffix = has_supported_suffix(self.path) and not is_notebook(self.path)
        if has_own_suffix:
            return open_document(self.path, data, is_decoded=True)
        language = language_of("", data[:SHEBANG_BYTES]) or language_named(language_id)
        suffix = language.suffixes[0] if language else f".{language_id}"
        if language or suffix in COMPONENT_SUFFIXES:
            return open_document(f"buffer{suffix}", data, is_decoded=True)
        return None
