import json
from pathlib import Path

import pytest
from helpers import FIXED_PYTHON, PYTHON, ROOT, commit, git, write

from varmisuse.training.corpus.fixes import read_fixes
from varmisuse.training.corpus.manifests import PinnedRepository, read_rows
from varmisuse.training.corpus.shards import distinct_units, open_shards

OTHER = "def total(items, tax):\n    amount = sum(item.price for item in items)\n    return amount + amount * tax\n"


def function_names(shard):
    strings = shard.strings()
    return sorted(strings[shard.unit(number).nodes["name"][0]] for number in distinct_units([shard])[0].nonzero()[0])


@pytest.fixture
def history(project):
    """A repository with one real fix."""
    git("init")
    write("lib/c.py", PYTHON + OTHER.replace("amount", "net"))
    commit()
    write("lib/c.py", FIXED_PYTHON + OTHER.replace("amount", "net"))
    commit("Fix the end")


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


@pytest.mark.parametrize("manifest", sorted((ROOT / "train").glob("*.jsonl")), ids=lambda path: path.name)
def test_no_benchmark_or_reserved_repository_is_trained_on(manifest):
    reserved = set((ROOT / "benchmarks" / "reserved-repositories.txt").read_text().lower().split())
    for benchmark in (ROOT / "benchmarks").glob("*.jsonl"):
        reserved.update(row.repo.lower() for row in read_rows(benchmark, PinnedRepository))
    assert reserved.isdisjoint(row.repo.lower() for row in read_rows(manifest, PinnedRepository))


def test_a_manifest_may_have_a_byte_order_mark_and_other_line_ends():
    row = json.dumps({"repo": "a/b", "commit": "abcdef0", "stars": 3})
    path = write("m.jsonl", f"\ufeff{row}\r\n\r\n{row}")
    assert read_rows(path, PinnedRepository) == [PinnedRepository("a/b", "abcdef0")] * 2


@pytest.mark.parametrize(
    ("change", "complaint"), [({"line": "5"}, "line"), ({"column": 0}, "column"), ({"kind": "typo"}, "kind")]
)
def test_a_bad_fix_is_named_by_line_and_field(cli, change, complaint):
    fix = json.loads((ROOT / "train" / "python-fixes.jsonl").read_text().partition("\n")[0])
    write("fixes.jsonl", f"{json.dumps(fix)}\n{json.dumps(fix | change)}")
    code, _, err = cli("corpus", "build", ".", "--fixes", "fixes.jsonl", "--output", "out")
    assert code == 2
    assert "fixes.jsonl, line 2" in err
    assert f"$.{complaint}" in err


@pytest.mark.parametrize("family", ["python", "javascript"])
def test_fixes_without_a_kind_are_reads(family):
    fixes = read_fixes(ROOT / "train" / f"{family}-fixes.jsonl")
    assert len(fixes) > 2000
    assert {fix.kind for fix in fixes} == {"read"}
