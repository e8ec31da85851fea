"""An editor for the tests: pygls's client, talking to a real server process, behind calls that block."""

import asyncio
import os
import re
from collections import defaultdict
from pathlib import Path

import pytest
from helpers import COMMAND
from lsprotocol import types
from pygls.lsp.client import LanguageClient

PATIENCE = 120  # seconds; only a failing test waits this long
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_LANGUAGE_IDS = {".py": "python", ".js": "javascript", ".ts": "typescript", ".tsx": "typescriptreact"}


def span(line, start, end=None, end_line=None):
    end = types.Position(line if end_line is None else end_line, start if end is None else end)
    return types.Range(types.Position(line, start), end)


def named(diagnostics):
    return [(each.range.start.line, each.data["found"], each.data["suggested"]) for each in diagnostics]


def offset_in(text, position, encoding):
    """The protocol's rules, written apart from the server's."""
    starts = [0, *(match.end() for match in re.finditer(r"\r\n|\r|\n", text))]
    if position.line >= len(starts):
        return len(text)
    codec, size = _CODECS[encoding]
    offset = starts[position.line]
    units = 0
    while units < position.character and offset < len(text) and text[offset] not in "\r\n":
        units += len(text[offset].encode(codec)) // size
        offset += 1
    return offset


def edited(text, where, new, encoding):
    return text[: offset_in(text, where.start, encoding)] + new + text[offset_in(text, where.end, encoding) :]


class Editor:
    def __init__(self, root, *, encodings=None, is_modern=False, process_id=None):
        self.texts, self.versions = {}, {}
        self.published = defaultdict(list)
        self.shown, self.logged, self.registered = [], [], []
        self._loop = asyncio.new_event_loop()
        self._client = LanguageClient("tests", "1")
        listen = self._client.feature
        listen(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: self.published[params.uri].append(params))
        listen(types.WINDOW_SHOW_MESSAGE)(lambda params: self.shown.append(params.message))
        listen(types.WINDOW_LOG_MESSAGE)(lambda params: self.logged.append(params.message))
        listen(types.CLIENT_REGISTER_CAPABILITY)(lambda params: self.registered.extend(params.registrations))
        environment = {**os.environ, "VARMISUSE_CACHE_DIR": str(root / ".cache"), "HF_HUB_OFFLINE": "1"}
        self._run(self._client.start_io(*COMMAND, "server", "--stdio", cwd=root.parent, env=environment))
        self.process = self._client._server

        workspace = types.WorkspaceClientCapabilities(
            did_change_watched_files=types.DidChangeWatchedFilesClientCapabilities(dynamic_registration=is_modern),
            workspace_edit=types.WorkspaceEditClientCapabilities(document_changes=is_modern),
        )
        capabilities = types.ClientCapabilities(
            workspace=workspace,
            general=types.GeneralClientCapabilities(position_encodings=encodings),
            notebook_document=types.NotebookDocumentClientCapabilities(types.NotebookDocumentSyncClientCapabilities()),
        )
        params = types.InitializeParams(capabilities, process_id=process_id, root_uri=root.as_uri())
        self.capabilities = self.request(types.INITIALIZE, params).capabilities
        self.encoding = types.PositionEncodingKind(self.capabilities.position_encoding).value
        self.notify(types.INITIALIZED, types.InitializedParams())

    def _run(self, awaitable):
        return self._loop.run_until_complete(asyncio.wait_for(awaitable, PATIENCE))

    def notify(self, method, params):
        self._client.protocol.notify(method, params)

    def send_request(self, method, params):
        return asyncio.wrap_future(self._client.protocol.send_request(method, params), loop=self._loop)

    def answer(self, future):
        return self._run(future)

    def request(self, method, params):
        return self.answer(self.send_request(method, params))

    def until(self, condition):
        """Take in messages until a condition holds, and return its value."""

        async def wait():
            while not condition():
                await asyncio.sleep(0.005)
            return condition()

        try:
            return self._run(wait())
        except TimeoutError:
            pytest.fail(f"waited in vain; shown: {self.shown}, logged: {self.logged}")

    def item(self, uri, text, language_id):
        self.texts[uri], self.versions[uri] = text, 1
        self.published.pop(uri, None)
        return types.TextDocumentItem(uri, language_id, 1, text)

    def open(self, name, text, language_id=None):
        """Open a buffer, which need not be saved, and return its address."""
        uri = name if re.match(r"[a-z-]{2,}:", str(name)) else Path(name).absolute().as_uri()
        item = self.item(uri, text, language_id or _LANGUAGE_IDS.get(Path(name).suffix, "plaintext"))
        self.notify(types.TEXT_DOCUMENT_DID_OPEN, types.DidOpenTextDocumentParams(item))
        return uri

    def edit(self, uri, *edits):
        """Send edits, each a range (or None for all the text) and its new text, as one change."""
        params = types.DidChangeTextDocumentParams(*self.changes(uri, edits))
        self.notify(types.TEXT_DOCUMENT_DID_CHANGE, params)

    def changes(self, uri, edits):
        changes = []
        for where, new in edits:
            if where is None:
                changes.append(types.TextDocumentContentChangeWholeDocument(new))
                self.texts[uri] = new
            else:
                changes.append(types.TextDocumentContentChangePartial(range=where, text=new))
                self.texts[uri] = edited(self.texts[uri], where, new, self.encoding)
        self.versions[uri] += 1
        return types.VersionedTextDocumentIdentifier(uri=uri, version=self.versions[uri]), changes

    def save(self, uri):
        self.notify(types.TEXT_DOCUMENT_DID_SAVE, types.DidSaveTextDocumentParams(types.TextDocumentIdentifier(uri)))

    def close(self, uri):
        del self.texts[uri]
        self.notify(types.TEXT_DOCUMENT_DID_CLOSE, types.DidCloseTextDocumentParams(types.TextDocumentIdentifier(uri)))

    def diagnostics(self, uri, condition=lambda diagnostics: True):
        """Wait for diagnostics of the present version that meet a condition."""

        def has_come():
            last = self.published[uri][-1:]
            return bool(last) and last[0].version == self.versions[uri] and condition(list(last[0].diagnostics))

        self.until(has_come)
        return list(self.published[uri][-1].diagnostics)

    def text_in(self, uri, where):
        text = self.texts[uri]
        return text[offset_in(text, where.start, self.encoding) : offset_in(text, where.end, self.encoding)]

    def actions(self, uri, where, only=None):
        params = types.CodeActionParams(types.TextDocumentIdentifier(uri), where, types.CodeActionContext([], only))
        return list(self.request(types.TEXT_DOCUMENT_CODE_ACTION, params))

    def edits_of(self, action, uri):
        """Return an action's edits, the last first, so that each can be made on the result of those before."""
        edits = action.edit.changes[uri] if action.edit.changes else action.edit.document_changes[0].edits
        return [(each.range, each.new_text) for each in sorted(edits, key=lambda each: each.range.start, reverse=True)]

    def apply(self, action, uri):
        self.edit(uri, *self.edits_of(action, uri))

    def complete(self, uri, line, character):
        params = types.CompletionParams(types.TextDocumentIdentifier(uri), types.Position(line, character))
        return list(self.request(types.TEXT_DOCUMENT_COMPLETION, params).items)

    def wait_for_exit(self):
        """Return the exit code, and all that went to standard error."""
        errors = self._run(self.process.stderr.read())
        self._run(self._client.stop())
        self._loop.close()
        return self.process.returncode, errors.decode()

    def start_afresh(self):
        """Close all but cells, and forget what was said."""
        for uri in [uri for uri in self.texts if "#" not in uri]:
            self.close(uri)
        assert not [line for line in self.shown + self.logged if "internal error" in line]
        self.shown.clear()
        self.logged.clear()

    def quit(self):
        self.request(types.SHUTDOWN, None)
        self.notify(types.EXIT, None)
        assert self.wait_for_exit() == (0, "")
        assert not [line for line in self.shown + self.logged if "internal error" in line]


def running(tmp_path_factory, **options):
    """The body of a fixture: one server for many tests, each of which has its own folder."""
    editor = Editor(tmp_path_factory.mktemp("workspace"), **options)
    yield editor
    editor.quit()
