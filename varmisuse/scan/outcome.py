"""The work on one file and its result, as workers and the cache pass them around."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from varmisuse.detect.detection import Detection
from varmisuse.findings.finding import Finding
from varmisuse.project.skip import SkipKind
from varmisuse.runtime.levels import reaches
from varmisuse.syntax.embedded.kinds import size_limit
from varmisuse.syntax.place import Place

if TYPE_CHECKING:
    from varmisuse.detect.network.model import Model
    from varmisuse.syntax.embedded.document import Document
    from varmisuse.syntax.parse import Parsed

Detector = Callable[["Parsed", "Model"], list[Detection]]


class Models(NamedTuple):
    """The folders of the models that a file is checked with."""

    detectors: tuple[tuple[str, Path], ...]  # by family of languages
    reviewer: Path | None = None  # None stands for the bundled one


class Task(NamedTuple):
    """One file to check."""

    path: str
    models: Models
    even_if_generated: bool
    data: bytes | None = None  # in place of the file's content
    is_decoded: bool = False  # `data` is UTF-8, whatever its coding comment says
    least: str | float | None = 0.0  # the level or the confidence from which findings are reported
    audits_comments: bool = False  # also look behind `ignore-file`, to tell whether it silences anything
    buffer: "Document | None" = None  # in place of the file, an editor's text. No process is started to judge it.
    detector: Detector | None = None  # in place of `detect`, for a buffer

    @property
    def keeps_faint(self) -> bool:
        """Return whether the detections below every level are wanted, which outnumber the rest tenfold."""
        return isinstance(self.least, int | float)

    def read(self) -> bytes:
        """Return the content, or enough of it to show that it is too large."""
        if self.buffer is not None:
            return self.buffer.text.encode(errors="replace")
        if self.data is not None:
            return self.data
        limit = size_limit(self.path)
        with open(self.path, "rb") as file:
            is_too_large = os.fstat(file.fileno()).st_size > limit
            return file.read(limit + 1 if is_too_large else -1)


class Outcome(NamedTuple):
    """What a file holds, at every level and whatever the baseline. Nothing in it depends on the file's path."""

    digest: str  # of the bytes; empty if they could not be read
    skipped: SkipKind | None = None  # if it was passed over for what it holds
    problem: str = ""
    problem_digest: str = ""  # with a problem, a digest of the content that is the same for any line ends
    is_final: bool = True  # False if another try may not have the problem
    is_parsed: bool = False  # False if there is no code for a model to read, as with `ignore-file`
    detections: tuple[Detection, ...] = ()  # silenced ones too
    findings: tuple[Finding, ...] = ()  # with an empty path
    unused_comments: tuple[Place, ...] = ()

    def serves(self, task: Task) -> bool:
        """Return whether all that a task would report is explained."""
        reported = [each for each in self.findings if reaches(each.level, each.confidence, task.least)]
        return not any(finding.detail.is_bare for finding in reported)
