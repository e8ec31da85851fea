import pytest
from helpers import JAVASCRIPT, PYTHON

from varmisuse import scan_text
from varmisuse.scan.silencing import directives
from varmisuse.syntax.languages import language_of
from varmisuse.syntax.parse import parse


def with_comment(code, where, comment):
    lines = code.splitlines()
    if where == "same":
        lines[4] += f"  {comment}"
    else:
        lines.insert({"above": 4, "top": 0, "end": len(lines)}[where], comment)
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize(
    ("name", "where", "comment", "silenced"),
    [
        ("a.py", "above", "    # varmisuse: ignore", False),
        ("a.py", "top", "# varmisuse: ignore-next-line", False),
        ("a.py", "same", "; '# varmisuse: ignore'", False),
        ("a.py", "top", "'''\n# varmisuse: ignore-file\n'''", False),
        ("a.py", "same", "# varmisuse: ignored", False),
        ("a.js", "top", "x = `\n// varmisuse: ignore-file`;", False),
        ("a.py", "same", "# varmisuse: ignore", True),
        ("a.py", "same", "# noqa: E501  # varmisuse: ignore  # type: ignore", True),
        ("a.py", "same", "#varmisuse:ignore, it is meant", True),
        ("a.py", "above", "    # varmisuse: ignore-next-line\n    # pylint: disable-next=all\n", True),
        ("a.py", "end", "# varmisuse: ignore-file", True),
        ("a.py", "end", "if x:\n    (a.\n# varmisuse: ignore-file\nb)", True),
        ("a.js", "same", "// eslint-disable-line -- varmisuse: ignore", True),
        ("a.ts", "same", "/* varmisuse: ignore */", True),
        ("a.js", "above", "// varmisuse: ignore-next-line\n// eslint-disable-next-line", True),
        ("a.js", "top", "/* varmisuse: ignore-file */", True),
    ],
)
def test_comment(name, where, comment, silenced):
    report = scan_text(with_comment(PYTHON if name == "a.py" else JAVASCRIPT, where, comment), name)
    assert not report.problems
    assert len(report.findings) == (not silenced)


ONE_LINE = JAVASCRIPT.replace("\n", " ").removeprefix("function ")


@pytest.mark.parametrize(
    "above",
    [
        "// varmisuse: ignore-next-line",
        "/* varmisuse: ignore-next-line */",
        "/* varmisuse: ignore-next-line\n   because it is square\n */",
        "/**\n * varmisuse: ignore-next-line\n * It is square.\n */\n",
        "// varmisuse: ignore-next-line\n/**\n * Fits it.\n */",
        "// varmisuse: ignore-next-line, as in /* this",
    ],
)
@pytest.mark.parametrize("start", ["#", "*", "/* a */ "])
def test_the_next_line_is_the_first_with_code(above, start):
    report = scan_text(f"class A {{\n{above}\n{start}{ONE_LINE}\nother{ONE_LINE} /* b */\n}}", "a.js")
    assert not report.problems
    assert [finding.line for finding in report.findings] == [above.count("\n") + 4]


def test_a_run_of_comments_shares_its_line():
    comments = "{/* varmisuse: ignore-next-line\n*/}\n" * 3
    parsed = parse(f"x = <p>\n{comments}{{a}}</p>\n// varmisuse: ignore-next-line\n", language_of("a.jsx"))
    assert [directive.line for directive in directives(parsed)] == [8, 8, 8, None]
