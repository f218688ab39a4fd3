"""Drives a target through the protocol in docs/porting.md, whatever it does in return."""

import contextlib
import functools
import json
import select
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, Literal, Self

from realmcheck.design.catalogue import Model
from realmcheck.design.dialect import Dialect
from realmcheck.design.port import Run
from realmcheck.engines import processes
from realmcheck.errors import BadFile, BadInput, Undecided
from realmcheck.formats import log
from realmcheck.formats.captures import MAX_LINE
from realmcheck.formats.log import Event, Header
from realmcheck.judging.dialects import dialect_for
from realmcheck.targets.echo import Turn
from realmcheck.targets.image.builds import DRIVER
from realmcheck.targets.watchdog import Watchdog

DEFAULT_TIMEOUT = 30.0

_END = '{"control":"end"}\n'
_MAX_EVENTS_PER_STIMULUS = 1000
# A race without a schedule is run many times over, and so has the time of this many traces.
EXPLORE = Event(event="race").json_line()
_TRACES_PER_EXPLORATION = 20
_BOOT_SECONDS = 300


class Target:
    """A dead or stuck target is a crash or a hang in that trace, and is restarted for the next."""

    header: Header

    def __init__(
        self, name: str, command: Path | Sequence[str], timeout: float = DEFAULT_TIMEOUT
    ) -> None:
        self.name = name
        self.command = [str(command)] if isinstance(command, Path) else list(command)
        self.timeout = timeout
        self._running = contextlib.ExitStack()
        self._timed_out, self._watchdog = threading.Event(), Watchdog()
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
            pipes = self._running.enter_context(processes.child(self.command, errors=self._errors))
        except OSError as error:
            raise BadInput(f"cannot run the target {self.name}: {error.strerror}") from error
        # An image's driver gives up on a boot by itself, and says why.
        patience = max(_BOOT_SECONDS / self.timeout, 1) if DRIVER in self.command else 1
        with self._watched(pipes[0], patience):
            first = pipes[2].readline(MAX_LINE)
        if not first:
            raise BadInput(
                f"the target {self.name} printed no header. {self._diagnostics()}".strip()
            )
        with contextlib.suppress(ValueError, AttributeError, KeyError):
            if (control := json.loads(first)).get("control") == "error":
                raise Undecided(str(control["message"]))
        self.header = log.parse_header(f"the output of {self.name}", 1, first)
        self._pipes = pipes
        return pipes

    def finish(self) -> None:
        """Lets it end by itself, as it does at the end of its input."""
        if self._pipes:
            with self._watched(self._pipes[0]), contextlib.suppress(OSError):
                self._pipes[1].close()
                self._pipes[0].wait()
            self._pipes = None

    @property
    def stem(self) -> str:
        """For the names of files."""
        is_command = self.command[1:] and not self.name.replace("-", "").isalnum()
        return Path(self.command[0] if is_command else self.name).name

    def dialect(self, model: Model | None = None, allow: Iterable[str] = ()) -> Dialect:
        return dialect_for(self.header, model, f"the output of {self.name}", allow)

    @contextlib.contextmanager
    def _watched(self, process: subprocess.Popen[str], traces: float = 1) -> Iterator[None]:
        def give_up() -> None:
            self._timed_out.set()
            processes.kill(process)

        self._timed_out.clear()
        with self._watchdog.armed(traces * self.timeout, give_up):
            yield

    def run(self, stimuli: Sequence[Event]) -> Run:
        return self.run_lines(list(map(log.line_of, stimuli)))

    def run_lines(self, stimuli: Sequence[str]) -> Run:
        run, started = Run(real_aborts=self.header.runs_image), time.monotonic()
        self._play(run, "\n".join([*stimuli, _END]), len(stimuli) + 1, lambda: False)
        run.seconds = 0 if run.exhausted else time.monotonic() - started
        run.diagnostics = self._diagnostics()
        return run

    def outlasts(self, stimuli: Sequence[Event], seconds: float) -> bool:
        """Whether the trace takes longer than that. If so, the target is ended."""
        text = "\n".join([*map(log.line_of, stimuli), _END])
        self._play(Run(), text, len(stimuli) + 1, lambda: False, seconds / self.timeout)
        self._diagnostics()
        return self._timed_out.is_set()

    @contextlib.contextmanager
    def dialogue(self) -> Iterator[Callable[..., list[Event] | None]]:
        """One trace, call by call: takes lines, and gives the events that the last has caused.

        There are none if it is skipped, and None once the target has crashed, hung or objected.
        """
        run, is_over = Run(), False

        def ask(*stimuli: str) -> list[Event] | None:
            nonlocal is_over
            if is_over:
                return None
            turn = Turn(run, len(stimuli))
            text = "\n".join(stimuli) + "\n"
            is_over = not self._play(run, text, len(stimuli), turn.is_answered)
            is_lost = run.error or run.garbled or turn.left > (len(stimuli) == 1)
            return None if is_lost else run.events[turn.start :]

        try:
            yield ask
        finally:
            if not is_over:
                self._play(run, _END, 1, lambda: False)
            elif self._pipes:  # It has ended the trace itself, and drops all up to the end.
                _send(self._pipes[1], _END)

    def _play(
        self, run: Run, text: str, count: int, is_enough: Callable[[], bool], traces: float = 1
    ) -> bool:
        """Sends `count` lines, with the time of so many traces. Says whether the trace goes on."""
        process, requests, replies = self._pipes or self._start()
        sender = threading.Thread(target=_send, args=(requests, text), daemon=True)
        with self._watched(process, _TRACES_PER_EXPLORATION if EXPLORE in text else traces):
            if len(text) > select.PIPE_BUF:  # It may not fit until answers have been read.
                sender.start()
            else:
                _send(requests, text)
            ending = self._receive(replies, run, _MAX_EVENTS_PER_STIMULUS * count, is_enough)
            if ending == "broken":
                processes.kill(process)
            if sender.is_alive():
                sender.join()
        if ending == "broken" or self._timed_out.is_set():
            self._pipes = None
        return ending == "enough" and self._pipes is not None

    def _receive(
        self, replies: IO[str], run: Run, limit: int, is_enough: Callable[[], bool]
    ) -> Literal["enough", "ended", "broken"]:
        for _ in range(limit):
            line = replies.readline(MAX_LINE)
            if not line:
                run.events.append(Event(event="hang" if self._timed_out.is_set() else "crash"))
                return "broken"
            run.lines.append(line)
            try:
                control = json.loads(line) if '"control"' in line else {}
                if control.get("control") == "end":
                    return "ended"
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
                return "broken"
            if is_enough():
                return "enough"
        run.events.append(Event(event="hang"))
        return "broken"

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
