import json
import subprocess

import pytest
from helpers import FIXED_PYTHON, JAVASCRIPT, PYTHON, write
from hypothesis import given
from hypothesis import strategies as st

from varmisuse import VarmisuseError, scan_text
from varmisuse.syntax.embedded.magics import mask_magics
from varmisuse.syntax.embedded.notebook import notebook_of_cells
from varmisuse.syntax.embedded.opening import open_document
from varmisuse.syntax.place import Place

SQL = "select room from bookings where day = 1;\n"


def notebook(*cells, metadata=None, **options):
    """Each cell is its source, or its source and its metadata."""
    pairs = [(cell, {}) if isinstance(cell, str) else cell for cell in cells]
    rows = [{"cell_type": "code", "metadata": own, "source": text.splitlines(keepends=True)} for text, own in pairs]
    return json.dumps({"cells": rows, "metadata": metadata or {}}, **{"indent": 1, **options})


def check(text):
    """Return the cell, line and column of each finding, and the problems as one string."""
    report = scan_text(text, "a.ipynb")
    places = [(finding.cell, finding.line, finding.column) for finding in report.findings]
    return places, "".join(problem.reason for problem in report.problems)


@pytest.mark.parametrize(
    "cell",
    [
        "%sql\n" + SQL,
        "\n%sql select *\nfrom rooms as r\n",
        "%md # It's a title\n" + PYTHON,
        "%md-sandbox\n<div>it's</div>",
        "%scala\ndef twice(x: Int) = x * 2\nval y = 1",
        "%r\nlibrary(x) %>% f",
        "%sh\nls -l $(pwd",
        "%fs ls /mnt",
        "%spark.sql\n" + SQL,
        "%jdbc(warehouse)\n" + SQL,
        "%%bash\necho $(date",
        "%%writefile other.py\n" + PYTHON,
        "%%javascript\nlet a = 1;",
        "#!csharp\nvar x = new List<int>();",
        (SQL, {"vscode": {"languageId": "sql"}}),
        (PYTHON, {"vscode": {"languageId": "ruby"}}),
        (JAVASCRIPT, {"vscode": {"languageId": "javascript"}}),
        ("some notes of mine", {"vscode": {"languageId": "plaintext"}}),
        (SQL, {"language": "SQL"}),
        (SQL, {"microsoft": {"language": "sparksql"}}),
        (SQL, {"application/vnd.databricks.v1+cell": {"language": "sql"}}),
        ("var x = 1;", {"dotnet_interactive": {"language": "csharp"}}),
        (SQL, {"polyglot_notebook": {"kernelName": "sql-rooms"}}),
        ("f <- function(x) { x }", {"kernel": "R"}),
        "cd ..",
        "cd ../data",
        "cd /",
        "cd -",
        "cd $HOME",
        "ls -la *.py",
        "rm -rf build",
        "cp a.txt b.txt",
        "cat ./a.txt",
        "pip install -q 'a>=1'",
        "env A=1",
        "timeit -n 3 f(x)",
        "tensorboard --logdir logs",
        "%time for i in range(3): f(i)",
        "paths['a'] = !ls",
        "rows[0].count??",
        "!echo a \\\n  b c",
        "  x = 1\n  if x:\n    pass",
        ">>> if x:\n...     y = 1",
    ],
    ids=str,
)
def test_a_cell_that_is_not_plain_python_is_no_problem(cell):
    assert check(notebook(cell, PYTHON)) == ([(2, 5, 26)], "")


@pytest.mark.parametrize(
    "first_line", ["%python", "%pyspark", "%%pyspark", "%%time", "%sql select 1", "%matplotlib inline", "%unknown"]
)
def test_python_after_a_magic_is_checked(first_line):
    assert check(notebook(f"{first_line}\n{PYTHON}")) == ([(1, 6, 26)], "")


def test_a_stale_mark_does_not_hide_python():
    assert check(notebook((PYTHON, {"vscode": {"languageId": "plaintext"}}))) == ([(1, 5, 26)], "")


@pytest.mark.parametrize(
    "line",
    [
        "time - start",
        "run (a,\n  b)",
        "cat if a else b",
        "env ['a'] = 1",
        "time -= 1",
        "a = b \\\n  % c",
        "s = '''\n!a'''",
    ],
)
def test_python_that_looks_like_a_magic_is_kept(line):
    assert mask_magics(line) == (line, [])


@pytest.mark.parametrize(
    "metadata",
    [
        {"language_info": {"name": "pyspark"}},
        {"language_info": {"name": "Python 3.10"}},
        {"language_info": {"name": "Python_Glue_Session"}},
        {"language_info": {"name": "ours", "file_extension": ".py"}},
        {"language_info": {"name": "ours"}, "kernelspec": {"language": "python"}},
        {"kernelspec": {"language": "python3.10"}},
        {"kernelspec": {"name": "r-and-d", "language": ""}},
        {"kernelspec": None, "language_info": None},
    ],
    ids=str,
)
def test_kernels_that_run_python(metadata):
    assert check(notebook(PYTHON, metadata=metadata)) == ([(1, 5, 26)], "")


@pytest.mark.parametrize(
    "metadata",
    [
        {"language_info": {"name": "R"}, "kernelspec": {"language": "python"}},
        {"language_info": {"name": "elixir"}},
        {"kernelspec": {"name": "julia-1.9"}},
        {"application/vnd.databricks.v1+notebook": {"language": "scala"}},
    ],
    ids=str,
)
def test_other_kernels_have_only_their_marked_cells_checked(metadata):
    assert open_document("a.ipynb", notebook(PYTHON, metadata=metadata).encode()) is None
    assert check(notebook("x <- 1 %in% y", "%python\n" + PYTHON, metadata=metadata)) == ([(2, 6, 26)], "")


def test_sos_cells_go_by_their_kernels_language():
    metadata = {"language_info": {"name": "sos"}, "sos": {"kernels": [["mine", "env", "Python3", ""]]}}
    assert check(
        notebook(("[step]\nrun: x y", {"kernel": "SoS"}), (PYTHON, {"kernel": "mine"}), metadata=metadata)
    ) == (
        [(2, 5, 26)],
        "",
    )


def test_javascript_cells_are_apart():
    metadata = {"language_info": {"name": "typescript"}}
    places, problem = check(notebook("function open( {", "let a = 1", JAVASCRIPT, metadata=metadata))
    assert places == [(3, 5, 35)]
    assert "cannot parse cell 1, line 1" in problem


def test_an_indented_cell_keeps_its_columns_and_can_be_repaired(cli):
    def indented(code):
        return notebook("def f():\n    return 1", "".join("    " + line for line in code.splitlines(keepends=True)))

    assert check(indented(PYTHON)) == ([(2, 5, 30)], "")
    path = write("a.ipynb", indented(PYTHON))
    cli("scan", "--fix", "--yes")
    assert path.read_text() == indented(FIXED_PYTHON)


@pytest.mark.parametrize(
    "mistake", ["def unfinished(:\n", "def unfinished():\n    '''é\n", "def unfinished(a):\n    f(a,"]
)
def test_a_broken_cell_has_its_sound_functions_checked_and_swallows_nothing(mistake):
    places, problem = check(notebook("é = 1", f"{PYTHON}\n{mistake}", PYTHON + "x = ''')'''"))
    assert places == [(2, 5, 26), (3, 5, 26)]
    assert problem.startswith("cannot parse cell 2, line ")
    assert "`unfinished`" in problem
    assert "overlap" not in problem


def test_a_broken_cell_has_its_comments_read():
    silenced = PYTHON.replace("first_end, second_start)", "first_end, second_start)  # varmisuse: ignore")
    assert check(notebook(silenced + "x = ("))[0] == []
    assert check(notebook("# varmisuse: ignore-file\nx = (", PYTHON))[0] == []
    assert check(notebook("s = '# varmisuse: ignore-file'\nx = (", PYTHON))[0] == [(2, 5, 26)]


def test_a_sound_cell_can_be_repaired_beside_a_broken_one(cli):
    path = write("a.ipynb", notebook("x = (", PYTHON))
    cli("scan", "--fix", "--yes")
    assert path.read_text() == notebook("x = (", FIXED_PYTHON)


def test_broken_cells_share_one_process(monkeypatch):
    started = []
    start = subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *args, **options: started.append(args) or start(*args, **options))
    document = open_document("a.ipynb", notebook(*["x = ("] * 30).encode())
    document.parse(ask_judge=False)
    assert not started
    problem = document.problem(document.parse())
    assert len(started) <= 1
    assert "cell 1, line 1; cell 2, line 1; " in problem
    assert "and 10 more" in problem


def test_names_in_magics_count_as_used():
    document = open_document("a.ipynb", notebook("%timeit f(rows)", "!ls $folder", "%%sql\nselect :day").encode())
    assert {"rows", "folder", "day"} <= document.parse().used_outside


def test_an_editors_cells():
    document = notebook_of_cells(
        [("markdown", "# It's"), ("python", "%pwd\r\n'😀'; a = 1"), ("sql", SQL), ("python", "")]
    )
    parsed = document.parse(ask_judge=False)
    assert parsed.error is None
    before = document.text[: document.offset_of(Place(2, 6, cell=2))]
    line, column = parsed.position(len(before.encode()))
    line_text = document.text.split("\n")[line - 1]
    assert line_text[column - 1] == "a"
    assert document.place(line, column) == (2, 6, 2)
    assert document.stored_place(line, column, line_text) == (2, 6, 7)
    assert notebook_of_cells([("markdown", "a"), ("r", "b")]) is None


@given(
    st.text(st.sampled_from('aé😀"\\\t\n'), max_size=12),
    st.sampled_from([None, 1]),
    st.booleans(),
    st.sampled_from(["\n", "\r\n"]),
)
def test_a_position_is_found_in_the_json(before, indent, ensure_ascii, line_end):
    raw = notebook(("1", {"source": ["😀"]}), f"x{before}{line_end}x, Q", indent=indent, ensure_ascii=ensure_ascii)
    document = open_document("a.ipynb", raw.encode())
    lines = document.text.split("\n")
    line = lines.index("x, Q") + 1
    stored = document.stored_place(line, 4, "x, Q")
    stored_line = raw.split("\n")[stored.line - 1]
    assert stored_line[stored.column - 1] == "Q"
    assert stored_line.encode("utf-16-le")[2 * stored.utf16_column - 2] == ord("Q")


@pytest.mark.parametrize("cells", [None, [None], [{"cell_type": "code"}], [{"cell_type": "code", "source": [1]}]])
def test_json_that_is_no_notebook(cells):
    with pytest.raises(VarmisuseError, match="not a notebook"):
        open_document("a.ipynb", json.dumps({"cells": cells}).encode())
