"""Telling the editor what checks have found, without repeating what need not be repeated."""

from lsprotocol import types

from varmisuse.server.checking import Result
from varmisuse.server.diagnostics import diagnostics_by_uri
from varmisuse.server.protocol import Protocol


class Publisher:
    """Speaks for one document or notebook."""

    def __init__(self, protocol: Protocol) -> None:
        self._protocol = protocol
        self._uris: set[str] = set()  # of the texts that the editor has heard about
        self._clean: set[tuple[str, int]] = set()  # those that had no findings, with their versions
        self._why_skipped = ""

    def publish(self, result: Result) -> None:
        """Replace the diagnostics."""
        snapshot = result.snapshot
        if result.why_skipped and result.why_skipped != self._why_skipped:
            self._protocol.log(f"{snapshot.uri} is not checked: {result.why_skipped}")
        self._why_skipped = result.why_skipped

        by_uri = diagnostics_by_uri(result)
        clean = {(text.uri, text.version) for text in snapshot.texts if not by_uri[text.uri]}
        # A notebook may have hundreds of cells, and a key changes one.
        nothing_new = clean & self._clean if snapshot.is_notebook else set()
        for uri in self._uris - by_uri.keys():
            self._send(uri, [], None)
        for text in snapshot.texts:
            if (text.uri, text.version) not in nothing_new:
                self._send(text.uri, by_uri[text.uri], text.version)
        self._uris = set(by_uri)
        self._clean = clean

    def clear(self) -> None:
        """Take all diagnostics back."""
        for uri in self._uris:
            self._send(uri, [], None)

    def _send(self, uri: str, diagnostics: list[types.Diagnostic], version: int | None) -> None:
        params = types.PublishDiagnosticsParams(uri, diagnostics, version)
        self._protocol.notify(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)
