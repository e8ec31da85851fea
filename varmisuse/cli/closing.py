"""What a scan says on standard error once the findings are out."""

from collections import Counter
from collections.abc import Iterator

from varmisuse.cli.terminal import counted
from varmisuse.project.skip import COUNTED_KINDS
from varmisuse.report.common import location
from varmisuse.runtime.levels import LEVELS
from varmisuse.scan.results import Report


def closing_lines(report: Report, fixed: int, *, is_hook: bool) -> Iterator[str]:
    """Yield the lines. A hook is handed files that nobody named, so it is no news if some are not ours."""
    for path, skip in sorted(report.skipped.items()):
        if skip.is_named and not (is_hook and skip.kind == "unsupported"):
            yield f"{path}: not checked: {skip.reason}"
    for problem in report.problems:
        yield f"{problem.path}: {problem.reason}"
    for path, place, message in report.unused:
        yield f"{location(path, place) if place else path}: {message}"
    if not report.files and not is_hook:
        yield "warning: no files were checked; --show-files says why"
    yield _summary(report, fixed)


def _summary(report: Report, fixed: int) -> str:
    parts = [counted(len(report.findings), "finding")]
    if fixed:
        parts.append(f"{fixed:,} fixed")
    if report.baselined:
        parts.append(f"{report.baselined:,} in the baseline")
    if report.unused:
        parts.append(f"{len(report.unused):,} unused")
    parts.append(f"{counted(len(report.problems), 'file')} not analysed" + (" in full" if report.problems else ""))
    if report.baselined_problems:
        parts.append(f"{counted(report.baselined_problems, 'unparsed file')} in the baseline")
    sentences = [f"Checked {counted(len(report.files), 'file')}: {', '.join(parts)}."]

    skipped = _skipped(report)
    if skipped:
        sentences.append(f"Skipped {', '.join(skipped)}.")
    for level in LEVELS:
        if report.next_level[level]:
            sentences.append(f"{counted(report.next_level[level], 'more finding')} at --min-confidence {level}.")
    return " ".join(sentences)


def _skipped(report: Report) -> list[str]:
    counts = Counter((skip.kind, "folder" if skip.is_folder else "file") for skip in report.skipped.values())
    phrases = []
    for kind in COUNTED_KINDS:
        for noun in ("file", "folder"):
            if counts[kind, noun]:
                phrases.append(counted(counts[kind, noun], f"{kind} {noun}"))
    return phrases
