"""How fast `validate` is, on long logs and on large Realms."""

import contextlib
import itertools
import re
import sys
import tempfile
import time
from pathlib import Path

from realmcheck.engines import processes
from realmcheck.engines.search import Progress
from realmcheck.errors import Undecided
from realmcheck.formats import log
from realmcheck.targets.arena import arena_of
from realmcheck.targets.builds import DEFAULT_TARGET, command_of
from realmcheck.targets.target import Target
from realmcheck.testing.suites import Suites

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


def measure_scale(megabytes: int, progress: Progress) -> dict[str, float]:
    """A Realm is loaded page by page. The first figure is for a tenth of it."""
    with Target(DEFAULT_TARGET, command_of(DEFAULT_TARGET)) as target:
        loading = next(s.loading for s in Suites(target.dialect()).taken.values() if s.loading)
    pages = megabytes * 2**20 // log.GRANULE
    runs = []
    with tempfile.TemporaryDirectory(prefix="realmcheck-") as folder:
        for count in (1, pages // 10, pages):
            progress(f"{count:,} pages")
            header, events = loading(target.header, count)
            with (path := Path(folder) / "log.jsonl").open("w") as file:
                file.write(header.json_line() + "\n")
                written = sum(bool(file.write(event.json_line() + "\n")) for event in events)
            runs.append((written, *_seconds_and_megabytes(path)))
    figures: dict[str, float] = {}
    for suffix, (count, seconds, memory) in zip(("", "_10x"), runs[1:], strict=True):
        figures[f"loading_microseconds{suffix}"] = round(1e6 * (seconds - runs[0][1]) / count)
        figures[f"loading_megabytes{suffix}"] = round(memory)
    return figures
