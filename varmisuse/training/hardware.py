"""The device, the precision, and the other processes of a `torchrun` job."""

import os
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import torch
from torch import distributed, nn

from varmisuse.machine import available_cores, keep_freed_memory

_PATIENCE = timedelta(hours=12)  # the others wait while the first process encodes the sources


@dataclass(frozen=True)
class Hardware:
    """Where this process trains."""

    device: torch.device
    bfloat16: bool  # whether it computes in that type without emulation
    rank: int
    processes: int

    @property
    def is_first(self) -> bool:
        """Return whether this is the process that writes and reports."""
        return self.rank == 0

    def autocast(self, *, pays: bool = True) -> AbstractContextManager[Any]:
        """Compute in bfloat16 where the processor has it, unless the caller knows that it would not pay."""
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.bfloat16 and pays)

    def limit_threads(self, most: int) -> None:
        """Use no more threads than this, unless the user has said how many."""
        if "OMP_NUM_THREADS" not in os.environ:
            torch.set_num_threads(min(torch.get_num_threads(), max(most, 1)))

    def shared(self, network: nn.Module) -> nn.Module:
        """Return the network, averaging its gradients with the other processes'."""
        if self.processes == 1:
            return network
        # Our buffers never change, and a reviewer's hold its base. Not every supported torch has the option's new name.
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            return nn.parallel.DistributedDataParallel(network, broadcast_buffers=False)

    @contextmanager
    def in_turn(self) -> Iterator[None]:
        """Let the first process go first, so that the others find what it has written."""
        if not self.is_first:
            self._meet()
        yield
        if self.is_first:
            self._meet()

    def _meet(self) -> None:
        self.total(0)

    def total(self, *values: float) -> list[float]:
        """Sum numbers over all processes."""
        tensor = torch.tensor(values, dtype=torch.float64, device=self.device)
        if self.processes > 1:
            distributed.all_reduce(tensor)
        return list(tensor.tolist())


def set_up() -> Hardware:
    """Pick CUDA if there is one, and join the job that `torchrun` started, if any."""
    if torch.cuda.is_available():
        device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", "0")))
        torch.cuda.set_device(device)
        bfloat16 = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        device = torch.device("cpu")
        bfloat16 = _processor_has_bfloat16()
        # torch counts the machine's cores, and a thread that waits for its turn holds up all the others.
        torch.set_num_threads(min(torch.get_num_threads(), available_cores()))
        torch.set_flush_denormal(True)
        keep_freed_memory()
    processes = int(os.environ.get("WORLD_SIZE", "1"))
    if processes > 1 and not distributed.is_initialized():
        distributed.init_process_group("nccl" if device.type == "cuda" else "gloo", timeout=_PATIENCE)
    return Hardware(device, bfloat16, int(os.environ.get("RANK", "0")), processes)


def _processor_has_bfloat16() -> bool:
    """torch's kernels and oneDNN's must both use the instructions. Either can be told not to."""
    torch_may = torch.backends.cpu.get_cpu_capability() == "AVX512"
    onednn_may = torch._C._has_mkldnn and torch.ops.mkldnn._is_mkldnn_bf16_supported()
    return bool(torch.cpu._is_avx512_bf16_supported() and torch_may and onednn_may)
