"""Installing, the pre-commit hook, and the GitHub Action."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from helpers import FIXED_PYTHON, JAVASCRIPT, ROOT, commit, git, write


def test_the_hook_installs_from_git_and_scans(tmp_path):
    files = git("-C", ROOT, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
    for name in filter(lambda name: (ROOT / name).is_file(), files):
        write(tmp_path / "ours" / name, (ROOT / name).read_bytes())
    for command in (["init"], ["add", "-A"], ["commit", "-m", "copy"]):
        git("-C", tmp_path / "ours", *command)
    git("init")
    write("a.py")
    write("b.tsx", JAVASCRIPT)
    write("clean.py", FIXED_PYTHON)
    write("node_modules/c.js", JAVASCRIPT)
    commit()
    done = subprocess.run(
        [sys.executable, "-m", "pre_commit", "try-repo", tmp_path / "ours", "varmisuse", "--all-files"],
        env=os.environ | {"PRE_COMMIT_HOME": str(tmp_path / "home")},
        capture_output=True,
        text=True,
    )
    assert "Checked 3 files: 2 findings" in done.stdout, done.stdout
    assert done.returncode == 1


def test_the_sample_workflow_and_the_action_pass_actionlint():
    if not (actionlint := shutil.which("actionlint")):
        pytest.skip("actionlint is not installed")
    done = subprocess.run([actionlint], cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


def test_the_actions_inputs_reach_the_scan_as_text(tmp_path):
    step = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][-1]
    (tmp_path / "varmisuse").mkdir()
    os.symlink(Path(sys.executable).parent, tmp_path / "varmisuse" / "bin")
    names = ["$(touch oops).py", "--fix a.py"]
    for name in (*names, "other.py"):
        write(name)
    inputs = dict.fromkeys(step["env"], "") | {"PATHS": "\n".join(names), "OUTPUT_FORMAT": "json", "EXIT_ZERO": "true"}
    environment = os.environ | inputs | {"RUNNER_TEMP": str(tmp_path)}
    output = subprocess.check_output(["bash", "-eo", "pipefail", "-c", step["run"]], env=environment)
    assert [finding["path"] for finding in json.loads(output)] == names
