import json
from pathlib import Path

import pytest
from helpers import FIXED_PYTHON, JAVASCRIPT, PYTHON, ROOT, commit, git, shared, write

from varmisuse.training.corpus.shards import distinct_units, open_shards
from varmisuse.training.corpus.sources import read_rows
from varmisuse.training.evaluation.great import as_source

OTHER = "def total(items, tax):\n    amount = sum(item.price for item in items)\n    return amount + amount * tax\n"


def function_names(shard):
    strings = shard.strings()
    return sorted(strings[shard.unit(number).nodes["name"][0]] for number in distinct_units([shard])[0].nonzero()[0])


@pytest.fixture
def history(project):
    """A repository with one real fix in each language, a rename, and a change that was taken back."""
    git("init")
    write("lib/c.py", PYTHON + OTHER)
    write("b.ts", JAVASCRIPT)
    buggy = commit()
    write("lib/c.py", FIXED_PYTHON + OTHER)
    write("b.ts", JAVASCRIPT.replace("Height = Math.round(width", "Height = Math.round(height"))
    fixed = commit("Fix the ends")
    for text in (OTHER.replace("* tax", "* items"), OTHER, OTHER.replace("amount", "net")):
        write("lib/c.py", FIXED_PYTHON + text)
        commit()
    return buggy, fixed


def test_mining(cli, history, project):
    write(" ", "a file whose whole name is a space")
    commit()
    assert cli("corpus", "mine", project.as_uri(), "--output", "fixes.jsonl").code == 0
    rows = read_rows(Path("fixes.jsonl"))
    assert {(row["commit"], row["fix_commit"]) for row in rows} == {history}
    assert [(row["path"], row["line"], row["column"], row["wrong"], row["right"]) for row in rows] == [
        ("b.ts", 5, 35, "width", "height"),
        ("lib/c.py", 5, 26, "second_start", "second_end"),
    ]


def test_a_corpus_leaves_out_fixed_vendored_generated_and_repeated_code(cli, history, project):
    write("vendor/a.py", "def vendored(a, b): return a - b")
    write("made.py", "# @generated\ndef made(a, b): return a * b")
    write("copy.py", OTHER.replace("amount", "net"))
    manifest = write("../m.jsonl", json.dumps({"repo": "a/b", "commit": commit(), "url": project.as_uri()}))
    cli("corpus", "mine", manifest, "--output", "fixes.jsonl")
    assert (
        cli("corpus", "build", manifest, "--language", "python", "--fixes", "fixes.jsonl", "--output", "out").code == 0
    )
    assert function_names(*open_shards(Path("out"), "python")) == ["total"]


@pytest.mark.parametrize(
    "row", ['{"repo": "a/b", "commit": "--upload-pack=x"}', '{"repo": "../x", "commit": "abcdef0"}', "[]", "{"]
)
def test_a_bad_manifest_is_a_one_line_error(cli, row):
    code, _, err = cli("corpus", "build", write("m.jsonl", row), "--output", "out", "--repos", ".")
    assert (code, err.count("\n")) == (2, 1)


def test_evaluate_real(cli, history, project):
    repos = project.parent
    bug = {"repo": project.name, "commit": history[0], "fix_commit": history[1], "path": "lib/c.py"}
    found = bug | {"line": 5, "column": 26, "wrong": "second_start", "right": "second_end"}
    write("bugs.jsonl", json.dumps(found) + "\n" + json.dumps(found | {"right": "start"}))
    write("mature.jsonl", json.dumps({"repo": project.name, "commit": history[1]}))
    out = cli("evaluate", "real", "bugs.jsonl", "mature.jsonl", "--repos", repos, "--output-format", "json").out
    expected = {"bugs": 2, "mature_lines": 9, "recall_at_5": 0.5, "default_recall": 0.5, "default_warnings": 0}
    assert json.loads(out).items() >= expected.items()


def test_inject_changes_one_read_and_says_where(cli):
    original = FIXED_PYTHON.replace("\n", "\r\n")
    write("a.py", original)
    results = [cli("inject", "a.py", "--seed", seed) for seed in (0, 0, 1, 2, 3)]
    assert results[0] == results[1]
    assert len(set(results)) > 2
    for _, out, err in results:
        place, old, _, new, _ = err.split("`")
        line, column = map(int, place.split(":")[1:3])
        start = sum(map(len, original.splitlines(keepends=True)[: line - 1])) + column - 1
        assert out == original[:start] + new + original[start:].removeprefix(old) != original
    assert "no function" in cli("inject", write("b.py", "x = 1")).err


def test_great_tokens_become_source():
    tokens = [
        "#NEWLINE#",
        "def f(",
        "a",
        ",",
        "#NEWLINE#",
        "b",
        ")",
        ":",
        "#NEWLINE#",
        "#INDENT#",
        "'('",
        "#NEWLINE#",
        "a",
    ]
    text, offsets = as_source(tokens)
    assert text == "\ndef f( a , b ) :\n    '('\n    a\n"
    assert text[offsets[5]] == "b"


def test_great(cli):
    out = cli("evaluate", "great", *shared("benchmarks/great").iterdir(), "--output-format", "json").out
    figures = json.loads(out)
    assert figures["examples"] > 1000
    assert figures["joint"] >= 0.78
    assert figures["no_bug"] >= 0.9


@pytest.mark.parametrize("manifest", sorted((ROOT / "train").glob("*.jsonl")), ids=lambda path: path.name)
def test_no_reserved_repository_is_trained_on(manifest):
    reserved = set(shared("benchmarks/reserved-repositories.txt").read_text().lower().split())
    assert reserved.isdisjoint(row["repo"].lower() for row in read_rows(manifest, "repo"))
