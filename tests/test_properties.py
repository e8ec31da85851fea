"""Seeded property tests of the scan."""

import re
import subprocess
import sys

from helpers import JAVASCRIPT, PYTHON, ROOT, STDLIB, notebook
from hypothesis import given
from hypothesis import strategies as st

from varmisuse import scan_text
from varmisuse.scan.check import check_all
from varmisuse.scan.models import choose_models
from varmisuse.scan.outcome import Task

SAMPLES = {path.name: path.read_text() for path in (ROOT / "examples").glob("*.[pjt][ys]")}


def verdicts(text, name):
    report = scan_text(text, name, min_confidence=0)
    assert not report.problems
    return [(f.function, f.found, f.suggested, f.confidence, f.fingerprint) for f in report.findings]


@given(st.sampled_from(sorted(SAMPLES)), st.randoms(use_true_random=False), st.sampled_from(["\n", "\r\n", "\r"]))
def test_layout_comments_and_line_ends_change_no_finding(name, random, line_end):
    comment = "# one, two" if name.endswith(".py") else "// one, two"
    choices = {
        r"(?<=\w)\((?=\w)": ["(", "( ", "(\n", f"(  {comment}\n      "],
        r" = ": [" = ", "=", "  =\t"],
        r"(?<=[):;{])\n": ["\n", "  \n", "\n\n", f" {comment}\n", f"\n{comment}\n"],
    }
    text = SAMPLES[name]
    for pattern, options in choices.items():
        text = re.sub(pattern, lambda _, options=options: random.choice(options), text)
    assert verdicts(text.replace("\n", line_end), name) == verdicts(SAMPLES[name], name) != []


def test_a_formatter_changes_no_finding():
    text = (STDLIB / "ftplib.py").read_text()
    command = [sys.executable, "-m", "ruff", "format", "--isolated", "--line-length=50", "-"]
    formatted = subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout
    assert formatted != text
    assert verdicts(formatted, "a.py") == verdicts(text, "a.py") != []


@st.composite
def mangled(draw):
    data = bytearray(draw(st.sampled_from([PYTHON, JAVASCRIPT, notebook(PYTHON), ""])).encode())
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(data)))
        junk = st.binary(max_size=30) | st.text("()[]{}'\"`\\\n\r\t\0:=,.<>/#é ", max_size=6).map(str.encode)
        data[start : start + draw(st.integers(0, 8))] = draw(junk)
    return bytes(data)


@given(mangled())
def test_any_bytes_give_findings_or_a_message(data):
    for name in ("a.py", "a.js", "a.ts", "a.ipynb", "a.vue"):
        (outcome,) = check_all([Task(name, choose_models([]), True, data)])
        assert "\n" not in outcome.problem
        for finding in outcome.findings:
            text, start = finding.detail.span.excerpt
            assert text.startswith(finding.found, start)
