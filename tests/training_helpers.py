"""Running `train`, and reading its log."""

import os
import subprocess
import sys


def losses_in(log):
    """Return the held-out losses, in order."""
    return [float(line.rpartition(" ")[2]) for line in log.splitlines() if "held-out loss" in line]


def torchrun(*arguments, port):
    """Run a command of ours in two processes."""
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    address = ["--master-addr=127.0.0.1", f"--master-port={port}"]
    return subprocess.run(
        [*launcher, *address, "-m", "varmisuse", *map(str, arguments)],
        capture_output=True,
        text=True,
        timeout=300,
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"},
    )
