"""The optimizers, and the precision that each processor trains in."""

import os
import subprocess
import sys

import numpy as np
import pytest
import torch
from helpers import ROOT
from torch.utils._python_dispatch import TorchDispatchMode

from varmisuse.runtime.lanes import pack
from varmisuse.training import hardware
from varmisuse.training.networks import layers
from varmisuse.training.optimizers import MUON_MOMENTUM, Muon, new_optimizers
from varmisuse.training.recipe import read_recipe
from varmisuse.training.schedule import Schedule


class Types(TorchDispatchMode):
    """Collects the types of all tensors that are computed."""

    def __init__(self):
        super().__init__()
        self.seen = set()

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        result = function(*args, **kwargs or {})
        self.seen.add(getattr(result, "dtype", None))
        return result


def small_network():
    network = torch.nn.Linear(8, 12)
    network.value_table = torch.nn.Parameter(torch.ones(9, 8))
    return network


@pytest.mark.parametrize(("precision", "tolerance"), [(torch.bfloat16, 1e-3), (torch.float32, 5e-3)])
@pytest.mark.parametrize("shape", [(24, 8), (8, 24)])
def test_muon_moves_a_matrix_as_torchs_does(shape, precision, tolerance):
    torch.manual_seed(0)
    start = torch.randn(shape)
    ours, theirs = start.clone(), start.clone()
    optimizers = [
        Muon([ours], 0.05, 0.5, precision),
        torch.optim.Muon([theirs], 0.05, 0.5, momentum=MUON_MOMENTUM, adjust_lr_fn="match_rms_adamw"),
    ]
    for _ in range(3):
        ours.grad = theirs.grad = torch.randn(shape)
        for optimizer in optimizers:
            optimizer.step()
    torch.testing.assert_close(ours, theirs, atol=tolerance, rtol=0)
    assert (ours - start).abs().mean() > 10 * tolerance


@pytest.mark.parametrize("bfloat16", [False, True])
def test_a_step_uses_bfloat16_only_where_the_processor_has_it(bfloat16):
    network = small_network()
    network(network.value_table).sum().backward()
    with Types() as types:
        for optimizer in new_optimizers(network, Schedule(), bfloat16):
            optimizer.step()
    assert (torch.bfloat16 in types.seen) == bfloat16


@pytest.mark.parametrize("path", sorted((ROOT / "train" / "paper").glob("completion-*")), ids=lambda path: path.name)
def test_the_papers_completion_recipes_decay_every_weight_by_a_hundredth(path):
    network = small_network()
    (optimizer,) = new_optimizers(network, read_recipe(path).training, bfloat16=False)
    assert type(optimizer) is torch.optim.AdamW
    settings = [(group["lr"], group["weight_decay"]) for group in optimizer.param_groups for _ in group["params"]]
    assert settings == [(0.001, 0.01)] * len(list(network.parameters()))


@pytest.mark.parametrize("limit", [{"ATEN_CPU_CAPABILITY": "avx2"}, {"ONEDNN_MAX_CPU_ISA": "AVX2"}], ids=str)
def test_a_processor_that_is_held_to_avx2_has_no_bfloat16(limit):
    code = "from varmisuse.training.hardware import set_up; print(set_up().bfloat16)"
    environment = os.environ | limit | {"CUDA_VISIBLE_DEVICES": ""}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment, text=True).strip() == "False"


def test_a_gpu_that_only_emulates_bfloat16_does_not_use_it(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "set_device", lambda device: None)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation=True: including_emulation)
    assert not hardware.set_up().bfloat16


def test_where_an_lstm_would_autocast_to_float16_it_runs_in_float32(monkeypatch):
    monkeypatch.setattr(layers, "AUTOCASTS_LSTM_TO_FLOAT16", ("cpu",))
    layer, items, lanes = layers.LaneLSTM(3, 4), torch.randn(5, 3), pack(np.array([2, 3]))
    places = torch.tensor(lanes.forward), torch.tensor(lanes.forward_step)
    with torch.autocast("cpu", torch.bfloat16):
        autocast = layer(items, *places)
    torch.testing.assert_close(autocast, layer(items, *places), atol=0, rtol=0)
