"""Where we store things, and writing files so that a failure on the way loses nothing."""

import errno
import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from varmisuse.errors import VarmisuseError

_DESCRIPTOR_FOLDER = re.compile(r"/dev/fd|/proc/\d+(/task/\d+)?/fd")
_MOST_LINKS = 40  # as in Linux


def cache_folder() -> Path:
    """Return the folder. It is outside the project, so that a repository cannot bring results of its own."""
    chosen = os.environ.get("VARMISUSE_CACHE_DIR")
    if chosen:
        return Path(chosen)
    caches = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/.cache")
    return Path(caches, "varmisuse")


def is_stream(path: Path) -> bool:
    """Return whether a path names a pipe, a device or an open descriptor, such as `/dev/stdout`."""
    is_special = path.exists() and not path.is_file() and not path.is_dir()
    return is_special or _descriptor_entry(path) is not None


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Yield a file that takes the place of `path` once it is complete, keeping its mode and any link to it.

    A stream is written to as it stands, so a log that it is redirected to keeps what it has.
    """
    if is_stream(path):
        with _open_stream(path) as stream:
            yield stream
        return
    if path.is_dir():  # say so before the work is done
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), str(path))
    path = Path(os.path.realpath(path))
    temporary = _temporary_name(path.parent)
    try:
        with temporary.open("xb") as file:
            if path.exists():
                temporary.chmod(stat.S_IMODE(path.stat().st_mode))
            yield file
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def rewrite(path: Path, old: bytes, new: bytes) -> None:
    """Change a file's content from `old` to `new`, keeping its owner, mode, attributes and links.

    Raises VarmisuseError, with a message that calls the file "it", if the file was left as it was.
    """
    path = Path(os.path.realpath(path))
    try:
        _check_content(path, old)
        if not os.access(path, os.W_OK):
            raise VarmisuseError("it is read-only")
        if not _swap_for_twin(path, old, new):
            _overwrite_with_backup(path, old, new)
    except OSError as error:
        raise VarmisuseError(f"it cannot be written: {error.strerror}") from error


def _descriptor_entry(path: Path) -> Path | None:
    """Follow links as far as an entry like `/proc/1/fd/2`. One more step would lead to the file that it has open."""
    for _ in range(_MOST_LINKS):
        folder = os.path.realpath(path.parent)
        if path.name.isdecimal() and _DESCRIPTOR_FOLDER.fullmatch(folder):
            return Path(folder, path.name)
        if not path.is_symlink():
            break
        path = Path(folder, os.readlink(path))
    return None


def _open_stream(path: Path) -> BinaryIO:
    entry = _descriptor_entry(path)
    this_process = Path(os.path.realpath("/dev/fd")).parent
    if entry and entry.is_relative_to(this_process) and os.path.lexists(entry):
        # Opening it by name would give a second position in the file, and the two would collide.
        return open(int(entry.name), "wb", closefd=False)
    return path.open("ab")


def _temporary_name(folder: Path, suffix: str = ".tmp") -> Path:
    return folder / f".varmisuse-{os.urandom(6).hex()}{suffix}"


def _check_content(path: Path, expected: bytes) -> None:
    if path.read_bytes() != expected:
        raise VarmisuseError("it has changed since it was scanned")


def _store_privately(path: Path, data: bytes) -> None:
    """Make a new file that only we can read, and see it onto the disk."""
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def _swap_for_twin(path: Path, old: bytes, new: bytes) -> bool:
    """Replace a file in one step. Return False where a new file could not be the same in all but its content."""
    can_copy_attributes = hasattr(os, "listxattr")
    if path.stat().st_nlink > 1 or not can_copy_attributes or not os.access(path.parent, os.W_OK):
        return False
    twin = _temporary_name(path.parent)
    try:
        _store_privately(twin, new)
        try:
            _copy_metadata(path, twin)
            _check_content(path, old)
            twin.replace(path)
        except OSError:  # it is someone else's, say, or mounted into a container on its own
            return False
    finally:
        twin.unlink(missing_ok=True)
    return True


def _copy_metadata(original: Path, twin: Path) -> None:
    status = original.stat()
    os.chown(twin, status.st_uid, status.st_gid)
    names = os.listxattr(original)
    for inherited in set(os.listxattr(twin)).difference(names):  # such as the folder's default access list
        os.removexattr(twin, inherited)
    for name in names:
        os.setxattr(twin, name, os.getxattr(original, name))
    twin.chmod(stat.S_IMODE(status.st_mode))


def _overwrite_with_backup(path: Path, old: bytes, new: bytes) -> None:
    """Write into the file itself. A copy of the old content stays on the disk for as long as the file is not whole."""
    folder = path.parent if os.access(path.parent, os.W_OK) else cache_folder()
    folder.mkdir(0o700, parents=True, exist_ok=True)
    backup = _temporary_name(folder, ".backup")
    is_whole = True
    try:
        _store_privately(backup, old)
        _check_content(path, old)
        try:
            is_whole = False
            _overwrite(path, new)
            is_whole = True
        finally:
            if not is_whole:
                _restore(path, old, backup)
                is_whole = True
    finally:
        if is_whole:
            backup.unlink(missing_ok=True)


def _overwrite(path: Path, data: bytes) -> None:
    mode = path.stat().st_mode
    with path.open("r+b") as file:  # not emptied first, so it keeps its room on a full disk
        file.write(data)
        file.truncate()
        os.fsync(file.fileno())
    if path.stat().st_mode != mode:  # a write clears the set-user-ID bit
        with suppress(PermissionError):
            path.chmod(stat.S_IMODE(mode))


def _restore(path: Path, old: bytes, backup: Path) -> None:
    try:
        if path.read_bytes() != old:
            _overwrite(path, old)
    except OSError as error:
        raise VarmisuseError(f"writing it failed part way ({error.strerror}); its content is in {backup}") from error
