"""`--statistics`: how many findings each rule has."""

from collections import Counter, defaultdict
from typing import TextIO

from varmisuse.report.escaping import inert_json
from varmisuse.runtime.levels import LEVELS
from varmisuse.scan.results import Report


def write_statistics(report: Report, stream: TextIO, *, as_json: bool) -> None:
    """Write a line or an object for each rule that has findings, the commonest first."""
    levels: dict[str, Counter[str | None]] = defaultdict(Counter)  # by rule
    for finding in report.findings:
        levels[finding.rule][finding.level] += 1
    rules = sorted(levels, key=lambda rule: (-levels[rule].total(), rule))

    if as_json:
        rows = []
        for rule in rules:
            by_level = {level: levels[rule][level] for level in LEVELS}
            rows.append({"rule": rule, "count": levels[rule].total(), "levels": by_level})
        stream.write(inert_json(rows))
        return
    for rule in rules:
        counts = levels[rule]
        shares = [f"{counts[level]} {level or 'below low'}" for level in (*LEVELS, None) if counts[level]]
        stream.write(f"{counts.total()}\t{rule}\t{', '.join(shares)}\n")
