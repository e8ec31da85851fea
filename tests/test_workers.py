import concurrent.futures
import os
import sys

import pytest
from helpers import write

from varmisuse import machine
from varmisuse.workers import default_jobs, map_unordered

VERSION_1 = "4:cpu,cpuacct:/job\n3:memory:/job\n"
VERSION_2 = "0::/pod/job\n"


@pytest.mark.parametrize(
    ("cores", "groups", "limits", "jobs"),
    [
        (4, "", {}, 4),
        (128, "", {}, 16),
        (64, VERSION_2, {"pod/job/cpu.max": "max 100000", "pod/job/memory.max": "max"}, 16),
        (64, VERSION_2, {"pod/job/cpu.max": "max 100000", "pod/cpu.max": "250000 100000"}, 3),
        (64, VERSION_2, {"memory.max": "536870912"}, 2),
        (64, VERSION_2, {"memory.max": "100000000"}, 1),
        (64, VERSION_1, {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 16),
        (64, VERSION_1, {"cpu/job/cpu.cfs_quota_us": "50000", "cpu/job/cpu.cfs_period_us": "100000"}, 1),
        (64, VERSION_1, {"memory/job/memory.limit_in_bytes": "1073741824"}, 4),
    ],
)
def test_the_default_keeps_within_cores_memory_and_a_cap(monkeypatch, project, cores, groups, limits, jobs):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(cores))
    monkeypatch.setattr(os, "sysconf", lambda _: 2**20)  # pages, and their size
    monkeypatch.setattr(machine, "_CGROUPS", project)
    monkeypatch.setattr(machine, "_OWN_CGROUPS", write("own", groups))
    for name, value in limits.items():
        write(name, value + "\n")
    assert default_jobs() == jobs


def test_windows_is_never_asked_for_more_workers_than_it_allows(monkeypatch):
    asked = []

    def pool(jobs, *_):
        asked.append(jobs)
        return concurrent.futures.ThreadPoolExecutor(1)

    monkeypatch.setattr(concurrent.futures, "ProcessPoolExecutor", pool)
    monkeypatch.setattr(sys, "platform", "win32")
    assert dict(map_unordered(str, range(100), 100)) == {number: str(number) for number in range(100)}
    assert asked == [61]
