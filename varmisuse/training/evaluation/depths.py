"""The real-bug measure with the reviewer. All files go through one checker, so one copy of its weights serves."""

from varmisuse.errors import VarmisuseError
from varmisuse.project.settings import Settings
from varmisuse.scan.checker import Checker, Subject
from varmisuse.training.evaluation.benchmark import MATURE_LINES, Benchmark, buggy_files, mature_files
from varmisuse.training.evaluation.real import Measurement, hits_among


def measure_at_depth(benchmark: Benchmark, family: str, settings: Settings, checker: Checker) -> Measurement:
    """Check each bug's file as it was, and a fixed sample of each mature repository."""
    result = Measurement()
    fixes = []
    subjects = []
    for source, own_fixes in benchmark.bugs:
        for fix, data in buggy_files(source, own_fixes):
            fixes.append(fix)
            subjects.append(Subject(fix.path, settings, even_if_generated=False, data=data))
    for source in benchmark.mature:
        for path, data in mature_files(source, family, MATURE_LINES):
            result.lines += data.count(b"\n")
            subjects.append(Subject(f"{source.name}:{path}", settings, even_if_generated=False, data=data))
    if not result.lines:
        raise VarmisuseError(f"the manifests list no mature code in {family}")

    findings = [checker.sift(file, file.task.path).findings for file in checker.check(subjects)]
    for fix, in_buggy_file in zip(fixes, findings, strict=False):
        result.bugs[fix.kind] += 1
        result.hits += hits_among(in_buggy_file, fix)
    for in_mature_file in findings[len(fixes) :]:
        result.warnings += in_mature_file
    result.sort_warnings()
    return result
