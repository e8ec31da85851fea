"""The one checker behind the command, the API and the editor server."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from varmisuse.errors import VarmisuseError
from varmisuse.files import cache_folder
from varmisuse.findings.finding import Finding
from varmisuse.project.baseline import Baseline, Entry
from varmisuse.project.changes import Changes
from varmisuse.project.settings import Settings
from varmisuse.runtime.levels import DEFAULT_LEVEL, LEVELS
from varmisuse.scan.cache import Cache
from varmisuse.scan.checked import Checked
from varmisuse.scan.engine import cost_of, outcomes
from varmisuse.scan.listener import Listener
from varmisuse.scan.models import choose_models
from varmisuse.scan.outcome import Detector, Models, Task

if TYPE_CHECKING:
    from varmisuse.syntax.embedded.document import Document


class Subject(NamedTuple):
    """A document to check, under the settings that hold for it."""

    path: str  # tells the language, and where it is listed in a baseline
    settings: Settings
    even_if_generated: bool = True
    data: bytes | None = None  # in place of the file's content
    is_decoded: bool = False  # `data` is UTF-8, whatever its coding comment says
    buffer: "Document | None" = None  # in place of the file, an editor's text
    detector: Detector | None = None  # in place of `detect`, for a buffer: one that remembers its earlier versions


class Verdict(NamedTuple):
    """What is left of a file's findings after the level, the rules, the baseline and the changes."""

    findings: list[Finding]  # in order of position
    baselined: int
    is_problem_accepted: bool
    next_level: Counter[str]  # the findings that the next level would add, under its name
    unused_entries: list[Entry]


@dataclass
class Checker:
    """Checks documents. It reads each baseline and model description once, so make a new one to see a change."""

    jobs: int = 1
    use_cache: bool = True
    changes: Changes | None = None  # if set, only changed functions count
    audits_comments: bool = False
    creates_baselines: bool = False
    listener: Listener = field(default_factory=Listener)
    baselines: dict[Path, Baseline] = field(default_factory=dict, init=False)  # by real path
    _baselines_as_named: dict[Path, Baseline] = field(default_factory=dict, init=False)
    _models: dict[tuple[Path, ...], Models] = field(default_factory=dict, init=False)

    def verdict_on(self, subject: Subject) -> tuple[Checked, Verdict]:
        """Check one document, from start to end."""
        (file,) = self.check([subject])
        return file, self.sift(file, subject.path)

    def check(self, subjects: Sequence[Subject]) -> list[Checked]:
        """Have the models read some documents. Bad settings raise before any is read."""
        tasks = [self._task(subject) for subject in subjects]
        for subject in subjects:
            self.baseline_of(subject.settings)

        costs = [cost_of(task) for task in tasks]  # the largest files go first, so a count of files would mislead
        done, total = 0, sum(costs)
        by_index = {}
        with closing(Cache(cache_folder() if self.use_cache else None)) as cache:
            with closing(outcomes(tasks, self.jobs, cache)) as results:
                for index, outcome in results:
                    by_index[index] = Checked(tasks[index], subjects[index].settings, outcome)
                    done += costs[index]
                    self.listener.progress("Scanning", done, total)
            files = [by_index[index] for index in range(len(tasks))]
            for file in files:
                self._narrow_to_changes(file)

            deeper = [file for file in files if file.depth != "quick"]
            if deeper:
                from varmisuse.scan.review import review

                review(deeper, self.jobs, cache, self.listener)
        return files

    def sift(self, file: Checked, shown_path: str) -> Verdict:
        """Return what is to be reported of a file."""
        findings = file.selected()
        baseline = self.baseline_of(file.settings)
        is_accepted = [False] * len(findings)
        unused: list[Entry] = []
        is_problem_accepted = False
        if baseline:
            # Among equal findings an entry is for the old one: not for a faint twin, nor for a pasted copy.
            findings.sort(key=lambda each: (not file.reaches_level(each), file.is_asked_about(each.detail.offset)))
            is_accepted, unused = baseline.match(file.task.path, findings, file.coverage)
            digest = file.outcome.problem_digest
            is_problem_accepted = bool(digest) and baseline.accepts_problem(file.task.path, digest)

        reported = []
        baselined = 0
        missed: Counter[str | None] = Counter()  # by level
        for finding, is_in_baseline in zip(findings, is_accepted, strict=True):
            if not file.is_asked_about(finding.detail.offset):
                continue
            if not file.reaches_level(finding):
                missed[finding.level] += not is_in_baseline
            elif is_in_baseline:
                baselined += 1
            else:
                reported.append(replace(finding, path=shown_path))
        reported.sort(key=lambda finding: finding.detail.offset)
        return Verdict(reported, baselined, is_problem_accepted, _next_level(missed, file.settings), unused)

    def baseline_of(self, settings: Settings) -> Baseline | None:
        """Return the baseline that some settings name. Several may name one file in different ways."""
        named = settings.baseline
        if named and named not in self._baselines_as_named:
            real = named.resolve()
            if real not in self.baselines:
                self.baselines[real] = Baseline(real, may_be_missing=self.creates_baselines)
            self._baselines_as_named[named] = self.baselines[real]
        return self._baselines_as_named[named] if named else None

    def models_of(self, settings: Settings) -> Models:
        """Return the models that some settings name."""
        folders = settings.models or ()
        if folders not in self._models:
            self._models[folders] = choose_models(folders)
        return self._models[folders]

    def _task(self, subject: Subject) -> Task:
        return Task(
            path=subject.path,
            models=self.models_of(subject.settings),
            even_if_generated=subject.even_if_generated,
            data=subject.data,
            is_decoded=subject.is_decoded,
            least=subject.settings.min_confidence,
            audits_comments=self.audits_comments,
            buffer=subject.buffer,
            detector=subject.detector,
        )

    def _narrow_to_changes(self, file: Checked) -> None:
        is_read_again = file.depth == "full" or (file.depth == "review" and file.outcome.detections)
        if not self.changes or not file.outcome.is_parsed or not (file.outcome.findings or is_read_again):
            return
        data = self.changes.earlier_version(file.task.path)
        if data is None:
            return
        from varmisuse.scan.changed import changed_spans
        from varmisuse.scan.opening import Skipped, open_code

        parsed = file.reopen().parsed
        with suppress(VarmisuseError, Skipped):  # an earlier version that cannot be read vouches for nothing
            file.changed = changed_spans(parsed, open_code(file.task, data).parsed)


def _next_level(missed: Counter[str | None], settings: Settings) -> Counter[str]:
    """Keep the count of the level just below the one in force. Below a number, that is the first that has any."""
    least = settings.min_confidence
    if isinstance(least, int | float):
        below = [level for level in LEVELS if missed[level]]
    else:
        names = list(LEVELS)
        below = names[names.index(least or DEFAULT_LEVEL) + 1 :]
    return Counter({level: missed[level] for level in below[:1]})
