"""Files as people save them, broken files, and files that are not source."""

import json
import os
import subprocess

import pytest
from helpers import COMMAND, JAVASCRIPT, JAVASCRIPT_BUG, PYTHON, PYTHON_BUG, brief, notebook, paths, write


def moved(bug, lines=0, columns=0):
    return [(bug[0] + lines, bug[1] + columns, *bug[2:])]


ONE_LINE = "def f(width, height): return Size(width=width, height=width)"

ORDINARY = {
    "plain": ("a.py", PYTHON, moved(PYTHON_BUG)),
    "pyw": ("a.PYW", PYTHON, moved(PYTHON_BUG)),
    "byte-order mark": ("a.py", "\ufeff" + PYTHON, moved(PYTHON_BUG)),
    "CRLF": ("a.py", PYTHON.replace("\n", "\r\n"), moved(PYTHON_BUG)),
    "CR": ("a.py", PYTHON.replace("\n", "\r"), moved(PYTHON_BUG)),
    "no final newline": ("a.py", PYTHON.rstrip(), moved(PYTHON_BUG)),
    "form feed": ("a.py", "\f\n# \u2028\n" + PYTHON, moved(PYTHON_BUG, 2)),
    "latin-1": ("a.py", ("# coding: latin-1\n# é\n" + PYTHON).encode("latin-1"), moved(PYTHON_BUG, 2)),
    "latin-1 and CR": ("a.py", ("# coding: latin-1\r# é\r" + PYTHON).encode("latin-1"), moved(PYTHON_BUG, 2)),
    "wide characters": ("a.py", PYTHON.replace("    end =", "    'é漢😀'; end ="), moved(PYTHON_BUG, 0, 7)),
    "tabs": ("a.py", PYTHON.replace("    ", "\t"), moved(PYTHON_BUG, 0, -3)),
    "shallow continuation": (
        "a.py",
        PYTHON.replace("= first.start,", "= (first.\n# why\nstart),"),
        moved(PYTHON_BUG, 2),
    ),
    "type parameter default": ("a.py", PYTHON.replace("overlap", "overlap[T = int]"), moved(PYTHON_BUG)),
    "lazy import": ("a.py", "lazy import os\nlazy from a import b\n" + PYTHON, moved(PYTHON_BUG, 2)),
    "python 2": ("a.py", "print 'a'\nexec 'b'\nx = `1` <> 0777L\n" + PYTHON, moved(PYTHON_BUG, 3)),
    "many elifs": ("a.py", PYTHON + "if a: pass\n" + "elif a: pass\n" * 900, moved(PYTHON_BUG)),
    "chained calls": ("a.py", PYTHON + "a" + ".b()" * 900 + "\n", moved(PYTHON_BUG)),
    "added terms": ("a.py", PYTHON + "a" + " + a" * 5000 + "\n", moved(PYTHON_BUG)),
    "script": ("tool", "#!/usr/bin/env -S python3.12 -u\n" + PYTHON, moved(PYTHON_BUG, 1)),
    **{
        suffix: (f"a.{suffix}", JAVASCRIPT, moved(JAVASCRIPT_BUG)) for suffix in "js jsx mjs cjs ts tsx mts cts".split()
    },
    "js mark and CR": ("a.js", "\ufeff" + JAVASCRIPT.replace("\n", "\r"), moved(JAVASCRIPT_BUG)),
    "js shebang": ("tool", "#!/usr/bin/env node\n" + JAVASCRIPT, moved(JAVASCRIPT_BUG, 1)),
    "JSX in js": ("a.js", "const p = <p a={1}>it's</p>;\n" + JAVASCRIPT, moved(JAVASCRIPT_BUG, 1)),
    "Flow": (
        "a.js",
        "// @flow\nfunction g(a: ?string, b: {| c: number |}): void {}\n" + JAVASCRIPT,
        moved(JAVASCRIPT_BUG, 2),
    ),
    **{
        line: ("a.ts", f"{line}\n{JAVASCRIPT}", moved(JAVASCRIPT_BUG, 1))
        for line in (
            "export type * from './types';",
            "const Box = styled.div<{ f: () => Map<A, B> }>`color: red`;",
            "let x: import('./a').Thing<B>[] = get<B>?.(1);",
            "interface I<in out T, out U> { abstract?: T }",
            "var using; using = 1;",
            "type Flow = { a: ?() => void, ... };",
        )
    },
    "angle cast": ("a.ts", "const n = <number>x;\n" + JAVASCRIPT, moved(JAVASCRIPT_BUG, 1)),
    "many else ifs": ("a.js", JAVASCRIPT + "if (a) {}" + " else if (a) {}\n" * 900, moved(JAVASCRIPT_BUG)),
    "one long line": ("a.js", JAVASCRIPT + f"const icon = '{'QUJD' * 50_000}';\n", moved(JAVASCRIPT_BUG)),
}


@pytest.mark.parametrize(("name", "content", "expected"), ORDINARY.values(), ids=ORDINARY)
def test_ordinary_file(scan, name, content, expected):
    write(name, content)
    assert brief(scan()) == expected


def test_a_byte_order_mark_is_not_a_column(scan):
    write("a.py", ONE_LINE)
    write("b.py", "\ufeff" + ONE_LINE)
    first, second = brief(scan("--min-confidence", 0))
    assert first == second == (1, 55, "width", "height")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("qt.ts", '<?xml version="1.0"?>\n<TS version="2.1"></TS>'),
        ("video.ts", (b"G@\0\x10" + b"\xff" * 184) * 50),
        ("zeros.py", bytes(500)),
        ("notes.txt", PYTHON),
        ("run", "#!/bin/sh\n" + PYTHON),
        ("r.ipynb", notebook("x <- 1", language="R")),
    ],
    ids=lambda value: value if len(value) < 10 else "",
)
def test_what_is_not_source_changes_nothing(cli, name, content):
    write(name, content)
    for arguments in ((), (name,)):
        code, out, err = cli("scan", *arguments)
        assert (code, out) == (0, "")
        assert "no files were checked" in err
        assert "Checked 0 files: 0 findings, 0 files not analysed." in err


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.py", PYTHON.encode("utf-16"), "UTF-16"),
        ("a.js", JAVASCRIPT.encode("utf-16-le"), "UTF-16"),
        ("a.js", b"a;\n// \xe9\n", "line 2 is not valid UTF-8"),
        ("a.py", b"# coding: nope\n", "unknown encoding: nope"),
        ("a.py", b"# coding: hex\n", "not a text encoding"),
        ("a.py", "x = 1\ndef (:\n", "cannot parse line 2"),
        ("a.py", "x = 1\n" * 900_000, "limit of 5 MB"),
        ("a.js", "{" * 600 + "}" * 600, "limit of 500"),
        ("a.py", "x = " + "(" * 20_000, "cannot parse line 1"),
        ("a.ipynb", "{", "not valid JSON"),
        ("a.ipynb", "[]", "not a notebook"),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_a_file_that_cannot_be_checked_is_named_and_fails_the_scan(cli, name, content, cause):
    write(name, content)
    write("clean.py", "x = 1\n")
    code, _, err = cli("scan")
    assert code == 1
    assert err.startswith(f"{name}: ")
    assert cause in err
    assert "Checked 2 files: 0 findings, 1 file not analysed" in err


@pytest.mark.parametrize(
    ("name", "before", "code", "bug"),
    [
        ("a.py", "def broken(a, b):\n    return f(a, [b\n\n", PYTHON, PYTHON_BUG),
        ("a.py", "def broken(a, b:\n    x = '''\n\n", PYTHON, PYTHON_BUG),
        ("a.py", "<<<<<<< HEAD\nx = 1\n=======\n", PYTHON, PYTHON_BUG),
        ("a.js", "function broken(a) {\n  if (a {\n\n", JAVASCRIPT, JAVASCRIPT_BUG),
        ("a.ts", "function broken(a) {\n  return `a;\n}\n", JAVASCRIPT, JAVASCRIPT_BUG),
    ],
    ids=["bracket", "string", "conflict", "js brace", "js template"],
)
def test_sound_functions_of_a_broken_file_are_checked(cli, name, before, code, bug):
    write(name, before + code)
    _, out, err = cli("scan", "--output-format", "json")
    assert brief(json.loads(out)) == moved(bug, 3)
    assert "cannot parse" in err


def test_links_are_followed_once_and_never_loop(scan):
    write("src/a.py")
    os.symlink("..", "src/loop")
    os.symlink("src/a.py", "alias.py")
    os.mkfifo("pipe.py")
    assert paths(scan(".", "src")) == ["src/a.py"]


def test_a_dangling_link_is_reported(cli):
    os.symlink("gone", "a.py")
    assert cli("scan").err.startswith("a.py: cannot be read")


def test_a_closed_pipe_is_quiet_and_not_a_success():
    write("a.py", PYTHON * 600)
    with subprocess.Popen([*COMMAND, "scan", "--exit-zero"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""
        assert process.wait() != 0


def test_notebook_positions_count_within_the_cell(scan):
    setup = "%matplotlib inline\nfiles = !ls -l (\nx = (5\n% 2)\nlen?\npip install thing\nif x:\n    !echo it's"
    write("a.ipynb", notebook(setup, "%%bash\necho $(date", "%%time\n" + PYTHON))
    (finding,) = scan()
    assert (finding["cell"], *brief([finding])) == (4, *moved(PYTHON_BUG, 1))


def test_notebook_cells_share_their_variables(scan):
    cells = "train_x, test_x = load()\ntrain_y, test_y = labels()", "fit(train_x, train_y)\nscore(test_x, train_y)"
    write("a.ipynb", notebook(*cells))
    (finding,) = scan("--min-confidence", "low")
    assert (finding["cell"], finding["suggested"], finding["definition"]["cell"]) == (3, "test_y", 2)


def test_a_broken_cell_spares_the_others(cli):
    write("a.ipynb", notebook("x = (", PYTHON))
    _, out, err = cli("scan", "--output-format", "concise")
    assert out.startswith("a.ipynb:cell 3:5:26: ")
    assert "cannot parse cell 2" in err
