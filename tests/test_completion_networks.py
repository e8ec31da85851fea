import json
from pathlib import Path

import numpy as np
import pytest
import torch
from helpers import PYTHON, STDLIB, write

from varmisuse.complete.network.inputs import SPAN, completion_inputs
from varmisuse.complete.network.model import Completer
from varmisuse.complete.network.sequences import Sequences
from varmisuse.runtime.kinds.completion import CompletionDescription, CompletionSettings
from varmisuse.runtime.vocabulary import UNKNOWN_VALUE, Vocabulary
from varmisuse.syntax.python import table as python
from varmisuse.syntax.tree.units import ENCODING_VERSION, without_variables
from varmisuse.syntax.views import encode
from varmisuse.training.completion.job import new_completion_network
from varmisuse.training.export import network_parts, write_model

SIZES = {"embedding": 8, "dynamic": 6, "main": 10, "query": 8, "match": 8, "hidden": 4}
PAPER = {"encoder": "paper", "objective": "next-value", "input": "tree"}
SETTINGS = {
    "copy": {"objective": "copy"},
    "dynamic pointer": PAPER,
    "dynamic on tokens": PAPER | {"input": "prefix"},
    "anonymized dynamic attention": PAPER | {"anonymized": True, "memory": "attention"},
    "anonymized static": PAPER | {"anonymized": True, "static": True, "memory": "none"},
    "standard": PAPER | {"static": True},
}
every_setting = pytest.mark.parametrize("options", SETTINGS.values(), ids=SETTINGS)
LONG = (STDLIB / "fnmatch.py").read_text()


def tiny(**options):
    torch.manual_seed(0)
    settings = CompletionSettings(**SIZES, **options)
    symbols = encode(PYTHON, python.PYTHON, settings.input)[1][1:]
    network = new_completion_network(settings, Vocabulary(symbols, ["first", "end"], ["first", "start", "min", "pat"]))
    for parameter in network.parameters():
        parameter.data = (parameter + 0.1 * torch.randn_like(parameter)).half().float()
    return network


def inputs_of(network, units, strings, slots="names"):
    batch = Sequences(units, network.vocabulary.lookup(strings), None, slots)
    return completion_inputs(batch, network.settings, network.vocabulary)


def outputs(network, *arguments):
    arrays = inputs_of(network, *arguments)
    return [part.detach().numpy() for part in network({name: torch.tensor(array) for name, array in arrays.items()})]


def encoded(network, text):
    return encode(text, python.PYTHON, network.settings.input)


@every_setting
def test_onnxruntime_gives_torchs_probabilities_on_shapes_it_was_not_traced_with(options, project):
    network = tiny(**options)
    description = CompletionDescription(language="python", encoding=ENCODING_VERSION, settings=network.settings)
    write_model(project, description, network_parts(network))
    model = Completer(project)
    for text, slots in (("a", "last"), (LONG, "names"), (LONG, "last")):
        arguments = (*encoded(network, text), slots)
        known, copied = model.run(inputs_of(network, *arguments))
        for actual, expected in zip((known, copied), outputs(network, *arguments), strict=True):
            np.testing.assert_allclose(actual, expected, atol=1e-5)
        np.testing.assert_allclose(known.sum(1) + copied.sum(1), 1, atol=1e-4)


@every_setting
def test_a_prediction_sees_neither_its_own_name_nor_what_follows(options):
    network = tiny(**options)
    (unit,), strings = encoded(network, LONG)
    known, copied = outputs(network, [unit], strings)
    slots = np.flatnonzero(unit.nodes["name"][1:]) + 1
    for number in range(0, len(slots), 23):
        nodes = unit.nodes[: slots[number] + 1].copy()
        nodes["name"][-1] = len(strings)
        cut_known, cut_copied = outputs(network, [without_variables(nodes)], [*strings, "something_else"], "last")
        np.testing.assert_allclose(cut_known[0], known[number], atol=1e-5)
        np.testing.assert_allclose(cut_copied.max(), copied[number].max(), atol=1e-5)
        np.testing.assert_allclose(cut_copied.sum(), copied[number].sum(), atol=1e-5)


@pytest.mark.parametrize("setting", ["copy", "dynamic pointer"])
def test_files_in_one_batch_do_not_see_each_other(setting):
    network = tiny(**SETTINGS[setting])
    (unit,), strings = encoded(network, LONG)
    short = without_variables(unit.nodes[:90])
    alone = np.vstack([outputs(network, [one], strings)[0] for one in (short, unit)])
    np.testing.assert_allclose(outputs(network, [short, unit], strings)[0], alone, atol=1e-5)


def test_anonymized_dynamic_embeddings_ignore_renaming():
    network = tiny(**PAPER, anonymized=True)
    renamed = outputs(network, *encoded(network, PYTHON.replace("first", "zzz").replace("max", "first")))
    np.testing.assert_allclose(renamed[1], outputs(network, *encoded(network, PYTHON))[1], atol=1e-6)


def test_states_carry_over_between_chunks_and_gradients_do_not():
    network = tiny(**PAPER, memory="none")
    inputs = {name: torch.tensor(array) for name, array in inputs_of(network, *encoded(network, LONG)).items()}
    types, table = network.embed(inputs)
    states = network.left_to_right(inputs, types, table).states
    (gradient,) = torch.autograd.grad(states[2 * SPAN - 1].sum(), types)
    assert gradient.any(1).nonzero().flatten().tolist() == list(range(SPAN, 2 * SPAN))
    with torch.no_grad():
        torch.testing.assert_close(network.left_to_right(inputs, types, table).states, states)


@pytest.mark.parametrize(
    ("choice", "expected"),
    [("vocabulary", [0.5, 0.1]), ("pointer", [0.2, 0.4]), ("minimum", [0.5, 0.4]), ("random", [0.2, 0.1])],
)
def test_the_pointer_losses(choice, expected):
    # Two known values in the pointer's reach, one out of it, and an unknown one in reach and out of it.
    known, copied = torch.zeros(5, 6), torch.zeros(5, 1 + SPAN)
    known[:, 2], known[:, UNKNOWN_VALUE] = torch.tensor([0.5, 0.1, 0.3, 0, 0]), 0.01
    copied[:, -1] = torch.tensor([0.2, 0.4, 0.05, 0.6, 0.05])
    is_copy = torch.zeros_like(copied, dtype=torch.bool)
    is_copy[[0, 1, 3], -1] = True
    target, coin = torch.tensor([2, 2, 2, UNKNOWN_VALUE, UNKNOWN_VALUE]), torch.tensor([True, False, True, False, True])
    loss = tiny(**PAPER, pointer_loss=choice).loss(
        {"target": target, "is_copy": is_copy, "coin": coin}, (known, copied)
    )
    assert loss.item() == pytest.approx(-np.log([*expected, 0.3, 0.6]).sum())


@pytest.fixture
def sources():
    for name in "bisect colorsys copy fnmatch genericpath glob keyword netrc sched shlex stat textwrap".split():
        write(f"src/{name}.py", (STDLIB / f"{name}.py").read_bytes())


def trained(cli, name, epochs, **options):
    network = "\n".join(f"{key.replace('_', '-')} = {json.dumps(value)}" for key, value in (SIZES | options).items())
    write("recipe.toml", f"[network]\n{network}\n[training]\nepochs = {epochs}\nbatch-nodes = 1000\n")
    result = cli("train", "src", "--recipe", "recipe.toml", "--output", name)
    assert result.code == 0
    return result


def figures(cli, *arguments):
    return json.loads(cli("evaluate", "completion", "src", "--output-format", "json", *arguments).out)


@pytest.mark.usefixtures("sources")
def test_from_a_recipe_to_a_suggestion(cli):
    assert "varmisuse complete --model mine" in trained(cli, "mine", 6, objective="copy").err
    write("a.py", "def f(zebra):\n    return z")
    assert cli("complete", "a.py:2:13", "--model", "mine").out.startswith("zebra\t")
    own = figures(cli, "--model", "mine", "--positions", 60)
    assert own["positions"] == 60
    assert 0.05 < own["top_1"] < own["top_5"] < own["top_5_with_a_letter"]
    assert "it is a completion model" in cli("scan", "a.py", "--model", "mine").err
    write("a.js", "z")
    assert "not JavaScript" in cli("complete", "a.js:1:1", "--model", "mine").err


@pytest.mark.usefixtures("sources")
def test_adapting_the_bundled_model(cli):
    assert cli("train", "src", "--from", "bundled-completion", "--minutes", 0.005, "--output", "adapted").code == 0
    assert "before" in Path("adapted/README.md").read_text()
    assert cli("complete", "src/glob.py:1:1", "--model", "adapted").out


@pytest.mark.usefixtures("sources")
def test_the_papers_models_and_their_ensemble(cli):
    trained(cli, "standard", 1, **PAPER, static=True, values=50)
    trained(cli, "dynamic", 1, **PAPER, anonymized=True)
    alone = [figures(cli, "--model", name) for name in ("standard", "dynamic")]
    both = figures(cli, "--model", "standard", "--model", "dynamic")
    assert both["nodes"] == alone[0]["nodes"] > 1000
    worse, better = sorted(figure["accuracy"] for figure in alone)
    assert worse > 0.025  # a guess among the standard model's 52 values gets under 0.02
    assert worse - 0.02 < both["accuracy"] < better + 0.05
    assert figures(cli, "--model", "dynamic", "--model", "dynamic") == alone[1]
    assert "full trees" in cli("complete", "src/glob.py:1:1", "--model", "dynamic").err
