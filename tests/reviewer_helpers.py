"""A tiny reviewer over a random base, and one whose opinions are scripted."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import save_file

from varmisuse.detect.reviewer.folder import Calibration, Formula, Sizes, Starts
from varmisuse.detect.reviewer.network import Network
from varmisuse.detect.reviewer.sites import Sites
from varmisuse.syntax.languages import language_of
from varmisuse.syntax.parse import parse
from varmisuse.training.reviewer.export import describe_base, write_reviewer

TINY = Sizes(layers=4, width=64, attention_heads=2, inner=96, radius=8, rank=4, head=16, window=200)
COMMIT = "0123456789abcdef0123456789abcdef01234567"
_STARTS = Starts(high=2, medium=0, low=-2)
CALIBRATION = Calibration(
    reread=Formula(_STARTS, suspect=0.5, masked=0.5),
    local=Formula(_STARTS, masked=0.25, shown=0.5),
    other=Formula(_STARTS, masked=0.25, shown=0.5),
    swap=Formula(_STARTS, masked=0.25, shown=0.5),
    least_shown=-3,
)


class Tiny(NamedTuple):
    folder: Path
    base: Path


class Store(dict):
    """A `WindowStore` in memory."""

    put = dict.__setitem__


def byte_tokenizer():
    """Return a `tokenizer.json` with a token for each byte."""
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    letters = [chr(code) for code in printable] + [chr(256 + number) for number in range(256 - len(printable))]
    flags = {"single_word": False, "lstrip": False, "rstrip": False, "normalized": False, "special": True}
    special = enumerate(["[CLS]", "[SEP]", "[MASK]", "[PAD]"], 256)
    return json.dumps(
        {
            "version": "1.0",
            "added_tokens": [{"id": number, "content": token, **flags} for number, token in special],
            "pre_tokenizer": {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, "use_regex": True},
            "model": {"type": "BPE", "vocab": {letter: number for number, letter in enumerate(letters)}, "merges": []},
        }
    )


def random_weights(sizes=TINY, seed=0):
    """Return the arrays of a base and of an update."""
    chance = np.random.default_rng(seed)

    def matrix(rows, columns):
        return chance.normal(0, columns**-0.5, (rows, columns)).astype(np.float32)

    def gain():
        return chance.uniform(0.5, 1.5, sizes.width).astype(np.float32)

    width, inner = sizes.width, sizes.inner
    shapes = {"attn.Wqkv": (3 * width, width), "attn.Wo": (width, width), "mlp.Wi": (2 * inner, width)}
    shapes["mlp.Wo"] = (width, inner)
    base = {"model.embeddings.tok_embeddings.weight": matrix(260, width), "model.embeddings.norm.weight": gain()}
    update = {"head.norm.weight": gain(), "head.norm.bias": matrix(1, width)[0]}
    for layer in range(sizes.layers):
        for name in ("attn_norm", "mlp_norm") if layer else ("mlp_norm",):
            base[f"model.layers.{layer}.{name}.weight"] = gain()
            update[f"norm.{layer}_{name}"] = gain()
        for name, (rows, columns) in shapes.items():
            key = f"{layer}_{name.replace('.', '_')}"
            base[f"model.layers.{layer}.{name}.weight"] = matrix(rows, columns)
            update[f"up.{key}"], update[f"down.{key}"] = matrix(rows, sizes.rank), matrix(sizes.rank, columns)
    for name in ("query", "key", "hidden", "wrong"):
        rows, columns = (2, sizes.head) if name == "wrong" else (sizes.head, width)
        update[f"head.{name}.weight"], update[f"head.{name}.bias"] = matrix(rows, columns), matrix(1, rows)[0]
    return base, update


def tiny_reviewer(root, sizes=TINY, seed=0):
    """Write a random base and a reviewer for it under a folder."""
    tiny = Tiny(root / "reviewer", root / "base")
    base, update = random_weights(sizes, seed)
    tiny.base.mkdir(parents=True)
    save_file(base, tiny.base / "model.safetensors")
    (tiny.base / "tokenizer.json").write_text(byte_tokenizer())
    calibration = dict.fromkeys(["python", "javascript"], CALIBRATION)
    write_reviewer(tiny.folder, describe_base("example/tiny", COMMIT, tiny.base), sizes, update, calibration)
    return tiny


def trust(monkeypatch, right_text, name="a.py"):
    """Make every reviewer sure of the name that a text has at each site, and doubt any other."""
    parsed = parse(right_text, language_of(name))
    right_names = Sites(parsed.source, parsed.reading.tree).names

    def outputs(network, window, options=None):
        meant = ["", *(right_names[site] for site in window.sites)]
        pointer = np.array([[10.0 * (shown == right) for shown in window.names] for right in meant], np.float32)
        pointer[:, 0] = [10.0 * (right not in window.names) for right in meant]
        doubts = [4.0 if shown != right else -10.0 for shown, right in zip(window.names, meant, strict=True)]
        return pointer, np.array([doubts, doubts], np.float32).T

    monkeypatch.setattr(Network, "outputs", outputs)
