"""What detectors and completion models have in common."""

from collections.abc import Mapping
from typing import Annotated, ClassVar, Literal

import msgspec

from varmisuse.runtime.folder import GRAPH, MODEL_VERSION, VOCABULARY, WEIGHTS
from varmisuse.syntax.languages import FAMILIES

Size = Annotated[int, msgspec.Meta(gt=0, description="a positive whole number")]
Count = Annotated[int, msgspec.Meta(ge=0, description="a whole number, 0 or more")]


class Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True, rename="kebab"):
    """A table that a recipe can hold, checked as it is read."""


class EncoderSettings(Table, frozen=True):
    """The shape of the LSTMs that read the code. docs/training.md explains each field."""

    encoder: Literal["layered", "paper"] = "layered"
    embedding: Size = 96
    dynamic: Size = 96
    main: Size = 128
    pieces: Size = 16_000
    values: Count = 50_000
    static: bool = False
    anonymized: bool = False

    def __post_init__(self) -> None:
        if (self.static or self.anonymized) and self.encoder != "paper":
            raise ValueError("static and anonymized need encoder paper")


class Description(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """The part of `model.json` that both kinds have."""

    kind: ClassVar[str]

    language: str
    encoding: int  # the version of the encoded form that the network was trained on
    checksums: Mapping[str, int] = {}  # CRC-32 of each of `files`

    @property
    def files(self) -> tuple[str, ...]:
        """Return the files that the model is made of, besides its description and its card."""
        return GRAPH, WEIGHTS, VOCABULARY

    @property
    def is_optimized(self) -> bool:
        """Return whether the graph was stored as it is to be run."""
        return False

    def check(self) -> None:
        """Raise ValueError unless the fields, which have the right types, describe a model that can work."""
        if self.language not in FAMILIES:
            raise ValueError(f"language must be {' or '.join(FAMILIES)}, not {self.language!r}")
        if self.checksums.keys() != set(self.files):
            raise ValueError(f"checksums must name {', '.join(self.files)}, and nothing else")

    def to_json(self) -> str:
        """Return the text of `model.json`."""
        values = {"version": MODEL_VERSION, "kind": self.kind, **msgspec.structs.asdict(self)}
        return msgspec.json.format(msgspec.json.encode(values)).decode() + "\n"
