"""The Normal world: boots the board, and has conformance/images/payload run commands."""

import struct
from collections.abc import Sequence
from typing import NamedTuple

from realmcheck.targets.image.board import CPUS, DRAM, PAYLOAD, Board, Stuck
from realmcheck.targets.image.debugger import Registers, moves

SPARE_CPU = CPUS - 1
MOST_COMMANDS = 256
# As in payload.S.
CALL, READ, WRITE, INTERRUPT, FORGET = range(1, 6)
_DONE = 1
_PREPARE, _SERVE, IDLE = PAYLOAD + 0x800, PAYLOAD + 0x900, PAYLOAD + 0x1000
_REGISTERS = 18
_COMMAND = struct.Struct(f"<{2 + _REGISTERS}Q")
_LISTS, _LIST_SIZE = PAYLOAD + 0x2000, 0x10000

_BL33_ENTRY = 0x6000_0000
_PSCI_CPU_ON = 0xC400_0003
_DATA_ABORT_AT_EL2 = 0x25


class Command(NamedTuple):
    kind: int
    x: Sequence[int] = ()


class Outcome(NamedTuple):
    x: tuple[int, ...]
    # Whether it was an access that the hardware refused.
    faulted: bool


class Host:
    def __init__(self, board: Board) -> None:
        self._board, self._debugger = board, board.debugger

    def boot(self, payload: bytes) -> None:
        """Until every CPU is idle in the payload."""
        self._store(PAYLOAD, payload)
        self._debugger.watch([_BL33_ENTRY])
        # The others go to TF-A's holding pen meanwhile.
        self._take_over(0, self._debugger.run(0, alone=False))
        for cpu in range(1, CPUS):
            [started] = self.run(0, [Command(CALL, (_PSCI_CPU_ON, cpu, _BL33_ENTRY))])
            if started.x[0]:
                raise Stuck("crash", f"PSCI refused to start CPU {cpu}")
            self._take_over(cpu, self._debugger.run(cpu))
        self._debugger.watch_only([IDLE])

    def _take_over(self, cpu: int, at: Registers) -> None:
        if (at.pc, at.level) != (_BL33_ENTRY, 2):
            raise Stuck("crash", f"the Normal world does not start at EL2, at {_BL33_ENTRY:#x}")
        self._debugger.watch([IDLE])
        self._debugger.run(cpu, moves(_PREPARE, _list_of(SPARE_CPU)))

    def start(self, cpu: int, commands: Sequence[Command]) -> Registers:
        """Until they are done, or the CPU meets another breakpoint."""
        padding = (0,) * _REGISTERS
        words = ((c.kind, 0, *(*c.x, *padding)[:_REGISTERS]) for c in [*commands, Command(0)])
        self._store(_list_of(cpu), b"".join(_COMMAND.pack(*each) for each in words))
        return self._debugger.run(cpu, moves(_SERVE, _list_of(cpu)))

    def run(self, cpu: int, commands: Sequence[Command]) -> list[Outcome]:
        """For commands that enter no Realm."""
        outcomes: list[Outcome] = []
        for first in range(0, len(commands), MOST_COMMANDS):
            self.go_on(cpu, self.start(cpu, commands[first : first + MOST_COMMANDS]))
            outcomes += self.outcomes(cpu)
        if len(outcomes) < len(commands):
            raise Stuck("crash", "a call of the Host's ended in an exception, or in a Realm")
        return outcomes

    def go_on(self, cpu: int, at: Registers) -> Registers:
        """Until the CPU is idle, or in a Realm. The firmware may have code where a Realm has."""
        while at.level != 1 and at.pc != IDLE:
            self._debugger.step(cpu)
            at = self._debugger.run(cpu)
        return at

    def outcomes(self, cpu: int) -> list[Outcome]:
        """Of the commands that are done, up to any that met an exception which it never should."""
        found = []
        for number in range(MOST_COMMANDS):
            at = _list_of(cpu) - DRAM.start + number * _COMMAND.size
            kind, outcome, *x = _COMMAND.unpack_from(self._board.dram.contents, at)
            faulted = kind in (READ, WRITE) and outcome >> 26 == _DATA_ABORT_AT_EL2
            if not (faulted or outcome == _DONE):
                break
            found.append(Outcome(tuple(x), faulted))
        return found

    def drop_after(self, cpu: int, number: int) -> None:
        """The command of this number is under way, and is to be the last."""
        self._store(_list_of(cpu) + (number + 1) * _COMMAND.size, bytes(_COMMAND.size))

    def interrupt(self, cpu: int) -> None:
        self.run(SPARE_CPU, [Command(INTERRUPT, [1 << cpu])])

    def _store(self, address: int, contents: bytes) -> None:
        at = address - DRAM.start
        self._board.dram.contents[at : at + len(contents)] = contents


def _list_of(cpu: int) -> int:
    return _LISTS + cpu * _LIST_SIZE
