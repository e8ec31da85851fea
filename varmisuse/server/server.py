"""The server object, which holds what the handlers share."""

import os
import sys

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer

from varmisuse import __version__
from varmisuse.errors import VarmisuseError
from varmisuse.server.documents import Documents
from varmisuse.server.protocol import Protocol
from varmisuse.server.session import Session

# Prose cells are asked for too, so that cells have the numbers that a scan gives them.
_EVERY_NOTEBOOK = types.NotebookDocumentSyncOptions([types.NotebookDocumentFilterWithNotebook("*")], save=True)


class Server(LanguageServer):
    """One editor's server."""

    protocol: Protocol
    documents: Documents  # made at `initialize`, once the encoding of positions is agreed

    def __init__(self) -> None:
        super().__init__("varmisuse", __version__, notebook_document_sync=_EVERY_NOTEBOOK, protocol_cls=Protocol)
        self.session = Session(self.protocol)
        self._is_editor_watched = False

    def watch_editor(self) -> None:
        """Take note of the editor's process, if it can be seen. From inside a container it cannot."""
        self._is_editor_watched = _is_running(self.process_id)

    def has_editor_died(self) -> bool:
        """Return whether the editor's process was seen, and is gone."""
        return self._is_editor_watched and not _is_running(self.process_id)

    def report_server_error(self, error: Exception, source: object) -> None:
        """Log what a handler raised. pygls would put it before the user, who can do nothing about a client's slip."""
        cause = sys.exception() or error  # pygls passes only a description of it
        if isinstance(cause, VarmisuseError | JsonRpcInvalidParams):
            self.protocol.warn(str(cause))
        else:
            self.protocol.log(f"internal error: {cause!r}", types.MessageType.Error)


def _is_running(process_id: int | None) -> bool:
    if sys.platform == "win32" or not process_id or process_id < 0:  # on Windows, even signal 0 is sent in earnest
        return False
    try:
        os.kill(process_id, 0)
    except OSError:
        return False
    return True
