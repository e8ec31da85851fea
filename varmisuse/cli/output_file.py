"""`-o`: writing a report to a file, and never over something that the user needs."""

from collections.abc import Iterable
from pathlib import Path

from varmisuse.errors import VarmisuseError
from varmisuse.files import is_stream, replacing
from varmisuse.project.baseline import is_baseline
from varmisuse.syntax.embedded.kinds import has_supported_suffix

# No report is named like these, so an existing file of such a name is somebody's work.
_OTHER_SOURCE = frozenset(
    """.pyi .pyx .pxd .astro .html .css .scss .c .h .cc .cpp .hpp .cs .go .java .kt .php .rb .rs .sh .sql
    .swift""".split()
)
_CONFIGURATION_SUFFIXES = frozenset(".toml .cfg .ini .yaml .yml".split())
_CONFIGURATION_NAMES = frozenset("package.json tsconfig.json jsconfig.json .gitignore".split())
_MODEL_FILES = frozenset("model.json vocabulary.json graph.onnx weights.npz ranker.npz".split())


def refuse_to_overwrite(output: Path, configuration_files: Iterable[Path], baselines: Iterable[Path]) -> None:
    """Raise if the output is source code, configuration, a baseline or part of a model, under any of its names."""
    if is_stream(output):
        return
    if any(_is_same(output, baseline) for baseline in baselines):
        what = "the baseline"
    elif any(_is_same(output, path) for path in configuration_files):
        what = "configuration"
    else:
        what = _kind_of(output) if output.is_file() else ""
    if what:
        raise VarmisuseError(f"the output would overwrite {output}, which is {what}")


def write_output(output: Path, data: bytes) -> None:
    """Write a file atomically."""
    try:
        with replacing(output) as file:
            file.write(data)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise VarmisuseError(f"cannot write {output}: {error.strerror}") from error


def _is_same(first: Path, second: Path) -> bool:
    if first.exists() and second.exists():
        return first.samefile(second)
    return first.resolve() == second.resolve()


def _kind_of(file: Path) -> str:
    """Return what an existing file is, or "" if it may be an earlier report."""
    for path in (file, file.resolve()):
        suffix = path.suffix.lower()
        if has_supported_suffix(path.name) or suffix in _OTHER_SOURCE:
            return "source code"
        if suffix in _CONFIGURATION_SUFFIXES or path.name in _CONFIGURATION_NAMES:
            return "configuration"
        if path.name in _MODEL_FILES and path.with_name("model.json").exists():
            return "part of a model"
    data = file.read_bytes()
    if data.removeprefix(b"\xef\xbb\xbf").startswith(b"#!"):
        return "source code"
    return "a baseline" if is_baseline(data) else ""
