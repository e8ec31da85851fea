"""What users stored with an earlier release must keep working. `released/` holds files that those releases wrote."""

import pytest
from helpers import PYTHON, ROOT, STDLIB, write

from varmisuse import scan_text

MODEL_1 = ROOT / "tests" / "released" / "model-1"  # tiny, with a random ranker that reads every input


def test_a_version_1_model_gives_the_findings_that_it_gave_then():
    findings = scan_text(PYTHON, min_confidence=0, model=MODEL_1).findings
    assert [(f.line, f.column, f.found, f.suggested, f.confidence) for f in findings] == [
        (3, 32, "second", "first", pytest.approx(0.89638, abs=1e-4)),
        (4, 30, "second_start", "second_end", pytest.approx(0.97035, abs=1e-4)),
    ]


def test_a_version_1_model_can_be_adapted(cli):
    for name in "calendar ftplib shlex textwrap".split():
        write(f"src/{name}.py", (STDLIB / f"{name}.py").read_bytes())
    assert cli("train", "src", "--from", MODEL_1, "--minutes", 0.005, "--output", "adapted").code == 0
    assert scan_text(PYTHON, min_confidence=0, model="adapted").findings
