"""Scripts that go through the values of what a Realm and its Host pass to each other."""

import itertools
from collections.abc import Callable
from dataclasses import replace

from realmcheck.designs.rmi.addresses import PAGE
from realmcheck.designs.rmi.platform import list_registers
from realmcheck.designs.rmi.table import interface
from realmcheck.designs.rmm.generation.tours import BLOCK, Realm, Tour
from realmcheck.designs.rmm.staging import is_for_el3
from realmcheck.formats.interface import SVE_HINT
from realmcheck.formats.values import Record, members
from realmcheck.targets.arena import outside_memory

# Syndromes of translation faults: a 64-bit store from x9, a byte's from x5, a sign-extending 16-bit
# load into x2, a load that the syndrome does not describe, a fetch; and of an external abort.
STORE = 0x93C98047
BYTE_STORE = 0x93050047
SIGNED_LOAD = 0x93628007
UNDESCRIBED_LOAD = 0x92000007
IS_STORE = 0x40
FETCH = 0x82000007
EXTERNAL = 0x92001810

_DESCRIBED_LOAD = 0x93000007
_ERROR_TYPE = 0x1800
# AR, FnV, EA, CM and S1PTW. The Host may see only two of them.
_FURTHER_SYNDROME = 0x4780

_HOST_CALL_BYTES = 0x100
_MAX_RECS_TRIED = 7
_RECS_PER_CLUSTER = 16
_PENDING, _ACTIVE = 1 << 62, 2 << 62


def _emulation(tour: Tour) -> None:
    """Accesses of every size, sign and register width, answered by the Host."""
    realm = tour.realm(tour.bits, 1)
    rec, address = tour.started(realm, x0=0x5EC2E7_89AB_CDE0), realm.unprotected + 0xFF8
    shapes = itertools.product(range(4), (0, 1), (0, 1))
    for (size, signed, wide), register in zip(shapes, itertools.cycle((0, 8, 3)), strict=False):
        if size == 3 and (signed or not wide):
            continue
        syndrome = _DESCRIBED_LOAD | size << 22 | signed << 21 | wide << 15
        if not signed:
            tour.abort(rec, address, "store", syndrome | 7 << 16 | IS_STORE)
            tour.enter(rec, [0xBAD], emulated=True)
        for value in (0x8182_8384_8586_8788, 0xF172_7374_7576_7778)[: 1 + signed]:
            tour.abort(rec, address, "load", syndrome | register << 16)
            tour.enter(rec, [value], emulated=True)
    # Register 31 reads as zero, and takes no value.
    for access, direction in (("store", IS_STORE), ("load", 0)):
        tour.abort(rec, address, access, STORE & ~IS_STORE | direction | 31 << 16)
        tour.enter(rec, [0xBAD], emulated=True)
    tour.abort(rec, address, "load", SIGNED_LOAD)
    tour.enter(rec, [0xBAD], emulated=True, inject=True)
    tour.abort(rec, address, "load", SIGNED_LOAD)
    tour.enter(rec, [0xBAD])
    tour.add("IRQ", rec=rec)
    tour.enter(rec, emulated=True)


def _aborts(tour: Tour) -> None:
    """Each kind of abort at each kind of address, and memory errors of each status."""
    realm = tour.realm(tour.bits, 1)
    tour.add("RTT_INIT_RIPAS", rd=realm.rd, ipa=0, top=2**30)
    rec = tour.started(realm)
    ram, empty, end = 0x1238, realm.unprotected - 8, 2 * realm.unprotected
    kinds = {SIGNED_LOAD: "load", UNDESCRIBED_LOAD | IS_STORE: "store", FETCH: "fetch"}
    for address, (syndrome, access) in itertools.product((ram, empty, end - 8, end), kinds.items()):
        tour.abort(rec, address, access, syndrome | _FURTHER_SYNDROME)
        tour.enter(rec, emulated=True)
        tour.enter(rec)
        if address == end - 8 and access != "fetch":
            tour.abort(rec, address, access, syndrome)
            tour.enter(rec, inject=True)
    for status in (0x0F, 0x10, 0x11, 0x12, 0x13, 0x15, 0x17, 0x18):
        external = status == 0x10 or 0x13 <= status <= 0x17
        tour.abort(rec, ram, "external" if external else "load", EXTERNAL & ~0x3F | status)
        tour.enter(rec)
    for address, syndrome in itertools.product(
        (empty, end - 8), (EXTERNAL, EXTERNAL & ~_ERROR_TYPE)
    ):
        tour.abort(rec, address, "external fetch", syndrome & ~(1 << 28))
        tour.enter(rec)
        tour.abort(rec, address, "external", syndrome)
        tour.enter(rec, emulated=True)
        tour.enter(rec)
    tour.add("GRANULE_DELEGATE", granule=tour.run)
    tour.add("IRQ", rec=rec)
    tour.add("GRANULE_UNDELEGATE", granule=tour.run)
    tour.add("HOST_READ", granule=tour.run + interface().offsets["exit_reason"])
    tour.enter(rec)


def _interrupts(tour: Tour) -> None:
    """The GIC's state, in and out: each control bit, and list registers at each rule's edges."""
    rec = tour.started(tour.realm(tour.bits, 1))
    tour.add("IRQ", rec=rec)
    last = [0] * (list_registers(tour.header) - 1)
    states: list[tuple[bool, Record]] = [(True, {"gicv3_hcr": [0x40FE]})]
    states += [(False, {"gicv3_hcr": [1 << bit]}) for bit in (8, 10, 13, 15, 27, 32, 63)]
    lists = {_PENDING | number: True for number in (0, 1019, 8192, 0xFFFF)}
    lists |= {_PENDING | number: False for number in (1020, 1023, 8191, 2**24)}
    lists |= {_ACTIVE | 1 << bit | 32: bit in (41, 55, 60) for bit in (32, 41, 44, 55, 60, 61)}
    for n, (word, valid) in enumerate(lists.items()):
        states += [(valid, {"gicv3_lrs": [*last, word] if n % 2 else [word]})]
    states += [(False, {"gicv3_lrs": [1 << 61]})]
    if last:
        states += [(True, {"gicv3_lrs": [_PENDING | 32, *last[1:], _PENDING | 33]})]
        states += [(False, {"gicv3_lrs": [_PENDING | 32, *last[1:], _ACTIVE | 32]})]
        states += [(False, {"gicv3_lrs": [*last[1:], _PENDING | 32, _PENDING | 32]})]
    if len(last) < 15:  # A register that the GIC lacks is not looked at.
        states += [(True, {"gicv3_lrs": [*last, 0, _PENDING | 1 << 61]})]
    handed_back = tour.run + interface().offsets["exit_gic"]
    reserved = tour.run + interface().offsets["exit_reason"] + 8
    tour.add("HOST_WRITE", granule=reserved, word=0xBAD)
    for valid, raw in states:
        tour.enter(rec, raw={"gicv3_hcr": [0]} | raw, gicValid=valid)
        tour.add("IRQ", rec=rec)
        for word in sorted({0, 1, 1 + len(last)}):
            tour.add("HOST_READ", granule=handed_back + 8 * word)
    tour.add("HOST_READ", granule=reserved)


def _function_ids(tour: Tour) -> None:
    """The 32-bit forms of PSCI, and the numbers around those that the interface has."""
    table = interface()
    realm = tour.realm(tour.bits, 1)
    first, second = tour.rec(realm), tour.rec(realm, runnable=False)
    tour.add("REALM_ACTIVATE", rd=realm.rd)
    tour.enter(first)
    callers = {i: c.caller for c in table.commands.values() for i in c.ids}
    psci = [i for c in table.commands.values() if c.is_psci for i in c.ids]
    near = sorted({i + step for i in callers for step in (-1, 1)} | {i ^ 1 << 30 for i in psci})
    for function in sorted({*near, *psci, 0x8400_0150, 0x8400_0190}):
        if callers.get(function) != "host" and not (
            tour.header.runs_image and is_for_el3(function)
        ):
            tour.add("UNKNOWN_CALL", raw={"x": [function]})
        if callers.get(function) != "realm":
            tour.add("UNKNOWN_REALM_CALL", rec=first, raw={"x": [function]})
        if function & 0xFFFF < 0x20:
            asked = {"x": [table.commands["PSCI_FEATURES"].id, function]}
            tour.add("PSCI_FEATURES", rec=first, flags=int(function in psci), raw=asked)
    for name, status in (
        ("AFFINITY_INFO", 0),
        ("CPU_ON", -3),
        ("CPU_ON", 0),
        ("CPU_SUSPEND", None),
    ):
        raw = {"x": [table.commands[name].short_id]}
        tour.add(name, rec=first, number=1, ipa=0x7000, word=0xC027, level=0, raw=raw)
        if status is not None:
            tour.add("PSCI_COMPLETE", rec=first, target=second, number=status)
        tour.enter(first)
    for entry_point in (0x9000, realm.unprotected - 4):
        tour.enter(second)
        tour.add("CPU_OFF", rec=second)
        tour.enter(second)
        tour.add("CPU_ON", rec=first, number=1, ipa=entry_point, word=entry_point + 1)
        tour.add("PSCI_COMPLETE", rec=first, target=second, number=0)
        tour.enter(first)
    tour.enter(second)
    tour.add("SYSTEM_RESET", rec=second)
    tour.add("IRQ", rec=first)
    tour.enter(first)
    tour.add("REALM_ACTIVATE", rd=realm.rd)


def _many_recs(tour: Tour) -> None:
    """RECs come and go until their index needs a second field of the MPIDR; then one too many."""
    realm = tour.realm(tour.bits, 1)
    first = tour.rec(realm)
    while len(realm.recs) <= _RECS_PER_CLUSTER:
        with tour.temporarily():
            tour.rec(realm)
    last, limit = tour.rec(realm, runnable=False), tour.platform["maxRecs"]
    index = len(realm.recs) - 1
    with tour.temporarily():
        for _ in range(limit - 1 if limit <= _MAX_RECS_TRIED else 0):
            tour.rec(realm)
    tour.add("REALM_ACTIVATE", rd=realm.rd)
    tour.enter(first)
    tour.add("AFFINITY_INFO", rec=first, number=len(realm.recs) + 1, level=0)
    tour.add("CPU_ON", rec=first, number=index, ipa=PAGE, word=0xC027)
    tour.add("PSCI_COMPLETE", rec=first, target=last, number=0)
    tour.enter(last)
    tour.add("AFFINITY_INFO", rec=last, number=index, level=0)
    tour.add("AFFINITY_INFO", rec=last, number=1, level=0)
    tour.add("PSCI_COMPLETE", rec=last, target=first, number=0)


def _measurements(tour: Tour) -> None:
    """Realms that were built alike, or but for one thing, read their initial measurements."""
    limits = tour.platform
    parameters: list[Record] = [{"hash": code} for code in members(limits["hashes"])]
    parameters += [{"ipaBits": max(tour.bits - 1, limits["minIpaBits"])}, {"vmid": 0}]
    parameters += [{"sveLength": 1}, {"counters": 1}, {"raw": {"rpv": [1]}}]
    parameters += [{"pmu": True, "counters": 1}] if limits["pmu"] and limits["counters"] else []
    parameters += [{name: 2} for name in ("breakpoints", "watchpoints") if limits[name] > 1]
    for changed in parameters:
        _measured_realm(tour, "", changed)
    changes = ["split", "base", "top", "address", "first word", "last word", "unmeasured"]
    changes += [
        "unmeasured word",
        "unknown",
        "destroyed",
        "x0",
        "x7",
        "pc",
        "idle REC",
        "second REC",
        "refusals",
    ]
    for change in changes:
        _measured_realm(tour, change, {})


def _measured_realm(tour: Tour, change: str, parameters: Record) -> None:
    with tour.temporarily():
        realm = tour.realm(tour.bits, 1, **parameters)
        tour.tables(realm, 0, 2, 3)
        edges = {"split": [1, 2, 3], "base": [2, 3], "top": [1, 2]}.get(change, [1, 3])
        for base, top in itertools.pairwise(edges):
            tour.add("RTT_INIT_RIPAS", rd=realm.rd, ipa=base * PAGE, top=top * PAGE)
        word = tour.source + (PAGE - 16 if change == "last word" else 8)
        tour.add("HOST_WRITE", granule=word, word=int("word" in change))
        address = 4 * PAGE if change == "address" else 0
        tour.data(realm, address, copied=True, measured="unmeasured" not in change)
        tour.add("HOST_WRITE", granule=word, word=0)
        if change == "unknown":
            tour.data(realm, PAGE, copied=False)
        if change == "destroyed":
            tour.add("DATA_DESTROY", rd=realm.rd, ipa=address)
            tour.add("RTT_INIT_RIPAS", rd=realm.rd, ipa=address, top=address + PAGE)
        if change == "refusals":
            _refused_additions(tour, realm)
        if "REC" in change:
            tour.rec(realm, runnable=change == "second REC")
        registers = [int(change == "x0"), *[0] * 6, int(change == "x7")]
        rec = tour.started(realm, raw={"rec_gprs": registers, "pc": [4 * (change == "pc")]})
        tour.add("MEASUREMENT_READ", rec=rec, number=0)
        if parameters:
            tour.add("REALM_CONFIG", rec=rec, ipa=0)
            for offset in (0, 8, 0x200):
                tour.add("REALM_READ", rec=rec, ipa=offset)
        tour.add("IRQ", rec=rec)


def _refused_additions(tour: Tour, realm: Realm) -> None:
    """Each fails as late as its command can, by when firmware may have measured it."""
    page = {"rd": realm.rd, "granule": tour.spare_rd, "flags": 1}
    for address in (0, BLOCK):
        tour.add("DATA_CREATE", **page, ipa=address, buffer=tour.source)
        tour.add("RTT_INIT_RIPAS", rd=realm.rd, ipa=address, top=address + PAGE)
    tour.add("DATA_CREATE", **page, ipa=PAGE, buffer=tour.secure or tour.spare_root)
    with tour.temporarily():
        tour.rec(replace(realm, recs=[tour.spare_rd]))  # With the second REC's index.


def _extensions(tour: Tour) -> None:
    """Each slot is extended by something that differs from another's in one respect, or in none."""
    words = [0x5EC2E7_0000_0001 + n for n in range(8)]
    rounds = [
        [(4, [1]), (4, [1 | 1 << 32]), (4, [1 | 1 << 24]), (5, [1])],
        [(64, words), (64, [*words[:7], 0]), (64, [0, *words[1:]]), (0, [])],
        [(9, words), (9, [words[0], 2]), (9, [words[0], 3]), (8, words)],
    ]
    for code, extensions in itertools.product(members(tour.platform["hashes"]), rounds):
        with tour.temporarily():
            rec = tour.started(tour.realm(tour.bits, 1, hash=code))
            for slot, (size, data) in enumerate(extensions, start=1):
                tour.add("MEASUREMENT_EXTEND", rec=rec, number=slot, size=size, words=data)
            for slot in range(5):
                tour.add("MEASUREMENT_READ", rec=rec, number=slot)
            for slot in (1, 3):
                tour.add("MEASUREMENT_EXTEND", rec=rec, number=slot, size=8, words=words)
            for slot in range(5):
                tour.add("MEASUREMENT_READ", rec=rec, number=slot)
            tour.add("IRQ", rec=rec)


def _absent_buffers(tour: Tour) -> None:
    """A Realm's call waits for its buffer, which the Host supplies late, or takes away."""
    realm = tour.realm(tour.bits, 1)
    tour.tables(realm, 0, 2)
    tour.add("RTT_INIT_RIPAS", rd=realm.rd, ipa=0, top=BLOCK)
    rec, other = tour.rec(realm), tour.rec(realm)
    tour.add("REALM_ACTIVATE", rd=realm.rd)
    block = 3 * PAGE - 0x100
    tour.enter(rec)
    tour.add("HOST_CALL", rec=rec, ipa=block)
    tour.tables(realm, 0, 3)
    tour.enter(rec)
    tour.add("HOST_CALL", rec=rec, ipa=block)
    tour.data(realm, 2 * PAGE, copied=False)
    tour.enter(rec)
    for ripas in ("RAM", "EMPTY"):
        tour.add("HOST_CALL", rec=rec, ipa=block)
        tour.add("DATA_DESTROY", rd=realm.rd, ipa=2 * PAGE)
        tour.enter(rec, [0xBAD])
        tour.enter(other)
        tour.ask(other, 2 * PAGE, 3 * PAGE, ripas, consent=True)
        tour.add("RTT_SET_RIPAS", rd=realm.rd, rec=other, ipa=2 * PAGE, top=3 * PAGE)
        tour.data(realm, 2 * PAGE, copied=False)
        for value in (0xA0, 0xB0):
            tour.enter(rec, [value])
            tour.add("REALM_READ", rec=rec, ipa=block + 8)
            tour.add("IRQ", rec=rec)
        tour.enter(rec)


def _exit_records(tour: Tour) -> None:
    """After the exits that carry the Realm's words, the Host looks at every word of the record."""
    realm = tour.realm(tour.bits, 1)
    tour.tables(realm, 0, 2, 3)
    tour.data(realm, 0, copied=True)
    rec, offsets = tour.started(realm), interface().offsets
    for offset in range(0, _HOST_CALL_BYTES + 8, 8):
        tour.add("REALM_WRITE", rec=rec, ipa=offset, word=0xCA11_0000_0001 + offset)
    tour.add("HOST_CALL", rec=rec, ipa=0)
    for offset in range(offsets["exit_reason"], PAGE, 8):
        tour.add("HOST_READ", granule=tour.run + offset)
    tour.enter(rec, range(0xA0, 0xA0 + 31))
    for offset in range(0, _HOST_CALL_BYTES + 8, 8):
        tour.add("REALM_READ", rec=rec, ipa=offset)
    tour.abort(rec, realm.unprotected, "store", STORE)
    for offset in range(offsets["exit_reason"], PAGE, 8):
        tour.add("HOST_READ", granule=tour.run + offset)


def _hinted_calls(tour: Tour) -> None:
    """The hint that SVE state need not be kept changes nothing (B1.1)."""
    realm, commands = tour.realm(tour.bits, 1), interface().commands
    rec = tour.started(realm)

    def hinted(name: str, **fields: int) -> None:
        tour.add(name, raw={"x": [commands[name].id | SVE_HINT]}, **fields)

    hinted("VERSION", number=0x10000)
    hinted("GRANULE_DELEGATE", granule=tour.undelegated)
    hinted("RSI_VERSION", rec=rec, number=0x10000)
    hinted("PSCI_VERSION", rec=rec)
    tour.add("IRQ", rec=rec)
    hinted("REC_ENTER", rec=rec, buffer=tour.run)


def _doubly_wrong_entries(tour: Tour) -> None:
    """Each fault of REC_ENTER's addresses, beside each that it must outrank (B4.3.14.2.1)."""
    realm = tour.realm(tour.bits, 1)
    rec, idle = tour.rec(realm), tour.rec(realm, runnable=False)
    flags = {"emulated": True, "inject": False, "reject": False, "gicValid": False}

    def try_each(target: int) -> None:
        for page in (tour.run + 8, outside_memory(tour.header)[0], tour.spare_rd):
            tour.add("REC_ENTER", rec=target, buffer=page, entry=flags)
        tour.add("REC_ENTER", rec=target + 8, buffer=tour.run, entry=flags)

    try_each(idle)
    tour.add("REALM_ACTIVATE", rd=realm.rd)
    tour.enter(rec)
    try_each(rec)
    tour.add("CPU_ON", rec=rec, number=1, ipa=0, word=0)
    try_each(rec)
    tour.add("PSCI_COMPLETE", rec=rec, target=idle, number=0)
    tour.enter(rec)
    tour.add("SYSTEM_OFF", rec=rec)
    try_each(rec)


SCRIPTS: dict[str, Callable[[Tour], None]] = {
    "emulation": _emulation,
    "aborts": _aborts,
    "interrupts": _interrupts,
    "function-ids": _function_ids,
    "many-recs": _many_recs,
    "measurements": _measurements,
    "extensions": _extensions,
    "absent-buffers": _absent_buffers,
    "exit-records": _exit_records,
    "hinted-calls": _hinted_calls,
    "doubly-wrong-entries": _doubly_wrong_entries,
}
