import json
import os
import re
from dataclasses import replace
from pathlib import Path

import jsonschema
import pytest
from helpers import PYTHON, ROOT, git, notebook, shared, write

from varmisuse import scan_text
from varmisuse.report import FORMATS
from varmisuse.report.common import shown_confidence


def report(cli, output_format, *arguments):
    return cli("scan", "--output-format", output_format, *arguments).out


def test_full(cli):
    write("a [red].py", PYTHON.replace("    ", "\t").replace("\tend", "\t'漢'; end"))
    code, out, err = cli("scan")
    assert re.sub(r"\d\.\d\d", "0.99", out) == (
        "variable-misuse: `second_start` is read here, but `second_end` may be meant\n"
        " --> a [red].py:5:28\n"
        "  |\n"
        "3 |     second_start, second_end = second.start, second.end\n"
        "  |                   ---------- `second_end` is defined here [1]\n"
        "4 |     start = max(first_start, second_start)\n"
        "  |     -------------------------------------- [2]\n"
        "5 |     '漢'; end = min(first_end, second_start)\n"
        "  |                                ^^^^^^^^^^^^ did you mean `second_end`?\n"
        "  = [1] `second_end` is never read\n"
        "  = [2] line 4 has the same shape, with `start` throughout\n"
        "  = confidence 0.99 (high)\n\n"
    )
    assert (code, err) == (1, "Checked 1 file: 1 finding, 0 files not analysed.\n")


def test_full_shows_a_line_once_when_it_also_holds_the_definition(cli):
    out = cli("scan", ROOT / "examples" / "inventory.ts").out
    assert out.splitlines()[3:6] == [
        "10 |     for (let j = 0; j < shelves[i].length; i++) {",
        "   |                                            ^ did you mean `j`?",
        "   |              - `j` is defined here [1]",
    ]


def test_colour(cli, monkeypatch):
    write("a.py")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert "\x1b[" in cli("scan").out
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in cli("scan").out


def test_json(scan):
    write("src/a.py")
    (finding,) = scan()
    assert 0.5 <= finding.pop("confidence") <= 1
    assert finding == {
        "path": "src/a.py",
        "cell": None,
        "line": 5,
        "column": 26,
        "end_line": 5,
        "end_column": 38,
        "rule": "variable-misuse",
        "found": "second_start",
        "suggested": "second_end",
        "level": "high",
        "message": "`second_start` is read here, but `second_end` may be meant",
        "function": "overlap",
        "definition": {"line": 3, "column": 19, "cell": None},
        "edits": [{"cell": None, "line": 5, "column": 26, "end_line": 5, "end_column": 38, "text": "second_end"}],
        "reasons": ["`second_end` is never read", "line 4 has the same shape, with `start` throughout"],
    }


@pytest.fixture
def in_subfolder(project):
    git("init")
    write("src/é, 5%.py", "\ufeff" + PYTHON.replace("    end", "    '😀'; end") * 2)
    write("src/broken.py", "def (")
    os.chdir("src")


@pytest.mark.usefixtures("in_subfolder")
def test_sarif_follows_github(cli):
    (run,) = json.loads(report(cli, "sarif"))["runs"]
    assert run["columnKind"] == "utf16CodeUnits"
    assert run["results"][0]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "src/%C3%A9%2C%205%25.py"},
        "region": {"startLine": 5, "startColumn": 32, "endLine": 5, "endColumn": 44},
    }
    assert len({result["partialFingerprints"]["varmisuse/v1"] for result in run["results"]}) == 2
    assert run["tool"]["driver"]["rules"][0].keys() >= {"id", "shortDescription", "fullDescription", "help"}
    assert "src/broken.py" in json.dumps(run["invocations"][0]["toolExecutionNotifications"])
    assert json.loads(report(cli, "sarif", "--exclude", "*.py"))["runs"][0]["results"] == []


def test_sarif_has_reasons_with_their_places_and_a_fix(cli):
    write("a.py")
    write("broken.py", "def (")
    (run,) = json.loads(report(cli, "sarif"))["runs"]
    (result,) = run["results"]
    assert "`second_end` is never read" in result["message"]["text"]
    related = [(r["physicalLocation"]["region"]["startLine"], r["message"]["text"]) for r in result["relatedLocations"]]
    assert related[:2] == [(3, "`second_end` is defined here"), (3, "`second_end` is never read")]
    assert result["fixes"][0]["artifactChanges"][0]["replacements"] == [
        {
            "deletedRegion": {"startLine": 5, "startColumn": 26, "endLine": 5, "endColumn": 38},
            "insertedContent": {"text": "second_end"},
        }
    ]
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"]
    assert [note["level"] for note in run["invocations"][0]["toolExecutionNotifications"]] == ["warning"]


@pytest.mark.parametrize(("confidence", "shown"), [(0.4999, "0.49"), (0.5, "0.50"), (0.306, "0.31")])
def test_only_a_high_finding_prints_as_one_half(confidence, shown):
    (finding,) = scan_text(PYTHON).findings
    assert shown_confidence(replace(finding, confidence=confidence)) == shown


@pytest.mark.usefixtures("in_subfolder")
def test_sarif_is_valid(cli):
    jsonschema.validate(json.loads(report(cli, "sarif")), json.loads(shared("sarif-schema-2.1.0.json").read_bytes()))


@pytest.mark.usefixtures("in_subfolder")
def test_github(cli):
    *findings, problem = report(cli, "github").splitlines()
    assert max(findings).startswith(
        "::warning title=varmisuse (variable-misuse),"
        "file=src/é%2C 5%25.py,line=5,col=31,endLine=5,endColumn=43::`second"
    )
    assert "file=src/broken.py::cannot parse" in problem


@pytest.mark.usefixtures("in_subfolder")
def test_gitlab(cli):
    first, second = json.loads(report(cli, "gitlab"))
    assert first.keys() == {"description", "check_name", "fingerprint", "severity", "location"}
    assert first["location"] == {"path": "src/é, 5%.py", "lines": {"begin": 5}}
    assert first["fingerprint"] != second["fingerprint"]


def test_code_hosts_get_a_notebooks_own_lines(cli):
    lines = write("a.ipynb", notebook(PYTHON)).read_text().splitlines()
    line, column = map(int, re.search(r"line=(\d+),col=(\d+)", report(cli, "github")).groups())
    assert lines[line - 1][: column - 1].endswith("min(first_end, ")


@pytest.mark.parametrize("output_format", FORMATS)
def test_names_and_source_stay_text(cli, output_format):
    attack = "\x1b[2J\x9b\u202e[bold]##[error]"
    write(
        f"::error::{attack}\n::stop-commands::x.py", PYTHON.replace("second_start)\n", f"second_start)  # {attack}\n")
    )
    write(os.fsdecode(b"::error::\xff\x1b.py"), "def (")
    _, out, err = cli("scan", "--output-format", output_format)
    assert "second_end" in out
    assert not re.search(r"[\x1b\x9b\u202e\udcff]|##\[|^\s*::(?!warning title=varmisuse)", out + err, re.MULTILINE)


def test_output_file_and_exit_zero(cli):
    write("a.py")
    assert cli("scan", "--output-format", "json", "-o", "out.json", "--exit-zero")[:2] == (0, "")
    assert len(json.loads(Path("out.json").read_text())) == 1
    assert cli("scan", "-o", "nowhere/out.json").code == 2
    assert cli("scan", "-o", "a.py").code == 2
    assert Path("a.py").read_text() == PYTHON
