"""Running git on the repository that was meant, without running any program that the repository names."""

import os
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from varmisuse.errors import VarmisuseError

# Git sets these for its hooks, and they beat `-C`. They are what `git rev-parse --local-env-vars` lists, less
# GIT_CONFIG_PARAMETERS and GIT_CONFIG_COUNT, which carry the user's own `-c` settings, such as `safe.directory`.
# The temporary index of `git commit -a` goes too: the usual one lists every file that such a commit can hold.
_REPOSITORY_VARIABLES = """
    GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_COMMON_DIR GIT_CONFIG GIT_DIR GIT_GRAFT_FILE GIT_IMPLICIT_WORK_TREE
    GIT_INDEX_FILE GIT_INTERNAL_SUPER_PREFIX GIT_NO_REPLACE_OBJECTS GIT_OBJECT_DIRECTORY GIT_PREFIX
    GIT_REPLACE_REF_BASE GIT_SHALLOW_FILE GIT_WORK_TREE
""".split()
# These reach hooks as well, and change what a ref or a path means.
_COMMAND_VARIABLES = """
    GIT_NAMESPACE GIT_QUARANTINE_PATH GIT_GLOB_PATHSPECS GIT_ICASE_PATHSPECS GIT_LITERAL_PATHSPECS GIT_NOGLOB_PATHSPECS
""".split()
_DROPPED_VARIABLES = frozenset(_REPOSITORY_VARIABLES + _COMMAND_VARIABLES)

_NO_PROGRAMS = ("core.fsmonitor=", f"core.hooksPath={os.devnull}", "log.showSignature=false")
_NO_PROGRAMS_BY_COMMAND = {
    # Looking for uncommitted work in a submodule would run git there, under that repository's own settings.
    "diff": ("--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty"),
    "log": ("--no-ext-diff", "--no-textconv"),
    "show": ("--no-ext-diff", "--no-textconv"),
}
# Programs under a name of the repository's choice. An empty value turns each off.
_NAMED_PROGRAM = re.compile(r"filter\..*\.(clean|smudge|process|required)|hook\..*\.event|lfs\.extension\..*\.clean")
# Programs that would run when a partial clone fetches an object. Git lets nothing override some of them.
_TRANSPORT_PROGRAM = re.compile(
    r"core\.(sshcommand|gitproxy|askpass|alternaterefscommand)|credential\.(.*\.)?helper"
    r"|remote\..*\.(uploadpack|vcs)|protocol\.(ext\.)?allow|gc\.recentobjectshook"
)


class GitError(VarmisuseError):
    """Git is missing, or refused a command."""


class GitSetting(NamedTuple):
    """One line of git's configuration."""

    key: str  # in lower case, but for a subsection's name
    value: str
    is_from_repository: bool  # and not from the user or the system


def git(folder: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    """Return what a git command prints when run in `folder`."""
    return _output(folder, start_git(folder, *arguments, stderr=subprocess.PIPE), stdin)


def start_git(folder: Path, command: str, *arguments: str, stderr: int | None = None) -> "subprocess.Popen[bytes]":
    """Start a git command in `folder`, with pipes for its input and output."""
    own_keys = [setting.key for setting in git_settings(folder) if setting.is_from_repository]
    overrides = list(_NO_PROGRAMS)
    for key in filter(_NAMED_PROGRAM.fullmatch, own_keys):
        if "=" in key:  # `-c` would cut the key there
            raise GitError(f"git is not run in {folder}, because its setting {key!r} cannot be turned off")
        overrides.append(f"{key}=")

    environment = git_environment()
    if any(map(_TRANSPORT_PROGRAM.fullmatch, own_keys)):
        environment["GIT_ALLOW_PROTOCOL"] = ""

    words = []
    for override in overrides:
        words += ["-c", override]
    words += [command, *_NO_PROGRAMS_BY_COMMAND.get(command, ()), *arguments]
    return _start(folder, words, environment, stderr)


def git_environment() -> dict[str, str]:
    """Return this process's environment, without the variables that would lead git to another repository."""
    return {name: value for name, value in os.environ.items() if name not in _DROPPED_VARIABLES}


def git_settings(folder: Path) -> list[GitSetting]:
    """Return the configuration that git has in a folder. Of two settings with one key, the later holds."""
    process = _start(folder, ["config", "--list", "--show-scope", "-z"], git_environment(), subprocess.PIPE)
    fields = split_fields(_output(folder, process))
    settings = []
    for scope, entry in zip(fields[::2], fields[1::2], strict=True):
        key, has_value, value = entry.partition("\n")
        settings.append(GitSetting(key, value if has_value else "true", scope in ("local", "worktree")))
    return settings


def split_fields(output: bytes) -> list[str]:
    """Return the fields that a command printed under `-z`."""
    return os.fsdecode(output).split("\0")[:-1]


def repository_root(folder: Path) -> Path | None:
    """Return the top of the work tree that holds an absolute folder."""
    for candidate in (folder, *folder.parents):
        if os.path.exists(candidate / ".git"):
            return candidate
    return None


def _start(
    folder: Path, words: list[str], environment: dict[str, str], stderr: int | None
) -> "subprocess.Popen[bytes]":
    pipe = subprocess.PIPE
    try:
        return subprocess.Popen(["git", "-C", folder, *words], stdin=pipe, stdout=pipe, stderr=stderr, env=environment)
    except OSError as error:
        raise GitError(f"cannot run git: {error.strerror}") from error


def _output(folder: Path, process: "subprocess.Popen[bytes]", stdin: bytes = b"") -> bytes:
    with process:
        try:
            output, complaint = process.communicate(stdin)
        except BaseException:
            process.kill()
            raise
    if process.returncode:
        first_line = os.fsdecode(complaint).strip().partition("\n")[0]
        reason = first_line or f"exit {process.returncode}"
        raise GitError(f"git failed in {folder}: {reason}")
    return output
