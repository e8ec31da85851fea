"""The options of `varmisuse scan`: what they say together, and which of them cannot go together."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

import click

from varmisuse.project import hook
from varmisuse.project.config import Depth, Patterns, Settings, parse_confidence, parse_rules
from varmisuse.scan.run import ScanRequest


@dataclass(frozen=True)
class ScanOptions:
    """One field for each option."""

    paths: tuple[str, ...]
    output_format: str
    output_file: Path | None
    min_confidence: str | None
    depth: Depth | None
    select: tuple[str, ...]
    ignore: tuple[str, ...]
    model: tuple[Path, ...]
    reviewer_base: Path | None
    jobs: int
    no_cache: bool
    exclude: tuple[str, ...]
    extend_exclude: tuple[str, ...]
    force_exclude: bool
    stdin_filename: str | None
    exit_zero: bool
    changed_since: str | None
    baseline: Path | None
    update_baseline: bool
    report_unused: bool
    statistics: bool
    show_files: bool
    diff: bool
    fix: bool
    yes: bool
    pre_commit: bool

    def request(self) -> ScanRequest:
        """Return the scan that the options ask for, or raise a usage error."""
        for is_wrong, message in self._mistakes():
            if is_wrong:
                raise click.UsageError(message)
        overrides = self._overrides()
        paths = [self.stdin_filename] if self.stdin_filename else list(self.paths or ["."])
        changed_since = self.changed_since
        if self.pre_commit and self.depth == "full" and changed_since is None:
            changed_since = hook.commit_base(paths)
        return ScanRequest(
            paths=paths,
            overrides=overrides,
            data=_standard_input(self.stdin_filename) if self.stdin_filename else None,
            force_exclude=self.force_exclude,
            changed_since=changed_since,
            update_baseline=self.update_baseline,
            report_unused=self.report_unused,
            list_all=self.show_files,
            jobs=self.jobs,
            use_cache=not self.no_cache,
        )

    def _mistakes(self) -> list[tuple[bool, str]]:
        from_stdin = self.stdin_filename is not None or "-" in self.paths
        is_partial = self.changed_since is not None
        actions = self.fix + self.diff + self.update_baseline + self.show_files
        is_table = self.statistics or self.show_files
        output = self.output_file
        return [
            (from_stdin and not self.stdin_filename, "standard input needs --stdin-filename, which tells its language"),
            (from_stdin and self.paths not in ((), ("-",)), "standard input cannot be checked together with paths"),
            (from_stdin and (self.fix or is_partial), "standard input cannot be used with --fix or --changed-since"),
            (actions > 1, "choose one of --fix, --diff, --update-baseline and --show-files"),
            (self.statistics and (self.diff or self.show_files), "--statistics cannot go with --diff or --show-files"),
            (
                is_table and self.output_format not in ("full", "concise", "json"),
                "--statistics and --show-files write text or JSON",
            ),
            (self.update_baseline and is_partial, "--update-baseline needs whole files, so not --changed-since"),
            (self.report_unused and is_partial, "--report-unused needs whole files, so not --changed-since"),
            (self.yes and not self.fix, "--yes goes with --fix"),
            (
                self.fix and not self.yes and not sys.stdin.isatty(),
                "--fix asks on a terminal; repairs are guesses, but --yes takes all",
            ),
            (output is not None and not output.parent.is_dir(), f"cannot write {output}: no such folder"),
            (output is not None and output.is_dir(), f"cannot write {output}: it is a folder"),
        ]

    def _overrides(self) -> Settings:
        try:
            min_confidence = None if self.min_confidence is None else parse_confidence(self.min_confidence)
        except ValueError as error:
            raise click.UsageError(f"--min-confidence {error}") from error
        return Settings(
            min_confidence=min_confidence,
            exclude=Patterns(os.getcwd(), self.exclude) if self.exclude else None,
            extend_exclude=(Patterns(os.getcwd(), self.extend_exclude),) if self.extend_exclude else (),
            models=self.model or None,
            baseline=self.baseline,
            depth=self.depth,
            select=_rules("--select", self.select) if self.select else None,
            ignore=_rules("--ignore", self.ignore),
            reviewer_base=self.reviewer_base,
        )


def _rules(option: str, values: tuple[str, ...]) -> tuple[str, ...]:
    try:
        return parse_rules(values)
    except ValueError as error:
        raise click.UsageError(f"{option} {error}") from error


def _standard_input(filename: str) -> bytes:
    from varmisuse.syntax.embedded.kinds import has_supported_suffix, size_limit
    from varmisuse.syntax.languages import language_of

    data = sys.stdin.buffer.read(size_limit(filename) + 1)
    if not has_supported_suffix(filename) and not language_of(filename, data):
        raise click.UsageError(f"cannot tell a supported language from the name {filename!r}")
    return data
