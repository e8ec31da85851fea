"""`--depth review` and `--depth full` through the command and the API, with a tiny reviewer."""

import json
import sys

import pytest
from helpers import FIXED_PYTHON, PYTHON, PYTHON_BUG, brief, commit, git, notebook, write
from reviewer_helpers import tiny_reviewer, trust

from varmisuse import scan_paths, scan_text
from varmisuse.detect.reviewer.network import Network

RIGHT = """\
LOW, HIGH = 0, 9


def clamp(point):
    return max(point.x, LOW), min(point.y, HIGH)


def flip(width, height):
    return canvas(width, height)


def grow(size, step):
    size += step
    return size
"""
WRONG = RIGHT.replace("y, HIGH", "y, LOW").replace("canvas(width, height", "canvas(height, width")
WRONG = WRONG.replace("size += step", "step += step")


@pytest.fixture
def tiny(tmp_path):
    return tiny_reviewer(tmp_path)


@pytest.fixture
def options(tiny):
    return ("--model", tiny.folder, "--reviewer-base", tiny.base)


@pytest.fixture
def read(monkeypatch):
    """The windows that the network has read."""
    windows, answer = [], Network.answer

    def counting(network, window, run_options):
        windows.append(window)
        return answer(network, window, run_options)

    monkeypatch.setattr(Network, "answer", counting)
    return windows


def test_full_reports_under_each_rule_and_repairs_a_swap_whole(cli, scan, options, monkeypatch):
    trust(monkeypatch, RIGHT)
    path = write("a.py", WRONG)
    findings = scan("--depth", "full", *options)
    assert [(each["rule"], len(each["edits"])) for each in findings] == [
        ("variable-misuse", 1),
        ("swapped-names", 2),
        ("wrong-target", 1),
    ]
    assert brief(scan("--depth", "full", "--select", "swapped-names", *options)) == [(9, 19, "height", "width")]
    cli("scan", "--depth", "full", "--fix", "--yes", *options)
    assert path.read_text() == RIGHT


def test_review_keeps_a_suspect_that_the_reviewer_shares_and_drops_one_that_it_does_not(scan, options, monkeypatch):
    write("a.py")
    trust(monkeypatch, FIXED_PYTHON)
    assert brief(scan("--depth", "review", "--no-cache", *options)) == [PYTHON_BUG]
    trust(monkeypatch, PYTHON)
    assert scan("--depth", "review", "--no-cache", *options) == []


def test_the_configuration_and_the_api_choose_the_depth(scan, tiny, monkeypatch):
    trust(monkeypatch, RIGHT)
    write("a.py", WRONG)
    assert len(scan_text(WRONG, depth="full", model=tiny.folder, reviewer_base=tiny.base).findings) == 3
    settings = f"depth = 'full'\nmodel = '{tiny.folder}'\nreviewer-base = '{tiny.base}'\n"
    write("pyproject.toml", f"[tool.varmisuse]\n{settings}")
    assert len(scan()) == len(scan_paths(".").findings) == 3
    assert "swapped-names" not in [each["rule"] for each in scan("--depth", "quick")]


def test_a_change_costs_only_its_own_windows_and_reports_only_its_own_functions(scan, options, read):
    functions = [f"def f{number}(a, b):\n    cost = a * {number}\n    return cost + b\n\n\n" for number in range(30)]
    deep = ("--depth", "full", "--min-confidence", "0", *options)
    git("init", "-q")
    write("a.py", "".join(functions))
    commit()
    scan(*deep)
    whole_cost = len(read)
    read.clear()
    scan(*deep)
    assert read == []

    functions[15] = functions[15].replace("cost + b", "cost - b")
    write("a.py", "".join(functions))
    changed = scan("--changed-since", "HEAD", *deep)
    assert {each["function"] for each in changed} == {"f15"}
    assert changed == [each for each in scan(*deep) if each["function"] == "f15"]
    assert 0 < len(read) < whole_cost / 4


def test_a_stopped_audit_resumes(cli, scan, options, read, monkeypatch):
    write("a.py", WRONG)
    deep = ("--depth", "full", "--min-confidence", "0", "--jobs", "1", *options)
    expected = scan("--no-cache", *deep)
    whole_cost = len(read)
    read.clear()
    counting = Network.answer

    def stopping(*arguments):
        if len(read) >= 10:
            raise KeyboardInterrupt
        return counting(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(Network, "answer", stopping)
        assert cli("scan", *deep).code == 130
    read.clear()
    assert scan(*deep) == expected
    assert len(read) <= whole_cost - 8


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.py", ""),
        ("a.py", b"\xef\xbb\xbf" + WRONG.replace("\n", "\r\n").encode()),
        ("a.py", "x = (\n" + PYTHON),
        ("a.ipynb", notebook("import os", PYTHON + "x = (", "%time f(os)")),
        ("a.vue", "<template><p>é {{ a }}</p></template>\n<script>\nconst a = 1, b = 2;\nf(a, b);\n</script>\n"),
    ],
    ids=["empty", "BOM and CRLF", "broken", "broken cell", "component"],
)
def test_any_document_can_be_read_in_full(cli, options, name, content):
    write(name, content)
    quick = cli("scan", "--output-format", "json")
    deep = cli("scan", "--output-format", "json", "--depth", "full", "--min-confidence", "0", *options)
    assert "internal error" not in deep.err
    assert bool(json.loads(deep.out)) == bool(content)
    assert (deep.code == 2) == (quick.code == 2)


def test_a_suspect_in_a_broken_cell_is_reread_among_its_rivals(cli, options, read):
    write("a.ipynb", notebook("import os", PYTHON + "x = ("))
    cli("scan", "--depth", "review", *options)
    assert {"second_start", "second_end"} <= set(read[0].names)


def test_a_reviewer_that_cannot_load_is_exit_2_even_with_nothing_to_reread(cli, tiny, monkeypatch):
    write("a.py", FIXED_PYTHON)
    no_base = cli("scan", "--depth", "review", "--model", tiny.folder, "--reviewer-base", "nowhere")
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    no_extra = cli("scan", "--depth", "review")
    for result, cause in ((no_base, "does not hold the reviewer's base"), (no_extra, "`review` extra")):
        assert (result.code, result.out, result.err.count("\n")) == (2, "", 1)
        assert cause in result.err
    assert cli("scan").code == 0


@pytest.fixture
def benchmark(monkeypatch):
    """A repository with one swap, as a list of bugs and as mature code."""
    trust(monkeypatch, RIGHT)
    with monkeypatch.context() as patch:
        patch.chdir(write("repos/some+one/a.py", RIGHT.replace("canvas(width, height", "canvas(height, width")).parent)
        git("init", "-q")
        pinned = {"repo": "some/one", "commit": commit()}
    bug = {"fix_commit": "", "path": "a.py", "line": 9, "column": 19, "wrong": "height", "right": "width"}
    write("bugs.jsonl", json.dumps(pinned | bug | {"kind": "swap", "second_column": 27}))
    write("mature.jsonl", json.dumps(pinned))
    return ("evaluate", "real", "bugs.jsonl", "mature.jsonl", "--repos", "repos", "--output-format", "json")


def test_evaluate_measures_at_a_depth(cli, options, benchmark):
    figures = json.loads(cli(*benchmark, "--depth", "full", *options).out)
    assert (figures["default_recall"], figures["mature_lines"]) == (1, 14)
    assert figures["default_warnings"] == pytest.approx(100_000 / 14, abs=0.01)


def test_evaluate_measures_pull_requests(cli, options, benchmark):
    figures = json.loads(cli(*benchmark, "--depth", "full", "--pull-requests", 5, *options).out)
    assert (figures["bugs"], figures["swap_medium_recall"], figures["low_repairs_warned"]) == (1, 1, 0)
    assert json.loads(cli(*benchmark, "--pull-requests", 5).out)["high_recall"] == 0
