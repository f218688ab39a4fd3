"""Runs many rows side by side. An attack counts only if its base holds."""

import contextlib
import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias, TypeVar

from realmcheck import paths
from realmcheck.checking import simulation
from realmcheck.checking.executors import Executor, LocalPool, Portable, executor_at
from realmcheck.checking.run import Settings, is_brief, run_row, undecided_result
from realmcheck.design.catalogue import Row
from realmcheck.engines.search import Progress
from realmcheck.formats.results import Result

T = TypeVar("T")
Job: TypeAlias = Callable[[Progress], list[Result]]
# Told of each job that starts; gives the function to which that job reports.
Watcher: TypeAlias = Callable[[str, int], AbstractContextManager[Progress]]


@contextlib.contextmanager
def unwatched(name: str, total: int) -> Iterator[Progress]:
    yield lambda _: None


def run_jobs(
    jobs: Sequence[tuple[str, Callable[[Progress], T]]],
    watcher: Watcher = unwatched,
    executor: Executor | None = None,
    *,
    directly: bool = False,
) -> list[T]:
    """Jobs that hand their work to the executor themselves are run `directly`."""
    chosen = executor or LocalPool()

    def watched(name: str, job: Callable[[Progress], T]) -> T:
        with watcher(name, len(jobs)) as progress:
            return job(progress) if directly else chosen.run(job, progress)

    with ThreadPoolExecutor(chosen.width) as pool:
        futures = [pool.submit(watched, name, job) for name, job in jobs]
        try:
            for future in as_completed(futures):
                future.result()
        except BaseException:
            with chosen.stopping():
                pool.shutdown(cancel_futures=True)
            raise
    return [future.result() for future in futures]


def _results_of(row: Row, settings: Settings, progress: Progress) -> list[Result]:
    return [run_row(row, settings, progress)]


def own_files(row: Row) -> list[Path]:
    """A user's modules and manifests, and any Java that overrides their operators."""
    files = (file for folder in row.model.own_folders for file in paths.files_under(folder))
    return [file for file in files if file.suffix in (".tla", ".class", ".toml")]


def _job_of(row: Row, settings: Settings) -> tuple[str, Job]:
    name = f"{row.name} (seed {walks.seed})" if (walks := simulation.walks_of(row)) else row.name
    work = functools.partial(_results_of, row, settings)
    return name, Portable(
        work, lambda why: [undecided_result(row, why)], own_files(row), settings.out
    )


def run_rows(
    rows: Sequence[Row],
    settings: Settings,
    watcher: Watcher = unwatched,
    alongside: Sequence[tuple[str, Job]] = (),
) -> list[Result]:
    """A result for each row, then those of the jobs `alongside`."""
    bases = {row.key: row.base for row in rows if row.base and not row.altered}
    needed = {row.key: row for row in [*bases.values(), *rows]}
    # Long searches go first, so that short ones fill the end.
    queue = sorted(needed.values(), key=lambda row: (is_brief(row), row.check.expected != "holds"))
    parts = [part for row in queue for part in simulation.by_seed(row)]
    with executor_at(settings.scheduler, brief=all(map(is_brief, queue))) as executor:
        if len(parts) + len(alongside) == 1:
            settings = replace(settings, workers=executor.cores)
        jobs = [*alongside, *(_job_of(part, settings) for part in parts)]
        results = run_jobs(jobs, watcher, executor)
    of_parts = list(zip(parts, results[len(alongside) :], strict=True))
    found = {
        key: simulation.merged(row, [result for part, [result] in of_parts if part.key == key])
        for key, row in needed.items()
    }
    for key, row in needed.items():
        found[key].manifest = row.model.file  # As it is named here, not on a worker.
    for key, base in bases.items():
        attack, safe = found[key], found[base.key]
        if attack.verdict == "violated" and safe.verdict != "holds":
            attack.verdict = "undecided"
            attack.reason = (
                f"a violation is no attack unless {base.name} holds with the safeguard on, "
                f"but that is {safe.verdict}: {safe.reason or safe.invariant}"
            )
    return [*(found[row.key] for row in rows), *itertools.chain(*results[: len(alongside)])]
