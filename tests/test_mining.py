"""Finding real fixes in git history."""

import os
import sys
from pathlib import Path

import pytest
from helpers import FIXED_PYTHON, JAVASCRIPT, JAVASCRIPT_BUG, PYTHON, PYTHON_BUG, commit, git, write

from varmisuse.syntax.tree.wide import wide_units
from varmisuse.training.corpus.fixes import buggy_code, read_fixes
from varmisuse.training.corpus.mining.mine import mine
from varmisuse.training.corpus.sources import Source

BOX = """\
from shapes import Canvas, Pen

NARROW, WIDE = 1, 5


class Box:
    def grow(self, dx, dy):
        width = self.width + dx
        height = self.height + dy
        pen = Pen(WIDE, label="width")
        self.draw(width, NARROW)
        self.fill(height, self.width)
        return Canvas(width, height, pen, WIDE)
"""
SCRIPT = """\
const SHORT = 1, LONG = 60;
function limits(range, values) {
  let low = range.min, high = range.max;
  high = Math.max(high, ...values);
  wait(SHORT, LONG);
  return [range.min, range.max, { low, high }];
}
"""


@pytest.fixture
def mined(cli, project):
    """Commit versions of a file in turn, and mine the repository."""

    def call(path, *versions, subject="Fix it"):
        git("init")
        for version in versions:
            write(path, version)
            commit(subject)
        assert cli("corpus", "mine", project, "--output", "../fixes.jsonl").code == 0
        return read_fixes(Path("../fixes.jsonl"))

    return call


def places(fixes):
    return [(fix.line, fix.column, fix.wrong, fix.right) for fix in fixes]


def test_reads_are_mined_from_a_url_without_renames_or_changes_taken_back(cli, project):
    other = "def total(items, tax):\n    amount = sum(items)\n    return amount + amount * tax\n"
    git("init")
    write("lib/c.py", PYTHON + other)
    write("b.ts", JAVASCRIPT)
    buggy = commit()
    write("lib/c.py", FIXED_PYTHON + other)
    write("b.ts", JAVASCRIPT.replace("Height = Math.round(width", "Height = Math.round(height"))
    fixed = commit("Use the other one")
    for text in (other.replace("* tax", "* items"), other, other.replace("amount", "net")):
        write("lib/c.py", FIXED_PYTHON + text)
        commit()
    write(" ", "a file whose whole name is a space")
    commit(":sparkles: A subject that starts as git's raw lines do")
    assert cli("corpus", "mine", project.as_uri(), "--output", "fixes.jsonl").code == 0
    fixes = read_fixes(Path("fixes.jsonl"))
    assert {(fix.commit, fix.fix_commit, fix.kind) for fix in fixes} == {(buggy, fixed, "read")}
    assert [fix.path for fix in fixes] == ["b.ts", "lib/c.py"]
    assert places(fixes) == [JAVASCRIPT_BUG, PYTHON_BUG]


UNUSUAL_PATHS = ["größe/区间.py", 'a "b".py', "a\tb.py", ":a b.py"]
if sys.platform == "linux":
    UNUSUAL_PATHS.append(os.fsdecode(b"caf\xe9.py"))


@pytest.mark.parametrize("path", UNUSUAL_PATHS, ids=ascii)
def test_any_path_is_mined_and_found_again(mined, project, path):
    fixes = mined(path, PYTHON, FIXED_PYTHON)
    assert [fix.path for fix in fixes] == [path]
    assert [code.fix for code in buggy_code(project, fixes, wide_units)] == fixes


@pytest.mark.parametrize(
    ("header", "encoding", "line_end"),
    [("#", "utf-8", "\n"), ("#", "utf-8-sig", "\r\n"), ("# coding: latin-1", "latin-1", "\n")],
)
def test_columns_count_characters(mined, header, encoding, line_end):
    def saved(text):
        return f"{header}\n{text}".replace("_end", "_énd").replace("\n", line_end).encode(encoding)

    assert places(mined("a.py", saved(PYTHON), saved(FIXED_PYTHON))) == [(6, 26, "second_start", "second_énd")]


@pytest.mark.parametrize(
    ("path", "right", "wrong", "expected"),
    [
        ("a.py", "(height, self.width)", "(height, self.height)", ("attribute", 12, 32, "height", "width", None)),
        ("a.py", "Pen(WIDE", "Pen(NARROW", ("outer", 10, 19, "NARROW", "WIDE", None)),
        ("a.py", "draw(width, NARROW", "draw(width, dx", ("outer", 11, 26, "dx", "NARROW", None)),
        ("a.py", "  height = ", "  width = ", ("store", 9, 9, "width", "height", None)),
        ("a.py", "Canvas(width, height", "Canvas(height, width", ("swap", 13, 23, "height", "width", 31)),
        ("a.js", "high = range.max", "high = range.min", ("attribute", 3, 37, "min", "max", None)),
        ("a.js", "SHORT, LONG)", "SHORT, SHORT)", ("outer", 5, 15, "SHORT", "LONG", None)),
        ("a.js", "  high = Math", "  low = Math", ("store", 4, 3, "low", "high", None)),
        ("a.js", "[range.min, range.max", "[range.max, range.min", ("swap", 6, 17, "max", "min", 28)),
    ],
)
def test_the_other_kinds(mined, project, path, right, wrong, expected):
    text = BOX if path == "a.py" else SCRIPT
    [fix] = mined(path, text.replace(right, wrong), text)
    assert (fix.kind, fix.line, fix.column, fix.wrong, fix.right, fix.second_column) == expected
    [code] = buggy_code(project, [fix], wide_units)
    assert code.parsed.line_at(code.site.unit.offsets[code.site.node]) == fix.line


@pytest.mark.parametrize(
    ("right", "wrong", "subject"),
    [
        pytest.param("Pen(WIDE", "Pen(NARROW", "Use a wider pen", id="not called a fix"),
        pytest.param("Pen(WIDE", "Pen(NARROW", "Add a fixture", id="fix as part of a word"),
        pytest.param("Pen(WIDE", "Pen(WDIE", "Fix", id="a misspelling"),
        pytest.param("self.fill(", "self.draw(", "Fix", id="called"),
        pytest.param('label="width"', 'label="height"', "Fix", id="in a string"),
        pytest.param("import Canvas, Pen", "import Pen, Canvas", "Fix", id="the order of imports"),
        pytest.param("NARROW", "THIN", "Fix", id="a renaming"),
    ],
)
def test_changes_that_are_no_fix(mined, right, wrong, subject):
    assert mined("a.py", BOX.replace(right, wrong), BOX, subject=subject) == []


def test_a_swap_that_was_taken_back_is_no_fix(mined):
    swapped = BOX.replace("Canvas(width, height", "Canvas(height, width")
    assert mined("a.py", BOX, swapped, BOX) == []


def test_the_reads_can_be_left_out(mined, project):
    wrong_pen = BOX.replace("Pen(WIDE", "Pen(NARROW")
    fixes = mined("a.py", wrong_pen + PYTHON, BOX + PYTHON, BOX + FIXED_PYTHON, subject="A TYPO")
    assert [fix.kind for fix in fixes] == ["read", "outer"]
    assert mine(Source(project.name, project), "python", with_reads=False) == fixes[1:]


def test_a_fix_is_found_when_a_line_is_added_elsewhere(mined):
    assert places(mined("a.py", PYTHON, "import os\n" + FIXED_PYTHON)) == [PYTHON_BUG]


def test_a_module_in_an_import_is_no_attribute(mined):
    assert mined("a.py", "from shapes.width import unit\n" + BOX, "from shapes.height import unit\n" + BOX) == []
