"""Where jobs run: the interface, and this machine. cluster.py has the other implementation."""

import contextlib
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, Protocol, TypeVar

from realmcheck.engines import machine, processes
from realmcheck.engines.search import Progress
from realmcheck.engines.tla import tlc

T = TypeVar("T")

# For a system that does not say how much memory it has.
MAX_JOBS = 8


@dataclass(frozen=True)
class Portable(Generic[T]):
    """A job that another machine can run, as it can be pickled and names every file that it uses.

    Files of the project itself are not among them. Any other job runs where it was made.
    """

    work: Callable[[Progress], T]
    # What stands for its result if the cluster cannot run it, given the reason.
    failed: Callable[[str], T]
    inputs: Sequence[Path] = ()
    # The folder into which it writes.
    out: Path | None = None

    def __call__(self, progress: Progress) -> T:
        return self.work(progress)


class Executor(Protocol):
    # How many threads may call `run` at once, and how many cores a job that is alone may use.
    width: int
    cores: int
    # How many jobs then make progress.
    at_once: int

    def run(self, job: Callable[[Progress], T], progress: Progress) -> T: ...

    def stopping(self) -> AbstractContextManager[None]:
        """Makes every call of `run` end soon."""


class LocalPool:
    def __init__(self, *, brief: bool = True) -> None:
        """Each job is taken for a JVM. `brief` says that none of them is a long search."""
        self.cores = machine.cores()
        memory = machine.memory()
        fitting = MAX_JOBS if memory is None else memory // tlc.memory_needed(brief=brief)
        self.width = self.at_once = max(1, min(self.cores, fitting))
        self._room = threading.Semaphore(self.width)

    def run(self, job: Callable[[Progress], T], progress: Progress) -> T:
        with self._room:
            return job(progress)

    def stopping(self) -> AbstractContextManager[None]:
        return processes.stopping()


@contextlib.contextmanager
def executor_at(scheduler: str | None, *, brief: bool = True) -> Iterator[Executor]:
    """The Dask cluster with this address, or with none, this machine."""
    local = LocalPool(brief=brief)
    if scheduler is None:
        yield local
    else:
        from realmcheck.checking import cluster

        with cluster.connected(scheduler, local) as remote:
            yield remote
