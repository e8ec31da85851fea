import json
import os
import textwrap
from pathlib import Path

import pytest
from helpers import FIXED_PYTHON, JAVASCRIPT, PYTHON, paths, write

BASELINE = ("--baseline", "accepted.json")


def stored():
    return paths(json.loads(Path("accepted.json").read_text())["findings"])


@pytest.fixture(autouse=True)
def accepted(cli):
    write("a.py")
    write("src/b.py")
    assert cli("scan", *BASELINE, "--update-baseline").code == 0


def test_it_survives_moving_reformatting_and_other_edits(scan):
    edited = PYTHON.replace("min(first_end, second_start)", "min(\n  first_end,  # why\n  (second_start),\n)")
    write("a.py", "import os\n\n\n" + edited.replace("    return", "    log()\n    return").replace("\n", "\r\n"))
    assert scan(*BASELINE) == []
    assert len(scan()) == 2


@pytest.mark.parametrize("added", [PYTHON, PYTHON.replace("overlap", "other")], ids=["twin", "another function"])
def test_a_new_finding_gets_through(scan, added):
    write("a.py", PYTHON + added)
    assert [finding["line"] for finding in scan(*BASELINE)] == [11]


def test_an_update_keeps_the_entries_of_files_that_it_did_not_check(cli):
    write("a.py", FIXED_PYTHON)
    write("c.py")
    cli("scan", "a.py", "c.py", *BASELINE, "--update-baseline")
    assert stored() == ["c.py", "src/b.py"]
    write("c.py", "def (")
    os.remove("src/b.py")
    cli("scan", *BASELINE, "--update-baseline")
    assert stored() == ["c.py"]


def test_it_has_a_line_for_each_entry_and_does_not_churn(cli):
    before = Path("accepted.json").read_text()
    write("a.py", "\n\n" + PYTHON)
    cli("scan", *BASELINE, "--update-baseline")
    assert Path("accepted.json").read_text() == before
    assert sum('"path"' in line and '"fingerprint"' in line for line in before.splitlines()) == 2


def test_version_1_stays_readable(scan):
    entry = {"path": "a.py", "function": "overlap", "found": "second_start", "fingerprint": "83b89f7ff9314c3a"}
    write("accepted.json", json.dumps({"version": 1, "findings": [entry]}))
    assert paths(scan(*BASELINE)) == ["src/b.py"]


@pytest.mark.parametrize("content", ["<<<<<<< HEAD", "[]", '{"version": 3}', '{"version": 1, "findings": [1]}'])
def test_a_file_that_is_not_our_baseline_is_an_error_and_is_not_overwritten(cli, content):
    path = write("accepted.json", content)
    assert cli("scan", *BASELINE, "--update-baseline").code == 2
    assert path.read_text() == content


def test_a_missing_baseline_says_how_to_write_one(cli):
    assert "--update-baseline" in cli("scan", "--baseline", "nope.json").err


def test_a_file_that_cannot_be_parsed_is_accepted_until_it_changes(cli):
    template = "class {{ name }}:\n    pass\n"
    write("template.py", template)
    assert cli("scan", *BASELINE).code == 1
    assert cli("scan", *BASELINE, "--update-baseline").code == 0
    assert json.loads(Path("accepted.json").read_text())["version"] == 2

    write("template.py", template.replace("\n", "\r\n"))
    code, _, err = cli("scan", *BASELINE)
    assert (code, "1 unparsed file in the baseline" in err) == (0, True)
    write("template.py", template + "x = 1\n")
    assert cli("scan", *BASELINE).code == 1

    write("template.py", "x = 1\n")
    assert "template.py, which can now be checked" in cli("scan", *BASELINE, "--report-unused").err
    cli("scan", *BASELINE, "--update-baseline")
    assert "template" not in Path("accepted.json").read_text()


METHOD = "class Slots:\n    def first(self):\n        return size(self)\n\n" + textwrap.indent(PYTHON, "    ")
NESTED = "function outer(a) {\n  log(a);\n" + JAVASCRIPT + "}\n"


@pytest.mark.parametrize(
    ("name", "text", "broken"),
    [
        ("c.py", METHOD, METHOD.replace("size(self)", "size(self, [")),
        ("c.py", METHOD, METHOD.replace("class Slots:", "class Slots(:")),
        ("c.py", METHOD, METHOD.replace("size(self)", "'''")),
        ("c.js", NESTED, NESTED.replace("log(a);", "log(a, ;")),
    ],
    ids=["sibling method", "class header", "open string", "outer function"],
)
def test_a_finding_stays_accepted_while_another_part_of_its_file_is_broken(cli, name, text, broken):
    write(name, text)
    cli("scan", name, *BASELINE, "--update-baseline")
    before = stored()
    write(name, broken)
    assert "may be meant" in cli("scan", name).out
    code, out, err = cli("scan", name, *BASELINE)
    assert (code, out, "1 in the baseline" in err) == (1, "", True)
    cli("scan", name, *BASELINE, "--update-baseline")
    assert stored() == before


def test_an_update_keeps_the_entries_of_other_rules_and_depths(cli, scan):
    content = json.loads(Path("accepted.json").read_text())
    deeper = [entry | {"depth": "full"} for entry in content["findings"]]
    write("accepted.json", json.dumps({"version": 2, "findings": deeper}))
    assert scan(*BASELINE) == []
    cli("scan", *BASELINE, "--update-baseline")
    cli("scan", *BASELINE, "--update-baseline", "--ignore", "variable-misuse")
    assert stored() == ["a.py", "a.py", "src/b.py", "src/b.py"]
    write("a.py", PYTHON * 2)
    assert [finding["line"] for finding in scan(*BASELINE)] == [11]


def test_unused_entries_and_comments_are_reported_on_request(cli):
    assert cli("scan", *BASELINE, "--report-unused").code == 0
    write("a.py", FIXED_PYTHON + "x = 1  # varmisuse: ignore\n")
    os.remove("src/b.py")
    write("used.py", PYTHON.replace("first_end, second_start)", "first_end, second_start)  # varmisuse: ignore"))
    write("whole.py", "# varmisuse: ignore-file\n" + PYTHON)
    write("needless.py", "# varmisuse: ignore-file\n" + FIXED_PYTHON)
    assert cli("scan", *BASELINE).code == 0
    code, _, err = cli("scan", *BASELINE, "--report-unused")
    assert code == 1
    assert err.splitlines()[:-1] == [
        "a.py:7:10: this ignore comment matches nothing",
        "accepted.json: this baseline entry matches nothing: `second_start` in `overlap` of a.py",
        "needless.py:1:3: this ignore comment matches nothing",
        "accepted.json: this baseline entry matches nothing: src/b.py, which no longer exists",
    ]
