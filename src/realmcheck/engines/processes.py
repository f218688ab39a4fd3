"""Child processes, none of which outlives a run."""

import contextlib
import os
import shutil
import signal
import subprocess
import threading
import time
from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TypeAlias

from realmcheck import paths
from realmcheck.engines import machine
from realmcheck.errors import Undecided

Command: TypeAlias = Sequence[str | Path]

_children: set[subprocess.Popen[str]] = set()
_lock = threading.Lock()


class OutOfTime(Undecided):
    """A child was ended because its `time_limit` had passed."""


@dataclass
class _Allowance:
    seconds: float
    used: float = 0.0


_allowance: ContextVar[_Allowance | None] = ContextVar("allowance", default=None)


@contextlib.contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    """The children that this thread starts may take this long together. None lifts a limit."""
    token = _allowance.set(None if seconds is None else _Allowance(seconds))
    try:
        yield
    finally:
        _allowance.reset(token)


@contextlib.contextmanager
def _timed(process: subprocess.Popen[str]) -> Iterator[None]:
    allowance = _allowance.get()
    if allowance is None:
        yield
        return
    expired = threading.Event()

    def expire() -> None:
        expired.set()
        kill(process)

    started = time.monotonic()
    timer = threading.Timer(min(allowance.seconds - allowance.used, threading.TIMEOUT_MAX), expire)
    timer.start()
    try:
        yield
    except Exception:
        if not expired.is_set():  # Otherwise it only follows from the child's end.
            raise
    finally:
        timer.cancel()
        allowance.used += time.monotonic() - started
    if expired.is_set():
        raise OutOfTime(f"stopped at the --timeout of {allowance.seconds:g} s")


def require(program: str, package: str) -> str:
    if found := shutil.which(program):
        return found
    raise Undecided(f"{program} is not installed; on Debian or Ubuntu: apt-get install {package}")


def kill(process: subprocess.Popen[str]) -> None:
    """Ends a child and whatever it has started."""
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)


@contextlib.contextmanager
def child(
    command: Command, *, folder: Path | None = None, errors: IO[str] | int = subprocess.STDOUT
) -> Iterator[tuple[subprocess.Popen[str], IO[str], IO[str]]]:
    """A process in a group of its own, with its input and output."""
    with _lock:
        if paths.interrupted.is_set():
            raise KeyboardInterrupt
        process = subprocess.Popen(
            command,
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        )
        _children.add(process)
    assert process.stdin and process.stdout
    try:
        with _timed(process):
            yield process, process.stdin, process.stdout
    finally:
        kill(process)
        with _lock:
            _children.discard(process)
        process.wait()
        process.stdout.close()
        with contextlib.suppress(OSError):
            process.stdin.close()


def run(command: Command, *, folder: Path | None = None) -> tuple[int, str]:
    """The exit status and all output of a command that reads nothing."""
    with child(command, folder=folder) as (process, requests, output):
        requests.close()
        text = output.read()
        return process.wait(), text


def run_or_fail(command: Command, purpose: str, *, folder: Path | None = None) -> str:
    status, output = run(command, folder=folder)
    if status != 0:
        raise Undecided(f"could not {purpose}:\n{last_lines(output)}")
    return output


def last_lines(output: str, count: int = 12) -> str:
    return "\n".join(output.strip().splitlines()[-count:])


@contextlib.contextmanager
def stopping() -> Iterator[None]:
    """Ends the children of every thread, and lets none start while the threads wind down."""
    with _lock:
        paths.interrupted.set()
        for process in _children:
            kill(process)
    try:
        yield
    finally:
        paths.interrupted.clear()


def cores() -> int:
    return machine.cores()
