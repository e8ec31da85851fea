"""What the server does on each message from the editor. The protocol lets nothing through before `initialize`."""

import os
from contextlib import suppress
from functools import partial
from pathlib import Path

from lsprotocol import types
from pygls.capabilities import get_capability
from pygls.exceptions import JsonRpcInvalidParams
from pygls.uris import to_fs_path

from varmisuse.errors import VarmisuseError
from varmisuse.server.completion import completions
from varmisuse.server.documents import Documents
from varmisuse.server.fixes import quick_fixes
from varmisuse.server.project import WATCHED_NAMES
from varmisuse.server.server import Server

server = Server()


@server.feature(types.INITIALIZE)
def _initialize(params: types.InitializeParams) -> None:
    encoding = types.PositionEncodingKind(server.workspace.position_encoding)
    server.documents = Documents(encoding.value, server.protocol.warn)
    server.watch_editor()
    # Outside a git repository, a project begins in the working folder, as it does for a scan.
    root = params.workspace_folders[0].uri if params.workspace_folders else server.workspace.root_uri
    with suppress(OSError, ValueError):
        os.chdir(to_fs_path(root or "") or ".")
    server.session.threads.start()


@server.feature(types.INITIALIZED)
def _initialized(_params: types.InitializedParams) -> None:
    """Ask to hear of changed files. That only spares the wait for the server's own next look at them."""
    if not get_capability(server.client_capabilities, "workspace.did_change_watched_files.dynamic_registration"):
        return
    patterns = [f"**/{name}" for name in (*WATCHED_NAMES, "*baseline*.json")]
    options = types.DidChangeWatchedFilesRegistrationOptions([types.FileSystemWatcher(each) for each in patterns])
    registration = types.Registration("varmisuse-files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
    server.client_register_capability(types.RegistrationParams([registration]))


@server.feature(types.SHUTDOWN)
def _shutdown(_params: None) -> None:
    server.session.stop()


@server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def _files_changed(params: types.DidChangeWatchedFilesParams) -> None:
    paths = [Path(to_fs_path(change.uri) or "") for change in params.changes]
    server.session.follow_project(is_known_to_have_changed=any(map(server.session.project.depends_on, paths)))


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def _open(params: types.DidOpenTextDocumentParams) -> None:
    server.documents.open_text(params.text_document)
    _update(params.text_document.uri, is_saved=True)


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def _change(params: types.DidChangeTextDocumentParams) -> None:
    server.documents.change_text(params.text_document, params.content_changes)
    _update(params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
def _save(params: types.DidSaveTextDocumentParams) -> None:
    server.session.follow_project()  # it may be the configuration that was saved
    _update(params.text_document.uri, is_saved=True)


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def _close(params: types.DidCloseTextDocumentParams) -> None:
    server.documents.close_text(params.text_document.uri)
    server.session.close(params.text_document.uri)


@server.feature(types.NOTEBOOK_DOCUMENT_DID_OPEN)
def _open_notebook(params: types.DidOpenNotebookDocumentParams) -> None:
    server.documents.open_notebook(params.notebook_document, params.cell_text_documents)
    _update(params.notebook_document.uri, is_saved=True)


@server.feature(types.NOTEBOOK_DOCUMENT_DID_CHANGE)
def _change_notebook(params: types.DidChangeNotebookDocumentParams) -> None:
    uri = params.notebook_document.uri
    before = server.documents.snapshot(uri)
    try:
        server.documents.change_notebook(uri, params.change.cells or types.NotebookDocumentCellChanges())
    finally:  # a bad change to one cell leaves those before it made
        if server.documents.snapshot(uri) != before:  # running a cell is a change too
            _update(uri)


@server.feature(types.NOTEBOOK_DOCUMENT_DID_SAVE)
def _save_notebook(params: types.DidSaveNotebookDocumentParams) -> None:
    _update(params.notebook_document.uri, is_saved=True)


@server.feature(types.NOTEBOOK_DOCUMENT_DID_CLOSE)
def _close_notebook(params: types.DidCloseNotebookDocumentParams) -> None:
    server.documents.close_notebook(params.notebook_document.uri)
    server.session.close(params.notebook_document.uri)


def _update(uri: str, *, is_saved: bool = False) -> None:
    server.session.update(server.documents.snapshot(uri), is_saved=is_saved)


@server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
async def _code_actions(params: types.CodeActionParams) -> list[types.CodeAction]:
    uri = params.text_document.uri
    try:
        snapshot = server.documents.snapshot(uri)
    except VarmisuseError as error:
        raise JsonRpcInvalidParams(str(error)) from error
    kinds = params.context.only
    if kinds and types.CodeActionKind.QuickFix not in kinds and types.CodeActionKind.Empty not in kinds:
        return []
    result = await server.session.result_for(snapshot)
    if result is None or not result.findings:
        return []
    with_versions = bool(get_capability(server.client_capabilities, "workspace.workspace_edit.document_changes"))
    work = partial(quick_fixes, result, uri, params.range, with_versions=with_versions)
    actions = await server.session.threads.run("request", snapshot, work)
    return actions if server.session.is_current(snapshot) else []


@server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=["."]))
async def _complete(params: types.CompletionParams) -> types.CompletionList:
    uri = params.text_document.uri
    try:
        snapshot = server.documents.snapshot(uri)
        work = partial(completions, snapshot, uri, params.position)
        return await server.session.threads.run("request", snapshot, work)
    except VarmisuseError as error:
        raise JsonRpcInvalidParams(str(error)) from error
