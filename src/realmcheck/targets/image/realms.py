"""Has running Realms execute their stimuli, one instruction of the stub for each.

A Realm is stopped by a breakpoint wherever it may resume, and so never runs on its own. The jump
to the stub is no stimulus, so the log shows its PC as if the instruction had been in its way.
"""

import struct
from dataclasses import dataclass, field

from realmcheck.errors import Undecided
from realmcheck.formats.log import GRANULE, REGISTERS, WORD_MASK, Event
from realmcheck.targets.image import rmi, stub
from realmcheck.targets.image.board import DRAM, Board
from realmcheck.targets.image.debugger import Registers, moves

# Where a firmware may resume a Realm, rightly or not, from the instruction that trapped.
_NEARBY = (0, 4, 8)
_HCR_TWI = 1 << 13


@dataclass
class _Rec:
    stub: int | None = None
    # Its last instruction: where that is, and where the log has it.
    site: int | None = None
    origin: int = 0
    # ELR_EL1 as the log has it, by its real value.
    links: dict[int, int] = field(default_factory=dict)

    def is_near(self, pc: int) -> bool:
        return self.site is not None and pc - self.site in _NEARBY

    def shown(self, pc: int) -> int:
        return (pc - (self.site or 0) + self.origin) & WORD_MASK if self.is_near(pc) else pc


class Realms:
    def __init__(self, board: Board) -> None:
        self._board, self._debugger = board, board.debugger
        self._recs: dict[int, _Rec] = {}
        # By CPU.
        self.running: dict[int, _Rec] = {}
        self._at: dict[int, Registers] = {}

    def created(self, rec: int, parameters: int) -> None:
        """Right after REC_CREATE has succeeded."""
        self._recs[rec] = _Rec()
        if parameters in DRAM[::GRANULE]:
            at = parameters - DRAM.start + rmi.OFFSETS["pc"]
            self._debugger.watch(
                [*struct.unpack_from("<Q", self._board.dram.contents, at), *stub.VECTORS]
            )

    def entered(self, cpu: int, rec: int) -> None:
        self.running[cpu] = self._recs.setdefault(rec, _Rec())

    def stopped(self, cpu: int, at: Registers) -> Event:
        """The event for a Realm that has met a breakpoint."""
        rec, self._at[cpu] = self.running[cpu], at
        names = ("ESR_EL1", "FAR_EL1", "ELR_EL1", "VBAR_EL1")
        esr, far, elr, vectors = self._debugger.system_registers(cpu, *names)
        self._debugger.watch(vectors + offset for offset in stub.VECTORS)
        if not rec.is_near(at.pc) and rec.is_near(elr):
            rec.links[elr] = rec.shown(elr)
        el1 = esr, far, rec.links.get(elr, elr)
        return Event(event="realm", cpu=cpu, x=at.x, pc=rec.shown(at.pc), el1=el1)

    def perform(self, stimulus: Event) -> tuple[Event, Registers | None]:
        """The echo, and where the CPU is then, unless that was an access which did not fault."""
        cpu, kind = stimulus.cpu, stimulus.event
        x = (*stimulus.x, *(0,) * REGISTERS)[:REGISTERS]
        if kind == "realm_abort":
            return self._abort(stimulus)
        if kind == "realm_instruction":
            return stimulus, self._instruction(cpu, stimulus.esr, x)
        if kind == "realm_call":
            if rmi.may_be("CPU_ON", x[0]):
                self._debugger.watch([x[2], x[2] & 0xFFFF_FFFF])
            return stimulus, self._execute(cpu, stub.CALL, x)
        return self._access(stimulus)

    def _access(self, stimulus: Event) -> tuple[Event, Registers | None]:
        cpu, address, rec = stimulus.cpu, stimulus.ipa, self.running[stimulus.cpu]
        x = self._at[cpu].x
        if stimulus.event == "realm_read":
            at = self._execute(cpu, stub.load(address), x, address)
        else:
            x = (*x[: stub.TRANSFER], stimulus.value or 0, *x[stub.TRANSFER + 1 :])
            at = self._execute(cpu, stub.store(address), x, address)
        if at.level != 1 or not rec.is_near(at.pc):
            return stimulus.model_copy(update={"fault": True}), at
        # In a log, an access leaves the PC where it was.
        rec.site, self._at[cpu] = at.pc, at
        return stimulus.model_copy(update={"value": at.x[stub.TRANSFER]}), None

    def _abort(self, stimulus: Event) -> tuple[Event, Registers | None]:
        cpu, address, asked = stimulus.cpu, stimulus.ipa, stimulus.esr
        unreal = Undecided(f"no instruction raises the abort {asked:#x} at {address:#x} here")
        if stub.nearest_real(asked) != asked:
            raise unreal
        before, rec = self._at[cpu], self.running[cpu]
        if stub.is_fetch(asked):
            at = self._jump(cpu, address)
        else:
            at = self._execute(cpu, stub.access(asked, address), (), address)
            if at.level == 1 and rec.is_near(at.pc):
                # It got through. The judge can rule on that, once it is an access that a log has.
                rec.site, self._at[cpu] = at.pc, before._replace(pc=at.pc)
                return self._access(stub.as_access(stimulus))
        [raised] = self._debugger.system_registers(cpu, "ESR_EL2")
        if at.level != 2 or not stub.is_same_abort(asked, raised):
            raise unreal
        return stimulus.model_copy(update={"esr": raised}), at

    def _instruction(self, cpu: int, esr: int, x: tuple[int, ...]) -> Registers:
        instruction = stub.trapping_with(esr)
        if not stub.is_wait(esr):
            return self._execute(cpu, instruction, x)
        [controls] = self._debugger.system_registers(cpu, "HCR_EL2")
        if not controls & _HCR_TWI << (esr & 1):
            # Nothing would wake the CPU. The architecture lets a wait end at once.
            return self._execute(cpu, stub.NOP, x)
        at = self._execute(cpu, instruction, x)
        # A WFE that finds an event only consumes it.
        return (
            self._debugger.step(cpu, moves(at.pc - 4)) if self.running[cpu].is_near(at.pc) else at
        )

    def _execute(
        self, cpu: int, instruction: int, x: tuple[int, ...], address: int | None = None
    ) -> Registers:
        site = self._stub_of(cpu) + stub.OFFSETS.get(instruction, stub.SPARE)
        if instruction not in stub.OFFSETS:
            self._debugger.write(cpu, site, struct.pack("<I", instruction))
        return self._jump(cpu, site, x, None if address is None else address - address % 16)

    def _jump(
        self, cpu: int, site: int, x: tuple[int, ...] = (), sp: int | None = None
    ) -> Registers:
        rec = self.running[cpu]
        rec.origin, rec.site = rec.shown(self._at[cpu].pc), site
        self._debugger.watch(site + offset for offset in _NEARBY)
        return self._debugger.step(cpu, moves(site, sp, x))

    def _stub_of(self, cpu: int) -> int:
        rec = self.running[cpu]
        for address in [*filter(None, [rec.stub]), *stub.ADDRESSES.values()]:
            if self._debugger.read(cpu, address, len(stub.FIXED_CODE)) == stub.FIXED_CODE:
                rec.stub = address
                return address
        raise Undecided(f"the Realm on CPU {cpu} has no page with the stub in it")
