"""`varmisuse scan`."""

import io
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import click

from varmisuse.cli.terminal import TerminalListener, jobs_option, print_source, tell
from varmisuse.report import FORMATS, write_report

if TYPE_CHECKING:
    from varmisuse.cli.scan_options import ScanOptions
    from varmisuse.scan.results import Report
    from varmisuse.scan.run import Scan

_PATH = click.Path(path_type=Path, readable=False)


class _ScanCommand(click.Command):
    """pre-commit appends file names after the options, so one like `-x.py` cannot be set apart by `--`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        from varmisuse.project.hook import mark_files

        option_names = {name for parameter in self.get_params(ctx) for name in parameter.opts}
        return super().parse_args(ctx, mark_files(args, option_names))


@click.command(cls=_ScanCommand)
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--min-confidence", metavar="high|medium|low|0..1", help="What to report.  [default: high]")
@click.option(
    "--depth",
    type=click.Choice(["quick", "review", "full"]),
    help="Have a larger model reread the suspects (review), or read every name (full).  [default: quick]",
)
@click.option("--select", multiple=True, metavar="RULE", help="Report only these rules. Repeatable.")
@click.option("--ignore", multiple=True, metavar="RULE", help="Do not report these rules. Repeatable.")
@click.option("--output-format", type=click.Choice(FORMATS), default="full", show_default=True)
@click.option("-o", "--output-file", type=_PATH, metavar="FILE", help="Write the report or the patch to a file.")
@click.option("--statistics", is_flag=True, help="Count the findings by rule, in place of listing them.")
@click.option("--show-files", is_flag=True, help="List every file with what happens to it and why, and check none.")
@click.option("--exclude", multiple=True, metavar="GLOB", help="Leave out what matches, as in .gitignore. Repeatable.")
@click.option("--extend-exclude", multiple=True, metavar="GLOB", help="The same, on top of the configuration's.")
@click.option("--force-exclude", is_flag=True, help="Apply exclusions to the paths named here too.")
@click.option("--stdin-filename", metavar="NAME", help="Check standard input as if it were this file.")
@click.option("--changed-since", metavar="REF", help="Only functions changed since the merge base with REF.")
@click.option("--baseline", type=_PATH, metavar="FILE", help="Hide the findings that this file accepts.")
@click.option("--update-baseline", is_flag=True, help="Accept the current findings into the baseline.")
@click.option("--report-unused", is_flag=True, help="Report ignore comments and baseline entries that match nothing.")
@click.option("--diff", is_flag=True, help="Print the repairs as a patch.")
@click.option("--fix", is_flag=True, help="Apply the repairs, asking about each.")
@click.option("--yes", is_flag=True, help="With --fix, do not ask.")
@click.option("--model", multiple=True, type=_PATH, metavar="DIR", help="Your own detector or reviewer. Repeatable.")
@click.option("--reviewer-base", type=_PATH, metavar="DIR", help="The reviewer's base model, in place of a download.")
@jobs_option
@click.option("--no-cache", is_flag=True, help="Neither read nor write the cache.")
@click.option("--exit-zero", is_flag=True, help="Exit 0 whenever the scan finishes.")
@click.option("--pre-commit", is_flag=True, help="Run as a pre-commit hook.")
def scan(**values: Any) -> int:
    """Check files and folders (by default the current one).

    Exits 0 if all is clean, 1 on findings or source that could not be checked, and 2 on an error.
    """
    from varmisuse.cli.closing import closing_lines
    from varmisuse.cli.scan_options import ScanOptions
    from varmisuse.scan.run import Scan

    options = ScanOptions(**values)
    request = options.request()
    with TerminalListener() as listener:
        planned = Scan(request, listener)
        _look_before_starting(options, planned)
        report = planned.preview() if options.show_files else planned.run()

    fixed = 0
    if options.fix:
        from varmisuse.cli.repairs import apply

        fixed = apply(report, request.paths, ask=not options.yes)
    _write(options, planned, report)
    if options.show_files:
        return 0
    for line in closing_lines(report, fixed, is_hook=options.pre_commit):
        tell(line)
    has_failed = bool(report.findings or report.problems or report.unused)
    return int(has_failed and not options.exit_zero)


def _look_before_starting(options: "ScanOptions", planned: "Scan") -> None:
    from varmisuse.findings.rules import VARIABLE_MISUSE
    from varmisuse.scan.models import has_narrow_detector

    if options.output_file:
        from varmisuse.cli.output_file import refuse_to_overwrite

        refuse_to_overwrite(options.output_file, planned.configuration.files, planned.checker.baselines)
    for settings in planned.settings_in_force:
        needs_wide_slots = settings.select and settings.depth != "full" and VARIABLE_MISUSE not in settings.select
        if needs_wide_slots and has_narrow_detector(planned.checker.models_of(settings)):
            tell("warning: with a model of locals only, the selected rules are checked only at --depth full")
            break


def _write(options: "ScanOptions", planned: "Scan", report: "Report") -> None:
    if options.diff:
        from varmisuse.cli.repairs import as_patch

        data = as_patch(report, planned.request.paths, planned.request.data)
    elif options.output_file:
        text = io.StringIO()
        _write_text(options, report, text)
        data = text.getvalue().encode()
    else:
        _write_text(options, report, sys.stdout)
        sys.stdout.flush()
        return

    if options.output_file:
        from varmisuse.cli.output_file import write_output

        write_output(options.output_file, data)
    else:
        print_source(data)
        sys.stdout.flush()


def _write_text(options: "ScanOptions", report: "Report", stream: TextIO) -> None:
    as_json = options.output_format == "json"
    if options.show_files:
        from varmisuse.report.listing import write_listing

        write_listing(report, stream, as_json=as_json)
    elif options.statistics:
        from varmisuse.report.statistics import write_statistics

        write_statistics(report, stream, as_json=as_json)
    else:
        write_report(options.output_format, report, stream)
