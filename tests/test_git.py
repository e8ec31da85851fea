"""Git reaches the repository that was meant, and runs nothing that the repository names."""

import os
import subprocess
from pathlib import Path

import pytest
from helpers import COMMAND, FIXED_PYTHON, ROOT, commit, git, paths, write

from varmisuse import git as ours


def repository(folder, content=FIXED_PYTHON):
    write(Path(folder, "a.py"), content)
    for command in (["init"], ["add", "-A"], ["commit", "-m", "first"]):
        git("-C", folder, *command)
    return Path(folder).absolute()


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def program(tmp_path):
    """A program that leaves a file named `ran` beside itself."""
    path = write(tmp_path / "program", f"#!/bin/sh\ntouch {tmp_path}/ran\nexit 1\n")
    path.chmod(0o755)
    return path


def test_every_variable_that_git_calls_local_is_dropped_but_for_settings(monkeypatch):
    local = set(git("rev-parse", "--local-env-vars").split())
    for name in local:
        monkeypatch.setenv(name, "1")
    assert local & ours.git_environment().keys() == {"GIT_CONFIG_PARAMETERS", "GIT_CONFIG_COUNT"}


def test_the_users_own_settings_reach_git(monkeypatch, project):
    monkeypatch.setenv("GIT_CONFIG_PARAMETERS", "'safe.directory=/one'")
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", "safe.directory")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", "/two")
    assert {b"/one", b"/two"} <= set(ours.git(project, "config", "--get-all", "safe.directory").split())


def test_building_a_corpus_from_a_url_leaves_the_hooks_repository_alone(cli, monkeypatch, tmp_path):
    remote = repository(tmp_path / "remote")
    mine = repository(tmp_path / "mine", "x = 1\n")
    before = contents(mine)
    monkeypatch.setenv("GIT_DIR", str(mine / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(mine / ".git/index"))
    result = cli("corpus", "build", remote.as_uri(), "--output", "corpus", "--language", "python", "--jobs", 1)
    assert result.code == 0, result.err
    assert contents(mine) == before

    monkeypatch.delenv("GIT_DIR")
    monkeypatch.delenv("GIT_INDEX_FILE")
    plain = cli("corpus", "build", remote.as_uri(), "--output", "plain", "--language", "python", "--jobs", 1)
    assert result.err.replace("corpus", "plain") == plain.err.replace("corpus", "plain")


def test_a_hook_in_a_linked_worktree_sees_the_changes_of_a_submodule(tmp_path):
    library = repository(tmp_path / "library")
    repository(".")
    git("-c", "protocol.file.allow=always", "submodule", "add", library, "library")
    commit()
    linked = tmp_path / "linked"
    git("worktree", "add", linked)
    git("-C", linked, "-c", "protocol.file.allow=always", "submodule", "update", "--init")
    write(linked / "a.py")
    write(linked / "library/a.py")
    scan = f"{' '.join(COMMAND)} scan --changed-since HEAD --output-format concise . library"
    write(".git/hooks/pre-commit", f"#!/bin/sh\nPYTHONPATH='{ROOT}' {scan}\n").chmod(0o755)
    done = subprocess.run(["git", "commit", "-am", "slip"], cwd=linked, capture_output=True, text=True)
    assert [line.split(":")[0] for line in done.stderr.splitlines()[:2]] == ["a.py", "library/a.py"], done.stderr


@pytest.mark.parametrize(
    "key", ["core.fsmonitor", "filter.Odd.name.clean", "filter.Odd.name.process", "diff.external", "diff.x.textconv"]
)
def test_a_repositorys_settings_run_no_program(scan, program, key):
    write(".gitattributes", "* filter=Odd.name diff=x\n")
    write(".gitignore", "out/\n")
    write("same.py", FIXED_PYTHON)
    repository(".")
    git("config", "-f", ".git/included", key, program)
    git("config", "include.path", "included")
    git("config", "filter.Odd.name.required", "true")
    write(".git/hooks/post-index-change", program.read_bytes()).chmod(0o755)
    write("a.py")
    os.utime("same.py", (1, 1))  # git has to read it again, and then updates the index
    assert paths(scan()) == paths(scan("--changed-since", "HEAD")) == ["a.py"]
    assert not program.with_name("ran").exists()


def test_a_submodules_settings_run_no_program(scan, program):
    write("inner/.gitattributes", "* filter=own\n")
    repository("inner")
    repository(".")
    git("-C", "inner", "config", "filter.own.clean", program)
    os.utime("inner/a.py", (1, 1))
    assert scan("--changed-since", "HEAD") == []
    assert not program.with_name("ran").exists()


def test_a_partial_clone_fetches_but_not_through_a_program_of_its_own(tmp_path, program, monkeypatch):
    monkeypatch.delenv("GIT_NO_LAZY_FETCH", raising=False)
    remote = repository(tmp_path / "remote")
    git("-C", remote, "config", "uploadpack.allowFilter", "true")
    git("clone", "--no-checkout", "--filter=blob:none", remote.as_uri(), "clone")
    git("-C", "clone", "config", "remote.origin.uploadpack", program)
    with pytest.raises(ours.GitError):
        ours.git(Path("clone"), "cat-file", "blob", "HEAD:a.py")
    assert not program.with_name("ran").exists()
    git("-C", "clone", "config", "--unset", "remote.origin.uploadpack")
    assert ours.git(Path("clone"), "cat-file", "blob", "HEAD:a.py") == FIXED_PYTHON.encode()


def test_a_missing_git_is_one_line(monkeypatch, project):
    monkeypatch.setenv("PATH", str(project))
    with pytest.raises(ours.GitError, match=r"^cannot run git: No such file or directory$"):
        ours.git(project, "status")
