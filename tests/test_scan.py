"""The scan as a whole: the examples, the API, determinism, and failing safely."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from helpers import COMMAND, FIXED_PYTHON, JAVASCRIPT, PYTHON, ROOT, STDLIB, write

import varmisuse
from varmisuse.runtime.folder import bundled


def test_the_examples(scan):
    assert [
        (Path(f["path"]).name, f["found"], f["suggested"]) for f in scan(ROOT / "examples", "--min-confidence=medium")
    ] == [
        ("inventory.ts", "i", "j"),
        ("scheduling.py", "second_start", "second_end"),
        ("scheduling.py", "attendees", "attendee"),
        ("thumbnail.js", "width", "height"),
    ]
    assert len(scan(ROOT / "examples")) == 3


def test_correct_code_is_quiet(cli):
    write("a.py", FIXED_PYTHON)
    assert cli("scan")[:2] == (0, "")


def test_results_do_not_depend_on_jobs_order_or_company_and_levels_only_filter(scan):
    names = [shutil.copy(STDLIB / f"{name}.py", ".") for name in ("difflib", "ftplib", "calendar", "shutil")]
    everything = ("--no-cache", "--min-confidence", 0)
    expected = scan(*everything, "--jobs", 1, *names, write("z.py"))
    assert len(expected) > 20
    assert scan(*everything, "--jobs", 3, "z.py", *reversed(names)) == expected
    assert scan(*everything, "ftplib.py") == [f for f in expected if f["path"] == "ftplib.py"]
    assert scan("--min-confidence", "medium") == [f for f in expected if f["level"] in ("high", "medium")]
    assert scan("--min-confidence", 0.01) == [f for f in expected if f["confidence"] >= 0.01]


def test_the_api():
    (finding,) = varmisuse.scan_text(JAVASCRIPT, "fit.ts").findings
    assert (finding.path, finding.line, finding.found, finding.suggested) == ("fit.ts", 5, "width", "height")
    assert varmisuse.scan_text("# coding: latin-1\né = 1\n" + PYTHON).findings[0].line == 7
    assert "cannot parse" in varmisuse.scan_text("def (").problems[0].reason
    assert varmisuse.scan_paths([write("fit.ts", JAVASCRIPT)]).findings == [finding]
    for call in (
        lambda: varmisuse.scan_text("", "a.rb"),
        lambda: varmisuse.scan_text("", min_confidence=2),
        lambda: varmisuse.scan_paths("nope"),
    ):
        with pytest.raises(varmisuse.VarmisuseError):
            call()


@pytest.mark.parametrize("name", ["model.json", "graph.onnx", "weights.npz", "vocabulary.json", "ranker.npz"])
@pytest.mark.parametrize("damage", ["missing", "cut"])
def test_a_damaged_model_is_a_one_line_error(cli, name, damage):
    path = shutil.copytree(bundled("python"), Path("model")) / name
    path.unlink() if damage == "missing" else write(path, path.read_bytes()[:100])
    code, _, err = cli("scan", "--model", "model", write("a.py"))
    assert (code, err.count("\n")) == (2, 1)
    assert name in err


def test_a_model_of_a_later_format_asks_for_an_upgrade(cli):
    write("model/model.json", json.dumps({"version": 99}))
    assert "upgrade varmisuse" in cli("scan", "--model", "model").err


def imported_by(*arguments):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], *arguments], capture_output=True, text=True
    )
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_nothing_heavy_is_imported_before_it_is_needed():
    heavy = {"numpy", "onnxruntime", "tree_sitter", "libcst", "rich", "torch"}
    assert not heavy & (imported_by("--help") | imported_by("scan", "--help") | imported_by("--version"))
    write("a.py", FIXED_PYTHON)
    assert heavy & imported_by("scan") == {"numpy", "onnxruntime", "tree_sitter"}
    assert heavy & imported_by("scan") == {"tree_sitter"}


def test_onnxruntime_keeps_no_telemetry(tmp_path):
    environment = {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}
    done = subprocess.run([*COMMAND, "scan", "--no-cache", write("a.py")], env=environment, capture_output=True)
    assert done.returncode == 1
    assert not list(tmp_path.iterdir())  # it would store a device identifier there


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("event", ["worker crash", "ctrl-c", "terminate", "kill"])
def test_an_unfinished_scan_fails_and_leaves_nothing_behind(event):
    for number in range(40):
        write(f"src/{number}.py", (STDLIB / "argparse.py").read_text())
    command = [*COMMAND, "scan", "--jobs=2", "--exit-zero", "-o", "report.txt"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:

        def workers():
            found = subprocess.run(["pgrep", "-P", str(process.pid)], capture_output=True).stdout.split()
            return list(map(int, found)) if len(found) == 2 else None

        pids = wait_for(workers)
        {
            "worker crash": lambda: os.kill(pids[0], signal.SIGKILL),
            "ctrl-c": lambda: os.killpg(process.pid, signal.SIGINT),
            "terminate": process.terminate,
            "kill": process.kill,
        }[event]()
        assert "Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode not in (0, 1)
    wait_for(lambda: not any(map(is_running, pids)))
    assert os.listdir() == ["src"]
