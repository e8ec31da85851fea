import os
from pathlib import Path

import pytest
from helpers import FIXED_PYTHON, PYTHON, commit, git, notebook, paths, write

TWO = PYTHON + "\n\n" + PYTHON.replace("overlap", "other")


@pytest.fixture(autouse=True)
def branch(project):
    git("init")
    write("a.py", TWO)
    write("é b.py", PYTHON + "# another file\n")
    write("n.ipynb", notebook(PYTHON, "x = 1"))
    commit()
    git("switch", "-c", "feature")


def test_only_changed_functions_count_even_on_untouched_lines(scan):
    write("a.py", "import os\n" + TWO.removesuffix("start, end\n") + "(start, end)\n")
    write("n.ipynb", notebook("x = 2", PYTHON))
    assert [finding["function"] for finding in scan("--changed-since", "main")] == ["other"]


def test_committed_staged_and_untracked_work_counts_but_not_a_rename_or_the_other_branch(scan):
    git("switch", "main")
    write("a.py", FIXED_PYTHON)
    commit()
    git("switch", "feature")
    git("mv", "é b.py", "renamed.py")
    write("src/committed.py", PYTHON.replace("overlap", "one") + "#" * 400)
    commit()
    git("add", write("staged.py", PYTHON.replace("overlap", "two") + "#" * 400))
    write("src/new/untracked.py")
    assert paths(scan("--changed-since", "main")) == ["src/committed.py", "src/new/untracked.py", "staged.py"]
    os.chdir("src")
    assert paths(scan("--changed-since", "main", "--exclude", "new")) == ["committed.py"]


@pytest.mark.parametrize("ref", ["nope", "--output=oops", ""])
def test_an_unknown_ref_says_what_to_do(cli, ref):
    code, _, err = cli("scan", f"--changed-since={ref}")
    assert code == 2
    assert "git fetch" in err
    assert not list(Path().glob("oops*"))


def test_a_shallow_clone_says_what_to_do(cli, project):
    write("c.py")
    commit()
    git("clone", "--depth=1", "--no-single-branch", project.as_uri(), "shallow")
    os.chdir("shallow")
    assert "fetch-depth: 0" in cli("scan", "--changed-since", "origin/main").err


def test_outside_a_repository(cli, tmp_path):
    assert "needs a git repository" in cli("scan", tmp_path, "--changed-since", "main").err


@pytest.mark.parametrize(("text", "line"), [(TWO + "\n\n" + PYTHON, 21), (PYTHON.replace("overlap", "other") + TWO, 5)])
def test_a_pasted_copy_is_new_and_its_original_is_not(scan, text, line):
    scan("--baseline", "accepted.json", "--update-baseline")
    write("a.py", text)
    assert [finding["line"] for finding in scan("--changed-since", "main")] == [line]
    assert [finding["line"] for finding in scan("--changed-since", "main", "--baseline", "accepted.json")] == [line]


def test_moving_a_function_changes_nothing(scan):
    write("a.py", PYTHON.replace("overlap", "other") + PYTHON)
    assert scan("--changed-since", "main") == []


def test_module_level_code_counts_as_one_function(scan):
    module = "low, high = bounds()\nprint(f'from {low} to {low}')\n"
    write("b.py", module)
    commit()
    write("b.py", module + FIXED_PYTHON)
    assert scan("--changed-since", "HEAD", "--min-confidence", "low") == []
    write("b.py", module + "done()\n")
    assert [finding["line"] for finding in scan("--changed-since", "HEAD", "--min-confidence", "low")] == [2]


def test_a_named_file_that_has_not_changed_is_mentioned(cli):
    assert "a.py: not checked: it has not changed" in cli("scan", "--changed-since", "main", "a.py").err


def test_a_submodule_is_reached_from_a_hook(scan, project, monkeypatch):
    git("init", "library")
    os.chdir("library")
    write("b.py", TWO)
    commit()
    write("b.py", TWO.removesuffix("start, end\n") + "(start, end)\n")
    os.chdir(project)
    monkeypatch.setenv("GIT_DIR", str(project / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(project / ".git" / "index"))
    assert [finding["function"] for finding in scan("--changed-since", "HEAD", "library")] == ["other"]
