"""`varmisuse evaluate real` and `varmisuse evaluate great`."""

import json

import pytest
from helpers import FIXED_PYTHON, PYTHON, commit, git, shared, write

from varmisuse.runtime.folder import bundled
from varmisuse.training.evaluation.great import as_source


def write_rows(path, rows):
    return write(path, "".join(json.dumps(row) + "\n" for row in rows))


@pytest.fixture
def real(cli, project):
    """Evaluate on variations of one real bug."""
    git("init")
    write("lib/c.py", PYTHON)
    buggy = commit()
    write("lib/c.py", FIXED_PYTHON)
    fixed = commit()
    bug = {"repo": project.name, "commit": buggy, "fix_commit": fixed, "path": "lib/c.py"}
    bug |= {"line": 5, "column": 26, "wrong": "second_start", "right": "second_end"}
    write_rows("mature.jsonl", [{"repo": project.name, "commit": fixed}])

    def call(changes, *options):
        write_rows("bugs.jsonl", [bug | change for change in changes])
        options = ("--repos", project.parent, "--output-format", "json", *options)
        return cli("evaluate", "real", "bugs.jsonl", "mature.jsonl", *options)

    return call


def test_a_bug_counts_as_found_only_with_its_repair(real):
    figures = json.loads(real([{}, {"right": "start"}]).out)
    expected = {"bugs": 2, "mature_lines": 6, "recall_at_5": 0.5, "default_recall": 0.5, "default_warnings": 0}
    assert figures.items() >= expected.items()
    assert "read_bugs" not in figures


def test_recall_is_reported_by_kind(real):
    second_half = {"kind": "swap", "column": 15, "wrong": "second_end", "right": "second_start", "second_column": 26}
    changes = [{}, {"kind": "read", "line": 4}, {"kind": "attribute", "line": 2}, second_half]
    figures = json.loads(real(changes).out)
    expected = {"recall_at_10": 0.5, "read_bugs": 2, "read_recall_at_10": 0.5}
    expected |= {"attribute_recall_at_10": 0, "swap_recall_at_25": 1}
    assert figures.items() >= expected.items()


@pytest.mark.parametrize("change", [{"commit": "1234567" * 5 + "12345"}, {"path": "lib/gone.py"}], ids=str)
def test_a_bug_that_the_clone_lacks_is_not_a_missed_bug(real, change):
    code, out, err = real([{}, change])
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert next(iter(change.values())) in err


@pytest.mark.parametrize("options", [(), ("--language", "python")], ids=["by the bugs", "by the option"])
def test_a_model_of_the_other_language_is_refused(real, options):
    code, out, err = real([{}], "--model", bundled("javascript"), *options)
    assert (code, out) == (2, "")
    assert "javascript" in err


def great_example(text=PYTHON, origin="someone/shapes/shapes/span.py", **changes):
    header, *lines = text.replace(",", " ,").replace("(", "( ").replace(")", " )").splitlines()
    tokens = [*header.split(), "#INDENT#"]
    for line in lines:
        tokens += ["#NEWLINE#", *line.split()]
    location = len(tokens) - 1 - tokens[::-1].index("second_start")
    return {
        "source_tokens": tokens,
        "has_bug": True,
        "error_location": location,
        "repair_targets": [tokens.index("second_end")],
        "provenances": [{"datasetProvenance": {"filepath": origin}}],
    } | changes


def great(cli, examples, *options):
    return json.loads(cli("evaluate", "great", write_rows("shard", examples), "--output-format", "json", *options).out)


def test_a_great_bug_without_a_repair_target_is_missed(cli):
    examples = [great_example(), great_example(repair_targets=[]), great_example(FIXED_PYTHON, has_bug=False)]
    assert great(cli, examples) == {"examples": 3, "joint": 0.5, "no_bug": 1}


@pytest.mark.parametrize(
    ("origin", "is_left_out"),
    [
        pytest.param("New-Owner/Geo-Tools/span.py", True, id="the same"),
        pytest.param("old-owner/geo-tools/span.py", True, id="another owner"),
        pytest.param("old-owner/old-name/geo_tools/span.py", True, id="renamed"),
        pytest.param("someone/site/libs/geotools/span.py", True, id="copied"),
        pytest.param("new-owner/other/span.py", False, id="another of the owner's"),
        pytest.param("geo-tools/geo-tools-extra/geotools.py", False, id="a like name"),
    ],
)
def test_outside_follows_a_repository_that_moved(cli, origin, is_left_out):
    manifest = write_rows("trained.jsonl", [{"repo": "new-owner/geo-tools"}])
    figures = great(cli, [great_example(), great_example(origin=origin)], "--outside", manifest)
    assert figures["examples"] == (1 if is_left_out else 2)


def test_a_damaged_great_example_is_a_one_line_error(cli):
    code, _, err = cli("evaluate", "great", write_rows("shard", [great_example(error_location=999)]))
    assert (code, err.count("\n")) == (2, 1)


def test_great_tokens_become_source():
    tokens = ["#NEWLINE#", "def f(", *"a , #NEWLINE# b ) : #NEWLINE# #INDENT# '(' #NEWLINE# a".split()]
    text, offsets = as_source(tokens)
    assert text == "\ndef f( a , b ) :\n    '('\n    a\n"
    assert text[offsets[5]] == "b"


def test_great(cli):
    out = cli("evaluate", "great", *shared("benchmarks/great").iterdir(), "--output-format", "json").out
    expected = {"examples": 1106, "joint": 0.846, "no_bug": 0.954}
    assert json.loads(out) == pytest.approx(expected, abs=0.004)
