"""Reading a model folder. Importing this costs nothing, so a cached scan stays quick."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from zlib import crc32

from varmisuse.errors import VarmisuseError
from varmisuse.runtime.levels import LEVELS as LEVELS

if TYPE_CHECKING:
    from varmisuse.runtime.kinds.common import Description
    from varmisuse.runtime.kinds.completion import CompletionDescription
    from varmisuse.runtime.kinds.detector import DetectorDescription

D = TypeVar("D", bound="Description")

MODEL_VERSION = 3

DETECTOR, COMPLETION, REVIEWER = "detector", "completion", "reviewer"
_KIND_IN_WORDS = {DETECTOR: "a detector", COMPLETION: "a completion model", REVIEWER: "a reviewer"}

DESCRIPTION = "model.json"
CARD = "README.md"
GRAPH = "graph.onnx"
WEIGHTS = "weights.npz"
VOCABULARY = "vocabulary.json"
RANKER = "ranker.npz"


class ModelError(VarmisuseError):
    """A model folder cannot be used."""

    def __init__(self, folder: Path, reason: object) -> None:
        one_line = " ".join(str(reason).split())
        super().__init__(folder, one_line[:300])

    def __str__(self) -> str:
        return "cannot use the model in {}: {}".format(*self.args)


def bundled(family: str, *, completes: bool = False) -> Path:
    """Return the folder of a bundled model: inside the package once installed, beside it in a checkout."""
    package = Path(__file__).resolve().parents[1]
    home = package if (package / "models").is_dir() else package.parent
    return home / "models" / (f"{family}-completion" if completes else family)


def read_file(folder: Path, name: str) -> bytes:
    """Read one file of a model. `DESCRIPTION` has the others' checksums, so its bytes identify the whole model."""
    try:
        return (folder / name).read_bytes()
    except OSError as error:
        raise ModelError(folder, f"{name}: {error.strerror}") from error


def read_checked(folder: Path, name: str, checksums: Mapping[str, int]) -> bytes:
    """Read a file that the description vouches for."""
    data = read_file(folder, name)
    if crc32(data) != checksums.get(name):
        raise ModelError(folder, f"{name} is damaged")
    return data


def read_parts(folder: Path, description: Description) -> dict[str, bytes]:
    """Read all of a model's files, by name."""
    return {name: read_checked(folder, name, description.checksums) for name in description.files}


def kind_of(folder: Path) -> str:
    """Return DETECTOR, COMPLETION or REVIEWER."""
    return str(_current_values(folder)["kind"])


def require_kind(folder: Path, kind: str) -> None:
    """Refuse a model of another kind."""
    _check_kind(folder, kind_of(folder), kind)


def read_as(folder: Path, description_type: type[D]) -> D:
    """Read and check the `model.json` of a model that must be of one kind."""
    import msgspec

    values = _current_values(folder)
    _check_kind(folder, values.pop("kind"), description_type.kind)
    try:
        description = msgspec.convert(values, description_type)
        description.check()
    except (msgspec.ValidationError, ValueError) as error:
        raise _damaged(folder, error) from error
    return description


def read_description(folder: Path, *, completes: bool | None = None) -> DetectorDescription | CompletionDescription:
    """The same for a detector or a completion model: whichever it is, unless `completes` is given."""
    if completes is None:
        completes = kind_of(folder) == COMPLETION
    if completes:
        from varmisuse.runtime.kinds.completion import CompletionDescription

        return read_as(folder, CompletionDescription)
    from varmisuse.runtime.kinds.detector import DetectorDescription

    return read_as(folder, DetectorDescription)


def _current_values(folder: Path) -> dict[str, Any]:
    """Return what `model.json` holds besides its version, in today's format. Only the kind is checked."""
    data = read_file(folder, DESCRIPTION)
    try:
        values: dict[str, Any] = json.loads(data)
        version = values["version"]
        if version in (1, 2) and "kind" not in values:
            from varmisuse.runtime.migration import to_version_3

            values = to_version_3(values)
        elif version != MODEL_VERSION and values.get("kind") != REVIEWER:  # reviewers count their own versions
            advice = f"{MODEL_VERSION} is the latest known; upgrade varmisuse"
            raise ModelError(folder, f"its format is version {version}, and {advice}")
        if values["kind"] not in _KIND_IN_WORDS:
            raise ModelError(folder, f"its kind, {values['kind']!r}, is not known; upgrade varmisuse")
    except KeyError as error:
        raise _damaged(folder, f"{error} is missing") from error
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise _damaged(folder, error) from error
    del values["version"]
    return values


def _check_kind(folder: Path, actual: str, wanted: str) -> None:
    if actual != wanted:
        raise ModelError(folder, f"it is {_KIND_IN_WORDS[actual]}, not {_KIND_IN_WORDS[wanted]}")


def _damaged(folder: Path, reason: object) -> ModelError:
    return ModelError(folder, f"{DESCRIPTION} is damaged: {reason}")
