"""The ranker and the thresholds, which are made after the network is trained."""

import shutil
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
import pytest
from helpers import STDLIB, brief, commit, git, write

from varmisuse.detect.ranker.model import Ranker
from varmisuse.detect.ranker.names import columns_of, fitted_names, input_names
from varmisuse.detect.suspects import Suspects
from varmisuse.errors import VarmisuseError
from varmisuse.findings.edits import Replacement, apply_replacements
from varmisuse.runtime.folder import bundled, read_description
from varmisuse.runtime.levels import LEVELS
from varmisuse.syntax.parse import parse
from varmisuse.syntax.python.table import PYTHON
from varmisuse.training.corpus.fixes import Fix
from varmisuse.training.corpus.gather import gather
from varmisuse.training.corpus.injection import inject
from varmisuse.training.detector.calibration import calibrate
from varmisuse.training.detector.thresholds import WarningCurve
from varmisuse.training.ranker import fit
from varmisuse.training.ranker.samples import Sample


def sample(name, evidence, is_fix, lines=0):
    """Each suspect is alone in its unit, so none has a rival."""
    count = len(evidence)
    zeros = np.zeros(count, np.int64)
    suspects = Suspects(np.arange(count), zeros, zeros, zeros + 1, zeros == 0, evidence[:, 0], evidence)
    return Sample(name, suspects, is_fix, lines)


@pytest.fixture
def short_training(monkeypatch):
    monkeypatch.setattr(fit, "ROUNDS", 2)
    monkeypatch.setattr(fit, "STEPS", 40)


@pytest.mark.parametrize("sources", [20, 1], ids=["by repository", "by function"])
def test_the_ranker_learns_what_marks_a_fix_and_is_scored_out_of_fold(short_training, sources):
    random = np.random.default_rng(0)
    is_fix = np.arange(200) < 20
    samples = []
    for number in range(20):
        evidence = random.normal(size=(200, len(input_names(1)))).astype(np.float32)
        evidence[is_fix, 2:5] += 8
        samples.append(sample(f"repo{number % sources}", evidence, is_fix, lines=1000))
    arrays, logits = fit.train_ranker(samples, hidden_size=1)
    assert np.mean([is_fix[np.argsort(-own)[:20]] for own in logits]) > 0.85
    of_ensemble = Ranker(arrays, columns_of(fitted_names(1), 1))(samples[0].suspects.evidence)
    assert np.corrcoef(of_ensemble, logits[0])[0, 1] > 0.9
    assert not np.allclose(of_ensemble, logits[0], atol=0.01)


@pytest.mark.parametrize("lines", [1_000_000, 40_000], ids=["measured", "extrapolated"])
def test_thresholds_give_the_wanted_rate(lines):
    # One suspect in 100 lines, with a tail such that e^-t of them pass t.
    count = lines // 100
    logits = -np.log((np.arange(count, dtype=np.float32) + 0.5) / count)
    curve = WarningCurve([sample("a", logits[:, None], np.zeros(count, bool), lines)], [logits])
    assert curve.logit(5) == pytest.approx(np.log(1000 / 5), abs=0.15)


def with_a_bug_in_each_function(module):
    """Return a standard module's text with bugs, and the replacement that repairs each."""
    parsed = parse((STDLIB / f"{module}.py").read_text("utf-8"), PYTHON)
    random = np.random.default_rng(0)
    bugs, repairs = [], []
    for unit in parsed.units:
        injected = None if unit.is_module else inject(unit, random)
        if injected:
            bug = injected[1]
            line, column = parsed.position(int(unit.offsets[bug.node]))
            wrong, right = (parsed.strings[unit.variables["name"][variable]] for variable in (bug.wrong, bug.right))
            bugs.append(Replacement(line, column, right, wrong))
            repairs.append(Replacement(line, column, wrong, right))
    return apply_replacements(parsed.source, "utf-8", bugs), repairs


@pytest.fixture
def training_data(project, monkeypatch):
    """A copy of the bundled model, shards of clean code, and the fixes of several repositories in `repos`."""
    shutil.copytree(bundled("python"), "model")
    for module in ("argparse", "configparser", "difflib", "pdb", "tarfile", "zipapp"):
        write(f"clean/{module}.py", (STDLIB / f"{module}.py").read_bytes())
    _, shards = gather(["clean"], "python", Path("corpus"), repos=None, jobs=1)
    fixes = []
    for module in ("base64", "calendar", "ftplib", "gzip", "sched", "shlex", "textwrap", "wave"):
        text, repairs = with_a_bug_in_each_function(module)
        with monkeypatch.context() as inside:
            inside.chdir(write(f"repos/{module}/code.py", text).parent)
            git("init")
            buggy = commit()
        fixes += [Fix(module, buggy, buggy, "code.py", *repair) for repair in repairs]
    return shards, fixes


def test_calibration_with_fixes_makes_a_ranker_and_its_levels(training_data, short_training, scan):
    shards, fixes = training_data
    figures = calibrate(Path("model"), shards, fixes, Path("repos"), base=None).after

    assert Path("model/ranker.npz").read_bytes() != (bundled("python") / "ranker.npz").read_bytes()
    thresholds = read_description(Path("model")).thresholds
    assert thresholds["high"] == 0.5 > thresholds["medium"] > thresholds["low"] > 0
    high, medium, low = (figures[f"share of mined fixes found at {level}"] for level in LEVELS)
    assert high <= medium <= low < 1
    assert low > 0.4

    # In a module that it never saw, the new ranker puts the bugs above the harmless suspects.
    text, repairs = with_a_bug_in_each_function("smtplib")
    findings = scan(write("unseen.py", text), "--model", "model", "--min-confidence", 0)
    findings.sort(key=lambda finding: -finding["confidence"])
    is_bug = [finding in repairs for finding in brief(findings)]
    assert np.mean(is_bug[:30]) > 2 * np.mean(is_bug[30:]) > 0
    clean = scan(STDLIB / "smtplib.py", "--model", "model", "--min-confidence", 0)
    assert max(finding["confidence"] for finding in clean) < findings[9]["confidence"]
    reported = brief(finding for finding in findings if finding["level"])
    assert len(set(reported) & set(repairs)) > 0.4 * len(repairs)


def test_swaps_do_not_train_the_ranker_and_too_few_fixes_leave_the_model_as_it_was(training_data):
    shards, fixes = training_data
    mostly_swaps = fixes[:20] + [msgspec.structs.replace(fix, kind="swap") for fix in fixes[20:]]
    with pytest.raises(VarmisuseError, match="100 fixes"):
        calibrate(Path("model"), shards, mostly_swaps, Path("repos"), base=None)
    assert read_description(Path("model")) == read_description(bundled("python"))


def test_other_kinds_of_name_are_held_to_their_share_of_the_warnings(short_training):
    random = np.random.default_rng(0)
    is_attribute = input_names(1).index("is_attribute")
    is_fix = np.arange(1000) < 50
    samples = []
    for number in range(10):
        evidence = np.zeros((1000, len(input_names(1))), np.float32)
        evidence[:, 2] = random.normal(size=1000) + 3 * is_fix
        evidence[:, is_attribute] = np.arange(1000) % 2
        made = sample(f"repo{number}", evidence, is_fix, lines=40_000)
        samples.append(replace(made, suspects=replace(made.suspects, is_local_read=evidence[:, is_attribute] == 0)))
    trained = fit.train_ranker(samples, hidden_size=1)
    handicap = WarningCurve(samples, trained.logits).handicap()
    assert handicap > 0.1
    arrays, logits = fit.with_handicap(trained, samples, handicap, hidden_size=1)
    assert WarningCurve(samples, logits).handicap() == pytest.approx(0, abs=0.01)

    columns = columns_of(fitted_names(1), 1)
    suspects = samples[0].suspects
    change = Ranker(arrays, columns)(suspects.evidence) - Ranker(trained.arrays, columns)(suspects.evidence)
    np.testing.assert_allclose(change, -handicap * ~suspects.is_local_read, atol=1e-3)
