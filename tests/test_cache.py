import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from helpers import COMMAND, FIXED_PYTHON, PYTHON, STDLIB, write

from varmisuse.runtime.folder import bundled
from varmisuse.scan import check


def database():
    return next(Path(os.environ["VARMISUSE_CACHE_DIR"]).iterdir())


def test_a_repeat_scan_with_the_same_findings_checks_nothing_whatever_the_files_names(scan, monkeypatch):
    write("a.py")
    (first,) = scan()
    monkeypatch.setattr(check, "check_all", None)
    os.rename("a.py", "b.py")
    assert scan("--min-confidence", "low") == [first | {"path": "b.py"}]


@pytest.mark.parametrize(("first", "second"), [("high", "low"), ("0.9", "0.02")])
def test_a_lower_level_explains_what_an_earlier_scan_only_counted(scan, monkeypatch, first, second):
    write("a.py", (STDLIB / "ftplib.py").read_text() + (STDLIB / "mailbox.py").read_text())
    expected = scan("--no-cache", "--min-confidence", second)
    fewer = scan("--min-confidence", first)
    assert any(finding["reasons"] and finding["edits"] for finding in expected if finding not in fewer)
    assert scan("--min-confidence", second) == expected

    monkeypatch.setattr(check, "check_all", None)
    assert scan("--min-confidence", second) == expected
    assert scan("--min-confidence", first) == fewer


def test_content_counts_and_not_the_time_or_size(scan):
    path = write("a.py")
    stat = path.stat()
    assert scan()
    write(path, FIXED_PYTHON + "\n\n")
    os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert not scan()


def test_the_model_counts(scan):
    write("a.py")
    description = shutil.copytree(bundled("python"), Path("model")) / "model.json"
    assert scan("a.py", "--model", "model")
    description.write_text(json.dumps(json.loads(description.read_text()) | {"confidence_offset": 20}))
    assert not scan("a.py", "--model", "model")


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[:5000], lambda data: b"junk" * 999, lambda data: data.replace(b"second_end", b"second_xxx")],
    ids=["cut", "junk", "one value"],
)
def test_damage_changes_no_result(scan, damage):
    write("a.py")
    expected = scan()
    write(database(), damage(database().read_bytes()))
    assert scan() == scan() == expected


def test_a_cache_that_cannot_be_written_changes_no_result(scan, monkeypatch):
    expected = scan(write("a.py"), "--no-cache")
    assert not os.path.exists(os.environ["VARMISUSE_CACHE_DIR"])
    monkeypatch.setenv("VARMISUSE_CACHE_DIR", "a.py/cache")
    assert scan() == expected


def test_concurrent_scans_agree():
    for number in range(30):
        write(f"{number}.py", "\n" * number + PYTHON)
    scans = [subprocess.Popen([*COMMAND, "scan", "--output-format=concise"], stdout=subprocess.PIPE) for _ in range(4)]
    (output,) = {process.communicate()[0] for process in scans}
    assert output.count(b"\n") == 30
