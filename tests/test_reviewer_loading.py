"""Loading a reviewer: its folder, the base from a folder or from a mock hub, and the prepared weights."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from reviewer_helpers import COMMIT, tiny_reviewer

from varmisuse.detect.reviewer import api
from varmisuse.detect.reviewer.folder import bundled_folder
from varmisuse.errors import VarmisuseError
from varmisuse.files import cache_folder

# The hub's client reads its settings when it is imported, so each download has a process of its own.
LOAD = """
import pathlib, sys, time
from varmisuse.detect.reviewer.api import load_reviewer
from varmisuse.errors import VarmisuseError
time.sleep = lambda seconds: None  # between the client's retries
try:
    load_reviewer(pathlib.Path(sys.argv[1]), None, 1, print)
except VarmisuseError as error:
    sys.exit(str(error))
"""


@pytest.fixture
def tiny(tmp_path):
    return tiny_reviewer(tmp_path)


def load(folder, base, on_note=print):
    api._loaded.clear()
    return api.load_reviewer(folder, base, 1, on_note)


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        *_, revision, name = self.path.split("/")
        self.server.asked.append((self.command, revision, name))
        known = revision in self.server.revisions and name in self.server.files
        data = self.server.files[name] if known else b""
        self.send_response(200 if known else 404)
        self.send_header("Content-Length", str(len(data)))
        if known:
            self.send_header("X-Repo-Commit", COMMIT)
            self.send_header("ETag", hashlib.sha1(data).hexdigest())
        self.end_headers()
        return data

    def do_GET(self):
        data = self.do_HEAD()
        self.wfile.write(data[: len(data) // 2] if self.server.breaks_off else data)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tiny, tmp_path):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.files = {path.name: path.read_bytes() for path in tiny.base.iterdir()}
    server.revisions, server.asked, server.breaks_off = {COMMIT, "main"}, [], False
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

    def run():
        kept = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        own = {"HF_HOME": str(tmp_path / "hub"), "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}"}
        own |= {"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1", "HF_HUB_DISABLE_PROGRESS_BARS": "1"}
        return subprocess.run([sys.executable, "-c", LOAD, tiny.folder], env=kept | own, capture_output=True, text=True)

    server.load = run
    yield server
    server.shutdown()
    server.server_close()


def downloads(hub):
    return [(revision, name) for method, revision, name in hub.asked if method == "GET" and name in hub.files]


def test_the_base_is_downloaded_once_and_again_if_its_copy_is_damaged(hub, tmp_path):
    first = hub.load()
    assert (first.returncode, first.stderr) == (0, "")
    assert "downloading model.safetensors of example/tiny" in first.stdout
    assert downloads(hub) == [(COMMIT, "tokenizer.json"), (COMMIT, "model.safetensors")]

    hub.asked.clear()
    shutil.rmtree(cache_folder())
    assert (hub.load().returncode, hub.asked) == (0, [])

    shutil.rmtree(cache_folder())
    next((tmp_path / "hub").rglob("model.safetensors")).write_bytes(b"damaged")
    assert hub.load().returncode == 0
    assert downloads(hub) == [(COMMIT, "model.safetensors")]


def test_the_main_branch_serves_where_the_commit_is_not_known(hub):
    hub.revisions = {"main"}
    assert hub.load().returncode == 0
    assert downloads(hub)[-1][1] == "model.safetensors"


@pytest.mark.parametrize("fault", ["other content", "broken off", "not there"])
def test_a_bad_download_is_one_line_and_the_next_run_recovers(hub, fault):
    files = dict(hub.files)
    if fault == "other content":
        hub.files["model.safetensors"] = files["model.safetensors"][::-1]
    hub.breaks_off = fault == "broken off"
    hub.revisions = set() if fault == "not there" else hub.revisions
    failed = hub.load()
    assert failed.returncode == 1
    assert failed.stderr.count("\n") == 1
    assert ("wrong checksum" if fault == "other content" else "cannot download") in failed.stderr

    hub.files, hub.breaks_off, hub.revisions = files, False, {COMMIT}
    assert hub.load().returncode == 0


def test_no_network_is_one_line(hub):
    hub.shutdown()
    hub.server_close()
    failed = hub.load()
    assert failed.stderr.startswith("cannot download the reviewer's base, example/tiny (")
    assert failed.stderr.count("\n") == 1


@pytest.mark.parametrize("module", ["tokenizers", "safetensors", "huggingface_hub"])
def test_a_missing_extra_is_named(monkeypatch, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(VarmisuseError, match=r"pip install '\.\[review\]'"):
        load(None, None)


def test_importing_the_interface_imports_nothing_heavy():
    code = "import sys, varmisuse.detect.reviewer.api; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {"onnxruntime", "tokenizers", "huggingface_hub", "torch", "onnx"}.isdisjoint(modules)


def test_a_folder_that_is_not_the_base_is_refused(tiny):
    weights = tiny.base / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-1] + b"x")
    with pytest.raises(VarmisuseError, match=r"model\.safetensors has the wrong checksum"):
        load(*tiny)
    weights.write_bytes(b"version https://git-lfs")
    with pytest.raises(VarmisuseError, match=r"model\.safetensors has 23 bytes"):
        load(*tiny)
    with pytest.raises(VarmisuseError, match=r"tokenizer\.json: No such file"):
        load(tiny.folder, tiny.base / "elsewhere")


def test_prepared_weights_serve_without_the_base_and_are_remade_if_damaged(tiny):
    stamp = load(*tiny).stamp
    (prepared,) = (cache_folder() / "reviewer").iterdir()
    assert load(tiny.folder, None, pytest.fail).stamp == stamp

    intact = prepared.read_bytes()
    middle = len(intact) // 2
    for damaged in (b"", intact[:middle], intact[:middle] + bytes(200) + intact[middle + 200 :]):
        prepared.write_bytes(damaged)
        load(*tiny)
        assert len(prepared.read_bytes()) == len(intact)
        assert prepared.read_bytes() != damaged


def test_a_cache_that_cannot_be_written_costs_only_time(tiny):
    cache_folder().write_text("a file")
    notes = []
    assert load(*tiny, notes.append).stamp
    assert notes[0].startswith("cannot store the reviewer's weights")


def test_weights_are_loaded_once_and_the_stamp_follows_the_levels(tiny):
    first = load(*tiny)
    assert api.load_reviewer(*tiny, 2, print).network is first.network
    description = tiny.folder / "model.json"
    description.write_text(description.read_text().replace('"high": 2', '"high": 3'))
    second = api.load_reviewer(*tiny, 1, print)
    assert second.stamp != first.stamp
    assert second.network.digest == first.network.digest  # so stored windows still serve


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda values: values.update(version=99), "upgrade varmisuse"),
        (lambda values: values.pop("base"), "missing required field `base`"),
        (lambda values: values["calibration"]["python"]["other"]["starts"].update(low=9), "out of order"),
        (lambda values: values["checksums"].update({"update.npz": 1}), r"update\.npz is damaged"),
        (lambda values: values["sizes"].update(layers=9), "does not fit its base"),
    ],
)
def test_a_damaged_folder_is_refused(tiny, change, reason):
    description = tiny.folder / "model.json"
    values = json.loads(description.read_text())
    change(values)
    description.write_text(json.dumps(values))
    with pytest.raises(VarmisuseError, match=reason):
        load(*tiny)


def test_another_kind_of_model_is_refused():
    with pytest.raises(VarmisuseError, match="cannot use the model in"):
        load(bundled_folder().with_name("python"), None)
