"""One QEMU with a flash in it. It has no network, disk, monitor or semihosting, and no port."""

import contextlib
import os
import select
import socket
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from realmcheck.targets.image.console import Console
from realmcheck.targets.image.debugger import Debugger
from realmcheck.targets.image.memory import SharedRam

# TF-A gives the Normal world 3 GB. The payload lies above, where no trace can name it.
DRAM = range(0x4000_0000, 0x1_0000_0000)
PAYLOAD = DRAM.stop + (1 << 20)
# A trace has 8. The last makes accesses and sends interrupts while Realms occupy the others.
CPUS = 9

_RAM_MEGABYTES = (len(DRAM) >> 20) + 2
_MACHINE = "virt,secure=on,virtualization=on,gic-version=3,acpi=off,aux-ram-share=on"
_MACHINE += ",memory-backend=dram"
_CPU = "max,x-rme=on,sme=off,pauth-impdef=on"
_SANDBOX = "on,obsolete=deny,elevateprivileges=deny,spawn=deny,resourcecontrol=deny"
_QUIET_SECONDS = 0.2
# With every CPU asleep, QEMU uses no time of its own.
_ASLEEP_FACTOR = 2


class Stuck(Exception):
    """The firmware has died, or makes no progress."""

    def __init__(self, event: Literal["crash", "hang"], reason: str) -> None:
        super().__init__(reason)
        self.event = event


class Board:
    def __init__(self, qemu: Sequence[str], flash: bytes) -> None:
        self.console = Console()
        # The seconds of QEMU's own CPU time after which a run is a hang.
        self.patience = 5.0
        self._qemu, self._flash = qemu, flash
        self._held = contextlib.ExitStack()

    def start(self) -> None:
        """With every CPU at its reset."""
        with contextlib.ExitStack() as passed:
            flash = os.memfd_create("flash")
            passed.callback(os.close, flash)
            Path(f"/proc/self/fd/{flash}").write_bytes(self._flash)
            pairs = [socket.socketpair() for _ in range(2)]
            self._line, self._uart = (self._held.enter_context(ours) for ours, _ in pairs)
            line, uart = (passed.enter_context(theirs).fileno() for _, theirs in pairs)
            self._process = subprocess.Popen(
                [*self._qemu, *_options(flash, line, uart)],
                stdin=subprocess.DEVNULL,
                stdout=uart,
                stderr=uart,
                pass_fds=(flash, line, uart),
                cwd="/",
            )
        self._held.callback(self._process.wait)
        self._held.callback(self._process.kill)
        self.debugger = Debugger(self._line, self._wait)
        self.dram, self._secure_ram = (
            self._held.enter_context(contextlib.closing(SharedRam(self._process.pid, name)))
            for name in ("memory-backend-memfd", "virt.secure-ram")
        )

    def close(self) -> None:
        self._held.close()

    def save(self) -> None:
        self.dram.save()
        self._secure_ram.save()

    def restore(self) -> None:
        self.dram.restore()
        self._secure_ram.restore()

    def listen(self) -> bool:
        """Takes in what the console has. False once QEMU has ended."""
        try:
            more = self._uart.recv(1 << 20, socket.MSG_DONTWAIT)
        except BlockingIOError:
            return True
        except ConnectionError:
            return False
        self.console.add(more)
        return bool(more)

    def _wait(self) -> None:
        """A busy machine must not make a hang, so QEMU's own time counts, and not the clock's."""
        first: float | None = None
        used = asleep = 0.0
        looked = time.monotonic()
        while True:
            ready, _, _ = select.select([self._line, self._uart], [], [], _QUIET_SECONDS)
            if self._uart in ready and not self.listen():
                raise ConnectionResetError
            if self._line in ready:
                return
            if (passed := time.monotonic() - looked) < _QUIET_SECONDS:
                continue
            looked, before, used = time.monotonic(), used, self._seconds_used()
            first = used if first is None else first
            asleep = asleep + min(passed, 2 * _QUIET_SECONDS) if used == before else 0
            spent = max(used - first, asleep / _ASLEEP_FACTOR)
            words = self.console.last_words
            if words and (spent > self.patience or (not ready and spent > _QUIET_SECONDS)):
                raise Stuck("crash", words)
            if spent > self.patience:
                raise Stuck("hang", f"no progress in {self.patience:g} s")

    def _seconds_used(self) -> float:
        fields = Path(f"/proc/{self._process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def _options(flash: int, line: int, uart: int) -> list[str]:
    """None has a path of the user's. Both UARTs share one console."""
    return [
        *("-nodefaults", "-no-user-config", "-nic", "none", "-display", "none", "-S"),
        *("-sandbox", _SANDBOX, "-run-with", "exit-with-parent=on", "-no-reboot"),
        *("-M", _MACHINE, "-cpu", _CPU, "-smp", str(CPUS), "-m", f"{_RAM_MEGABYTES}M"),
        *("-object", f"memory-backend-memfd,id=dram,size={_RAM_MEGABYTES}M,share=on"),
        *("-accel", "tcg,thread=single", "-bios", f"/proc/self/fd/{flash}"),
        *("-chardev", f"socket,id=debugger,fd={line}", "-gdb", "chardev:debugger"),
        *("-chardev", f"socket,id=console,fd={uart},mux=on", "-echr", "0"),
        *("-serial", "chardev:console", "-serial", "chardev:console"),
    ]
