"""The command's output on varied inputs, against a stored copy.

After a deliberate change to a model or a format, store it anew with `python tests/test_pinned_output.py`.
"""

import json
import os
import subprocess
import tempfile
from pathlib import Path

import pytest
from helpers import COMMAND, JAVASCRIPT, PYTHON, ROOT, notebook, write

STORED = ROOT / "tests" / "reference" / "command.json"
FIELDS = """path cell line column end_line end_column rule found suggested level message function definition""".split()

METHODS = """\
class Ledger:
    def transfer(self, source, target, amount):
        source_balance = self.balances[source]
        target_balance = self.balances[target]
        self.balances[source] = source_balance - amount
        self.balances[target] = source_balance + amount

    def totals(self, rows, columns):
        def cell(row, column):
            return self.table[row][row]

        return [[cell(row, column) for column in rows] for row in rows]


low, high = bounds()
print(f"from {low} to {low}")
"""
COMPONENT = """\
export const Range = ({ min, max, onChange }: Props) => {
  const clamp = (value: number) => Math.min(Math.max(value, min), min);
  const [lower, setLower] = useState(min);
  const [upper, setUpper] = useState(max);
  useEffect(() => onChange({ lower, upper: lower }), [lower, upper]);
  return <Slider from={lower} to={upper} onFrom={setLower} onTo={setLower} clamp={clamp} />;
};
"""
INPUTS = {
    **{path.name: path.read_bytes() for path in (ROOT / "examples").glob("*.[pjt][ys]")},
    "src/ledger.py": METHODS,
    "src/é 5%.py": "\ufeff" + PYTHON.replace("    end", "    '😀'; end").replace("\n", "\r\n"),
    "src/Range.tsx": COMPONENT,
    "bin/fit": "#!/usr/bin/env node\n" + JAVASCRIPT,
    "study.ipynb": notebook("%matplotlib inline\nlow, high = bounds()", PYTHON, "plot(low, low)"),
}


def outputs():
    """Scan the inputs in the working folder."""

    def scan(*options):
        return subprocess.run([*COMMAND, "scan", *options], capture_output=True, encoding="utf-8").stdout

    for name, content in INPUTS.items():
        write(name, content)
    findings = json.loads(scan("--min-confidence=0", "--output-format=json"))
    scan("--min-confidence=0", "--baseline=accepted.json", "--update-baseline")
    return {
        "findings": [{field: finding[field] for field in FIELDS} for finding in findings],
        "confidences": [finding["confidence"] for finding in findings],
        "baseline": Path("accepted.json").read_text().splitlines(),
        "concise": scan("--output-format=concise").splitlines(),
        "github": scan("--output-format=github").splitlines(),
        "gitlab": json.loads(scan("--output-format=gitlab")),
    }


def test_the_output_is_what_was_stored():
    stored = json.loads(STORED.read_bytes())
    actual = outputs()
    assert actual.pop("confidences") == pytest.approx(stored.pop("confidences"), abs=1e-3)
    assert actual == stored


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["VARMISUSE_CACHE_DIR"] = str(Path(folder, ".cache"))
        write(STORED, json.dumps(outputs(), indent=1) + "\n")
