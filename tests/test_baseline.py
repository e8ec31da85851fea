import json
import os
from pathlib import Path

import pytest
from helpers import FIXED_PYTHON, PYTHON, paths, write

BASELINE = ("--baseline", "accepted.json")


def stored():
    return paths(json.loads(Path("accepted.json").read_text())["findings"])


@pytest.fixture(autouse=True)
def accepted(cli):
    write("a.py")
    write("src/b.py")
    assert cli("scan", *BASELINE, "--update-baseline").code == 0


def test_it_survives_moving_reformatting_and_other_edits(scan):
    edited = PYTHON.replace("min(first_end, second_start)", "min(\n  first_end,  # why\n  (second_start),\n)")
    write("a.py", "import os\n\n\n" + edited.replace("    return", "    log()\n    return").replace("\n", "\r\n"))
    assert scan(*BASELINE) == []
    assert len(scan()) == 2


@pytest.mark.parametrize("added", [PYTHON, PYTHON.replace("overlap", "other")], ids=["twin", "another function"])
def test_a_new_finding_gets_through(scan, added):
    write("a.py", PYTHON + added)
    assert [finding["line"] for finding in scan(*BASELINE)] == [11]


def test_an_update_keeps_the_entries_of_files_that_it_did_not_check(cli):
    write("a.py", FIXED_PYTHON)
    write("c.py")
    cli("scan", "a.py", "c.py", *BASELINE, "--update-baseline")
    assert stored() == ["c.py", "src/b.py"]
    write("c.py", "def (")
    os.remove("src/b.py")
    assert cli("scan", *BASELINE, "--update-baseline").code == 1
    assert stored() == ["c.py"]


def test_it_has_a_line_for_each_entry_and_does_not_churn(cli):
    before = Path("accepted.json").read_text()
    write("a.py", "\n\n" + PYTHON)
    cli("scan", *BASELINE, "--update-baseline")
    assert Path("accepted.json").read_text() == before
    assert sum('"path"' in line and '"fingerprint"' in line for line in before.splitlines()) == 2


def test_version_1_stays_readable(scan):
    entry = {"path": "a.py", "function": "overlap", "found": "second_start", "fingerprint": "83b89f7ff9314c3a"}
    write("accepted.json", json.dumps({"version": 1, "findings": [entry]}))
    assert paths(scan(*BASELINE)) == ["src/b.py"]


@pytest.mark.parametrize("content", ["<<<<<<< HEAD", "[]", '{"version": 2}', '{"version": 1, "findings": [1]}'])
def test_a_file_that_is_not_our_baseline_is_an_error_and_is_not_overwritten(cli, content):
    path = write("accepted.json", content)
    assert cli("scan", *BASELINE, "--update-baseline").code == 2
    assert path.read_text() == content


def test_a_missing_baseline_says_how_to_write_one(cli):
    assert "--update-baseline" in cli("scan", "--baseline", "nope.json").err
