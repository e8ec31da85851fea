"""Output formats. Each is a module here with a function `write(report, stream)`, imported only when it is used."""

from importlib import import_module
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from varmisuse.scan.results import Report

FORMATS = ("full", "concise", "json", "sarif", "github", "gitlab")


def write_report(output_format: str, report: "Report", stream: TextIO) -> None:
    """Write a report in one of FORMATS."""
    import_module(f"{__name__}.{output_format}").write(report, stream)
