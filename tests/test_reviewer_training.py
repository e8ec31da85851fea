"""Training a reviewer, over a tiny random base."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from helpers import JAVASCRIPT, PYTHON, ROOT, STDLIB, commit, git, write
from reviewer_helpers import TINY, byte_tokenizer, random_weights, tiny_reviewer
from training_helpers import losses_in, torchrun

from varmisuse.detect.reviewer import network as networks
from varmisuse.detect.reviewer.folder import bundled_folder, read_description
from varmisuse.detect.reviewer.tokens import Lexer
from varmisuse.detect.reviewer.weights import read_update
from varmisuse.detect.reviewer.windows import MASK, Window
from varmisuse.training import rates
from varmisuse.training.corpus.fixes import Fix
from varmisuse.training.reviewer import job, levels
from varmisuse.training.reviewer import network as module
from varmisuse.training.reviewer.building import gather_texts
from varmisuse.training.reviewer.data import WindowData
from varmisuse.training.reviewer.examples import Example, Truth
from varmisuse.training.reviewer.network import Outputs, ReviewerNetwork
from varmisuse.training.reviewer.objective import joined, pointer_loss, real_bug_loss
from varmisuse.training.reviewer.slips import Slips
from varmisuse.training.reviewer.texts import Part

CONFIG = {
    "num_hidden_layers": TINY.layers,
    "hidden_size": TINY.width,
    "num_attention_heads": TINY.attention_heads,
    "intermediate_size": TINY.inner,
    "global_attn_every_n_layers": TINY.global_every,
    "local_attention": 2 * TINY.radius,
    "global_rope_theta": TINY.global_theta,
    "local_rope_theta": TINY.local_theta,
}
RECIPE = """\
reviewer-base = "base"
[network]
objective = "review"
layers = 2
rank = 4
head = 16
window = 200
[training]
nodes = 20_000
batch-nodes = 800
learning-rate = 1e-2
"""
TRAIN = ("train", "src", "--recipe", "recipe.toml", "--jobs", 1, "--output")
SCAN = ("scan", "a.py", "--depth", "review", "--reviewer-base", "base", "--min-confidence", 0, "--model")
CPU = torch.device("cpu")


@pytest.fixture
def tiny(project):
    """A base in `base`, a reviewer for it in `reviewer`, some code in `src`, and a recipe."""
    folders = tiny_reviewer(project)
    write("base/config.json", json.dumps(CONFIG))
    write("recipe.toml", RECIPE)
    write("a.py")
    for name in ("bisect", "colorsys", "fnmatch", "genericpath", "shlex"):
        write(f"src/{name}.py", (STDLIB / f"{name}.py").read_bytes())
    return folders


def update_in(folder):
    return read_update(Path(folder, "update.npz").read_bytes())


def module_of(folder):
    base = {name: torch.tensor(array) for name, array in random_weights()[0].items()}
    network = ReviewerNetwork(read_description(Path(folder)).sizes, base)
    network.load_state_dict({name: torch.tensor(array) for name, array in update_in(folder).items()})
    return network


def texts_of(*sources, **options):
    return gather_texts(sources, None, Path("corpus"), jobs=1, **{"repos": None} | options)


def some_examples(count):
    data, random = WindowData(texts_of("src"), Lexer(byte_tokenizer()), TINY.window), np.random.default_rng(0)
    return [data.example(number, random) for number in data.training[:count]]


def assert_onnxruntime_agrees(folder, monkeypatch):
    """The examples differ in length, so the module sees padding and the graphs do not."""
    on_processor = networks.open_session
    monkeypatch.setattr(networks, "open_session", lambda graph, weights, _: on_processor(graph, weights, networks.CPU))
    examples = some_examples(4)
    batch = joined(examples, CPU)
    assert len(set(batch.lengths.tolist())) > 1
    with torch.no_grad():
        outputs = module_of(folder)(batch.ids, batch.lengths, batch.first, batch.last)
    for provider, tolerance in ((networks.CUDA, 0.003), (networks.CPU, 0.1)):  # in full precision, and in eight bits
        network = networks.Network(Path(folder), Path("base"), print, provider=provider)
        for row, example in enumerate(examples):
            pointer, wrong = network.outputs(example.window)
            sites = len(wrong)
            assert np.abs(pointer - outputs.pointer[row, :sites, :sites].numpy()).mean() < tolerance
            assert np.abs(wrong - outputs.wrong[row, :sites].numpy()).mean() < tolerance


def test_the_module_computes_what_onnxruntime_does(tiny, monkeypatch):
    assert_onnxruntime_agrees(tiny.folder, monkeypatch)


def test_recomputing_layers_leaves_the_gradients_as_they_are(tiny, monkeypatch):
    batch, network, gradients = joined(some_examples(3), CPU), module_of(tiny.folder), []
    for most in (10**6, 0):
        monkeypatch.setattr(module, "_MOST_STORED_TOKENS", most)
        outputs = network(batch.ids, batch.lengths, batch.first, batch.last)
        gradients.append(torch.autograd.grad(outputs.wrong.sum(), network.down["0_attn_Wqkv"]))
    torch.testing.assert_close(*gradients)


def test_from_a_recipe_to_a_scan(tiny, cli, monkeypatch):
    code, out, err = cli(*TRAIN, "mine")
    assert code == 0, err
    assert min(losses_in(err)) < losses_in(err)[0] - 0.2
    assert "tokens/s" in err
    assert "varmisuse scan --depth review --reviewer-base base --model mine" in err
    assert "Levels for javascript are inherited from the bundled reviewer" in out
    own, bundled = read_description(Path("mine")), read_description(bundled_folder())
    assert (own.sizes.layers, own.sizes.width, own.sizes.radius) == (2, TINY.width, TINY.radius)
    is_inherited = own.calibration["python"] == bundled.calibration["python"]
    assert ("Levels for python are inherited" if is_inherited else "Levels for python were extrapolated") in out
    assert own.calibration["javascript"] == bundled.calibration["javascript"]

    result = cli(*SCAN, "mine")
    assert (result.code, "second_end" in result.out) == (1, True)
    assert_onnxruntime_agrees("mine", monkeypatch)
    assert "--overwrite" in cli(*TRAIN, "mine").err


def test_adapting_starts_from_the_update_and_inherits_the_levels(tiny, cli):
    write("recipe.toml", "[training]\nnodes = 4000\nbatch-nodes = 800\nlearning-rate = 1e-3\n")
    assert cli("corpus", "build", "src", "--view", "text", "--output", "built", "--jobs", 1).code == 0
    adapt = ("train", "built", "--from", "reviewer", "--recipe", "recipe.toml", "--reviewer-base", "base")
    code, out, err = cli(*adapt, "--output", "mine")
    assert code == 0, err
    assert "before |    after" in out
    assert "Levels for python are inherited from the reviewer that was adapted" in out
    assert read_description(Path("mine")).calibration == read_description(tiny.folder).calibration
    before, after = update_in(tiny.folder), update_in("mine")
    assert all(0 < np.abs(after[name] - before[name]).max() < 0.02 for name in before if name.startswith("up."))
    assert cli(*SCAN, "mine").code == 1


def test_with_enough_held_out_code_the_levels_give_their_rates(tiny, cli, scan, monkeypatch):
    """The random reviewer doubts every other name. A few hundred lines are enough at a hundred times the rates."""
    for needs_lines in (job, levels, rates):
        monkeypatch.setattr(needs_lines, "ENOUGH_LINES", 100)
    monkeypatch.setattr(levels, "LEVELS", {"high": 500, "medium": 2500, "low": 10_000})
    write("recipe.toml", "reviewer-base = 'base'\n[training]\nnodes = 1\n")
    code, out, err = cli(*TRAIN, "mine", "--from", "reviewer")
    assert (code, "Levels for python were set on" in out) == (0, True), err

    held_out = levels.held_out_files(texts_of("src").by_family["python"])
    paths = [f"src/{file.shard.entries[file.number].path}" for file in held_out]
    wanted = 2500 * sum(file.lines for file in held_out) / 100_000
    full = (*paths, "--depth", "full", "--reviewer-base", "base", "--min-confidence", "medium", "--model")
    assert 0.3 * wanted < len(scan(*full, "mine")) < 2.3 * wanted < len(scan(*full, "reviewer"))


def test_two_processes_train_a_reviewer(tiny):
    done = torchrun(*TRAIN, "mine", port=29732)
    assert done.returncode == 0, done.stderr
    assert min(losses_in(done.stderr)) < losses_in(done.stderr)[0] - 0.2
    assert np.abs(update_in("mine")["up.0_mlp_Wo"]).max() > 0


def test_examples_say_truly_what_was_changed(tiny):
    examples = some_examples(100)
    seen = set()
    for window, truths, meant in examples:
        assert len(window.ids) < 1.2 * TINY.window
        for site in range(1, len(truths)):
            spelled = window.ids[window.first[site] : window.last[site] + 1]
            assert (truths[site] == Truth.MASKED) == (spelled.tolist() == [258])
            assert (truths[site] in (Truth.MASKED, Truth.INJECTED)) == (window.names[site] != meant[site])
        seen.update(truths)
    assert seen == {Truth.UNASKED, Truth.MASKED, Truth.CORRECT, Truth.INJECTED}


def test_every_kind_of_slip_is_injected():
    code = """\
LOW, HIGH = 1, 2
def f(self, width, height):
    top = self.left + width + LOW
    end = self.right + height + HIGH
    return g(top, end), self.left, self.right, LOW, HIGH
"""
    write("src/a.py", code)
    stored = texts_of("src").by_family["python"][0].text(0)
    maker = Slips(stored, range(len(stored.sites)), np.random.default_rng(0))
    slips = set()
    for _ in range(2000):
        slips.add(tuple((stored.sites["part"][site], stored.name(site), new) for site, new in maker.draw().items()))
    assert slips >= {
        ((Part.LOCAL, "height", "width"),),
        ((Part.OUTER, "LOW", "HIGH"),),
        ((Part.ATTRIBUTE, "right", "left"),),
        ((Part.TARGET, "end", "top"),),
        ((Part.LOCAL, "top", "end"), (Part.LOCAL, "end", "top")),
    }


def test_a_mined_fix_gives_its_bug_and_its_repair(project, monkeypatch):
    write("src/a.js", JAVASCRIPT)
    monkeypatch.chdir(write("repos/own+code/a.py", PYTHON + "def g(é, b):\n    return h('é', b, é)\n").parent)
    git("init", "-q")
    buggy = commit()
    monkeypatch.chdir(project)
    fixes = [
        Fix("own/code", buggy, buggy, "a.py", 5, 26, "second_start", "second_end"),
        Fix("own/code", buggy, buggy, "a.py", 8, 19, "b", "é", "swap", 22),
        Fix("own/code", buggy, buggy, "a.py", 5, 26, "not_there", "second_end"),
    ]
    data = WindowData(texts_of("src", fixes=fixes, repos=Path("repos")), Lexer(byte_tokenizer()), 400)
    assert data.real_bugs == 2
    read, read_repaired, swap, swap_repaired = (data.example(n, np.random.default_rng(0)) for n in data.training[-4:])

    def bugs(example):
        rows = zip(example.window.names, example.meant, example.truths, strict=True)
        return [(shown, meant) for shown, meant, truth in rows if truth == Truth.REAL]

    assert (bugs(read), bugs(swap)) == ([("second_start", "second_end")], [("b", "é"), ("é", "b")])
    assert (read_repaired.window.names, swap_repaired.window.names) == (read.meant, swap.meant)
    assert set(read_repaired.truths[1:]) == {Truth.CORRECT}


def test_the_losses():
    def batch(names, truths, meant):
        window = Window(np.zeros(1, int), np.zeros(5, int), np.zeros(5, int), names, range(4))
        return joined([Example(window, [Truth.UNASKED, *truths], meant)], CPU)

    even = Outputs(torch.zeros(1, 5, 5), torch.zeros(1, 5, 2))
    # The mask may point at four sites, of which two are right.
    masked = batch([MASK, "a", "a", "b", MASK], [Truth.UNASKED] * 3 + [Truth.MASKED], [MASK, "a", "a", "b", "a"])
    assert pointer_loss(even, masked).item() == pytest.approx(np.log(4 / 2))
    # The bug may point at `b` and at site 0, which is right, because `c` is not in sight.
    buggy = batch([MASK, "a", "a", "b", "a"], [Truth.CORRECT] * 3 + [Truth.INJECTED], [MASK, "a", "a", "b", "c"])
    assert pointer_loss(even, buggy).item() == pytest.approx(np.log(2 / 1))
    assert real_bug_loss(even.wrong[:, :, 1], buggy).item() == pytest.approx(2 * 3 * np.log(2))


@pytest.mark.parametrize(
    ("path", "content", "message"),
    [
        ("recipe.toml", RECIPE.replace("layers = 2", "layers = 9"), "the base has only 4"),
        ("recipe.toml", RECIPE.replace('"base"', '"nowhere"'), "cannot read the reviewer's base"),
        ("recipe.toml", RECIPE.replace("rank", "main"), "network.main is not a known key"),
        ("recipe.toml", "language = 'javascript'\n" + RECIPE, "no supported files"),
        ("recipe.toml", RECIPE.replace("window = 200", "window = 8000"), "too little code"),
        ("base/config.json", "{}", "does not describe a ModernBERT"),
        ("base/config.json", json.dumps(CONFIG | {"intermediate_size": 8}), "does not fit its sizes"),
        ("base/model.safetensors", "text", "cannot read the reviewer's base"),
        ("base/tokenizer.json", "{}", "not a ModernBERT's tokenizer"),
    ],
    ids=range(9),
)
def test_bad_input_gets_a_clear_message(tiny, cli, path, content, message):
    write(path, content)
    code, _, err = cli(*TRAIN, "mine")
    assert (code, message in err.splitlines()[-1]) == (2, True), err


def test_a_corpus_without_text(tiny, cli):
    corpus = ROOT / "tests" / "released" / "corpus-1"
    assert "--view text" in cli("train", corpus, "--recipe", "recipe.toml", "--output", "mine").err


def test_without_the_review_extra(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    assert "`review` extra" in cli("train", ".", "--from", "bundled-reviewer", "--output", "mine").err
