"""What needs a process of its own: agreeing on capabilities, malformed messages, and the ways to end."""

import json
import signal
import subprocess
import sys

import pytest
from editor import PATIENCE, Editor, named, span
from helpers import COMMAND, PYTHON, write
from lsprotocol import types

# Python would end a line at each of the four characters in the comment.
AWKWARD = "\ufeffdef f(w): return '😀é', w  # \f \x1c \x85 \u2028\r" + PYTHON.replace("\n", "\r\n")
AWKWARD = AWKWARD.replace("    end =", "    '😀é\u2028'; end =")


@pytest.mark.parametrize(
    ("offered", "agreed", "column"),
    [(["utf-8", "utf-16"], "utf-8", 38), (None, "utf-16", 33), (["utf-7", "utf-32"], "utf-32", 32)],
)
def test_positions_are_in_the_encoding_that_was_agreed(project, offered, agreed, column):
    editor = Editor(project, encodings=offered)
    assert editor.encoding == agreed
    uri = editor.open("a.py", AWKWARD)
    (diagnostic,) = editor.diagnostics(uri)
    assert diagnostic.range == span(5, column, column + 12)

    editor.edit(uri, (span(5, column + 3, column + 12), ""))
    first = editor.complete(uri, 5, column + 3)[0]
    assert first.text_edit.range == span(5, column, column + 3)
    editor.edit(uri, (first.text_edit.range, "second_start"))
    editor.apply(editor.actions(uri, diagnostic.range)[0], uri)
    assert editor.texts[uri] == AWKWARD.replace("first_end, second_start", "first_end, second_end")
    assert editor.diagnostics(uri) == []
    editor.quit()


def test_a_client_that_watches_files_and_knows_versions(project):
    write("varmisuse.toml", "")
    write(".gitignore", "scratch/")
    editor = Editor(project, is_modern=True)
    uri = editor.open("a.py", PYTHON)
    repair = editor.actions(uri, span(4, 25))[0]
    assert repair.edit.document_changes[0].text_document.version == 1
    (registration,) = editor.registered
    assert {"globPattern": "**/varmisuse.toml"} in registration.register_options["watchers"]

    # The file is as it was, so only the client's word can have led to this check.
    event = types.FileEvent((project / "varmisuse.toml").as_uri(), types.FileChangeType.Changed)
    editor.notify(types.WORKSPACE_DID_CHANGE_WATCHED_FILES, types.DidChangeWatchedFilesParams([event]))
    editor.until(lambda: len(editor.published[uri]) == 2)
    write("varmisuse.toml", "exclude = ['a.py']")
    editor.notify(types.WORKSPACE_DID_CHANGE_WATCHED_FILES, types.DidChangeWatchedFilesParams([event]))
    editor.diagnostics(uri, lambda found: not found)

    # The server was started elsewhere, and there is no repository: the project begins at the client's root.
    assert editor.diagnostics(editor.open("scratch/b.py", PYTHON)) == []
    assert named(editor.diagnostics(editor.open("b.py", PYTHON))) == [(4, "second_start", "second_end")]
    editor.quit()


def framed(message):
    body = message if isinstance(message, bytes) else json.dumps({"jsonrpc": "2.0", **message}).encode()
    return b"Content-Length: %d\r\n\r\n%b" % (len(body), body)


def unframed(output):
    """Return the messages. Any byte that is not part of one fails."""
    messages = []
    while output:
        head, _, rest = output.partition(b"\r\n\r\n")
        length = int(head.split(b"\r\n")[0].removeprefix(b"Content-Length: "))
        messages.append(json.loads(rest[:length]))
        output = rest[length:]
    return messages


INITIALIZE = {"method": "initialize", "params": {"capabilities": {}}}
NOISY = """
import os
from varmisuse.cli.main import main
from varmisuse.server.threads import Threads

Threads.start = lambda _: (print("noise", flush=True), os.write(1, b"!"))  # as a library might, while it loads
main()
"""


def test_malformed_messages_are_answered_or_logged_and_output_holds_only_messages():
    inputs = [
        framed({"id": "early", "method": "shutdown"}),
        framed({"id": "first", **INITIALIZE}).replace(b"Content-Length", b"content-length"),
        framed({"id": "twice", **INITIALIZE}),
        framed(b"{not json"),
        framed(b""),
        framed(b"\xff\xfe"),
        framed(b"[" * 100_000),
        framed(b"[1, 2]"),
        framed(b'{"id": "version", "method": "shutdown"}'),
        framed({"id": "no method"}),
        framed({"id": [1], "method": "shutdown"}),
        framed({"id": "unknown", "method": "textDocument/hover"}),
        framed({"id": "parameters", "method": "textDocument/completion", "params": {"position": -1}}),
        framed({"method": "textDocument/didOpen", "params": {}}),
        framed({"method": "$/unknown"}),
        framed({"method": "$/cancelRequest", "params": {"id": 99}}),
        framed({"id": "nobody asked", "result": None}),
        b"Content-Length: many\r\n\r\n{}",
        framed({"id": "after a bad header", "method": "x"}),
        b"Content-Length: 999999999999999999\r\n\r\n" + b"x" * 200_000,
        framed({"id": "last", "method": "shutdown", "params": {}}),
        framed({"id": "late", "method": "shutdown"}),
        framed({"method": "exit"}),
    ]
    done = subprocess.run([sys.executable, "-c", NOISY, "server"], input=b"".join(inputs), capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"noise\n!")

    messages = unframed(done.stdout)
    assert [(each["id"], each.get("error", {}).get("code")) for each in messages if "id" in each] == [
        ("early", -32002),
        ("first", None),
        ("twice", -32600),
        *[(None, -32700)] * 4,
        (None, -32600),
        ("version", -32600),
        ("no method", -32600),
        (None, -32600),
        ("unknown", -32601),
        ("parameters", -32602),
        ("after a bad header", -32601),
        ("last", None),
        ("late", -32600),
    ]
    assert {each["method"] for each in messages if "id" not in each} == {"window/logMessage"}
    log = "\n".join(each["params"]["message"] for each in messages if "id" not in each)
    for words in ("textDocument/didOpen are not valid", "without a valid Content-Length", "more than 64 MB"):
        assert log.count(words) == 1


@pytest.mark.parametrize(
    ("last", "code"),
    [(framed({"method": "exit"}), 1), (b"Content-Length: 50\r\n\r\n{", 0)],
    ids=["exit without shutdown", "input ends inside a message"],
)
def test_the_server_ends_quietly(last, code):
    messages = framed({"id": 1, **INITIALIZE}) + last
    done = subprocess.run([*COMMAND, "server"], input=messages, capture_output=True, timeout=PATIENCE)
    assert (done.returncode, done.stderr) == (code, b"")


def test_the_server_ends_when_nobody_reads_its_output():
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "server"], **pipes) as process:
        process.stdout.close()
        process.stdin.write(framed({"id": 1, **INITIALIZE}))
        process.stdin.flush()
        assert process.wait(PATIENCE) == 0
        assert process.stderr.read() == b""


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_the_server_ends_with_the_editors_process_or_on_a_signal(project):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as stand_in:
        editor = Editor(project, process_id=stand_in.pid)
        stand_in.kill()
    assert editor.wait_for_exit() == (0, "")

    editor = Editor(project, process_id=stand_in.pid)  # as from a container, where that number means nothing
    assert editor.diagnostics(editor.open("a.py", PYTHON))
    editor.process.send_signal(signal.SIGTERM)
    assert editor.wait_for_exit() == (143, "")


def test_a_missing_extra_is_one_line(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygls", None)
    code, out, err = cli("server")
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert "pip install 'varmisuse[server]'" in err
