"""The model folder's format. Reading its description imports nothing heavy, so a cached scan stays quick."""

import json
import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from zlib import crc32

from varmisuse.errors import VarmisuseError
from varmisuse.runtime.architecture import Architecture
from varmisuse.runtime.levels import LEVELS as LEVELS

MODEL_VERSION = 2  # version 1 has no completion models, and a ranker with fewer inputs
DESCRIPTION, GRAPH, WEIGHTS = "model.json", "graph.onnx", "weights.npz"
VOCABULARY, RANKER, CARD = "vocabulary.json", "ranker.npz", "README.md"


class ModelError(VarmisuseError):
    """A model folder cannot be used."""

    def __init__(self, folder: Path, reason: object) -> None:
        super().__init__(folder, " ".join(str(reason).split())[:300])

    def __str__(self) -> str:
        return "cannot use the model in {}: {}".format(*self.args)


@dataclass(frozen=True)
class Description:
    """What `model.json` holds."""

    language: str
    architecture: Architecture
    thresholds: Mapping[str, float]  # the confidence at which each level starts; empty for completion
    confidence_offset: float = 0.0  # subtracted from the ranker's logit
    no_bug_offset: float = 0.0  # added to the no-bug logit
    checksums: Mapping[str, int] = field(default_factory=dict)  # CRC-32 of the other files, except the card

    def to_json(self) -> str:
        """Return the file's text."""
        return json.dumps({"version": MODEL_VERSION, **asdict(self)}, indent=2) + "\n"


def bundled(family: str, *, completes: bool = False) -> Path:
    """Return the folder of a bundled model: inside the package once installed, beside it in a checkout."""
    package = Path(__file__).resolve().parents[1]
    return (
        (package if (package / "models").is_dir() else package.parent)
        / "models"
        / (f"{family}-completion" if completes else family)
    )


def read_description(folder: Path, *, completes: bool | None = None) -> Description:
    """Read `model.json`, and check what kind of model it is if `completes` is given."""
    try:
        values = json.loads((folder / DESCRIPTION).read_bytes())
        if (version := values.pop("version")) not in (1, MODEL_VERSION):
            raise ModelError(
                folder, f"its format is version {version}, and {MODEL_VERSION} is the latest known; upgrade varmisuse"
            )
        description = Description(**values | {"architecture": Architecture(**values["architecture"])})
        levels = [] if description.architecture.completes else [description.thresholds[level] for level in LEVELS]
        if not all(map(math.isfinite, [description.confidence_offset, description.no_bug_offset, *levels])):
            raise ValueError("a threshold is not a number")
        if not description.checksums.keys() >= {GRAPH, WEIGHTS, VOCABULARY}:
            raise ValueError("a checksum is missing")
    except OSError as error:
        raise ModelError(folder, f"{DESCRIPTION}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise ModelError(folder, f"{DESCRIPTION} is damaged ({error!r})") from error
    if completes not in (None, description.architecture.completes):
        raise ModelError(folder, "it finds bugs, and completes nothing" if completes else "it is a completion model")
    return description


def read_parts(folder: Path, description: Description) -> dict[str, bytes]:
    """Read the files that the description vouches for."""
    parts = {}
    for name in (GRAPH, WEIGHTS, VOCABULARY, RANKER):
        if name in description.checksums:
            try:
                parts[name] = (folder / name).read_bytes()
            except OSError as error:
                raise ModelError(folder, f"{name}: {error.strerror}") from error
            if crc32(parts[name]) != description.checksums[name]:
                raise ModelError(folder, f"{name} is damaged")
    return parts
