import pytest
from helpers import JAVASCRIPT, PYTHON

from varmisuse import scan_text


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
