"""The reviewer beside the editor: which of its verdicts outlast an edit, and its process."""

import os
import signal
import sys
from pathlib import Path

import pytest
from editor import Editor, named, running, span
from helpers import FIXED_PYTHON, JAVASCRIPT, PYTHON, write
from reviewer_helpers import tiny_reviewer

import varmisuse
from varmisuse.detect.detection import Detection
from varmisuse.server.review.carrying import Review, carry_over
from varmisuse.syntax.languages import language_of
from varmisuse.syntax.parse import parse

CODE = """\
LIMIT = 9
def first(w, h):
    return w * w
def second(w, h):
    return w + w
print(first, first)
"""


def detection(text, marked, definition="h):"):
    offset = text.index(marked.replace("|", "")) + marked.index("|")
    suggested = definition.strip("):")
    return Detection("variable-misuse", offset, "w", suggested, 0.9, "high", text.index(definition))


def carried(old, new, reviewed, quick=()):
    review = Review(None, parse(old, language_of("a.py")), reviewed)
    return carry_over(review, parse(new, language_of("a.py"), ask_judge=False), quick)


@pytest.mark.parametrize(
    "new",
    [
        "import os\n" + CODE + "x = 1\n",
        CODE.replace("w + w", "w - w + 0"),
        CODE.replace("w + w", "(w +"),
        CODE.replace("LIMIT = 9\n", "LIMIT = (\n"),
    ],
    ids=["above and below", "another function", "another function, broken", "broken above"],
)
def test_a_verdict_moves_with_its_function(new):
    assert carried(CODE, new, [detection(CODE, "* |w")]).reviewed == [detection(new, "* |w")]


def test_what_the_reviewer_dismissed_stays_dismissed_until_its_function_is_edited():
    new = "\n" + CODE.replace("def second(w, h):\n", "def second(w, h):\n    h += 1\n")
    quick = [detection(new, "* |w"), detection(new, "+ |w")]
    assert carried(CODE, new, [], quick) == ([], quick[1:])
    assert carried(CODE, new, [detection(CODE, "+ |w")]).reviewed == []


def test_outside_functions_a_verdict_goes_with_its_line():
    new = CODE.replace("w * w", "w * h")
    assert len(carried(CODE, new, [detection(CODE, ", |first", "LIMIT")]).reviewed) == 1
    assert carried(CODE, CODE.replace("first)", "first, 1)"), [detection(CODE, ", |first", "LIMIT")]).reviewed == []


def test_a_verdict_lasts_as_long_as_its_suggested_name_is_defined():
    verdict = detection(CODE, "* |w", "LIMIT")
    new = "\n" + CODE.replace("9", "10")
    assert carried(CODE, new, [verdict]).reviewed == [detection(new, "* |w", "LIMIT")]
    assert carried(CODE, CODE.replace("LIMIT", "LIMITS"), [verdict]).reviewed == []


# Through the server, with a tiny reviewer of random weights

UNREVIEWED = "The reviewer has not read this yet"
needs_proc = pytest.mark.skipif(sys.platform != "linux", reason="looks for the reviewer's process in /proc")


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return tiny_reviewer(tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="module")
def process(tmp_path_factory):
    yield from running(tmp_path_factory)


@pytest.fixture
def editor(process):
    yield process
    process.start_afresh()


def configure(tiny, depth="review", base=None):
    paths = f"model = '{tiny.folder}'\nreviewer-base = '{base or tiny.base}'"
    write("varmisuse.toml", f"depth = '{depth}'\nmin-confidence = 0\n{paths}")


def is_reviewed(diagnostics):
    return bool(diagnostics) and not any(UNREVIEWED in each.message for each in diagnostics)


def reviewer_of(editor):
    """Wait for the server's child, and return its number."""

    def children():
        lists = Path(f"/proc/{editor.process.pid}/task").glob("*/children")
        numbers = [int(number) for path in lists for number in path.read_text().split()]
        # A child that is stopped before it starts its own program would hold its parent up.
        return [number for number in numbers if b"review.process" in Path(f"/proc/{number}/cmdline").read_bytes()]

    (child,) = editor.until(children)
    return child


@pytest.mark.parametrize("depth", ["review", "full"])
def test_the_reviewer_reads_on_open_and_on_save_and_gives_what_a_scan_does(editor, tiny, depth):
    def scanned(text):
        options = {"depth": depth, "model": tiny.folder, "reviewer_base": tiny.base, "min_confidence": 0}
        findings = varmisuse.scan_text(text, **options).findings
        return [(each.line - 1, each.found, each.suggested, pytest.approx(each.confidence)) for each in findings]

    def shown(diagnostics):
        return [(*name, each.data["confidence"]) for name, each in zip(named(diagnostics), diagnostics, strict=True)]

    configure(tiny, depth)
    uri = editor.open("a.py", PYTHON)
    reviewed = shown(editor.diagnostics(uri, is_reviewed))
    assert reviewed == scanned(PYTHON)
    assert UNREVIEWED in editor.published[uri][0].diagnostics[0].message

    editor.edit(uri, (span(0, 0), PYTHON.replace("overlap", "other")))
    typed = editor.diagnostics(uri)
    assert all((UNREVIEWED in each.message) == (each.range.start.line < 6) for each in typed)
    assert [(line - 6, *rest) for line, *rest in shown(typed) if line >= 6] == reviewed
    assert not is_reviewed(typed)

    editor.save(uri)
    assert shown(editor.diagnostics(uri, is_reviewed)) == scanned(editor.texts[uri])
    assert not [line for line in editor.shown if "failed" in line]


def test_a_failure_is_shown_and_a_better_configuration_is_followed(editor, tiny, project):
    configure(tiny, base=project / "missing")
    uri = editor.open("a.js", JAVASCRIPT)
    (message,) = editor.until(lambda: editor.shown)
    assert "the reviewer failed" in message
    assert "missing" in message
    assert all(UNREVIEWED in each.message for each in editor.diagnostics(uri, bool))
    configure(tiny)
    editor.diagnostics(uri, is_reviewed)


@needs_proc
def test_a_reviewer_that_hangs_blocks_nothing_and_its_death_is_shown(project, tiny):
    configure(tiny)
    write("random.py", "raise SystemExit('the project was imported')")
    editor = Editor(project)
    uri = editor.open("a.py", PYTHON)
    reviewer = reviewer_of(editor)
    os.kill(reviewer, signal.SIGSTOP)
    editor.edit(uri, (span(0, 0), FIXED_PYTHON.replace("overlap", "other")))
    assert (10, "second_start", "second_end") in named(editor.diagnostics(uri))
    assert editor.complete(uri, 10, 28)
    assert editor.actions(uri, span(10, 25))

    os.kill(reviewer, signal.SIGKILL)
    editor.until(lambda: [line for line in editor.shown if "its process ended" in line])
    editor.save(uri)
    editor.diagnostics(uri, is_reviewed)

    os.kill(reviewer_of(editor), signal.SIGSTOP)
    editor.save(uri)
    editor.quit()  # which reads standard error to its end, so the reviewer is gone too
