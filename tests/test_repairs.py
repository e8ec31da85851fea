import os
import pty
import subprocess
from dataclasses import replace

import pytest
from helpers import COMMAND, FIXED_PYTHON, JAVASCRIPT, PYTHON, git, notebook, write

from varmisuse import VarmisuseError, scan_paths
from varmisuse.detect.detection import Detection
from varmisuse.digests import digest_of
from varmisuse.scan.describe import describe
from varmisuse.scan.repair import fix
from varmisuse.syntax.embedded.opening import open_document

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


def repair_of(path, marker, found, suggested, second_marker=None):
    """Describe a detection of our own making, at the start of some text in a file."""
    document = open_document(path.name, path.read_bytes())
    parsed = document.parse()
    offset = parsed.source.index(marker.encode())
    second = second_marker and parsed.source.index(second_marker.encode())
    rule = "swapped-names" if second else "variable-misuse"
    (finding,) = describe(document, parsed, [Detection(rule, offset, found, suggested, 0.9, "high", 0, second)])
    return finding


def test_a_shorthand_keeps_its_key():
    code = "function f(a, b) {\n  return {a};\n}\n"
    path = write("a.js", code)
    fix("a.js", digest_of(path.read_bytes()), [repair_of(path, "a}", "a", "b")])
    assert path.read_text() == code.replace("{a}", "{a: b}")


def test_a_swap_is_one_finding_with_both_edits():
    path = write("a.py", "def f(width, height):\n    return canvas(height, 'é', width)\n")
    finding = repair_of(path, "height, ", "height", "width", "width)")
    assert [(edit.line, edit.column, edit.text) for edit in finding.edits] == [(2, 19, "width"), (2, 32, "height")]
    fix("a.py", digest_of(path.read_bytes()), [finding])
    assert "canvas(width, 'é', height)" in path.read_text()


def test_a_repair_that_would_crash_is_withheld_and_the_others_are_made(cli, scan):
    late = """function distance(p) {
  const startX = p.startX, startY = p.startY, endX = p.endX;
  const dx = () => endX - startX;
  const dy = () => endX - startY;
  const length = Math.hypot(dx(), dy());
  const endY = p.endY;
  return length;
}
"""
    path = write("a.js", late + JAVASCRIPT)
    code, _, err = cli("scan", "--fix", "--yes", "--min-confidence", "low")
    assert path.read_text() == late + JAVASCRIPT.replace("Height = Math.round(width", "Height = Math.round(height")
    assert (code, "a.js:4:20: not fixed: " in err) == (1, True)
    (finding,) = scan("--min-confidence", "low")
    assert (finding["suggested"], finding["edits"]) == ("endY", [])


def test_a_link_out_of_the_tree_is_named_and_spoils_no_other_repair(cli, tmp_path):
    outside = write(tmp_path / "outside.py")
    inside = write("a.py")
    os.symlink(outside, "link.py")
    _, patch, err = cli("scan", "--diff")
    assert "link.py: no patch: it is a link" in err
    git("apply", input=patch.encode())
    assert inside.read_text() == FIXED_PYTHON
    for paths in ((), ("link.py",)):
        code, _, err = cli("scan", "--fix", "--yes", *paths)
        assert (code, outside.read_text()) == (1, PYTHON)
        assert "link.py: not fixed: it is a link" in err


def test_hard_links_stay_one_file(cli):
    path = write("a.py")
    os.link(path, "b.py")
    assert cli("scan", "--fix", "--yes").code == 0
    assert (path.read_text(), path.samefile("b.py")) == (FIXED_PYTHON, True)


def test_a_patch_of_near_and_far_repairs_applies(cli):
    def layout(code):
        return code + code + "x = 1\n" * 20 + code

    path = write("a.py", layout(PYTHON))
    git("apply", input=cli("scan", "--diff").out.encode())
    assert path.read_text() == layout(FIXED_PYTHON)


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
    (finding,) = report.findings
    wrong = replace(finding, suggested=name, edits=(finding.edits[0]._replace(text=name),))
    with pytest.raises(VarmisuseError, match=reason):
        fix("a.py", report.files["a.py"], [wrong])
    assert path.read_text() == PYTHON
