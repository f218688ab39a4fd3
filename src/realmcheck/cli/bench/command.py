"""Measures the commands as a user runs them. A ratio compares runs of one call."""

import contextlib
import itertools
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

import typer

from realmcheck import paths
from realmcheck.cli.bench.checks import measure_check, measure_pool
from realmcheck.cli.bench.explore import measure_steps
from realmcheck.cli.bench.recall import measure_recall
from realmcheck.cli.hunt import MOST_SECONDS
from realmcheck.cli.options import Json
from realmcheck.cli.output import console, errors_reported, finish_json
from realmcheck.engines import processes
from realmcheck.engines.search import Progress
from realmcheck.engines.tla import java
from realmcheck.errors import Undecided
from realmcheck.formats import log
from realmcheck.targets import builds
from realmcheck.targets.arena import arena_of
from realmcheck.targets.builds import DEFAULT_TARGET, command_of
from realmcheck.targets.target import Target
from realmcheck.testing.suites import Suites
from realmcheck.views.benchmarks import print_figures
from realmcheck.views.progress import Activity

_SECONDS_BETWEEN_SAMPLES = 0.05
_SHORTEST_LOG = 10


def measure_validation(events: int, progress: Progress) -> dict[str, float]:
    """Start-up, measured on a log of a few events, is taken off both times."""
    with Target(DEFAULT_TARGET, command_of(DEFAULT_TARGET), timeout=600) as target:
        recorded = target.run(_stimuli(Suites(target.dialect()), 10 * events, progress)).events
    runs = []
    with tempfile.TemporaryDirectory(prefix="realmcheck-") as folder:
        for length in (_SHORTEST_LOG, events, 10 * events):
            progress(f"{length:,} events")
            path = log.write_log(Path(folder) / "log.jsonl", target.header, recorded[:length])
            runs.append(_seconds_and_megabytes(path))
    (start_up, _), (short, short_memory), (long, long_memory) = runs
    if min(short, long) <= start_up:
        raise Undecided(f"{events:,} events take no longer than start-up; give more --events")
    return {
        "start_up_seconds": round(start_up, 1),
        "seconds": round(short - start_up, 2),
        "seconds_10x": round(long - start_up, 2),
        "events_per_second": round(events / (short - start_up)),
        "events_per_second_10x": round(10 * events / (long - start_up)),
        "time_ratio_10x": round((long - start_up) / (short - start_up), 1),
        "megabytes": round(short_memory),
        "megabytes_10x": round(long_memory),
        "memory_ratio_10x": round(long_memory / short_memory, 2),
    }


def measure_suite(progress: Progress) -> dict[str, float]:
    """`replay` with no suite in the cache, then with it, then with its verdicts too."""
    tools = java.tlc_jar().parent, java.bridge()
    runs = {"first": [], "judging_all": ["--judge-all"], "unchanged": []}
    figures = {}
    with tempfile.TemporaryDirectory(prefix="realmcheck-") as folder:
        for tool in (tool for tool in tools if tool.is_relative_to(paths.home())):
            shutil.copytree(tool, folder / tool.relative_to(paths.home()))
        python = ["env", f"REALMCHECK_HOME={folder}", sys.executable]
        progress("compiling")
        build = f"from {builds.__name__} import command_of; command_of({DEFAULT_TARGET!r})"
        compiling = _seconds([*python, "-c", build]) - _seconds([*python, "-c", build])
        figures["compile_seconds"] = round(compiling, 1)
        for name, options in runs.items():
            progress(f"the suite, {name.replace('_', ' ')}")
            seconds = _seconds([*python, "-m", "realmcheck", "replay", "--out", folder, *options])
            figures[f"suite_{name}_seconds"] = round(seconds, 1)
            figures[f"suite_{name}_to_compile"] = round(seconds / compiling, 1)
    return figures


def _seconds(command: list[str]) -> float:
    started = time.monotonic()
    processes.run_or_fail(command, "run the benchmark")
    return time.monotonic() - started


def _stimuli(suites: Suites, count: int, progress: Progress) -> list[log.Event]:
    """A Realm's whole life, again and again."""
    suite = next(suite for suite in suites.taken.values() if suite.cyclic)
    files = suites.files(suite.name, progress)
    life = suites.stimuli_of(next(file for file in files if suite.cyclic in file.name))
    # A counter in memory makes every state new, so that no ruling is merely remembered.
    counter = arena_of(suites.header)[-1]
    lives = ([log.Event(event="write", pa=counter, value=n), *life] for n in itertools.count(1))
    return list(itertools.islice(itertools.chain.from_iterable(lives), count))


def _seconds_and_megabytes(path: Path) -> tuple[float, float]:
    """The memory is the sum of the peaks of Python and the stepper."""
    peaks: dict[int, int] = {}
    started = time.monotonic()
    command = [sys.executable, "-m", "realmcheck", "validate", str(path), "--json"]
    with processes.child(command) as (process, _, output):
        while process.poll() is None:
            with contextlib.suppress(OSError):
                children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text()
                for pid in (process.pid, *map(int, children.split())):
                    if peak := re.search(
                        r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text()
                    ):
                        peaks[pid] = int(peak[1])
            time.sleep(_SECONDS_BETWEEN_SAMPLES)
        seconds = time.monotonic() - started
        if process.returncode != 0:
            raise Undecided(
                f"the benchmark's log did not conform:\n{processes.last_lines(output.read())}"
            )
    return seconds, sum(peaks.values()) / 1024


def bench(
    events: Annotated[int, typer.Option(min=100, help="The length of the shorter log.")] = 25_000,
    as_json: Json = False,
    only: Annotated[
        Literal["check", "pool", "suite", "validate", "explore", "hunt"] | None,
        typer.Option(help="Run one benchmark alone. `hunt` runs only so."),
    ] = None,
    seconds: Annotated[
        float, typer.Option(min=1, max=MOST_SECONDS, help="For `hunt`: the time for each flaw.")
    ] = 120,
    compared: Annotated[
        int, typer.Option(min=0, help="For `hunt`: how many flaws TLC and random walks get too.")
    ] = 12,
    model: Annotated[
        list[str] | None, typer.Option(metavar="MODEL|DIR", help="For `hunt`: only this one.")
    ] = None,
) -> None:
    """Measure speed, each figure beside its baseline from the same run. It takes minutes."""
    benchmarks: dict[str, Callable[[Progress], dict[str, float]]] = {
        "check": measure_check,
        "pool": measure_pool,
        "suite": measure_suite,
        "validate": lambda progress: measure_validation(events, progress),
        "explore": measure_steps,
    }
    figures: dict[str, float] = {}
    finds: dict[str, float | None] = {}
    with errors_reported(as_json):
        with Activity() as activity, activity.watch("bench") as progress:
            if only == "hunt":
                figures, finds = measure_recall(progress, seconds, compared, model or [])
            else:
                for name in [only] if only else benchmarks:
                    figures |= benchmarks[name](progress)
        if as_json:
            finish_json(0, (), figures=figures, **({"finds": finds} if finds else {}))
        print_figures(console(), figures)
        for name in (name for name, taken in finds.items() if taken is None):
            console().print(f"missed  {name}")
