"""A reviewer's folder: our update to a base model, its graphs, and a description of both. Nothing heavy is imported."""

import hashlib
import math
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from varmisuse.runtime.folder import DESCRIPTION, REVIEWER, ModelError, bundled, read_checked, read_file, require_kind
from varmisuse.runtime.levels import LEVELS

VERSION = 1  # of a reviewer's folder; the other kinds count their own

UPDATE = "update.npz"
GRAPH = "graph.onnx"  # multiplies in eight bits
FLOAT_GRAPH = "graph-float.onnx"  # the same network in full precision, for CUDA

BASE_WEIGHTS = "model.safetensors"
BASE_TOKENIZER = "tokenizer.json"

Count = Annotated[int, msgspec.Meta(gt=0)]


class Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A part of `model.json`."""


class BaseFile(Record, frozen=True):
    """What a file of the base must be."""

    sha256: str
    size: Count  # bytes


class Base(Record, frozen=True):
    """The pretrained ModernBERT that the update applies to."""

    name: str  # on the Hugging Face Hub
    commit: str
    weights: BaseFile
    tokenizer: BaseFile

    @property
    def files(self) -> dict[str, BaseFile]:
        """Return both files by name, the small one first."""
        return {BASE_TOKENIZER: self.tokenizer, BASE_WEIGHTS: self.weights}


class Sizes(Record, frozen=True):
    """The network's dimensions. The defaults are ModernBERT-base's."""

    layers: Count = 22  # that are read; the head sits on the last
    width: Count = 768
    attention_heads: Count = 12
    inner: Count = 1152  # of a layer's gated feed-forward part
    global_every: Count = 3  # the other layers see only `radius` tokens each way
    radius: Count = 64
    global_theta: float = 160_000.0  # of the rotary positions
    local_theta: float = 10_000.0
    rank: Count = 32  # of the update
    head: Count = 256  # of the head's query, key and hidden layer
    window: Annotated[int, msgspec.Meta(ge=32, le=8190)] = 750  # tokens, without the two that enclose them


class Starts(Record, frozen=True):
    """The value at which each level starts."""

    high: float
    medium: float
    low: float

    def __post_init__(self) -> None:
        if not math.inf > self.high > self.medium > self.low > -math.inf:
            raise ValueError("the levels are out of order")

    def by_level(self) -> dict[str, float]:
        """Return them as `level_of` takes them."""
        return {level: getattr(self, level) for level in LEVELS}


class Formula(Record, frozen=True):
    """A score, as a weighted sum of what is known about a name, and the scores at which the levels start."""

    starts: Starts
    suspect: float = 0.0  # weighs the logit of the first model's confidence
    masked: float = 0.0  # the reviewer's log-odds for the repair, with the name masked
    shown: float = 0.0  # its score for the name as it stands


class Calibration(Record, frozen=True):
    """How the reviewer's outputs become levels, for one family of languages."""

    reread: Formula  # at `review`: a suspect of the first model
    local: Formula  # at `full`, as are the rest: the read of a local, whichever model doubts it
    other: Formula  # an attribute, an outer variable or a target
    swap: Formula  # two names in each other's places
    least_shown: float  # a name that scores less as it stands is not worth a window of its own


class Description(Record, frozen=True, kw_only=True):
    """What `model.json` holds."""

    kind: Literal["reviewer"]
    version: int
    base: Base
    sizes: Sizes
    calibration: dict[str, Calibration]  # by family
    checksums: dict[str, int]  # CRC-32 of the update and the graphs

    def to_json(self) -> bytes:
        """Return the file's content."""
        return msgspec.json.format(msgspec.json.encode(self), indent=2) + b"\n"


class _Header(msgspec.Struct):
    """What every version of `model.json` has."""

    version: int


def bundled_folder() -> Path:
    """Return the folder of the reviewer that ships with varmisuse."""
    return bundled(REVIEWER)


def read_description(folder: Path) -> Description:
    """Read and check `model.json`."""
    require_kind(folder, REVIEWER)
    data = read_file(folder, DESCRIPTION)
    try:
        header = msgspec.json.decode(data, type=_Header)
        if header.version > VERSION:
            reason = f"its format is version {header.version}, and {VERSION} is the latest known; upgrade varmisuse"
            raise ModelError(folder, reason)
        return msgspec.json.decode(data, type=Description)
    except (msgspec.MsgspecError, UnicodeError, RecursionError) as error:
        raise ModelError(folder, f"{DESCRIPTION} is damaged ({error})") from error


def read_part(folder: Path, description: Description, name: str) -> bytes:
    """Read one of the files that the description vouches for."""
    return read_checked(folder, name, description.checksums)


def network_digest(description: Description) -> str:
    """Return a digest of all in the folder that decides the network's outputs. The calibration is not part of it."""
    deciding = [description.base.files, description.sizes, description.checksums]
    return hashlib.sha256(msgspec.json.encode(deciding, order="sorted")).hexdigest()
