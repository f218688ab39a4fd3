"""What `replay` costs beside compiling the firmware, in CPU seconds."""

import resource
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from realmcheck import paths
from realmcheck.engines import processes
from realmcheck.engines.search import Progress
from realmcheck.engines.tla import java
from realmcheck.targets import builds


def measure_suite(
    progress: Progress, target: str | None, build: str | None, allow: Sequence[str]
) -> dict[str, float]:
    """`replay` with no suite in the cache, then with it, then with its verdicts too."""
    tools = java.tlc_jar().parent, java.bridge()
    with tempfile.TemporaryDirectory(prefix="realmcheck-") as folder:
        for tool in (tool for tool in tools if tool.is_relative_to(paths.home())):
            shutil.copytree(tool, folder / tool.relative_to(paths.home()))
        python = ["env", f"REALMCHECK_HOME={folder}", sys.executable]
        _cpu_seconds([*python, "-c", f"import {java.__name__} as java; java.class_archive()"])
        progress("compiling")
        if build:
            compiling = _cpu_seconds(["sh", "-c", build])
        else:
            ours = f"from {builds.__name__} import *; command_of(DEFAULT_TARGET)"
            compiling = _cpu_seconds([*python, "-c", ours]) - _cpu_seconds([*python, "-c", ours])
        figures = {"compile_seconds": round(compiling, 1)}
        known = str(Path(folder, "known.json"))
        replay = [*python, "-m", "realmcheck", "replay", "--out", folder]
        replay += ["--target", target or builds.DEFAULT_TARGET, *(f"--allow={a}" for a in allow)]
        runs = {
            "first": ["--write-known", known],
            "judging_all": ["--known", known, "--judge-all"],
            "unchanged": ["--known", known],
        }
        for name, options in runs.items():
            progress(f"the suite, {name.replace('_', ' ')}")
            seconds = _cpu_seconds([*replay, *options])
            figures[f"suite_{name}_seconds"] = round(seconds, 1)
            figures[f"suite_{name}_to_compile"] = round(seconds / max(compiling, 0.01), 2)
    return figures


def _cpu_seconds(command: list[str]) -> float:
    """Of the command and all that it has waited for."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    processes.run_or_fail(command, "run the benchmark")
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
