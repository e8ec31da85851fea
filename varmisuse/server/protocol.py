"""pygls's protocol, made to answer every request, however malformed or ill-timed."""

import json
from typing import Any

from lsprotocol import types
from pygls import exceptions
from pygls.protocol import LanguageServerProtocol

_SYNCHRONIZATION = ("textDocument/did", "notebookDocument/did")


class Protocol(LanguageServerProtocol):
    """Takes messages as bytes, one at a time."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.exit_code: int | None = None  # set once the client says `exit`
        # pygls's own store of documents also ends lines at form feeds and U+2028, which misplaces every later edit.
        for method in list(self.fm.builtin_features):
            if method.startswith(_SYNCHRONIZATION):
                del self.fm.builtin_features[method]

    def receive(self, body: bytes) -> None:
        """Handle one message, or else say what is wrong with it."""
        try:
            # Neovim passes on the bytes of a buffer that is not UTF-8. Each becomes one character.
            message = json.loads(body.decode(errors="surrogateescape"))
        except (ValueError, RecursionError) as error:
            self._refuse({"id": None}, exceptions.JsonRpcParseError(f"a message is not valid JSON: {error}"))
            return
        if not isinstance(message, dict):
            self._refuse({"id": None}, exceptions.JsonRpcInvalidRequest("a message must be a JSON object"))
            return
        try:
            self._dispatch(message)
        except exceptions.JsonRpcException as error:
            self._refuse(message, error)

    def log(self, line: str, kind: types.MessageType = types.MessageType.Info) -> None:
        """Add a line to the editor's log."""
        self.notify(types.WINDOW_LOG_MESSAGE, types.LogMessageParams(kind, line))

    def warn(self, line: str) -> None:
        """Log what was wrong with the editor's input."""
        self.log(line, types.MessageType.Warning)

    def show(self, line: str, kind: types.MessageType = types.MessageType.Error) -> None:
        """Put a line before the user."""
        self.notify(types.WINDOW_SHOW_MESSAGE, types.ShowMessageParams(kind, f"varmisuse: {line}"))

    def _dispatch(self, message: dict[str, Any]) -> None:
        method = message.get("method")
        if message.get("jsonrpc") != self.VERSION:
            raise exceptions.JsonRpcInvalidRequest('a message must have "jsonrpc": "2.0"')
        if method is None and ("result" in message or "error" in message):
            return  # an answer to our one request, for file watching, which we can do without
        if not isinstance(method, str) or not isinstance(message.get("id", ""), int | str):
            raise exceptions.JsonRpcInvalidRequest("a message needs a `method`, and an `id` must be a number or text")
        if method == types.EXIT:
            self.exit_code = 0 if self._shutdown else 1
            return

        is_known = method == types.CANCEL_REQUEST or method in self.fm.features or method in self.fm.builtin_features
        if not is_known and "id" not in message:
            return  # clients send notifications that nobody asked for
        self._check_moment(method)
        if not is_known:
            raise exceptions.JsonRpcMethodNotFound.of(method)
        self.handle_message(self._structured(method, message))

    def _check_moment(self, method: str) -> None:
        is_initialized = self._workspace is not None
        if self._shutdown:
            raise exceptions.JsonRpcInvalidRequest(f"{method} came after shutdown")
        if method == types.INITIALIZE and is_initialized:
            raise exceptions.JsonRpcInvalidRequest("initialize came twice")
        if method != types.INITIALIZE and not is_initialized:
            raise exceptions.JsonRpcServerNotInitialized(f"{method} came before initialize")

    def _structured(self, method: str, message: dict[str, Any]) -> Any:
        is_request = self.get_result_type(method) is not None
        if is_request != ("id" in message):
            raise exceptions.JsonRpcInvalidRequest(f"{method} {'needs an' if is_request else 'takes no'} `id`")
        if method == types.SHUTDOWN:  # some clients send an empty object where there should be nothing
            message["params"] = None
        try:
            return self.structure_message(message)
        except exceptions.JsonRpcException as error:
            raise exceptions.JsonRpcInvalidParams(f"the parameters of {method} are not valid") from error

    def _refuse(self, message: dict[str, Any], error: exceptions.JsonRpcException) -> None:
        self.warn(error.message)
        if "id" in message:
            number = message["id"] if isinstance(message["id"], int | str) else None
            fault = {"code": error.code, "message": error.message}
            self._send_data({"jsonrpc": self.VERSION, "id": number, "error": fault})
