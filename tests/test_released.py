"""What users stored with an earlier release must keep working. `released/` holds files that those releases wrote.

The models are tiny, and the detectors have a random ranker that reads every input. The corpus holds our own source.
"""

import re

import pytest
from helpers import PYTHON, ROOT, STDLIB, write

from varmisuse import complete_text, scan_text

RELEASED = ROOT / "tests" / "released"
FINDINGS = {
    "model-1": [(3, 32, "second", "first", 0.89638), (4, 30, "second_start", "second_end", 0.97035)],
    "model-2": [
        (2, 43, "first", "start", 0.00544),
        (3, 32, "second", "first_start", 0.00552),
        (4, 30, "second_start", "first_end", 0.01440),
    ],
}


@pytest.mark.parametrize("model", FINDINGS)
def test_a_detector_gives_the_findings_that_it_gave_then(model):
    findings = scan_text(PYTHON, min_confidence=0, model=RELEASED / model).findings
    assert [(f.line, f.column, f.found, f.suggested) for f in findings] == [row[:4] for row in FINDINGS[model]]
    assert [f.confidence for f in findings] == pytest.approx([row[4] for row in FINDINGS[model]], rel=2e-3)


def test_a_completion_model_gives_the_suggestions_that_it_gave_then():
    expected = {"first": 0.37340, "end": 0.14643, "first_start": 0.12027, "second_end": 0.07042}
    suggestions = complete_text(PYTHON, 5, 26, top=4, model=RELEASED / "completion-2")
    assert dict(suggestions) == pytest.approx(expected, abs=1e-4)


def test_a_version_1_model_can_be_adapted(cli):
    for name in "calendar ftplib shlex textwrap".split():
        write(f"src/{name}.py", (STDLIB / f"{name}.py").read_bytes())
    assert cli("train", "src", "--from", RELEASED / "model-1", "--minutes", 0.005, "--output", "adapted").code == 0
    assert scan_text(PYTHON, min_confidence=0, model="adapted").findings


@pytest.mark.parametrize(
    ("start", "loss"),
    [
        (RELEASED / "model-2", 2.047),
        (RELEASED / "completion-2", 4.068),
        ("bundled", 0.495),
        ("bundled-completion", 3.098),
    ],
    ids=["model-2", "completion-2", "bundled", "bundled-completion"],
)
def test_training_measures_the_same_loss_on_a_released_corpus(cli, start, loss):
    code, out, _ = cli("train", RELEASED / "corpus-1", "--from", start, "--minutes", 1e-6, "--output", "adapted")
    assert code == 0
    before = re.search(r"\| loss +\| +([\d.]+)", out)[1]
    assert float(before) == pytest.approx(loss, rel=0.01)  # some processors compute it in bfloat16
