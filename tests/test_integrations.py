"""Installing, the pre-commit hooks, and the GitHub Action."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from helpers import FIXED_PYTHON, JAVASCRIPT, PYTHON, ROOT, commit, git, write

from varmisuse.project.hook import commit_base, mark_files
from varmisuse.syntax.embedded.kinds import SUFFIXES

HOOKS = {hook["id"]: hook for hook in yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())}
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
STEPS = {step.get("id") or step["name"]: step for step in ACTION["runs"]["steps"]}


def test_the_hook_installs_from_git_and_scans(tmp_path):
    ours = tmp_path / "ours"
    files = git("-C", ROOT, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
    for name in filter(lambda name: (ROOT / name).is_file(), files):
        write(ours / name, (ROOT / name).read_bytes())
    for command in (["init"], ["add", "-A"], ["commit", "-m", "copy"]):
        git("-C", ours, *command)
    hook = {"id": "varmisuse", "args": ["--output-format", "concise"]}
    repository = {"repo": str(ours), "rev": git("-C", ours, "rev-parse", "HEAD").strip(), "hooks": [hook]}

    git("init")
    write(".pre-commit-config.yaml", json.dumps({"repos": [repository]}))
    write("varmisuse.toml", "depth = 'full'")
    buggy = {
        "-x.py": PYTHON,
        "a.mts": JAVASCRIPT,
        "b.vue": f"<script>\n{JAVASCRIPT}</script>\n",
        "bin/tool": f"#!/usr/bin/env python\n{PYTHON}",
        "build/c.tsx": JAVASCRIPT,
    }
    for name, content in (buggy | {"clean.py": FIXED_PYTHON, "node_modules/d.js": JAVASCRIPT, "LICENSE": ""}).items():
        write(name, content)
    commit()
    environment = os.environ | {"PRE_COMMIT_HOME": str(tmp_path / "home"), "PYTHONPATH": ""}
    command = [sys.executable, "-m", "pre_commit", "run", "--all-files"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert re.findall(r"^(\S+):\d+:\d+:", done.stdout, re.MULTILINE) == list(buggy), done.stdout
    assert "LICENSE" not in done.stdout
    assert done.returncode == 1


@pytest.mark.parametrize("hook", HOOKS.values(), ids=HOOKS)
def test_a_hook_is_given_every_supported_file(hook):
    names = [f"src.d/a{suffix}" for suffix in SUFFIXES] + ["A.PY", "tool", "bin.d/tool"]
    others = ["README.md", "a.json", "a.pyc", "a.js.map"]
    assert [name for name in names + others if re.search(hook["files"], name)] == names


def test_the_full_hook_installs_what_the_extra_does():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    assert HOOKS["varmisuse-full"]["additional_dependencies"] == extras["review"]


def test_only_existing_files_are_told_from_options():
    for name in ("-o.py", "--fix", "-"):
        write(name)
    arguments = ["--fix", "-j2", "--baseline=a", "-", "-o.py", "a.py"]
    assert mark_files(arguments, {"--fix", "-j", "-o", "--baseline"}) == [*arguments[:4], "./-o.py", "a.py"]


def test_the_full_hook_reads_what_a_commit_or_a_push_changes_and_else_whole_files(monkeypatch):
    monkeypatch.delenv("PRE_COMMIT_FROM_REF", raising=False)
    git("init")
    write("a.py")
    write("b.py")
    git("add", "-A")
    assert commit_base(["a.py", "b.py"]) is None
    commit()
    write("a.py", FIXED_PYTHON)
    git("add", "-A")
    assert commit_base(["a.py"]) == "HEAD"
    assert commit_base(["a.py", "b.py"]) is None
    monkeypatch.setenv("PRE_COMMIT_FROM_REF", "origin/main")
    assert commit_base(["b.py"]) == "origin/main"


def test_the_sample_workflow_the_recipes_and_the_action_pass_actionlint():
    actionlint = shutil.which("actionlint")
    if not actionlint:
        pytest.skip("actionlint is not installed")
    git("init")
    shutil.copytree(ROOT / ".github", ".github")
    shutil.copy(ROOT / "action.yml", ".")
    recipes = re.findall(r"```yaml\n(on:.*?)```", (ROOT / "docs/ci.md").read_text(), re.DOTALL)
    assert len(recipes) == 2
    for number, recipe in enumerate(recipes):
        write(f".github/workflows/{number}.yml", recipe.replace("OWNER/varmisuse@REF", "./"))
    done = subprocess.run([actionlint], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


def run_step(name, temporary, **variables):
    step = STEPS[name]
    runner = {"RUNNER_TEMP": str(temporary), "GITHUB_WORKSPACE": os.getcwd(), "GITHUB_ACTION_PATH": "/action"}
    environment = os.environ | dict.fromkeys(step["env"], "") | runner | variables
    return subprocess.check_output(["bash", "-eo", "pipefail", "-c", step["run"]], env=environment, text=True)


def scan_step(temporary, **inputs):
    (temporary / "varmisuse").mkdir()
    os.symlink(Path(sys.executable).parent, temporary / "varmisuse" / "bin")
    output = run_step("Scan", temporary, OUTPUT_FORMAT="json", EXIT_ZERO="true", **inputs)
    return [finding["path"] for finding in json.loads(output)]


def test_the_actions_inputs_reach_the_scan_as_text(tmp_path):
    write("varmisuse.toml", "depth = 'full'\nreviewer-base = 'missing'")
    names = ["$(touch oops).py", "--fix a.py"]
    for name in (*names, "other.py"):
        write(name)
    assert scan_step(tmp_path, PATHS="\n".join(names), DEPTH="quick") == names


def test_the_action_reads_a_checkout_that_belongs_to_another_user(tmp_path):
    git("init")
    write("old.py")
    commit()
    write("new.py")
    assert scan_step(tmp_path, CHANGED_SINCE="HEAD", GIT_TEST_ASSUME_DIFFERENT_OWNER="1") == ["new.py"]


# It needs its library to start, as in a container, and installs nothing.
MOVED_PYTHON = f"""#!/bin/sh
[ -e "${{LD_LIBRARY_PATH%%:*}}/libpython" ] || exit 127
case "$3" in
  venv) mkdir -p "$4/bin" && cp "$0" "$4/bin/python" ;;
  pip) echo "$6" ;;
  *) shift; PYTHONPATH='{ROOT}' exec '{sys.executable}' "$@" ;;
esac
"""


@pytest.mark.parametrize(
    ("depth", "configured", "is_needed"),
    [
        ("", "quick", False),
        ("quick", "full", False),
        ("", "wrong", False),
        ("", "review", True),
        ("full", "quick", True),
    ],
)
def test_the_action_installs_and_caches_the_reviewer_only_when_it_is_needed(tmp_path, depth, configured, is_needed):
    write("src/deep/varmisuse.toml", f"depth = '{configured}'")
    write("src/deep/a.py")
    write(tmp_path / "python/lib/libpython", "")
    python = write(tmp_path / "python/bin/python", MOVED_PYTHON)
    python.chmod(0o755)
    output = tmp_path / "output"
    variables = {"PYTHON": str(python), "GITHUB_OUTPUT": str(output), "HF_HUB_CACHE": "/hub"}
    installed = run_step("install", tmp_path, PATHS="src\n", DEPTH=depth, **variables).split()
    outputs = dict(line.split("=", 1) for line in output.read_text().splitlines())

    assert installed == (["/action", "/action[review]"] if is_needed else ["/action"])
    assert outputs["reviewer"] == json.dumps(is_needed)
    if is_needed:
        assert outputs["prepared"] == os.path.join(os.environ["VARMISUSE_CACHE_DIR"], "reviewer")
        assert outputs["base"] == "/hub/models--answerdotai--ModernBERT-base"
        assert set(re.findall(r"steps\.install\.outputs\.([\w-]+)", json.dumps(STEPS))) == outputs.keys()
