"""Drives a target through the protocol in docs/targets.md, whatever it does in return."""

import contextlib
import json
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Self

from realmcheck.engines import processes
from realmcheck.errors import BadFile, BadInput
from realmcheck.formats import log
from realmcheck.formats.log import Event, Header

DEFAULT_TIMEOUT = 30.0

_END = '{"control":"end"}\n'
_MAX_EVENTS_PER_STIMULUS = 1000


@dataclass
class Run:
    """What a target made of one trace."""

    events: list[Event] = field(default_factory=list)
    # For each stimulus that it skipped, how many events it had printed by then.
    skips: list[int] = field(default_factory=list)
    # Its own complaint about a stimulus.
    error: str | None = None
    # What it printed that the protocol does not allow.
    garbled: str | None = None
    diagnostics: str = ""


class Target:
    """A dead or stuck target is a crash or a hang in that trace, and is restarted for the next."""

    header: Header

    def __init__(self, name: str, executable: Path, timeout: float = DEFAULT_TIMEOUT) -> None:
        self.name = name
        self._executable = executable
        self._timeout = timeout
        self._running = contextlib.ExitStack()
        self._timed_out = threading.Event()
        self._pipes: tuple[subprocess.Popen[str], IO[str], IO[str]] | None = None

    def __enter__(self) -> Self:
        try:
            self._start()
        except BaseException:
            self._running.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._running.close()

    def _start(self) -> tuple[subprocess.Popen[str], IO[str], IO[str]]:
        self._running.close()
        self._errors = self._running.enter_context(
            tempfile.TemporaryFile("a+", errors="replace")  # noqa: SIM115 - the stack closes it
        )
        try:
            pipes = self._running.enter_context(
                processes.child([self._executable], errors=self._errors)
            )
        except OSError as error:
            raise BadInput(f"cannot run the target {self.name}: {error.strerror}") from error
        with self._watched(pipes[0]):
            first = pipes[2].readline(log.MAX_LINE)
        if not first:
            raise BadInput(
                f"the target {self.name} printed no header. {self._diagnostics()}".strip()
            )
        self.header = log.parse_header(f"the output of {self.name}", 1, first)
        self._pipes = pipes
        return pipes

    @contextlib.contextmanager
    def _watched(self, process: subprocess.Popen[str]) -> Iterator[None]:
        def give_up() -> None:
            self._timed_out.set()
            processes.kill(process)

        self._timed_out.clear()
        watchdog = threading.Timer(self._timeout, give_up)
        watchdog.daemon = True
        watchdog.start()
        try:
            yield
        finally:
            watchdog.cancel()

    def run(self, stimuli: Sequence[Event]) -> Run:
        process, requests, replies = self._pipes or self._start()
        text = "".join(f"{stimulus.json_line()}\n" for stimulus in stimuli) + _END
        sender = threading.Thread(target=_send, args=(requests, text), daemon=True)
        run = Run()
        with self._watched(process):
            sender.start()
            if not self._receive(replies, run, _MAX_EVENTS_PER_STIMULUS * (len(stimuli) + 1)):
                processes.kill(process)
                self._pipes = None
            sender.join()
        if self._timed_out.is_set():
            self._pipes = None
        run.diagnostics = self._diagnostics()
        return run

    def _receive(self, replies: IO[str], run: Run, limit: int) -> bool:
        """Whether the target ended the trace properly, and can take another."""
        for _ in range(limit):
            line = replies.readline(log.MAX_LINE)
            if not line:
                run.events.append(Event(event="hang" if self._timed_out.is_set() else "crash"))
                return False
            try:
                control = json.loads(line) if '"control"' in line else {}
                if control.get("control") == "end":
                    return True
                if control.get("control") == "skip":
                    run.skips.append(len(run.events))
                elif control.get("control") == "error":
                    run.error = str(control.get("message"))
                elif line.strip():
                    run.events.append(log.parse_event(self.name, 0, line))
            except (BadFile, ValueError, AttributeError) as error:
                run.garbled = f"{line.strip()[:200]} ({error})"
                return False
        run.events.append(Event(event="hang"))
        return False

    def _diagnostics(self) -> str:
        self._errors.seek(0)
        text = self._errors.read(2000).strip()
        self._errors.truncate(0)
        return text


def _send(requests: IO[str], text: str) -> None:
    with contextlib.suppress(OSError, ValueError):
        requests.write(text)
        requests.flush()
