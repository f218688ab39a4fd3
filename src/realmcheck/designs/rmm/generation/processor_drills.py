"""Scripts for a Realm's processor: waits, system registers, exceptions and further exits."""

import itertools
from collections.abc import Callable

from realmcheck.designs.rmi import instructions
from realmcheck.designs.rmi.table import interface
from realmcheck.designs.rmm.generation.drills import SIGNED_LOAD
from realmcheck.designs.rmm.generation.tours import Tour
from realmcheck.formats.interface import SystemRegister

# TrapsIn of Readings.tla.
_WFI, _WFE, _DEACTIVATION = 1, 2, 4
# Errors that can be contained, of each kind, with the bits that the Host may not see.
_ERRORS = [0xBE00_2011 | kind << 10 | external << 9 for kind in (1, 2, 3, 6) for external in (0, 1)]
_IMPLEMENTATION_DEFINED = [SystemRegister(encoding=(3, 0, crn, 0, 0)) for crn in (11, 15)]
_AUXILIARY_CONTROL = SystemRegister(encoding=(3, 0, 1, 0, 1))
_PSTATE = ("NZCV", "DAIF", "PAN", "UAO", "DIT", "SPSel")
_SPAN = 1 << 23
_SECRET = 0x5EC2_E700_0000_0000


def _execute(tour: Tour, rec: int, syndrome: int, word: int = 0, *, exits: bool = False) -> None:
    latitude = {"latitude": "exits"} if exits else {}
    tour.add("INSTRUCTION", rec=rec, esr=hex(syndrome), word=word, **latitude)


def _write(tour: Tour, rec: int, register: str | SystemRegister, word: int) -> None:
    _execute(tour, rec, instructions.access(register, 5, read=False), word)


def _read(tour: Tour, rec: int, *registers: str | SystemRegister) -> None:
    for register, operand in zip(registers, itertools.cycle((0, 7, 30)), strict=False):
        _execute(tour, rec, instructions.access(register, operand, read=True), _SECRET)


def _stop(tour: Tour, rec: int) -> None:
    tour.add("IRQ", rec=rec)
    offsets = interface().offsets
    for offset in (
        offsets["exit_vmcr"],
        *range(offsets["exit_timers"], offsets["exit_timers"] + 32, 8),
    ):
        tour.add("HOST_READ", granule=tour.run + offset)


def _waits(tour: Tour) -> None:
    """Each kind under each setting, which lasts for one entry."""
    rec = tour.started(tour.realm(tour.bits, 1))
    for traps, name in itertools.product((_WFI | _WFE, _WFI, _WFE, 0), instructions.WAITS):
        tour.add("IRQ", rec=rec)
        tour.enter(rec, traps=traps)
        exits = bool(traps & (_WFI if name.startswith("WFI") else _WFE))
        # On real hardware, a wait whose time is up does not trap.
        operand = 31 if traps == _WFE and not tour.header.runs_image else 6
        _execute(tour, rec, instructions.wait(name, operand), _SECRET + traps, exits=exits)
        if exits:
            tour.enter(rec, [0xBAD])


def _further_exits(tour: Tour) -> None:
    """Neither leaves an abort for the Host to answer."""
    realm = tour.realm(tour.bits, 1)
    rec = tour.started(realm)
    for name, fields in [("FIQ", {}), *(("SERROR", {"esr": hex(esr)}) for esr in _ERRORS)]:
        if name.lower() in tour.header.recorded:
            tour.abort(rec, realm.unprotected, "load", SIGNED_LOAD)
            tour.enter(rec)
            tour.add(name, rec=rec, **fields)
            tour.enter(rec, [0xBAD], emulated=True)
            tour.enter(rec)


def _identity(tour: Tour) -> None:
    """What Realms with the fewest features, and with the most, are told that they have."""
    limits = tour.platform
    most = {name: limits[name] for name in ("breakpoints", "watchpoints", "sve", "pmu")}
    for features in ({}, most | {"counters": limits["counters"] * limits["pmu"]}):
        with tour.temporarily():
            rec = tour.started(tour.realm(tour.bits, 1, **features))
            _read(tour, rec, "ID_AA64PFR0_EL1", "ID_AA64DFR0_EL1", "MPIDR_EL1")
            _execute(tour, rec, instructions.access("ID_AA64DFR0_EL1", 31, read=True))
            _read(tour, rec, SystemRegister(encoding=(3, 0, 0, 7, 7)), _AUXILIARY_CONTROL)
            _write(tour, rec, _AUXILIARY_CONTROL, _SECRET)
            tour.add("IRQ", rec=rec)
    realm = tour.realm(tour.bits, 1)
    kept = []
    for index in range(0x13):
        if index in (1, 0xF, 0x12):
            kept.append(tour.rec(realm))
        else:
            with tour.temporarily():
                tour.rec(realm)
    tour.add("REALM_ACTIVATE", rd=realm.rd)
    for rec in kept:
        tour.enter(rec)
        _read(tour, rec, "MPIDR_EL1")


def _contexts(tour: Tour) -> None:
    """Two RECs set every register differently, and then change CPUs."""
    realm = tour.realm(tour.bits, 1)
    recs = tour.rec(realm), tour.rec(realm)
    tour.add("REALM_ACTIVATE", rd=realm.rd)
    table = interface().system_registers
    kept = [name for name in table if table[name].kept and name not in ("CurrentEL", "SCTLR_EL1")]
    for order, pattern in ((recs, 0x5A5A_A5A5_5A5A_A5A5), (recs[::-1], 0x3C3C_C3C3_3CFC_C3C3)):
        for rec, flipped in zip(order, (0, 2**64 - 1), strict=True):
            tour.enter(rec)
            _read(tour, rec, "CurrentEL", *kept)
            for n, name in enumerate(kept):
                word = (pattern ^ flipped ^ n << 48) & table[name].kept
                _write(tour, rec, name, word >> 24 << 12 if name == "VBAR_EL1" else word)
            _stop(tour, rec)
    for rec in recs:
        tour.enter(rec)
        _read(tour, rec, *kept)
    for rec in recs:
        _stop(tour, rec)


def _exceptions(tour: Tour) -> None:
    """Each way to be given an exception, from states that differ in every field."""
    realm = tour.realm(tour.bits, 1)
    rec, table = tour.started(realm), interface().system_registers
    _write(tour, rec, "VBAR_EL1", 0x4800)
    states = (0xA140_0001, _SPAN), (0x5080_0280, _SPAN), (0xF100_0141, 0)
    for way, (pstate, control) in itertools.product(("own", "injected", "hvc"), states):
        _write(tour, rec, "SCTLR_EL1", control)
        for name in _PSTATE:
            _write(tour, rec, name, pstate & table[name].kept)
        if way == "hvc":
            _execute(tour, rec, instructions.hvc(1))
        else:
            tour.abort(rec, 0 if way == "own" else realm.unprotected, "load", SIGNED_LOAD)
        if way == "injected":
            tour.enter(rec, inject=True)
        _read(tour, rec, *_PSTATE, "CurrentEL", "SPSR_EL1")
    for register in _IMPLEMENTATION_DEFINED:
        _read(tour, rec, register)
        _write(tour, rec, register, _SECRET)


def _restarts(tour: Tour) -> None:
    """A REC that is turned off and on again has nothing of its old state."""
    realm = tour.realm(tour.bits, 1)
    first, second = tour.rec(realm), tour.rec(realm)
    tour.add("REALM_ACTIVATE", rd=realm.rd)
    tour.enter(second)
    for name in ("DAIF", "SPSel"):
        _write(tour, second, name, 0)
    tour.add("CPU_OFF", rec=second)
    tour.enter(first)
    tour.add("CPU_ON", rec=first, number=1, ipa=0x3000, word=0xC027)
    tour.add("PSCI_COMPLETE", rec=first, target=second, number=0)
    tour.enter(second)
    _read(tour, second, "DAIF", "SPSel", "CurrentEL", "MPIDR_EL1")


def _sent_interrupts(tour: Tour) -> None:
    """What only the Host can do for a Realm's GIC. A firmware need not exit for it."""
    rec = tour.started(tour.realm(tour.bits, 1))
    names = ("ICC_SGI1R_EL1", "ICC_SGI0R_EL1", "ICC_DIR_EL1")
    for name, operand in itertools.product(names, (3, 30, 31)):
        tour.add("IRQ", rec=rec)
        tour.enter(rec, traps=_DEACTIVATION)
        _execute(tour, rec, instructions.access(name, operand, read=False), 0x100_0002, exits=True)
        tour.enter(rec, [0xBAD])
    _write(tour, rec, "ICC_DIR_EL1", 27)


SCRIPTS: dict[str, Callable[[Tour], None]] = {
    "waits": _waits,
    "further-exits": _further_exits,
    "identity": _identity,
    "contexts": _contexts,
    "exceptions": _exceptions,
    "restarts": _restarts,
    "sent-interrupts": _sent_interrupts,
}
