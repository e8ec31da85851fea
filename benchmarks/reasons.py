"""Measure how many findings get a reason, and how many right repairs are withheld as unsafe.

    python benchmarks/reasons.py --repos DIR [--mature-lines 8000] [--show 20]

"Found" bugs are those that the bundled models report with the right repair. "All" bugs are described as if they had
been found. `--show` prints findings, to check their reasons.
"""

import argparse
import random
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from varmisuse.detect.detection import Detection
from varmisuse.findings.finding import Finding
from varmisuse.findings.rules import ATTRIBUTE_MISUSE, SWAPPED_NAMES, VARIABLE_MISUSE, WRONG_TARGET
from varmisuse.runtime.folder import bundled
from varmisuse.runtime.levels import DEFAULT_LEVEL
from varmisuse.scan.describe import describe
from varmisuse.syntax.embedded.opening import open_document
from varmisuse.syntax.languages import FAMILIES
from varmisuse.syntax.parse import Parsed
from varmisuse.training.corpus.fixes import Fix
from varmisuse.training.evaluation.benchmark import buggy_files, mature_files, read_benchmark
from varmisuse.training.evaluation.real import file_check, repairs

HERE = Path(__file__).parent
RULE_OF_KIND = {"attribute": ATTRIBUTE_MISUSE, "store": WRONG_TARGET, "swap": SWAPPED_NAMES}


def offset_of(parsed: Parsed, line: int, column: int) -> int:
    return parsed.line_start(line) + len(parsed.line(line)[: column - 1].encode())


def as_if_found(fix: Fix, data: bytes) -> Finding:
    """Describe a known bug with its right repair."""
    document = open_document(fix.path, data)
    assert document
    parsed = document.parse()
    offset = offset_of(parsed, fix.line, fix.column)
    second = offset_of(parsed, fix.line, fix.second_column) if fix.second_column else None
    rule = RULE_OF_KIND.get(fix.kind, VARIABLE_MISUSE)
    detection = Detection(rule, offset, fix.wrong, fix.right, 1.0, DEFAULT_LEVEL, offset, second)
    return replace(describe(document, parsed, [detection])[0], path=f"{fix.repo}:{fix.path}")


def gather(repos: Path | None, mature_lines: int) -> dict[str, list[Finding]]:
    """Return the findings of each group that is reported on."""
    groups = defaultdict(list)
    for family in FAMILIES:
        bug_files = [HERE / "real-bugs.jsonl", HERE / "other-bugs.jsonl"]
        benchmark = read_benchmark(bug_files, HERE / "mature-code.jsonl", family, repos)
        check = file_check(family, bundled(family))
        hits, warnings = [], []
        for source, fixes in benchmark.bugs:
            for fix, data in buggy_files(source, fixes):
                groups[f"all bugs of the kind {fix.kind}"].append(as_if_found(fix, data))
                hits += [finding for finding in check(fix.path, data) if repairs(finding, fix)]
        for source in benchmark.mature:
            for path, data in mature_files(source, family, mature_lines):
                warnings += check(f"{source.name}:{path}", data)
        for name, findings in (("found bugs", hits), ("warnings", warnings)):
            groups[f"{name}, default level"] += [finding for finding in findings if finding.level == DEFAULT_LEVEL]
            groups[f"{name}, any level"] += [finding for finding in findings if finding.level]
            groups[f"{name}, any confidence"] += findings
    return groups


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--repos", type=Path, help="a folder of clones named owner+name")
    parser.add_argument("--mature-lines", type=int, default=8000, help="from each repository")
    parser.add_argument("--show", type=int, default=0, help="findings to print from each group")
    options = parser.parse_args()

    groups = gather(options.repos, options.mature_lines)
    print(f"{'':<34}{'findings':>9}{'with a reason':>15}{'withheld':>10}")
    for name, findings in sorted(groups.items()):
        explained = sum(bool(finding.reasons) for finding in findings)
        withheld = sum(not finding.edits for finding in findings)
        print(f"{name:<34}{len(findings):>9}{explained:>9}{explained / max(len(findings), 1):>6.0%}{withheld:>10}")
    for name, findings in sorted(groups.items()):
        for finding in random.Random(0).sample(findings, min(options.show, len(findings))):
            print(f"\n{name}: {finding.path}:{finding.line}: {finding.message}")
            print(f"    {finding.detail.span.excerpt.text.strip()}")
            for number, reason in enumerate(finding.reasons, 1):
                places = [related.span.excerpt.text.strip() for related in finding.related if related.reason == number]
                print(f"  - {reason}", *places, sep="\n      ")
            if not finding.edits:
                print(f"  withheld: {finding.detail.objection}")


if __name__ == "__main__":
    main()
