"""The pretrained model that a reviewer is an update to."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import msgspec
import torch
from msgspec.structs import replace
from safetensors import SafetensorError
from safetensors.torch import load_file

from varmisuse.detect.reviewer import folder as layout
from varmisuse.detect.reviewer.base import locate_base
from varmisuse.detect.reviewer.folder import Base, Count, Sizes
from varmisuse.detect.reviewer.tokens import Lexer
from varmisuse.errors import VarmisuseError
from varmisuse.training.reviewer.export import describe_base
from varmisuse.training.reviewer.settings import ReviewerSettings

# No repository on the hub can have this name, so a scan that lacks the folder asks for it and downloads nothing.
LOCAL_BASE = "a local base"
_CONFIG = "config.json"


class _Config(msgspec.Struct):
    """The part of a ModernBERT's `config.json` that fixes its shape."""

    num_hidden_layers: Count
    hidden_size: Count
    num_attention_heads: Count
    intermediate_size: Count
    global_attn_every_n_layers: Count
    local_attention: Count  # tokens, on both sides together
    global_rope_theta: float
    local_rope_theta: float


class Pretrained(NamedTuple):
    """A base, loaded."""

    weights: dict[str, torch.Tensor]
    lexer: Lexer


def choose_base(folder: Path | None, settings: ReviewerSettings) -> tuple[Base, Sizes]:
    """Describe the base in a folder, or else the bundled reviewer's, and a new reviewer over it."""
    bundled = layout.read_description(layout.bundled_folder())
    base, sizes = bundled.base, bundled.sizes
    if folder is not None:
        try:
            own = describe_base(LOCAL_BASE, "none", folder)
            if own.files != base.files:
                base, sizes = own, _sizes_in((folder / _CONFIG).read_bytes())
        except OSError as error:
            raise VarmisuseError(f"cannot read the reviewer's base, {error.filename}: {error.strerror}") from error
        except msgspec.MsgspecError as error:
            raise VarmisuseError(f"{folder / _CONFIG} does not describe a ModernBERT: {error}") from error
    if settings.layers > sizes.layers:
        raise VarmisuseError(f"network.layers is {settings.layers}, and the base has only {sizes.layers}")
    layers = settings.layers or sizes.layers
    return base, replace(sizes, layers=layers, rank=settings.rank, head=settings.head, window=settings.window)


def load_base(base: Base, folder: Path | None, on_note: Callable[[str], None]) -> Pretrained:
    """Read a base from a folder, or else from the hub, as a scan does."""
    files = locate_base(base, folder, on_note)
    weights_file, tokenizer_file = files[layout.BASE_WEIGHTS], files[layout.BASE_TOKENIZER]
    try:
        weights = load_file(weights_file)
    except SafetensorError as error:
        raise VarmisuseError(f"cannot read the reviewer's base, {weights_file}: {error}") from error
    try:
        lexer = Lexer(tokenizer_file.read_text("utf-8"))
    except Exception as error:  # the tokenizers library raises no narrower class
        raise VarmisuseError(f"{tokenizer_file} is not a ModernBERT's tokenizer: {error}") from error
    return Pretrained(weights, lexer)


def _sizes_in(config_json: bytes) -> Sizes:
    config = msgspec.json.decode(config_json, type=_Config)
    if config.hidden_size % (2 * config.num_attention_heads):
        raise msgspec.ValidationError("each attention head must have an even share of hidden_size")
    return Sizes(
        layers=config.num_hidden_layers,
        width=config.hidden_size,
        attention_heads=config.num_attention_heads,
        inner=config.intermediate_size,
        global_every=config.global_attn_every_n_layers,
        radius=config.local_attention // 2,
        global_theta=config.global_rope_theta,
        local_theta=config.local_rope_theta,
    )
