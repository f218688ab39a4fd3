"""Runs jobs on the workers of a Dask cluster. Dask gives those of a lost worker to another."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from typing import Any, TypeVar

from realmcheck import paths
from realmcheck.checking import parcel
from realmcheck.checking.executors import LocalPool, Portable
from realmcheck.engines.search import Progress
from realmcheck.errors import BadInput, Undecided

T = TypeVar("T")

SECONDS_TO_CONNECT = 10
SECONDS_WITHOUT_WORKERS = 60


def _dask() -> Any:
    try:
        import distributed
    except ImportError as error:
        raise Undecided(
            "--scheduler needs Dask; install realmcheck with its extra `dask`"
        ) from error
    return distributed


@contextlib.contextmanager
def connected(address: str, local: LocalPool) -> Iterator["Cluster"]:
    wanted = f"--scheduler takes an address such as tcp://HOST:8786, not '{address}'"
    # Given nothing, Dask would start a cluster of its own.
    if not address.rpartition(":")[2].isdecimal():
        raise BadInput(wanted)
    try:
        client = _dask().Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except (ValueError, TypeError) as error:
        raise BadInput(f"{wanted}: {error}") from error
    except OSError as error:
        raise Undecided(f"no Dask scheduler answers at {address}") from error
    with contextlib.closing(client):
        yield Cluster(client, local)


class Cluster:
    cores = 1

    def __init__(self, client: Any, local: LocalPool) -> None:
        self._client = client
        self._local = local
        self._stopping = threading.Event()
        self._edition = paths.edition()
        self._last_staffed = time.monotonic()
        while not (threads := self._threads()):
            time.sleep(0.2)
        # Twice over, so that a worker that joins later finds work waiting.
        self.width, self.at_once = 2 * threads, threads

    def _threads(self) -> int:
        """Raises Undecided once there has been none for too long."""
        threads = sum(self._client.nthreads().values())
        if threads:
            self._last_staffed = time.monotonic()
        elif time.monotonic() - self._last_staffed > SECONDS_WITHOUT_WORKERS:
            raise Undecided(f"the cluster has had no worker for {SECONDS_WITHOUT_WORKERS} s")
        return int(threads)

    def run(self, job: Callable[[Progress], T], progress: Progress) -> T:
        if not isinstance(job, Portable):
            return self._local.run(job, progress)
        portable: Portable[T] = job
        sent = parcel.packed(portable)
        try:
            returned = self._performed(sent, progress)
        except Undecided as error:
            return portable.failed(str(error))
        except _dask().KilledWorker:
            return portable.failed("each worker that took it died, perhaps for lack of memory")
        except (Exception, CancelledError) as error:
            cause = str(error).strip().partition("\n")[0]
            return portable.failed(f"the cluster failed: {type(error).__name__}: {cause}")
        return parcel.unpacked(returned, portable)

    def _performed(self, sent: parcel.Parcel, progress: Progress) -> parcel.Parcel:
        future = self._client.submit(_on_worker, sent, self._edition, pure=False)
        try:
            while not self._stopping.is_set():
                progress("on the cluster")
                if self._client.status != "running":
                    raise Undecided("the connection to the cluster's scheduler was lost")
                try:
                    returned: parcel.Parcel = future.result(timeout=1)
                except TimeoutError:
                    if future.status == "error":
                        raise
                    self._threads()
                else:
                    return returned
            raise KeyboardInterrupt
        finally:
            future.release()

    @contextlib.contextmanager
    def stopping(self) -> Iterator[None]:
        self._stopping.set()
        with self._local.stopping():
            yield


def _on_worker(sent: parcel.Parcel, edition: str) -> parcel.Parcel:
    worker = _dask().get_worker()
    task = worker.state.tasks[worker.get_current_task()]

    def go_on(_: str) -> None:
        # Dask cannot end a task that is running, and a search may have hours to go.
        if task.state == "cancelled":
            raise CancelledError

    return parcel.perform(sent, edition, go_on)
