"""The reviewer's graphs, against a plain definition of the network and against the reference outputs."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace
from reviewer_helpers import TINY, random_weights, tiny_reviewer

from varmisuse.detect.reviewer import network as networks
from varmisuse.detect.reviewer.answers import log_odds
from varmisuse.detect.reviewer.api import load_reviewer
from varmisuse.detect.reviewer.base import locate_base
from varmisuse.detect.reviewer.folder import bundled_folder, read_description
from varmisuse.detect.reviewer.sites import Sites
from varmisuse.detect.reviewer.weights import merged, read_update
from varmisuse.detect.reviewer.windows import MASK, Text, Window
from varmisuse.errors import VarmisuseError
from varmisuse.syntax.languages import language_of
from varmisuse.syntax.parse import parse

DATA = Path(__file__).parent / "data" / "reviewer"


def normed(states, gain):
    centred = states - states.mean(-1, keepdims=True)
    return centred / np.sqrt(centred.var(-1, keepdims=True) + 1e-5) * gain


def gelu(values):
    return values * (1 + np.vectorize(math.erf)(values / math.sqrt(2))) / 2


def plain_attention(projected, is_local, sizes):
    length = len(projected)
    query, key, value = projected.reshape(length, 3, sizes.attention_heads, -1).transpose(1, 2, 0, 3)
    half = query.shape[-1] // 2
    steps = np.arange(length)
    angles = steps[:, None] * (sizes.local_theta if is_local else sizes.global_theta) ** -(np.arange(half) / half)

    def turned(vectors):
        pairs = (vectors[..., :half] + 1j * vectors[..., half:]) * np.exp(1j * angles)
        return np.concatenate([pairs.real, pairs.imag], -1)

    shares = np.exp(turned(query) @ turned(key).transpose(0, 2, 1) / math.sqrt(2 * half))
    if is_local:
        shares *= np.abs(steps[:, None] - steps) <= sizes.radius
    attended = shares / shares.sum(-1, keepdims=True) @ value
    return attended.transpose(1, 0, 2).reshape(length, -1)


def plain_outputs(base, update, window, sizes):
    def linear(values, layer, name):
        key = f"{layer}_{name.replace('.', '_')}"
        return values @ (base[f"model.layers.{layer}.{name}.weight"] + update[f"up.{key}"] @ update[f"down.{key}"]).T

    def head(values, name):
        return values @ update[f"head.{name}.weight"].T + update[f"head.{name}.bias"]

    states = normed(base["model.embeddings.tok_embeddings.weight"][window.ids], base["model.embeddings.norm.weight"])
    for layer in range(sizes.layers):
        inputs = normed(states, update[f"norm.{layer}_attn_norm"]) if layer else states
        attended = plain_attention(linear(inputs, layer, "attn.Wqkv"), layer % sizes.global_every, sizes)
        states = states + linear(attended, layer, "attn.Wo")
        signal, gate = np.split(linear(normed(states, update[f"norm.{layer}_mlp_norm"]), layer, "mlp.Wi"), 2, -1)
        states = states + linear(gelu(signal) * gate, layer, "mlp.Wo")
    states = normed(states, update["head.norm.weight"]) + update["head.norm.bias"]
    sites = (states[window.first] + states[window.last]) / 2
    return head(sites, "query") @ head(sites, "key").T / sizes.head**0.5, head(gelu(head(sites, "hidden")), "wrong")


@pytest.mark.parametrize("layers", [pytest.param(4, id="ends global"), pytest.param(3, id="ends local")])
@pytest.mark.parametrize(("provider", "tolerance"), [(networks.CPU, 0.1), (networks.CUDA, 0.003)])
def test_both_graphs_compute_the_network(tmp_path, monkeypatch, layers, provider, tolerance):
    on_processor = networks.open_session
    monkeypatch.setattr(networks, "open_session", lambda graph, weights, _: on_processor(graph, weights, networks.CPU))
    sizes = replace(TINY, layers=layers)
    tiny = tiny_reviewer(tmp_path, sizes)
    network = networks.Network(tiny.folder, tiny.base, print, provider=provider)
    base, update = random_weights(sizes)[0], read_update((tiny.folder / "update.npz").read_bytes())
    for length in (3, 32, 33, 101):
        first = np.arange(0, length - 1, 3)
        ids = np.random.default_rng(length).integers(0, 256, length)
        window = Window(ids, first, first + first % 2, [], range(0))
        for found, expected in zip(network.outputs(window), plain_outputs(base, update, window, sizes), strict=True):
            assert np.abs(found - expected).mean() < tolerance


def test_no_pair_of_weights_can_overflow_sixteen_bits():
    base, update = random_weights()
    arrays = merged(base.__getitem__, update, TINY, eight_bit=True)
    matrices = [array.astype(int) for array in arrays.values() if array.dtype == np.int8]
    assert len(matrices) == 7 * TINY.layers
    for matrix in matrices:
        for same_sign in (matrix.clip(min=0), -matrix.clip(max=0)):
            assert 255 * (same_sign[0::2] + same_sign[1::2]).max() < 2**15


def test_the_processor_takes_over_where_cuda_does_not_start(tmp_path, monkeypatch):
    on_processor = networks.open_session
    monkeypatch.setattr(networks, "open_session", lambda graph, weights, _: on_processor(graph, weights, networks.CPU))
    monkeypatch.setattr(networks.onnxruntime, "get_available_providers", lambda: [networks.CUDA, networks.CPU])
    notes = []
    network = networks.load_network(*tiny_reviewer(tmp_path), notes.append)
    assert network.digest.endswith(networks.CPU)
    assert notes == ["onnxruntime cannot use CUDA here, so the reviewer runs on the processor"]


def test_the_bundled_reviewer_gives_the_reference_outputs():
    try:
        locate_base(read_description(bundled_folder()).base, None, print)
    except VarmisuseError as error:
        pytest.skip(str(error))
    network = load_reviewer(None, None, 1, print).network
    errors = []
    for row in map(json.loads, (DATA / "reference.jsonl").read_text().splitlines()):
        name = Path(row["file"]).name
        parsed = parse((DATA / f"{name}.txt").read_text(), language_of(name))
        sites = Sites(parsed.source, parsed.reading.tree)
        text = Text(parsed.source, sites, network.lexer, network.description.sizes.window)
        site = sites.names.index(row["written"], sites.first_from(parsed.line_start(row["line"])))
        (passage,) = text.passages()
        shown, masked = text.window(passage, {}), text.window(text.around_site(site), {site: MASK})
        assert len(sites.names) == row["names"]
        assert shown.ids.tolist() == row["shown"]["ids"]
        assert masked.ids.tolist() == row["masked"]["ids"]

        as_shown = network.answer(shown, None)[site + 1]
        as_masked = network.answer(masked, None)[site + 1]
        errors += [
            as_shown.any_bug - row["shown"]["any_bug"],
            as_shown.real_bug - row["shown"]["real_bug"],
            log_odds(masked, as_masked, row["repair"], row["written"]) - row["masked"]["log_odds"],
        ]
        log_p_repair = as_shown.log_probabilities[shown.names.index(row["repair"])]
        assert log_p_repair == pytest.approx(row["shown"]["log_p_repair"], abs=0.01)
    assert np.abs(errors).mean() < 0.2
    assert np.abs(errors).max() < 0.6
