"""Finds code that reads one variable where another was meant. docs/api.md describes these names."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from varmisuse.errors import VarmisuseError

if TYPE_CHECKING:
    from varmisuse.complete.api import Suggestion, complete_file, complete_text
    from varmisuse.scan.api import Edit, Finding, Problem, Report, scan_paths, scan_text

__all__ = [
    "Edit",
    "Finding",
    "Problem",
    "Report",
    "Suggestion",
    "VarmisuseError",
    "complete_file",
    "complete_text",
    "scan_paths",
    "scan_text",
]
__version__ = "0.3.0"

# onnxruntime's official builds report usage to Microsoft, unless this is set before they are imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


def __getattr__(name: str) -> object:
    # Loaded on first use, so that `varmisuse --help` imports no parser.
    if name in __all__:
        stage = "complete" if name in ("Suggestion", "complete_file", "complete_text") else "scan"
        return getattr(import_module(f"varmisuse.{stage}.api"), name)
    raise AttributeError(f"module 'varmisuse' has no attribute {name!r}")
