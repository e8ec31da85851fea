"""One scan, from paths to a report."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field

from varmisuse.errors import VarmisuseError
from varmisuse.project.baseline import Baseline
from varmisuse.project.changes import Changes
from varmisuse.project.config import Configuration, Settings
from varmisuse.project.discovery import Discovery, Target
from varmisuse.project.skip import Skip, SkipKind
from varmisuse.scan.checked import Checked
from varmisuse.scan.checker import Checker, Subject, Verdict
from varmisuse.scan.listener import Listener
from varmisuse.scan.results import Problem, Report, Unused

_WHY_SKIPPED = {
    "generated": "its header says that it is generated",
    "minified": "it is minified",
    "unsupported": "it holds no Python, JavaScript or TypeScript",
}


@dataclass(frozen=True)
class ScanRequest:
    """What to scan, and how."""

    paths: Sequence[str]
    overrides: Settings = field(default_factory=Settings)
    data: bytes | None = None  # the content of the one path, which need not exist
    force_exclude: bool = False
    changed_since: str | None = None
    update_baseline: bool = False
    report_unused: bool = False
    list_all: bool = False  # also record the files of no supported language
    jobs: int = 1
    use_cache: bool = True


def display_path(path: str) -> str:
    """Return a path from the working folder, with `/`."""
    try:
        return os.path.relpath(path).replace(os.sep, "/")
    except ValueError:  # on another drive
        return path.replace(os.sep, "/")


class Scan:
    """A scan whose files are found. Bad settings raise here, before any file is read."""

    def __init__(self, request: ScanRequest, listener: Listener | None = None) -> None:
        self.request = request
        self.configuration = Configuration(request.overrides)
        changes = None if request.changed_since is None else Changes(request.changed_since, request.paths)
        only = changes.files if changes else None
        self._discovery = Discovery(self.configuration, request.force_exclude, only, list_all=request.list_all)
        self._targets = self._find()
        self._named = {os.path.abspath(path) for path in request.paths}
        self._folders = sorted(filter(os.path.isdir, self._named))
        self.checker = Checker(
            jobs=request.jobs,
            use_cache=request.use_cache,
            changes=changes,
            audits_comments=request.report_unused,
            creates_baselines=request.update_baseline,
            listener=listener or Listener(),
        )
        for warning in self._discovery.warnings:
            self.checker.listener.note(f"warning: {warning}")

        self.settings_in_force = {request.overrides, *map(self.configuration.at, self._folders)}
        self.settings_in_force.update(target.settings for target in self._targets)
        self.checker.models_of(request.overrides)
        for settings in self.settings_in_force:
            self.checker.baseline_of(settings)
        if request.update_baseline and not self.checker.baselines:
            raise VarmisuseError("--update-baseline needs --baseline FILE, or `baseline` in the configuration")

    def run(self) -> Report:
        """Check the files."""
        data = self.request.data
        subjects = [Subject(target.path, target.settings, target.is_named, data) for target in self._targets]
        files = self.checker.check(subjects)
        if self.request.update_baseline:
            self._update_baselines(files)

        report = self._new_report()
        for path, file in sorted(((display_path(file.task.path), file) for file in files), key=lambda pair: pair[0]):
            if file.outcome.skipped:
                report.skipped[path] = self._skip(file.task.path, file.outcome.skipped)
                continue
            verdict = self.checker.sift(file, path)
            add_to_report(report, path, file, verdict)
            if self.request.report_unused:
                report.unused += self._unused_in(path, file, verdict)
        if self.request.report_unused:
            for baseline in self.checker.baselines.values():
                deleted = map(display_path, baseline.deleted_files(self._folders))
                report.unused += [_unused_entry(baseline, f"{path}, which no longer exists") for path in deleted]
        report.problems.sort(key=lambda problem: problem.path)
        return report

    def preview(self) -> Report:
        """Return which files would be checked and which not, without running a model."""
        from varmisuse.scan.opening import Skipped, document_of
        from varmisuse.scan.outcome import Task

        report = self._new_report()
        for target in self._targets:
            path = display_path(target.path)
            task = Task(target.path, self.checker.models_of(target.settings), target.is_named, self.request.data)
            try:
                document_of(task, task.read())
                report.files[path] = ""
            except Skipped as skipped:
                report.skipped[path] = self._skip(target.path, skipped.kind)
            except OSError as error:
                report.problems.append(Problem(path, f"cannot be read: {error.strerror}"))
            except VarmisuseError as error:
                report.problems.append(Problem(path, str(error)))
        return report

    def _find(self) -> list[Target]:
        if self.request.data is None:
            return self._discovery.find(self.request.paths)
        target = self._discovery.target_for(os.path.abspath(self.request.paths[0]))
        return [target] if target else []

    def _new_report(self) -> Report:
        report = Report()
        report.problems += [Problem(display_path(path), why) for path, why in self._discovery.unreadable.items()]
        report.skipped.update((display_path(path), skip) for path, skip in self._discovery.skipped.items())
        if self.checker.changes:
            unchanged = Skip("excluded", f"it has not changed since {self.request.changed_since}", is_named=True)
            for path in self._named:
                if os.path.isfile(path) and os.path.realpath(path) not in self.checker.changes.files:
                    report.skipped[display_path(path)] = unchanged
        return report

    def _skip(self, path: str, kind: SkipKind) -> Skip:
        return Skip(kind, _WHY_SKIPPED[kind], is_folder=False, is_named=path in self._named)

    def _update_baselines(self, files: list[Checked]) -> None:
        for file in files:
            baseline = self.checker.baseline_of(file.settings)
            if baseline and file.outcome.digest:  # a file that could not be read keeps what it has
                findings = list(filter(file.reaches_level, file.selected()))
                baseline.record(file.task.path, findings, file.coverage, file.outcome.problem_digest)
        for baseline in self.checker.baselines.values():
            for path in baseline.deleted_files(self._folders):
                baseline.forget(path)
            baseline.save()

    def _unused_in(self, path: str, file: Checked, verdict: Verdict) -> list[Unused]:
        unused = [Unused(path, place, "this ignore comment matches nothing") for place in file.outcome.unused_comments]
        baseline = self.checker.baseline_of(file.settings)
        if baseline:
            for entry in verdict.unused_entries:
                function = f" in `{entry.function}`" if entry.function else ""
                unused.append(_unused_entry(baseline, f"`{entry.found}`{function} of {path}"))
            if not file.outcome.problem and baseline.has_problem(file.task.path):
                unused.append(_unused_entry(baseline, f"{path}, which can now be checked"))
        return unused


def add_to_report(report: Report, path: str, file: Checked, verdict: Verdict) -> None:
    """Enter one checked file."""
    report.files[path] = file.outcome.digest
    report.findings += verdict.findings
    report.baselined += verdict.baselined
    report.next_level += verdict.next_level
    if verdict.is_problem_accepted:
        report.baselined_problems += 1
    elif file.outcome.problem:
        report.problems.append(Problem(path, file.outcome.problem))


def _unused_entry(baseline: Baseline, what: str) -> Unused:
    return Unused(display_path(str(baseline.path)), None, f"this baseline entry matches nothing: {what}")
