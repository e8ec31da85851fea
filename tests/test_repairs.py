import os
import pty
import subprocess
from dataclasses import replace

import pytest
from helpers import COMMAND, FIXED_PYTHON, JAVASCRIPT, PYTHON, git, notebook, write

from varmisuse import VarmisuseError, scan_paths
from varmisuse.scan.repair import fix

FORMS = {
    "plain": ("a.py", lambda code: code.encode()),
    "mark, CRLF, no final newline": ("a b.py", lambda code: ("\ufeff" + code.rstrip().replace("\n", "\r\n")).encode()),
    "CR": ('é"a.py', lambda code: code.replace("\n", "\r").encode()),
    "latin-1": ("d/a.py", lambda code: ("# coding: latin-1\n" + code.replace("  end", "  'é'; end")).encode("latin-1")),
    "form feed": ("a.py", lambda code: ("\f\n# \u2028\n" + code).encode()),
    "notebook": ("a.ipynb", lambda code: notebook("!ls", code.replace("  end", '  "é😀"; end')).encode()),
}


@pytest.mark.parametrize("how", ["fix", "diff"])
@pytest.mark.parametrize(("name", "save"), FORMS.values(), ids=FORMS)
def test_only_the_name_changes(cli, name, save, how):
    path = write(name, save(PYTHON))
    path.chmod(0o755)
    if how == "fix":
        assert cli("scan", "--fix", "--yes").code == 0
    else:
        code, patch, _ = cli("scan", "--diff")
        assert (code, path.read_bytes()) == (1, save(PYTHON))
        git("apply", input=patch.encode(errors="surrogateescape"))
    assert path.read_bytes() == save(FIXED_PYTHON)
    assert path.stat().st_mode & 0o777 == 0o755
    assert os.listdir(path.parent) == [path.name]


def test_a_shorthand_keeps_its_key():
    code = "function f(a, b) {\n  return {a};\n}\n"
    path = write("a.js", JAVASCRIPT)
    finding = scan_paths(path).findings[0]
    detail = finding.detail._replace(stored_line=2, stored_column=11, is_shorthand=True)
    write(path, code)
    fix("a.js", scan_paths(path).files["a.js"], [replace(finding, found="a", suggested="b", detail=detail)])
    assert path.read_text() == code.replace("{a}", "{a: b}")


def test_a_link_stays_a_link(cli):
    target = write("real/a.py")
    os.symlink(target, "link.py")
    cli("scan", "link.py", "--fix", "--yes")
    assert os.path.islink("link.py")
    assert target.read_text() == FIXED_PYTHON


def test_without_a_terminal_it_refuses(cli):
    path = write("a.py")
    code, _, err = cli("scan", "--fix")
    assert (code, path.read_text()) == (2, PYTHON)
    assert "--yes" in err


def test_on_a_terminal_it_asks_about_each():
    path = write("a.py", PYTHON * 2)
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"n\ny\n")
    done = subprocess.run([*COMMAND, "scan", "--fix"], stdin=terminal, capture_output=True, text=True, timeout=60)
    assert (done.returncode, path.read_text()) == (1, PYTHON + FIXED_PYTHON)
    assert "1 finding, 1 fixed" in done.stderr


def test_a_file_that_changed_meanwhile_is_left_alone():
    report = scan_paths(write("a.py"))
    path = write("a.py", PYTHON + "# new\n")
    with pytest.raises(VarmisuseError, match="has changed"):
        fix("a.py", report.files["a.py"], report.findings)
    assert path.read_text() == PYTHON + "# new\n"


@pytest.mark.parametrize(("name", "reason"), [("nowhere", "no `nowhere` in scope"), ("class", "cannot parse")])
def test_libcst_stops_a_wrong_repair(name, reason):
    report = scan_paths(path := write("a.py"))
    with pytest.raises(VarmisuseError, match=reason):
        fix("a.py", report.files["a.py"], [replace(report.findings[0], suggested=name)])
    assert path.read_text() == PYTHON
