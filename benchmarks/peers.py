"""Measure what pylint, ruff and ESLint show of the real bugs, and how much they say about mature code.

    python benchmarks/peers.py --repos DIR --node-modules DIR > peers.json

A bug counts as shown when the linter says more about its file than about the repaired file. Only rules that a misused
variable can set off are on. `--node-modules` holds eslint and typescript-eslint.
"""

import argparse
import json
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from varmisuse.findings.edits import Replacement, apply_replacements
from varmisuse.training.evaluation.benchmark import buggy_files, mature_files, read_benchmark

HERE = Path(__file__).parent
MATURE_LINES = 6000  # from each repository; these linters warn often enough for a small sample
PYLINT = """unused-variable,unused-argument,used-before-assignment,possibly-used-before-assignment,
undefined-loop-variable,cell-var-from-loop,comparison-with-itself,self-assigning-variable""".replace("\n", "")
ESLINT = """import ts from "typescript-eslint";
const rules = ["@typescript-eslint/no-unused-vars", "no-useless-assignment", "no-self-assign", "no-dupe-else-if"];
export default [{
  files: ["**/*.{js,jsx,mjs,cjs,ts,tsx}"],
  languageOptions: { parser: ts.parser },
  linterOptions: { noInlineConfig: true },
  plugins: { "@typescript-eslint": ts.plugin },
  rules: Object.fromEntries(rules.map((rule) => [rule, "warn"])),
}];
"""


def lay_out(folder: Path, family: str, repos: Path) -> tuple[int, int]:
    """Write `bugN`, `fixedN` and `matureN` files. Return the number of bugs and of mature lines."""
    bugs, mature = read_benchmark([HERE / "real-bugs.jsonl"], HERE / "mature-code.jsonl", family, repos)
    count = lines = 0
    for source, fixes in bugs:
        for fix, data in buggy_files(source, fixes):
            suffix = Path(fix.path).suffix
            repair = Replacement(fix.line, fix.column, fix.wrong, fix.right)
            (folder / f"bug{count}{suffix}").write_bytes(data)
            (folder / f"fixed{count}{suffix}").write_bytes(apply_replacements(data, "utf-8", [repair]))
            count += 1
    for source in mature:
        for path, data in mature_files(source, family, MATURE_LINES):
            (folder / f"mature{lines}{Path(path).suffix}").write_bytes(data)
            lines += data.count(b"\n")
    return count, lines


def warned_files(tool: str, folder: Path) -> list[str]:
    """Return a file's name for each warning. Syntax errors are not warnings."""

    def run(*command: str) -> list[dict]:
        return json.loads(subprocess.run(command, cwd=folder, capture_output=True, check=False).stdout)

    if tool == "pylint":
        names = [path.name for path in folder.glob("*.py")]
        rows = run("pylint", "--disable=all", f"--enable={PYLINT}", "--output-format=json", *names)
        return [row["path"] for row in rows if row["symbol"] in PYLINT.split(",")]
    if tool == "ruff":
        rows = run("ruff", "check", "--isolated", "--no-cache", "--select=F821,F823,F841", "--output-format=json")
        return [row["filename"] for row in rows if (row["code"] or "").startswith("F")]
    (folder / "eslint.config.mjs").write_text(ESLINT)
    rows = run("node_modules/.bin/eslint", "--format=json")
    return [row["filePath"] for row in rows for message in row["messages"] if message["ruleId"]]


def main() -> None:
    """Print each linter's recall and its warnings per 100,000 lines."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--repos", type=Path, required=True)
    parser.add_argument("--node-modules", type=Path, required=True)
    arguments = parser.parse_args()
    results = {}
    for family, tools in (("python", ("ruff", "pylint")), ("javascript", ("ESLint",))):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            bugs, lines = lay_out(folder, family, arguments.repos)
            (folder / "node_modules").symlink_to(arguments.node_modules.resolve())
            for tool in tools:
                counts = Counter(Path(path).stem for path in warned_files(tool, folder))
                shown = sum(counts[f"bug{number}"] > counts[f"fixed{number}"] for number in range(bugs))
                warnings = sum(count for stem, count in counts.items() if stem.startswith("mature"))
                results[tool] = {"language": family, "recall": shown / bugs, "warnings": warnings * 100_000 / lines}
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
