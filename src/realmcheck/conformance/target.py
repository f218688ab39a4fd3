"""Drives a target through the protocol in docs/porting.md, whatever it does in return."""

import contextlib
import functools
import itertools
import json
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Self

from realmcheck.engines import processes
from realmcheck.errors import BadFile, BadInput, Undecided
from realmcheck.formats import log
from realmcheck.formats.log import Event, Header

DEFAULT_TIMEOUT = 30.0

_END = '{"control":"end"}\n'
_SKIP = '{"control":"skip"}\n'
_MAX_EVENTS_PER_STIMULUS = 1000
# A race without a schedule is run many times over, and so has the time of this many traces.
EXPLORE = Event(event="race").json_line()
_TRACES_PER_EXPLORATION = 20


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
    # All that it printed, as it printed it.
    lines: list[str] = field(default_factory=list)
    # After a race without a schedule: how many it ran, and whether those were all.
    schedules: int = 0
    exhausted: bool = False
    # How long the target took, unless that was for many schedules.
    seconds: float = 0.0

    def outcomes(self) -> list["Run"]:
        """Of a race without a schedule: each outcome, as the run that its schedule gives."""
        starts = [index for index, event in enumerate(self.events) if event.event == "race"]
        if not starts:
            return [self]
        return [
            self._outcome(starts[0], start, end)
            for start, end in itertools.pairwise([*starts, len(self.events)])
        ]

    def _outcome(self, shared: int, start: int, end: int) -> "Run":
        events = self.events[:shared] + self.events[start:end]
        skips = [at for at in self.skips if at <= shared]
        skips += [at - start + shared for at in self.skips if start < at <= end]
        lines = [event.json_line() + "\n" for event in events]
        for at in reversed(skips):
            lines.insert(at, _SKIP)
        return replace(self, events=events, skips=skips, lines=lines)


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
        try:
            self.header = log.parse_header(f"the output of {self.name}", 1, first)
        except log.UnmodelledVersion as error:
            raise Undecided(str(error)) from error
        self._pipes = pipes
        return pipes

    @contextlib.contextmanager
    def _watched(self, process: subprocess.Popen[str], traces: int = 1) -> Iterator[None]:
        def give_up() -> None:
            self._timed_out.set()
            processes.kill(process)

        self._timed_out.clear()
        watchdog = threading.Timer(traces * self._timeout, give_up)
        watchdog.daemon = True
        watchdog.start()
        try:
            yield
        finally:
            watchdog.cancel()

    def run(self, stimuli: Sequence[Event]) -> Run:
        return self.run_lines([stimulus.json_line() for stimulus in stimuli])

    def run_lines(self, stimuli: Sequence[str]) -> Run:
        process, requests, replies = self._pipes or self._start()
        text = "\n".join([*stimuli, _END])
        sender = threading.Thread(target=_send, args=(requests, text), daemon=True)
        run, started = Run(), time.monotonic()
        with self._watched(process, _TRACES_PER_EXPLORATION if EXPLORE in stimuli else 1):
            sender.start()
            if not self._receive(replies, run, _MAX_EVENTS_PER_STIMULUS * (len(stimuli) + 1)):
                processes.kill(process)
                self._pipes = None
            sender.join()
        if self._timed_out.is_set():
            self._pipes = None
        run.seconds = 0 if run.exhausted else time.monotonic() - started
        run.diagnostics = self._diagnostics()
        return run

    def _receive(self, replies: IO[str], run: Run, limit: int) -> bool:
        """Whether the target ended the trace properly, and can take another."""
        for _ in range(limit):
            line = replies.readline(log.MAX_LINE)
            if not line:
                run.events.append(Event(event="hang" if self._timed_out.is_set() else "crash"))
                return False
            run.lines.append(line)
            try:
                control = json.loads(line) if '"control"' in line else {}
                if control.get("control") == "end":
                    return True
                if control.get("control") == "skip":
                    run.skips.append(len(run.events))
                elif control.get("control") == "explored":
                    run.schedules = int(control.get("schedules", 0))
                    run.exhausted = control.get("complete") is True
                elif control.get("control") == "error":
                    run.error = str(control.get("message"))
                elif line.strip():
                    run.events.append(event_in(self.name, line))
            except (BadFile, ValueError, TypeError, AttributeError) as error:
                run.garbled = f"{line.strip()[:200]} ({error})"
                return False
        run.events.append(Event(event="hang"))
        return False

    def _diagnostics(self) -> str:
        self._errors.seek(0)
        text = self._errors.read(2000).strip()
        self._errors.seek(0)  # The target writes at this same offset.
        self._errors.truncate(0)
        return text


@functools.lru_cache(maxsize=100_000)
def event_in(source: str, line: str) -> Event:
    """Traces have most of their lines in common. The event is shared, so it must not be changed."""
    return log.parse_event(source, 0, line)


def _send(requests: IO[str], text: str) -> None:
    with contextlib.suppress(OSError, ValueError):
        requests.write(text)
        requests.flush()
