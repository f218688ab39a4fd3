"""The cores and memory that this process may use, in a container too."""

import contextlib
import math
import os
import re
from collections.abc import Iterator
from pathlib import Path

ROOT = Path("/")


def cores(root: Path = ROOT) -> int:
    affinity = hasattr(os, "sched_getaffinity")
    limits = [len(os.sched_getaffinity(0)) if affinity else os.cpu_count() or 1]
    for group in _control_groups(root, "cpu"):
        match _numbers(group / "cpu.max", group / "cpu.cfs_quota_us", group / "cpu.cfs_period_us"):
            case [quota, period] if quota > 0:
                limits.append(math.ceil(quota / period))
    return min(limits)


def memory(root: Path = ROOT) -> int | None:
    """The bytes that are there to be used, if the system says."""
    limits = []
    with contextlib.suppress(OSError):
        if free := re.search(r"MemAvailable: *(\d+) kB", (root / "proc/meminfo").read_text()):
            limits.append(int(free[1]) * 1024)
    for group in _control_groups(root, "memory"):
        limits += _numbers(group / "memory.max", group / "memory.limit_in_bytes")
    return min(limits, default=None)


def _control_groups(root: Path, controller: str) -> Iterator[Path]:
    """Ours and those above it, in either version. A container sees its own as the topmost."""
    with contextlib.suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                top = root / "sys/fs/cgroup" / (controller if controllers else "")
                group = Path(name.lstrip("/"))
                yield from (top / each for each in (group, *group.parents))


def _numbers(*files: Path) -> list[int]:
    words = []
    for file in files:
        with contextlib.suppress(OSError):
            words += file.read_text().split()
    return [int(word) for word in words if word.removeprefix("-").isdecimal()]
