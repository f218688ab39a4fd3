"""The process that is an image's target, and speaks the protocol of docs/porting.md."""

import contextlib
import json
import os
import sys
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path

from realmcheck.errors import RealmcheckError
from realmcheck.formats.log import Event, Header
from realmcheck.targets.image.board import Board, Stuck
from realmcheck.targets.image.flash import Images, flash_of
from realmcheck.targets.image.machine import Machine
from realmcheck.targets.target import event_in


def _say(**fields: str) -> None:
    print(json.dumps(fields, separators=(",", ":")))


def _bursts() -> Iterator[list[str]]:
    """The lines that have come so far. Many make the fewest stops of the board."""
    rest = b""
    while more := os.read(sys.stdin.fileno(), 1 << 20):
        *lines, rest = (rest + more).split(b"\n")
        yield [line.decode(errors="replace") for line in lines if line.strip()]
    yield [rest.decode(errors="replace")] if rest.strip() else []


def _is_end(line: str) -> bool:
    with contextlib.suppress(ValueError, AttributeError):
        return '"control"' in line and json.loads(line).get("control") == "end"
    return False


class _Server:
    def __init__(self, qemu: Sequence[str], flash: bytes, payload: bytes) -> None:
        self._qemu, self._flash, self._payload = qemu, flash, payload
        self.board = Board(qemu, flash)
        self._machine: Machine | None = None
        self._header: Header | None = None
        # The trace has been ended from this side, and the rest of it is discarded.
        self._is_dropped = False

    def machine(self) -> Machine:
        if self._machine is None:
            self.board.close()
            self.board = Board(self._qemu, self._flash)
            self._machine = Machine(self.board, self._payload, self._header)
            self._header = self._machine.header
        return self._machine

    def take(self, lines: list[str]) -> None:
        trace: list[str] = []
        for line in lines:
            if not _is_end(line):
                trace.append(line)
                continue
            self._play(trace)
            trace = []
            if not self._is_dropped:
                self._end()
            self._is_dropped = False
        self._play(trace)
        sys.stdout.flush()

    def _play(self, lines: list[str]) -> None:
        if self._is_dropped or not lines:
            return
        waiting: deque[Event] = deque()
        try:
            try:
                waiting.extend(event_in("a stimulus", line) for line in lines)
            finally:  # Those before a malformed one are answered.
                self._answer(waiting)
        except RealmcheckError as error:
            if not self._is_dropped:
                _say(control="error", message=str(error))
                self._drop()

    def _answer(self, waiting: deque[Event]) -> None:
        machine = self.machine()
        try:
            while waiting:
                for event in machine.answers(waiting):
                    print(event.json_line()) if event else _say(control="skip")
        except Stuck as stuck:
            kind = "panic" if stuck.event == "crash" else "hang"
            words = f"target: {kind} on CPU {machine.cpu}: {stuck}\n{self.board.console.ending}"
            print(words, file=sys.stderr, flush=True)
            print(Event(event=stuck.event, cpu=machine.cpu).json_line())
            self._discard()
            self._drop()

    def _drop(self) -> None:
        self._end()
        self._is_dropped = True

    def _end(self) -> None:
        _say(control="end")
        sys.stdout.flush()
        try:
            if self._machine:
                self._machine.reset()
        except Stuck:
            self._discard()

    def _discard(self) -> None:
        self.board.close()
        self._machine = None


def main(files: str, payload: str, *qemu: str) -> None:
    images = Images(**{name: Path(file) for name, file in json.loads(files).items()})
    server = _Server(qemu, flash_of(images), Path(payload).read_bytes())
    try:
        print(server.machine().header.json_line(), flush=True)
        for lines in _bursts():
            server.take(lines)
    except RealmcheckError as error:
        _say(control="error", message=str(error))
    finally:
        server.board.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
