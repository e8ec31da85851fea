import re

import numpy as np
import pytest
import torch
from helpers import JAVASCRIPT, PYTHON, STDLIB
from hypothesis import given, settings
from hypothesis import strategies as st

from varmisuse.detect.network.batch import Batch, Purpose
from varmisuse.detect.network.inputs import network_inputs
from varmisuse.detect.network.model import Model
from varmisuse.findings.edits import Replacement, apply_replacements, new_text
from varmisuse.runtime.folder import bundled
from varmisuse.runtime.kinds.detector import DetectorSettings
from varmisuse.runtime.lanes import pack
from varmisuse.runtime.vocabulary import Vocabulary, split_name
from varmisuse.syntax.languages import language_of
from varmisuse.syntax.parse import parse
from varmisuse.training.detector.job import load_detector, uncalibrated
from varmisuse.training.detector.network import Detector
from varmisuse.training.export import network_parts, write_model
from varmisuse.training.networks.layers import LaneLSTM

SIZES = {"embedding": 8, "dynamic": 6, "main": 10, "query": 8, "match": 8, "hidden": 4}
PAPER = {"encoder": "paper", "objective": "pointer"}
SETTINGS = {
    "layered slots": {},
    "layered pointer": {"objective": "pointer"},
    "paper slots": {"encoder": "paper"},
    "dynamic": PAPER,
    "static": PAPER | {"static": True},
    "anonymized dynamic": PAPER | {"anonymized": True},
    "anonymized static": PAPER | {"anonymized": True, "static": True},
}


def parsed_python(text):
    return parse(text, language_of("a.py"))


def tiny(**options):
    torch.manual_seed(0)
    vocabulary = Vocabulary(parsed_python(PYTHON).strings[1:], ["first", "end"], ["first", "start", "min"])
    network = Detector(DetectorSettings(**SIZES, **options), vocabulary)
    for parameter in network.parameters():
        parameter.data = (parameter + 0.1 * torch.randn_like(parameter)).half().float()
    return network


def tensors(network, parsed):
    batch = Batch(parsed.units, network.vocabulary.lookup(parsed.strings))
    return {name: torch.tensor(array) for name, array in network_inputs(batch, network.settings).items()}


def test_name_pieces():
    assert split_name("maxRetryCount") == ["max", "retry", "count"]
    assert split_name("_HTTPServer_v2") == ["http", "server", "v", "2"]


@given(st.lists(st.integers(1, 12), min_size=1, max_size=90), st.booleans())
def test_packed_sequences_read_as_if_alone(lengths, backward):
    torch.manual_seed(0)
    layer, plain = LaneLSTM(3, 4), torch.nn.LSTM(3, 4)
    plain.weight_ih_l0, plain.weight_hh_l0, plain.bias_ih_l0 = layer.all()
    plain.bias_hh_l0.data.zero_()
    items, lanes = torch.randn(sum(lengths), 3), pack(np.array(lengths))
    packed = layer(items, *map(torch.tensor, lanes[backward::2]))
    order = [0] if backward else []
    alone = [plain(part.flip(order))[0].flip(order) for part in items.split(lengths)]
    torch.testing.assert_close(packed, torch.cat(alone))


@pytest.mark.parametrize("options", SETTINGS.values(), ids=SETTINGS)
def test_onnxruntime_gives_torchs_scores_on_shapes_it_was_not_traced_with(options, project):
    network = tiny(**options)
    write_model(project, uncalibrated("python", network.settings), network_parts(network))
    model, reloaded = Model(project), load_detector(project)
    for text in ("def f(a, b): return a", (STDLIB / "fnmatch.py").read_text()):
        parsed = parsed_python(text)
        expected = reloaded(tensors(network, parsed))[0].detach().numpy()
        scores = model.score(Batch(parsed.units, model.vocabulary.lookup(parsed.strings)))
        actual = scores.logits if network.settings.objective == "slots" else scores.bug_logits
        np.testing.assert_allclose(actual, expected, atol=1e-4)
        np.testing.assert_allclose(network(tensors(network, parsed))[0].detach().numpy(), expected, atol=1e-6)


@pytest.mark.parametrize("family", ["python", "javascript"])
def test_the_bundled_graphs_match_the_modules(family):
    model, network = Model(bundled(family)), load_detector(bundled(family))
    parsed = parsed_python((STDLIB / "fnmatch.py").read_text())
    logits = model.score(Batch(parsed.units, model.vocabulary.lookup(parsed.strings))).logits
    np.testing.assert_allclose(logits, network(tensors(network, parsed))[0].detach().numpy(), atol=0.4)  # eight bits


def test_a_units_scores_do_not_depend_on_its_batch():
    model, parsed = Model(bundled("python")), parsed_python((STDLIB / "ftplib.py").read_text())
    words = model.vocabulary.lookup(parsed.strings)
    alone = [model.score(batch).logits for unit in parsed.units if len((batch := Batch([unit], words)).slots)]
    np.testing.assert_allclose(model.score(Batch(parsed.units, words)).logits, np.concatenate(alone), atol=1e-4)


def scores_by_slot(model, parsed):
    """Map each slot, by its order in the file, to its offset, its variable and its candidates' logits."""
    result = {}
    for members, scores in model.score_units(parsed.units, parsed.strings, Purpose.TRAINING):
        batch = scores.batch
        names = [parsed.strings[name] for name in batch.variable_name[batch.candidate]]
        for slot, node in enumerate(batch.slots):
            pairs = np.flatnonzero(batch.slot == slot)
            offset = int(parsed.units[members[batch.unit[node]]].offsets[node - batch.root[node]])
            result[offset] = parsed.strings[batch.name[node]], {names[p]: scores.logits[p] for p in pairs}
    return result


WRAPPED = (
    "(function (far, farther) {\n"
    + "".join(f"var v{i} = [{'1, ' * 30}];\n" for i in range(40))
    + "function g(a, b) { return {a, far, c: g(b, v39), d: [v1, v1, a.b, b + b, v38]}; }\n".replace(
        "{ r", "{ h(" + "0, " * 40 + "); r"
    )
    + JAVASCRIPT
    + "})();"
)
CROWDED = "def f(p):\n" + "".join(f"    v{i} = g(p, v{max(0, i - 2)}, key=[p for v1 in v0])\n" for i in range(40))


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.py", (STDLIB / "fnmatch.py").read_text()), ("a.py", CROWDED), ("a.js", WRAPPED)],
    ids=["real", "crowded", "captured"],
)
def test_scores_at_a_read_do_not_see_its_variable(name, text):
    language = language_of(name)
    model, parsed, random = Model(bundled(language.family)), parse(text, language), np.random.default_rng(0)
    slots = scores_by_slot(model, parsed)
    assert len(slots) > 10
    for offset in random.permutation(list(slots))[:40].tolist():
        written, logits = slots[offset]
        other = str(random.choice([name for name in logits if name != written]))
        is_shorthand = offset in parsed.shorthands
        change = Replacement(*parsed.position(offset), written, new_text(written, other, is_shorthand=is_shorthand))
        edited = apply_replacements(parsed.source, "utf-8", [change])
        after = scores_by_slot(model, parse(edited.decode(), language))[offset + is_shorthand * (len(written) + 2)]
        assert after == (other, pytest.approx(logits, abs=1e-3))


@pytest.mark.parametrize("static", [False, True], ids=["dynamic", "static"])
def test_the_paper_encoder_follows_equations_1_to_3(static):
    network, parsed = tiny(**PAPER, static=static), parsed_python(PYTHON + "def g(first, b): return b(first, first)\n")
    encoder, words = network.encoder, network.vocabulary.lookup(parsed.strings)

    def lstm(weights, inputs, state):
        return torch.lstm_cell(
            torch.cat(inputs)[None], [part[None] for part in state], *weights.all(), weights.bias * 0
        )

    def read(direction, nodes):
        h, embeddings = direction.start[0].chunk(2), {}
        for node in nodes:
            value = int(words["value"][node["name"]])
            e_type = encoder.type_table[int(words["symbol"][node["type"]])] + encoder.use_table[int(node["use"]) % 3]
            e_value = embeddings.get(value, (encoder.value_table[value], torch.zeros(SIZES["dynamic"])))
            if not static and value > 1:
                embeddings[value] = [part[0] for part in lstm(direction.dynamic, [h[0], e_type], e_value)]  # 1 and 2
            h = [part[0] for part in lstm(direction.main, [e_value[0], e_type], h)]  # 3
            yield h[0]

    encoding = encoder(tensors(network, parsed))
    forward = [h for unit in parsed.units for h in read(encoder.left_to_right, unit.nodes)]
    backward = [h for unit in parsed.units for h in list(read(encoder.right_to_left, unit.nodes[::-1]))[::-1]]
    torch.testing.assert_close(encoding.forward.states, torch.stack(forward))
    torch.testing.assert_close(encoding.backward.states, torch.stack(backward))


NAMES = sorted(set(re.findall(r"\w+", PYTHON)) - {"def", "return"})


@settings(max_examples=15)
@given(st.permutations([*NAMES, "x", "y1", "_", "Größe", "self"]))
def test_the_anonymized_dynamic_model_ignores_any_consistent_renaming(new_names):
    renaming = dict(zip(NAMES, new_names, strict=False))
    renamed = re.sub(r"\w+", lambda word: renaming.get(word[0], word[0]), PYTHON)
    network = tiny(**PAPER, anonymized=True)
    outputs = [network(tensors(network, parsed_python(text))) for text in (PYTHON, renamed)]
    torch.testing.assert_close(*outputs, rtol=0, atol=0)
