"""A program written from the manual of 0.2.0, using every call, option and field that it documents."""

import json

from helpers import PYTHON, ROOT, commit, git, write

import varmisuse

FIELDS = "path cell line column end_column found suggested confidence level message function definition".split()


def test_the_api():
    git("init")
    write("keep.txt", "")
    commit()
    write("src/a.py")
    write("src/old/b.py")
    write("src/broken.py", "def (")
    write("accepted.json", '{"version": 1, "findings": []}')
    report = varmisuse.scan_paths(
        ["src"],
        min_confidence="medium",
        model=ROOT / "models" / "python",
        exclude=["old"],
        baseline="accepted.json",
        changed_since="HEAD",
        jobs=1,
        cache=False,
    )
    (finding,) = report.findings
    assert isinstance(finding, varmisuse.Finding)
    assert [getattr(finding, name) for name in FIELDS[:7]] == [
        "src/a.py",
        None,
        5,
        26,
        38,
        "second_start",
        "second_end",
    ]
    assert (finding.definition.line, finding.definition.column, finding.definition.cell) == (3, 19, None)
    assert (sorted(report.files), report.baselined) == (["src/a.py", "src/broken.py"], 0)
    assert [(problem.path, problem.reason[:12]) for problem in report.problems] == [("src/broken.py", "cannot parse")]
    assert varmisuse.scan_text(PYTHON, "src/a.py", min_confidence=0.5, model=None).findings == [finding]
    assert varmisuse.complete_text("def total(prices):\n    return sum(", 2, 16, top=1)[0].text == "prices"
    assert 0 < varmisuse.complete_file("src/a.py", 5, 26, top=1, model=None)[0].probability <= 1


def test_the_command_and_the_configuration(cli):
    write("pyproject.toml", '[tool.varmisuse]\nversion = 1\nmin-confidence = "medium"\nexclude = ["legacy/"]\n')
    write("a.py")
    write("legacy/b.py")
    options = ("--jobs", 1, "--no-cache", "--force-exclude", "--exit-zero", "--output-format", "json")
    code, out, _ = cli("scan", *options, "a.py", "legacy/b.py")
    (row,) = json.loads(out)
    assert code == 0
    assert row.keys() >= {*FIELDS, "end_line", "rule"}
