"""Making sense of a command line that pre-commit has put together."""

import os
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from varmisuse.git import GitError, git, repository_root, split_fields


def mark_files(arguments: Sequence[str], options: Collection[str]) -> list[str]:
    """Write an existing file such as `-x.py` as `./-x.py`, unless it is spelled like one of the options.

    pre-commit puts the files straight after the user's `args`, so there is no place for a `--`.
    """
    marked = []
    for argument in arguments:
        is_option = argument in ("-", "--") or argument.partition("=")[0] in options
        is_file = argument.startswith("-") and not is_option and os.path.lexists(argument)
        marked.append(os.path.join(os.curdir, argument) if is_file else argument)
    return marked


def commit_base(paths: Iterable[str]) -> str | None:
    """Return the ref that a hook's files are a change from, or None if they are to be read whole."""
    start_of_range = os.environ.get("PRE_COMMIT_FROM_REF")  # in a push, and with `--from-ref`
    if start_of_range:
        return start_of_range
    root = repository_root(Path.cwd())
    if root is None:
        return None
    try:
        names = split_fields(git(root, "diff", "--cached", "--name-only", "-z", "HEAD", "--"))
    except GitError:  # before the first commit
        return None
    staged = {str(root / name) for name in names}
    # pre-commit does not say that it runs with `--all-files` or `--files`, but it then names files that are not staged.
    return "HEAD" if staged.issuperset(map(os.path.abspath, paths)) else None
