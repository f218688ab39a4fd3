"""Measures `check` against bare TLC, and short checks side by side against one after another."""

import json
import os
import re
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from realmcheck import paths
from realmcheck.checking import selection
from realmcheck.checking.executors import LocalPool
from realmcheck.design.catalogue import shipped_models
from realmcheck.engines import machine, processes
from realmcheck.engines.search import Progress
from realmcheck.engines.tla import java
from realmcheck.engines.tla.instance import ROOT
from realmcheck.errors import Undecided

_FINISHED = re.compile(r"No error has been found.*?([\d,]+) distinct states found", re.S)


def checks_for(benchmark: str) -> list[str]:
    rows = (row for model in shipped_models().values() for row in model.rows)
    return [row.name for row in rows if row.check.benchmark == benchmark]


def measure_check(progress: Progress, name: str | None = None) -> dict[str, float]:
    name = name or checks_for("check")[0]
    java.class_archive()  # Set-up is no part of either time.
    progress(f"{name}, with bare TLC")
    bare, bare_states = _bare_tlc(name)
    progress(f"{name}, with check")
    seconds, [states] = _checked([name])
    if states != bare_states:
        raise Undecided(f"{name} has {states:,} states, but bare TLC found {bare_states:,}")
    return {
        "check_states": states,
        "check_seconds": round(seconds, 1),
        "bare_tlc_seconds": round(bare, 1),
        "check_to_bare_tlc": round(seconds / bare, 2),
    }


def measure_pool(progress: Progress, names: Sequence[str] = ()) -> dict[str, float]:
    names = names or checks_for("pool")
    java.class_archive()
    progress("short checks, one after another")
    in_turn = sum(_checked([name])[0] for name in names)
    progress("short checks, side by side")
    together, _ = _checked(names)
    return {
        "pool_width": LocalPool().width,
        "side_by_side_seconds": round(together, 1),
        "in_turn_seconds": round(in_turn, 1),
        "side_by_side_to_in_turn": round(together / in_turn, 2),
    }


def _checked(names: Sequence[str]) -> tuple[float, list[int]]:
    """The seconds of the whole command, and the states of each check."""
    with tempfile.TemporaryDirectory(prefix="realmcheck-") as out:
        command = [sys.executable, "-m", "realmcheck", "check", *names, "--json", "--out", out]
        started = time.monotonic()
        output = processes.run_or_fail(command, "run the benchmark")
        seconds = time.monotonic() - started
    # Lines of progress are among the output.
    report = next(line for line in output.splitlines() if line.startswith("{"))
    return seconds, [result["distinct_states"] for result in json.loads(report)["results"]]


def _bare_tlc(name: str) -> tuple[float, int]:
    """With the collector that TLC asks for, and the workers, heap and stack that `check` has."""
    [row] = selection.rows_to_check([name], "deep", [], [])
    instance = row.instance()
    command = [
        processes.require("java", java.JDK_PACKAGE),
        *("-XX:+UseParallelGC", f"-Xmx{java.heap()}", "-Xss64m"),
        f"-Duser.home={java.bridge()}",  # Where TLC finds that it must send no statistics.
        f"-DTLA-Library={os.pathsep.join(map(str, instance.library.folders))}",
        *("-cp", f"{_launcher()}{os.pathsep}{java.tlc_jar()}"),
    ]
    with instance.written() as scratch:
        command += [f"-Djava.io.tmpdir={scratch}", "Bare", "-workers", str(machine.cores()), ROOT]
        started = time.monotonic()
        with processes.child(command, folder=scratch) as (_, _, printed):
            output = printed.read()
        seconds = time.monotonic() - started
    if not (finished := _FINISHED.search(output)):
        raise Undecided(f"bare TLC did not finish {name}:\n{processes.last_lines(output)}")
    return seconds, int(finished[1].replace(",", ""))


def _launcher() -> Path:
    sources = [paths.BRIDGE / f"{name}.java" for name in ("bare/Bare", "NoListener", "Parent")]

    def compile_into(folder: Path) -> None:
        javac = [processes.require("javac", java.JDK_PACKAGE), "--release", "11"]
        command = [*javac, "-cp", str(java.tlc_jar()), "-d", str(folder), *map(str, sources)]
        processes.run_or_fail(command, "build the launcher of bare TLC")

    return paths.cached(f"bridge/bare-{paths.digest(sources)}", compile_into)
