"""Writing reports and repairs loses nothing."""

import errno
import os
import resource
import subprocess
from pathlib import Path

import pytest
from helpers import write

from varmisuse import files
from varmisuse.errors import VarmisuseError
from varmisuse.files import cache_folder, is_stream, replacing, rewrite

OLD, NEW = b"old content\n", b"new and longer content\n"


@pytest.fixture(params=["one name", "hard link"])
def source(request):
    path = write("a.py", OLD)
    if request.param == "hard link":
        os.link(path, "b.py")
    return path


def everything():
    return {path.read_bytes() for path in Path().iterdir()}, len(os.listdir())


def test_the_cache_folder_follows_the_documented_variables(monkeypatch):
    variables = {"VARMISUSE_CACHE_DIR": "/own", "XDG_CACHE_HOME": "/xdg", "LOCALAPPDATA": "/local", "HOME": "/me"}
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    folders = []
    for name in variables:
        folders.append(str(cache_folder()))
        monkeypatch.setenv(name, "")
    assert folders == ["/own", "/xdg/varmisuse", "/local/varmisuse", "/me/.cache/varmisuse"]


def test_a_file_is_replaced_only_once_complete_and_keeps_its_mode_and_link():
    write("report", OLD).chmod(0o640)
    os.symlink("report", "link")
    with pytest.raises(KeyboardInterrupt), replacing(Path("link")):
        raise KeyboardInterrupt
    assert everything() == ({OLD}, 2)
    with replacing(Path("link")) as file:
        file.write(NEW)
    assert everything() == ({NEW}, 2)
    assert os.stat("report").st_mode & 0o777 == 0o640
    assert not is_stream(Path("link"))


@pytest.mark.parametrize("name", [".", "/dev/fd/99999999999999999999"])
def test_a_place_that_cannot_be_written_is_refused_at_once(name):
    with pytest.raises((IsADirectoryError, FileNotFoundError)), replacing(Path(name)):
        pytest.fail("the work has begun")


@pytest.mark.parametrize("mode", ["ab", "wb"])
@pytest.mark.parametrize("folder", ["/dev/fd", "/proc/self/fd", "/proc/thread-self/fd"])
def test_a_descriptor_is_written_where_it_stands(folder, mode):
    with open("log", mode, buffering=0) as log:
        os.symlink(f"{folder}/{log.fileno()}", "link")
        log.write(b"before ")
        with replacing(Path("link")) as stream:
            stream.write(b"report ")
        log.write(b"after")
    assert Path("log").read_bytes() == b"before report after"


def test_standard_output_is_a_stream(capfdbinary):
    os.write(1, b"before ")
    with replacing(Path("/dev/stdout")) as stream:
        stream.write(b"report")
    assert capfdbinary.readouterr().out == b"before report"


def test_another_processs_log_is_added_to():
    with write("log", OLD).open("ab") as log, subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=log) as other:
        entry = Path(f"/proc/{other.pid}/fd/1")
        with replacing(entry) as stream:
            stream.write(NEW)
    assert Path("log").read_bytes() == OLD + NEW


@pytest.mark.parametrize("new", [NEW, b"short\n"])
def test_a_rewrite_keeps_all_but_the_content(source, new):
    if os.geteuid() == 0:
        os.chown(source, 1234, 5678)
    source.chmod(0o2754)
    before, names = source.stat(), len(os.listdir())
    rewrite(source, OLD, new)
    after = source.stat()
    assert everything() == ({new}, names)
    for field in ("st_uid", "st_gid", "st_mode", "st_nlink"):
        assert getattr(after, field) == getattr(before, field)


def test_a_rewrite_keeps_extended_attributes(source):
    try:
        os.setxattr(source, "user.note", b"kept")
    except OSError:
        pytest.skip("this file system has no extended attributes")
    rewrite(source, OLD, NEW)
    assert os.getxattr(source, "user.note") == b"kept"


def test_a_file_that_cannot_be_given_away_is_written_in_place(monkeypatch):
    def refuse(*_):
        raise PermissionError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, "chown", refuse)
    inode = write("a.py", OLD).stat().st_ino
    rewrite(Path("a.py"), OLD, NEW)
    assert (everything(), os.stat("a.py").st_ino) == (({NEW}, 1), inode)


def test_a_changed_file_is_refused(source):
    before = everything()
    with pytest.raises(VarmisuseError, match="has changed"):
        rewrite(source, b"what was scanned\n", NEW)
    assert everything() == before


@pytest.mark.parametrize("room", [4, len(OLD) + 4])
def test_running_out_of_room_leaves_the_old_content(source, room):
    before = everything()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        with pytest.raises(VarmisuseError, match="cannot be written"):
            rewrite(source, OLD, NEW)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert everything() == before


def test_an_interrupt_leaves_the_old_content(source, monkeypatch):
    interrupts = [KeyboardInterrupt()]

    def interrupt_once_the_new_content_is_written(_descriptor):
        if NEW in everything()[0] and interrupts:
            raise interrupts.pop()

    before = everything()
    monkeypatch.setattr(os, "fsync", interrupt_once_the_new_content_is_written)
    with pytest.raises(KeyboardInterrupt):
        rewrite(source, OLD, NEW)
    assert everything() == before


def test_content_that_cannot_be_put_back_is_kept_and_named(monkeypatch):
    def fail_part_way(path, _data):
        path.write_bytes(b"torn")
        raise OSError(errno.EIO, "Input/output error")

    os.link(write("a.py", OLD), "b.py")
    monkeypatch.setattr(files, "_overwrite", fail_part_way)
    with pytest.raises(VarmisuseError, match="its content is in") as caught:
        rewrite(Path("a.py"), OLD, NEW)
    assert Path(str(caught.value).rpartition(" is in ")[2]).read_bytes() == OLD
