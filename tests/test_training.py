import json
import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import JAVASCRIPT, ROOT, STDLIB, brief, write
from training_helpers import losses_in, torchrun

from varmisuse.runtime.folder import bundled
from varmisuse.training import checkpoint

NETWORK = "[network]\nembedding = 16\ndynamic = 16\nmain = 16\nquery = 16\nmatch = 16\nhidden = 8\n"
TRAINING = "[training]\nepochs = 2\nbatch-nodes = 1000\n"
TRAIN = ("train", "src", "--recipe", "recipe.toml", "--output")


@pytest.fixture(autouse=True)
def sources(project):
    write("recipe.toml", NETWORK + TRAINING)
    for name in "calendar ftplib netrc shlex textwrap fnmatch glob gzip".split():
        write(f"src/{name}.py", (STDLIB / f"{name}.py").read_bytes())


def weights(folder):
    with np.load(Path(folder, "weights.npz")) as stored:
        return np.concatenate([stored[name].ravel() for name in stored]).astype(float)


def test_from_scratch_to_a_scan(cli, scan):
    write("recipe.toml", NETWORK + TRAINING.replace("epochs = 2", "epochs = 8"))
    code, out, err = cli(*TRAIN, "mine")
    assert code == 0
    assert losses_in(err)[-1] < losses_in(err)[0] - 0.1
    assert "nodes/s" in err
    assert "extrapolated" in out
    assert sorted(os.listdir()) == ["mine", "recipe.toml", "src"]
    assert list(Path("mine/logs").glob("events.*"))
    assert scan("src", "--model", "mine", "--min-confidence", 0) != scan("src", "--min-confidence", 0)
    write("a.js", JAVASCRIPT)
    assert scan("a.js", "--model", "mine") == scan("a.js") != []
    figures = json.loads(cli("evaluate", "synthetic", "src", "--model", "mine", "--output-format", "json").out)
    assert figures["examples"] > 100
    assert figures["joint"] == pytest.approx(0.3, abs=0.12)  # far above guessing, and far below the bundled model

    before = weights("mine")
    assert "--overwrite" in cli(*TRAIN, "mine", "--seed", 1).err
    assert np.array_equal(weights("mine"), before)
    assert cli(*TRAIN, "mine", "--seed", 1, "--overwrite").code == 0
    assert not np.array_equal(weights("mine"), before)


def test_a_run_killed_while_saving_resumes_to_the_same_weights(cli, monkeypatch):
    cli(*TRAIN, "whole")
    savez, saves = np.savez, []

    def die_halfway(file, **arrays):
        saves.append(file)
        if len(saves) == 9:
            file.write(b"PK half a file")
            raise KeyboardInterrupt
        savez(file, **arrays)

    with monkeypatch.context() as patch:
        patch.setattr(checkpoint.np, "savez", die_halfway)
        assert cli(*TRAIN, "resumed").code == 130
    assert "other sources or settings" in cli(*TRAIN, "resumed", "--seed", 5).err
    assert "Resuming from step" in cli(*TRAIN, "resumed").err
    assert np.array_equal(weights("resumed"), weights("whole"))


def test_two_processes_train_as_one_does(cli, monkeypatch):
    monkeypatch.setenv("ONEDNN_MAX_CPU_ISA", "AVX2")  # in bfloat16, rounding alone sends two runs apart
    write("recipe.toml", NETWORK + TRAINING + "name-dropout = 0\noptimizer = 'adam'\n")
    one = cli(*TRAIN, "one").err
    done = torchrun(*TRAIN, "two", port=29731)
    assert done.returncode == 0, done.stderr
    assert losses_in(done.stderr) == pytest.approx(losses_in(one), abs=0.01)
    assert np.abs(weights("two") - weights("one")).mean() < 0.005


def test_adapting_keeps_the_ranker_and_shows_before_and_after(cli, scan):
    code, out, _ = cli("train", "src", "--from", "bundled", "--minutes", 0.02, "--output", "mine")
    assert code == 0
    assert "before |    after" in out
    assert "inherited" in out
    assert Path("mine/ranker.npz").read_bytes() == (bundled("python") / "ranker.npz").read_bytes()
    assert brief(scan(write("a.py"), "--model", "mine")) == brief(scan("a.py"))


def test_a_narrow_detector_is_widened_and_then_finds_other_kinds(cli, scan):
    write("recipe.toml", "[network]\nslots = 'names'\n[training]\nepochs = 0.5\n")
    assert cli(*TRAIN, "mine", "--from", ROOT / "tests" / "released" / "model-2").code == 0
    assert json.loads(Path("mine/model.json").read_text())["settings"]["slots"] == "names"
    findings = scan("src", "--model", "mine", "--min-confidence", 0)
    assert {finding["rule"] for finding in findings} >= {"variable-misuse", "attribute-misuse"}


def test_adapting_that_does_harm_keeps_the_old_weights_and_says_so(cli):
    write("recipe.toml", "[training]\nepochs = 1\nlearning-rate = 20\ntable-rate = 20\n")
    assert "did not help" in cli(*TRAIN, "mine", "--from", "bundled").out
    assert np.array_equal(weights("mine"), weights(bundled("python")))


@pytest.mark.parametrize("setting", ["", "static = true\nanonymized = true\n"], ids=["dynamic", "anonymized static"])
def test_the_papers_detectors_train_and_scan(cli, scan, setting):
    network = NETWORK + "encoder = 'paper'\nobjective = 'pointer'\n" + setting
    write("recipe.toml", network + TRAINING + "paper-filters = true\n")
    code, _, err = cli(*TRAIN, "mine")
    assert code == 0
    assert min(losses_in(err)) < losses_in(err)[0]
    # So short a run has learned only that "no bug" is the likeliest answer.
    assert scan("src", "--model", "mine") == []
    figures = json.loads(cli("evaluate", "synthetic", "src", "--model", "mine", "--output-format", "json").out)
    assert figures["examples"] > 100
    assert figures["no_bug"] > 0.9


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        ("[training]\nepoch = 1", "training.epoch is not a known key"),
        ("language = 'javascript'", "no supported files"),
        (NETWORK + "[training]\nlearning-rate = 1e30\nbatch-nodes = 500", "stopped being finite"),
    ],
)
def test_a_bad_recipe_gets_a_clear_message(cli, recipe, message):
    write("recipe.toml", recipe)
    code, _, err = cli(*TRAIN, "mine")
    assert code == 2
    assert message in err.splitlines()[-1]
    assert not Path("mine").exists()


def test_two_files_are_enough_and_a_run_that_stops_improving_ends_early(cli):
    for path in Path("src").iterdir():
        path.unlink()
    for name in ("a", "b"):
        write(f"src/{name}.py", (STDLIB / {"a": "argparse.py", "b": "optparse.py"}[name]).read_bytes())
    write("recipe.toml", NETWORK + "[training]\nepochs = 1e9\nlearning-rate = 1e-30\ntable-rate = 1e-30\n")
    code, _, err = cli(*TRAIN, "mine")
    assert (code, len(losses_in(err))) == (0, 11)


def test_too_little_data(cli):
    shutil.rmtree("src")
    write("src/a.py")
    assert "too little python code" in cli(*TRAIN, "mine").err


def test_a_folder_that_is_not_a_model_is_never_replaced(cli):
    assert "more than a model" in cli(*TRAIN, "src", "--overwrite").err
    write("mine.work/notes.txt", "mine")
    assert "in the way" in cli(*TRAIN, "mine").err


def test_without_the_train_extra(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert "`train` extra" in cli(*TRAIN, "mine").err
