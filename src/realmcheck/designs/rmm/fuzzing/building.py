"""Builds what a move needs, so that every move can be made in any state."""

from realmcheck.designs.rmi.addresses import PAGE, entry_size
from realmcheck.designs.rmi.platform import list_registers
from realmcheck.designs.rmm.fuzzing.guide import Realm, Rec
from realmcheck.designs.rmm.fuzzing.script import CPUS, MARKS, SECRET, Call, Script
from realmcheck.designs.rmm.fuzzing.twists import attempt, place, region

MAX_REALMS = 3

# The width of an IPA, the first level, and the number of root tables.
_GEOMETRIES = [(39, 1, 1), (39, 1, 1), (32, 1, 1), (32, 2, 4), (40, 0, 1), (40, 1, 2), (48, 0, 1)]
_WIDEST = (34, 2, 16)
_EMULATED, _INJECT, _REJECT = 1, 2, 16


class NoRoom(Exception):
    """What the move needs cannot be had: memory is used up, or an earlier call is in the way."""


def delegated(script: Script, count: int = 1, *, alignment: int = 1) -> int:
    """The first of adjacent granules. Mostly the lowest that are free, so that they are reused."""
    taken, dice = script.granules(), script.dice
    for first in script.pool[dice.pick([0, 0, 0, 64]) : -count : alignment]:
        granules = range(first, first + count * PAGE, PAGE)
        if all(taken.get(granule, "DELEGATED") == "DELEGATED" for granule in granules):
            break
    else:
        raise NoRoom
    for granule in granules:
        if granule not in taken:
            if count == 1 and dice.one_in(2):
                script.write(granule + dice.pick(MARKS), 0xBAD_0000_0000 + granule)
            script.host("GRANULE_DELEGATE", pa=granule)
    return first


def realm_creation(script: Script) -> Call:
    dice, limits = script.dice, script.platform
    fitting = [shape for shape in _GEOMETRIES if shape[0] <= limits["maxIpaBits"]] or _GEOMETRIES
    bits, level, roots = _WIDEST if dice.one_in(16) else dice.pick(fitting)
    pmu, sve = (limits[name] and dice.one_in(4) for name in ("pmu", "sve"))
    block = {
        "realm_flags": [sve << 1 | pmu << 2],
        "s2sz": [bits],
        "sve_vl": [limits["sveLength"] * sve],
        "num_bps": [dice.pick([1, limits["breakpoints"]])],
        "num_wps": [dice.pick([1, limits["watchpoints"]])],
        "pmu_num_ctrs": [limits["counters"] * pmu],
        "hash": [dice.pick(limits["hashes"]["#set"] or [0])],
        "rpv": [dice.bits(8), *[0] * 6, dice.bits(8)],
        "rtt_level_start": [level],
        "rtt_num_start": [roots],
    }
    # One run of granules, because the RD must be none of the roots.
    root = delegated(script, roots + 1, alignment=roots)
    used = [realm.vmid for realm in script.realms()]
    vmids = [vmid for vmid in (1, 0, 2, 3, limits["vmidCount"] - 1) if vmid not in used]
    block |= {"rtt_base": [root], "vmid": [dice.pick(vmids or used)]}
    return Call("REALM_CREATE", {"rd": root + roots * PAGE, "params": script.realm_params}, block)


def new_realm(script: Script) -> Realm:
    creation = realm_creation(script)
    if others := script.realms():
        taken = {"vmid": [script.dice.pick(others).vmid]}
        script.issue(Call(creation.name, creation.args, creation.block | taken))
    attempt(script, creation)
    if realm := script.realm_at(creation.args["rd"]):
        return realm
    raise NoRoom


def some_realm(script: Script, state: str | None = None) -> Realm:
    """Usually one in that state."""
    realms = script.realms()
    fitting = [realm for realm in realms if state in (None, realm.state)]
    if realms and (script.dice.one_in(8) or (not fitting and len(realms) >= MAX_REALMS)):
        return script.dice.pick(realms)
    return script.dice.pick(fitting) if fitting else new_realm(script)


def tables(script: Script, realm: Realm, ipa: int, deepest: int = 3) -> None:
    present = {(e.ipa, e.level) for e in script.entries(realm) if e.hipas == "TABLE"}
    for level in range(realm.level + 1, deepest + 1):
        start = ipa - ipa % entry_size(level - 1)
        if (start, level - 1) not in present:
            args = {"rd": realm.rd, "rtt": delegated(script), "ipa": start, "level": level}
            attempt(script, Call("RTT_CREATE", args))


def add_page(script: Script, realm: Realm, ipa: int) -> None:
    dice = script.dice
    if not dice.one_in(10):
        tables(script, realm, ipa)
    args = {"rd": realm.rd, "data": delegated(script), "ipa": ipa}
    if dice.one_in(3) == (realm.state == "NEW"):
        attempt(script, Call("DATA_CREATE_UNKNOWN", args))
    else:
        script.write(script.source + dice.pick(MARKS), dice.bits(16))
        attempt(script, Call("DATA_CREATE", args | {"src": script.source, "flags": dice.below(2)}))


def add_rec(script: Script, realm: Realm, *, runnable: bool) -> None:
    count = script.platform["auxCount"]
    index = (script.realm_at(realm.rd) or realm).next_rec
    if not index:
        script.host("REC_AUX_COUNT", rd=realm.rd)
    rec = delegated(script, 1 + count)
    block = {
        "rec_flags": [int(runnable)],
        "mpidr": [mpidr_of(index)],
        "pc": [script.dice.pick([0, PAGE])],
        "rec_gprs": [SECRET + n for n in range(8)],
        "num_aux": [count],
        "aux": [rec + n * PAGE for n in range(1, 1 + count)],
    }
    args = {"rd": realm.rd, "rec": rec, "params": script.rec_params}
    attempt(script, Call("REC_CREATE", args, block))


def mpidr_of(index: int) -> int:
    return index % 16 | index // 16 << 8


def furnish(script: Script, realm: Realm) -> None:
    """Gives a new Realm some memory and RECs, and activates it."""
    dice = script.dice
    for _ in range(dice.pick([1, 2, 0])):
        add_page(script, realm, place(script, realm))
    for _ in range(dice.below(3)):
        attempt(script, Call("RTT_INIT_RIPAS", {"rd": realm.rd, **region(script, realm)}))
    for n in range(dice.pick([1, 2, 2, 3]) - len(script.recs(realm))):
        add_rec(script, realm, runnable=n == 0 or dice.one_in(3))
    attempt(script, Call("REALM_ACTIVATE", {"rd": realm.rd}))


def entry_of(script: Script, rec: Rec) -> Call:
    """With some answer to the last exit."""
    dice = script.dice
    answers = {"emulatable": [_EMULATED, _EMULATED, _INJECT, 0], "unprotected": [0, _INJECT]}
    flags = dice.pick(answers.get(rec.abort, [0])) | _REJECT * (rec.top > 0 and dice.one_in(2))
    registers = [0] * 31
    if rec.abort or rec.pending:
        for n in (0, dice.pick([1, 8, 30])):
            registers[n] = dice.bits(64)
    block = {"entry_flags": [flags], "entry_gprs": registers, "gicv3_hcr": [0]}
    block["gicv3_lrs"] = [0] * list_registers(script.header)
    run = script.run_pages[dice.one_in(8)]
    return Call("REC_ENTER", {"rec": rec.granule, "run": run}, block)


def enter(script: Script, granule: int) -> bool:
    rec = script.rec_at(granule)
    if rec and granule not in script.running:
        if len(script.running) == CPUS - 1:
            script.interrupt(min(script.running))
        if rec.pending in ("CPU_ON", "AFFINITY_INFO"):
            complete_psci(script, rec)
        if script.dice.one_in(6):
            # Whatever the last exit was, the Host claims to have emulated an access.
            entry = entry_of(script, rec)
            script.issue(Call(entry.name, entry.args, entry.block | {"entry_flags": [_EMULATED]}))
        if granule not in script.running:
            attempt(script, entry_of(script, rec))
    return granule in script.running


def complete_psci(script: Script, rec: Rec) -> None:
    """First with any REC of that index, and any status."""
    dice = script.dice
    indexed = [other for other in script.recs() if other.index == rec.target]
    own = [other for other in indexed if other.rd == rec.rd]
    for targets, status in ((indexed, dice.pick([0, -3])), (own, 0)):
        if targets:
            args = {"calling": rec.granule, "target": dice.pick(targets).granule, "status": status}
            if attempt(script, Call("PSCI_COMPLETE", args)):
                return


def running(script: Script, realm: Realm) -> int | None:
    """A running REC of an active Realm, if it has one that can be entered."""
    recs = [rec.granule for rec in script.recs(realm) if rec.runnable]
    if realm.state != "ACTIVE" or not recs:
        return None
    rec = script.dice.pick(recs)
    return rec if enter(script, rec) else None


def some_running(script: Script) -> tuple[Realm, int]:
    """A running REC and its Realm, which are built if need be."""
    live = {rec.rd for rec in script.recs() if rec.runnable}
    active = [realm for realm in script.realms() if realm.state == "ACTIVE" and realm.rd in live]
    if active and (len(active) > 1 or not script.dice.one_in(8)):
        realm: Realm | None = script.dice.pick(active)
    else:
        new = [realm for realm in script.realms() if realm.state == "NEW"]
        chosen = script.dice.pick(new) if new else new_realm(script)
        furnish(script, chosen)
        realm = script.realm_at(chosen.rd)
    if realm and (rec := running(script, realm)):
        return realm, rec
    raise NoRoom
