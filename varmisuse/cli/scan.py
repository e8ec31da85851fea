"""`varmisuse scan`."""

import io
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from varmisuse.cli.terminal import counted, jobs_option, print_source, progress_bar, tell
from varmisuse.errors import VarmisuseError
from varmisuse.files import replacing
from varmisuse.report import FORMATS, write_report

if TYPE_CHECKING:
    from varmisuse.findings.finding import Report

_PATH = click.Path(path_type=Path, readable=False)


def _confidence(_context: click.Context, _option: click.Parameter, value: str | None) -> str | float | None:
    from varmisuse.project.config import parse_confidence

    try:
        return None if value is None else parse_confidence(value)
    except ValueError as error:
        raise click.BadParameter(str(error)) from error


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--output-format", type=click.Choice(FORMATS), default="full", show_default=True)
@click.option("-o", "--output-file", type=_PATH, metavar="FILE", help="Write the report or the patch to a file.")
@click.option("--min-confidence", callback=_confidence, metavar="high|medium|low|0..1", help="[default: high]")
@click.option("--model", multiple=True, type=_PATH, metavar="DIR", help="Your own model. Repeat for another language.")
@jobs_option
@click.option("--no-cache", is_flag=True, help="Neither read nor write the cache.")
@click.option("--exclude", multiple=True, metavar="GLOB", help="Leave out what matches, as in .gitignore. Repeatable.")
@click.option("--force-exclude", is_flag=True, help="Apply exclusions to the paths named here too.")
@click.option("--stdin-filename", metavar="NAME", help="Check standard input as if it were this file.")
@click.option("--exit-zero", is_flag=True, help="Exit 0 whenever the scan finishes.")
@click.option("--changed-since", metavar="REF", help="Only functions changed since the merge base with REF.")
@click.option("--baseline", type=_PATH, metavar="FILE", help="Hide the findings that this file accepts.")
@click.option("--update-baseline", is_flag=True, help="Accept the current findings into the baseline.")
@click.option("--diff", is_flag=True, help="Print the repairs as a patch.")
@click.option("--fix", is_flag=True, help="Apply the repairs, asking about each.")
@click.option("--yes", is_flag=True, help="With --fix, do not ask.")
def scan(
    *,
    paths: tuple[str, ...],
    output_format: str,
    output_file: Path | None,
    min_confidence: str | float | None,
    model: tuple[Path, ...],
    jobs: int,
    no_cache: bool,
    exclude: tuple[str, ...],
    force_exclude: bool,
    stdin_filename: str | None,
    exit_zero: bool,
    changed_since: str | None,
    baseline: Path | None,
    update_baseline: bool,
    diff: bool,
    fix: bool,
    yes: bool,
) -> int:
    """Check files and folders (by default the current one).

    Exits 0 if all is clean, 1 on findings or source that could not be checked, and 2 on an error.
    """
    from varmisuse.project.config import Settings
    from varmisuse.scan.run import Request, run

    from_stdin = stdin_filename is not None or "-" in paths
    for is_wrong, message in (
        (from_stdin and not stdin_filename, "standard input needs --stdin-filename, which tells its language"),
        (from_stdin and paths not in ((), ("-",)), "standard input cannot be checked together with paths"),
        (from_stdin and (fix or changed_since), "standard input cannot be used with --fix or --changed-since"),
        (fix + diff + update_baseline > 1, "choose one of --fix, --diff and --update-baseline"),
        (update_baseline and changed_since, "--update-baseline needs whole files, so not --changed-since"),
        (yes and not fix, "--yes goes with --fix"),
        (
            fix and not yes and not sys.stdin.isatty(),
            "--fix asks on a terminal; repairs are guesses, but --yes takes all",
        ),
        (output_file and not output_file.parent.is_dir(), f"cannot write {output_file}: no such folder"),
    ):
        if is_wrong:
            raise click.UsageError(message)

    request = Request(
        [stdin_filename] if stdin_filename else paths or ["."],
        Settings(min_confidence, (os.getcwd(), exclude) if exclude else None, model or None, baseline),
        sys.stdin.buffer.read() if from_stdin else None,
        force_exclude,
        changed_since,
        update_baseline,
        jobs,
        not no_cache,
    )
    with progress_bar("Scanning") as on_progress:
        report = run(request, on_progress)
    if output_file and output_file.exists() and any(map(output_file.samefile, filter(os.path.exists, report.files))):
        raise VarmisuseError(f"the output would overwrite {output_file}, which is source code")

    if fix or diff:
        from varmisuse.cli import repairs
    fixed = repairs.apply(report, ask=not yes) if fix else 0
    if diff:
        _write(output_file, repairs.as_patch(report, request.data))
    elif output_file:
        write_report(output_format, report, text := io.StringIO())
        _write(output_file, text.getvalue().encode())
    else:
        write_report(output_format, report, sys.stdout)
    sys.stdout.flush()
    for problem in report.problems:
        tell(f"{problem.path}: {problem.reason}")
    tell(_summary(report, fixed))
    return int(bool(report.findings or report.problems) and not exit_zero)


def _write(path: Path | None, data: bytes) -> None:
    if not path:
        print_source(data)
        return
    try:
        with replacing(path) as file:
            file.write(data)
    except OSError as error:
        raise VarmisuseError(f"cannot write {path}: {error.strerror}") from error


def _summary(report: "Report", fixed: int) -> str:
    parts = [counted(len(report.findings), "finding")]
    parts += [f"{count:,} {what}" for count, what in ((fixed, "fixed"), (report.baselined, "in the baseline")) if count]
    parts.append(f"{counted(len(report.problems), 'file')} not analysed{' in full' * bool(report.problems)}")
    return f"Checked {counted(len(report.files), 'file')}: {', '.join(parts)}."
