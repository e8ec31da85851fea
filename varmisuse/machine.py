"""The cores and memory that this process may use. In a container, that is less than the machine has."""

import math
import os
from pathlib import Path

_CGROUPS = Path("/sys/fs/cgroup")
_OWN_CGROUPS = Path("/proc/self/cgroup")
_M_TRIM_THRESHOLD, _M_TOP_PAD, _M_MMAP_MAX = -1, -2, -4


def available_cores() -> int:
    """Return how many cores this process can keep busy."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for group in _control_groups("cpu"):
        numbers = _numbers(group / "cpu.max")
        if not numbers:  # version 1 has a file for each
            numbers = _numbers(group / "cpu.cfs_quota_us") + _numbers(group / "cpu.cfs_period_us")
        if len(numbers) == 2:
            quota, period = numbers
            cores = min(cores, math.ceil(quota / period))
    return cores


def available_memory() -> int | None:
    """Return how many bytes this process and its children may take, or None where the system does not say."""
    limits = []
    if "SC_PHYS_PAGES" in getattr(os, "sysconf_names", ()):
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    for group in _control_groups("memory"):
        limits += _numbers(group / "memory.max")
        limits += _numbers(group / "memory.limit_in_bytes")  # version 1
    return min(limits, default=None)


def keep_freed_memory() -> None:
    """Stop glibc from returning large arrays to the system, from which the next batch would fault them in again."""
    import ctypes
    import platform

    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_MAX, 0)
        mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)
        mallopt(_M_TOP_PAD, 2**27)


def _control_groups(controller: str) -> list[Path]:
    """Return the folders of the Linux control groups that hold this process. The limits of each of them bind."""
    groups = []
    for line in _read(_OWN_CGROUPS).splitlines():
        _, controllers, name = line.split(":", 2)
        is_version_2 = not controllers
        if is_version_2 or controller in controllers.split(","):
            top = _CGROUPS if is_version_2 else _CGROUPS / controller
            own = Path(name.lstrip("/"))
            groups += [top / group for group in (own, *own.parents)]
    return groups


def _numbers(path: Path) -> list[int]:
    """Return the numbers in a file, leaving out `max` and `-1`, which mean that there is no limit."""
    return [int(word) for word in _read(path).split() if word.isdigit()]


def _read(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes())
    except OSError:
        return ""
