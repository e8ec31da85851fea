"""Running git."""

import os
import subprocess
from pathlib import Path

from varmisuse.errors import VarmisuseError


class GitError(VarmisuseError):
    """Git is missing, or refused a command."""


def git(folder: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    """Return what a git command prints when run in `folder`."""
    try:
        done = subprocess.run(["git", "-C", folder, *arguments], input=stdin, capture_output=True, check=False)
    except OSError as error:
        raise GitError(f"cannot run git: {error.strerror}") from error
    if done.returncode:
        reason = os.fsdecode(done.stderr).strip().partition("\n")[0]
        raise GitError(f"git failed in {folder}: {reason or f'exit {done.returncode}'}")
    return done.stdout


def repository_root(folder: Path) -> Path | None:
    """Return the top of the work tree that holds an absolute folder."""
    return next((parent for parent in (folder, *folder.parents) if os.path.exists(parent / ".git")), None)
