"""Runs many rows side by side. An attack counts only if its base holds."""

import contextlib
import itertools
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import TypeAlias

from realmcheck.checks.catalogue import Row
from realmcheck.checks.run import Settings, run_row
from realmcheck.engines import processes
from realmcheck.engines.search import Progress
from realmcheck.formats.results import Result

Job: TypeAlias = Callable[[Progress], list[Result]]
# Told of each job that starts; gives the function to which that job reports.
Watcher: TypeAlias = Callable[[str, int], AbstractContextManager[Progress]]

# Each job is a JVM with a heap of its own.
MAX_JOBS = 8


@contextlib.contextmanager
def unwatched(name: str, total: int) -> Iterator[Progress]:
    yield lambda _: None


def run_jobs(jobs: Sequence[tuple[str, Job]], watcher: Watcher = unwatched) -> list[list[Result]]:
    def watched(name: str, job: Job) -> list[Result]:
        with watcher(name, len(jobs)) as progress:
            return job(progress)

    with ThreadPoolExecutor(min(processes.cores(), MAX_JOBS)) as pool:
        futures = [pool.submit(watched, name, job) for name, job in jobs]
        try:
            for future in as_completed(futures):
                future.result()
        except BaseException:
            with processes.stopping():
                pool.shutdown(cancel_futures=True)
            raise
    return [future.result() for future in futures]


def _job_of(row: Row, settings: Settings) -> tuple[str, Job]:
    return row.name, lambda progress: [run_row(row, settings, progress)]


def run_rows(
    rows: Sequence[Row],
    settings: Settings,
    watcher: Watcher = unwatched,
    alongside: Sequence[tuple[str, Job]] = (),
) -> list[Result]:
    """A result for each row, then those of the jobs `alongside`."""
    bases = {row.key: row.base for row in rows if row.base and not row.altered}
    needed = {row.key: row for row in [*bases.values(), *rows]}
    if len(needed) + len(alongside) == 1:
        settings = replace(settings, workers=processes.cores())
    # Long searches go first, so that short ones fill the end.
    queue = sorted(needed.values(), key=lambda row: row.check.expected != "holds")
    jobs = [*alongside, *(_job_of(row, settings) for row in queue)]
    results = run_jobs(jobs, watcher)
    found = {
        row.key: result for row, [result] in zip(queue, results[len(alongside) :], strict=True)
    }
    for key, base in bases.items():
        attack, safe = found[key], found[base.key]
        if attack.verdict == "violated" and safe.verdict != "holds":
            attack.verdict = "undecided"
            attack.reason = (
                f"a violation is no attack unless {base.name} holds with the safeguard on, "
                f"but that is {safe.verdict}: {safe.reason or safe.invariant}"
            )
    return [*(found[row.key] for row in rows), *itertools.chain(*results[: len(alongside)])]
