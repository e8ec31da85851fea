"""A completion model's settings and description."""

from typing import ClassVar, Literal

from varmisuse.runtime.folder import COMPLETION
from varmisuse.runtime.kinds.common import Description, EncoderSettings, Size


class CompletionSettings(EncoderSettings, frozen=True):
    """The `[network]` table of a completion model's recipe."""

    objective: Literal["copy", "next-value"] = "copy"
    # The sizes of the copy objective's layers. For next-value, `hidden` is the attention's.
    query: Size = 384
    match: Size = 128
    hidden: Size = 64
    # The next-value objective's
    input: Literal["prefix", "tree"] = "prefix"  # which of `syntax.views` the network reads
    memory: Literal["none", "attention", "pointer"] = "pointer"
    pointer_loss: Literal["vocabulary", "pointer", "minimum", "random"] = "vocabulary"

    def __post_init__(self) -> None:
        super().__post_init__()
        needed_encoder = "layered" if self.objective == "copy" else "paper"
        if self.encoder != needed_encoder:
            raise ValueError(f"objective {self.objective} needs encoder {needed_encoder}")
        if self.input == "tree" and self.objective != "next-value":
            raise ValueError("input tree needs objective next-value")


class CompletionDescription(Description, frozen=True, kw_only=True):
    """What a completion model's `model.json` holds."""

    kind: ClassVar[str] = COMPLETION

    settings: CompletionSettings
