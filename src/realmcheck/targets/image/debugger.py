"""QEMU's end of GDB's remote protocol. It starts and stops single CPUs, and shows their registers.

No library that is kept up speaks it without a GDB. Requests go in bursts, since each wait for an
answer costs more than most stimuli do.
"""

import re
import socket
import struct
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from realmcheck.errors import Undecided

_PACKET = re.compile(rb"\$([^#]*)#..", re.DOTALL)
_CORE = struct.Struct("<33QI")
_SP, _PC = 31, 32


class Registers(NamedTuple):
    x: tuple[int, ...]
    pc: int
    level: int


def _hex(*words: int) -> str:
    return struct.pack(f"<{len(words)}Q", *words).hex()


def moves(pc: int, sp: int | None = None, x: Sequence[int] = ()) -> list[str]:
    """The requests that set these registers; `x` from x0."""
    requests = [f"G{_hex(*x)}"] if x else []
    requests += [f"P{_SP:x}={_hex(sp)}"] if sp is not None else []
    return [*requests, f"P{_PC:x}={_hex(pc)}"]


class Debugger:
    def __init__(self, line: socket.socket, wait: Callable[[], None]) -> None:
        """`wait` returns once the line has something to read, or raises."""
        self._line, self._wait = line, wait
        self._received = b""
        self._breakpoints: set[int] = set()
        self._numbers = self._system_registers()

    def _ask(self, *requests: str) -> list[str]:
        packets = (f"${r}#{sum(r.encode()) % 256:02x}" for r in requests)
        self._line.sendall("".join(packets).encode())
        return [self._answer() for _ in requests]

    def _answer(self) -> str:
        while not (packet := _PACKET.search(self._received)):
            self._wait()
            if not (more := self._line.recv(1 << 16)):
                raise ConnectionResetError
            self._received += more
        self._received = self._received[packet.end() :]
        if packet[1].startswith((b"W", b"X")):
            raise ConnectionResetError
        return packet[1].decode(errors="replace")

    def _described(self, name: str) -> str:
        text, part = "", "m"
        while part.startswith("m"):
            [part] = self._ask(f"qXfer:features:read:{name}:{len(text):x},7f0")
            text += part[1:]
        return text

    def _system_registers(self) -> dict[str, int]:
        self._described("target.xml")
        found = re.findall(
            r'name="(\w+)"[^>]*regnum="(\d+)"', self._described("system-registers.xml")
        )
        return {name: int(number) for name, number in found}

    def system_registers(self, cpu: int, *names: str) -> list[int]:
        # QEMU has long called a few of EL1's by their AArch32 names.
        numbers = [self._numbers.get(n, self._numbers.get(n.removesuffix("_EL1"))) for n in names]
        if None in numbers:
            raise Undecided(f"this QEMU's debugger does not show {names[numbers.index(None)]}")
        _, *words = self._ask(_select(cpu), *(f"p{number:x}" for number in numbers))
        return [int.from_bytes(bytes.fromhex(word), "little") for word in words]

    def registers(self, cpu: int) -> Registers:
        *x, _, pc, pstate = _CORE.unpack_from(bytes.fromhex(self._ask(_select(cpu), "g")[1]))
        return Registers(tuple(x), pc, pstate >> 2 & 3)

    def read(self, cpu: int, address: int, size: int) -> bytes | None:
        """As that CPU sees memory now. None if nothing is mapped there."""
        answer = self._ask(_select(cpu), f"m{address:x},{size:x}")[1]
        return bytes.fromhex(answer) if len(answer) == 2 * size else None

    def write(self, cpu: int, address: int, contents: bytes) -> None:
        request = f"M{address:x},{len(contents):x}:{contents.hex()}"
        if self._ask(_select(cpu), request)[1] != "OK":
            raise Undecided(f"QEMU's debugger cannot write to {address:#x} for CPU {cpu}")

    def watch(self, addresses: Iterable[int]) -> None:
        """Every CPU stops before it fetches from one of these, whether or not code is there."""
        if new := set(addresses) - self._breakpoints:
            self._ask(*(f"Z1,{address:x},4" for address in new))
            self._breakpoints |= new

    def watch_only(self, addresses: Iterable[int]) -> None:
        kept = set(addresses)
        self._ask(*(f"z1,{address:x},4" for address in self._breakpoints - kept))
        self._breakpoints &= kept
        self.watch(kept)

    def step(self, cpu: int, before: Sequence[str] = ()) -> Registers:
        """One instruction, or as far as the vector of its exception."""
        self._ask(_select(cpu), *before, f"vCont;s:{cpu + 1:x}")
        return self.registers(cpu)

    def run(self, cpu: int, before: Sequence[str] = (), *, alone: bool = True) -> Registers:
        self._ask(_select(cpu), *before, f"vCont;c:{cpu + 1:x}" if alone else "vCont;c")
        return self.registers(cpu)


def _select(cpu: int) -> str:
    return f"Hg{cpu + 1:x}"
