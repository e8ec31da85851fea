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
