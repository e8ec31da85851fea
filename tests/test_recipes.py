from pathlib import Path

import pytest
from helpers import ROOT, write
from msgspec.structs import asdict

from varmisuse.errors import VarmisuseError
from varmisuse.runtime.kinds.completion import CompletionSettings
from varmisuse.runtime.kinds.detector import DetectorSettings
from varmisuse.training.recipe import Recipe, read_recipe
from varmisuse.training.schedule import ADAPTING

# Each key that release 0.2.0 documents, with a value that is not its default.
EVERY_KEY = """\
language = "javascript"
fixes = "fixes.jsonl"
snapshots = 2
[network]
encoder = "paper"
objective = "{objective}"
embedding = 1
dynamic = 2
main = 3
pieces = 4
values = 0
static = true
anonymized = true
query = 5
match = 6
hidden = 7
input = "{input}"
memory = "attention"
pointer-loss = "minimum"
[training]
epochs = 2
nodes = 8
minutes = 0.5
batch-nodes = 9
optimizer = "adam"
learning-rate = 1
table-rate = 0.25
weight-decay = 0
name-dropout = 0
epoch-decay = 0.6
paper-filters = true
longest = 10
seed = 11
"""
SHARED = {"encoder": "paper", "embedding": 1, "dynamic": 2, "main": 3, "pieces": 4, "values": 0}
SHARED |= {"static": True, "anonymized": True, "query": 5, "match": 6, "hidden": 7}


@pytest.mark.parametrize(
    ("view", "expected"),
    [
        ("prefix", DetectorSettings(objective="pointer", **SHARED)),
        (
            "tree",
            CompletionSettings(
                objective="next-value", input="tree", memory="attention", pointer_loss="minimum", **SHARED
            ),
        ),
    ],
    ids=["detector", "completion"],
)
def test_every_key_of_release_0_2_works(view, expected):
    recipe = read_recipe(write("sub/r.toml", EVERY_KEY.format(objective=expected.objective, input=view)))
    assert (recipe.language, *map(Path, recipe.fixes), recipe.snapshots) == ("javascript", Path("sub/fixes.jsonl"), 2)
    assert recipe.network == expected
    assert list(asdict(recipe.training).values()) == [2, 8, 0.5, 9, "adam", 1, 0.25, 0, 0, 0.6, True, 10, 11]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[training]\nepoch = 1", "training.epoch is not a known key; choose from epochs, nodes"),
        ("[training]\nepochs = '1'", "training.epochs must be a positive number, not '1'"),
        ("[training]\nlearning-rate = nan", "training.learning-rate must be a positive number"),
        ("[training]\noptimizer = 'sgd'", "training.optimizer must be muon or adam"),
        ("[network]\nmain = 0", "network.main must be a positive whole number"),
        ("[network]\nmain = true", "network.main must be a positive whole number"),
        ("[network]\nstatic = 1", "network.static must be true or false"),
        ("[network]\nstatic = true", "need encoder paper"),
        ("[network]\nmemory = 'long'", "network.memory must be"),
        ("[network]\nobjective = 'next-value'", "needs encoder paper"),
        ("[network]\nobjective = ['slots']", "network.objective must be slots or pointer or copy"),
        ("network = 3", "network must be a table"),
        ("language = 'rust'", "language must be one of python, javascript"),
        ("fixes = 3", "fixes must be a path or a list of paths"),
        ("[network", "cannot read the recipe"),
    ],
)
def test_a_bad_recipe_gets_a_clear_message(text, message):
    with pytest.raises(VarmisuseError, match=message):
        read_recipe(write("r.toml", text))


def test_a_recipe_may_have_a_byte_order_mark_and_use_toml_1_1():
    recipe = read_recipe(write("r.toml", "\ufefftraining = {\r\n  epochs = 7,\r\n}\r\n"))
    assert recipe.training.epochs == 7


def test_a_recipe_for_adapting_starts_from_lower_rates():
    schedule = read_recipe(write("r.toml", "[training]\nepochs = 0.5\nweight-decay = 0.1\n"), "bundled").training
    assert (schedule.epochs, schedule.weight_decay, schedule.learning_rate) == (0.5, 0.1, ADAPTING.learning_rate)


@pytest.mark.parametrize("path", sorted((ROOT / "train").rglob("*.toml")), ids=lambda path: path.name)
def test_the_shipped_recipes_are_valid(path):
    recipe = read_recipe(path)
    assert recipe != Recipe()
    assert all(Path(name).is_file() for name in recipe.fixes)
