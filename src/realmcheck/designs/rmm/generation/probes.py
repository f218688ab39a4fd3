"""Calls that show what the Host and the Realm can observe, after the call under test."""

from collections.abc import Iterable

from realmcheck.designs.rmi.addresses import PAGE, ipa_number, pa, pa_number
from realmcheck.designs.rmi.table import interface
from realmcheck.designs.rmm.generation.tours import (
    MARKED_OFFSETS,
    Realm,
    Tour,
    call,
    is_from_realm,
    undoing,
)
from realmcheck.designs.rmm.generation.variants import named_granules
from realmcheck.designs.rmm.generation.walk import Walk
from realmcheck.formats.values import Record

# Where a firmware keeps its own objects is not known, but they start at the top of a granule.
_DENSE_OFFSETS = sorted({*range(0, 0x180, 8), *range(0, PAGE, 0x48), PAGE - 8})
_SPARSE_OFFSETS = sorted({0, 8, 16, 24, *range(0, PAGE, 0x208), PAGE - 8})
_EXIT_FIELDS = (
    "exit_reason",
    "esr",
    "far",
    "hpfar",
    "exit_gprs",
    "ripas_base",
    "ripas_top",
    "ripas_value",
    "imm",
)


def glance(walk: Walk, tour: Tour) -> Walk:
    """Looks at what the last call named, and changes nothing."""
    last = walk.call
    if walk.result.get("exit"):
        return exit_record(walk, tour)
    if not walk.failed or last["name"].startswith("GRANULE"):
        for granule in sorted(_in_arena(tour, last)):
            walk = walk.then(call("HOST_READ", granule=granule))
    if "rd" in last and "ipa" in last:
        edges = [ipa_number(last["ipa"])]
        edges += [ipa_number(last["top"]) + step for step in (-1, 0)] if "top" in last else []
        for page in sorted({max(edge, 0) // PAGE * PAGE for edge in edges}):
            entry = call("RTT_READ_ENTRY", rd=pa_number(last["rd"]), ipa=page, level=3)
            walk = walk.then_if_allowed(entry)
    if last["name"] == "PSCI_COMPLETE":
        entered = walk.then(call("REC_ENTER", rec=pa_number(last["rec"]), buffer=tour.run))
        walk = entered if entered.failed else walk
    return walk


def touch_pages(walk: Walk, tour: Tour) -> Walk:
    """Running Realms read what they can, which also puts it in the TLB for later calls to miss."""
    for realm in tour.realms if "realm_read" in tour.header.recorded else ():
        for rec in [rec for rec in realm.recs if rec // PAGE in walk.running][:1]:
            for page in realm.pages:
                read = walk.then(call("REALM_READ", rec=rec, ipa=page))
                walk = walk if read.result.get("exit") else read
    return walk


def inspect(walk: Walk, tour: Tour, *, thoroughly: bool = False) -> Walk:
    """Looks at everything, by running each Realm and then taking the machine apart."""
    for realm in tour.realms:
        for page in realm.pages:
            walk = walk.then_if_allowed(call("RTT_READ_ENTRY", rd=realm.rd, ipa=page, level=3))
        walk = _claim_vmid(walk, tour, realm).then_if_allowed(call("REALM_ACTIVATE", rd=realm.rd))
        for rec in realm.recs[:2]:
            walk = _measurements(walk, tour, rec)
        for page in realm.pages:
            walk = _realm_reads(walk, tour, realm, page)
    return clear_away(walk, tour, thoroughly=thoroughly)


def clear_away(walk: Walk, tour: Tour, *, thoroughly: bool = False) -> Walk:
    """Shows a count of references that is too high, and a granule that was not wiped."""
    return _return_to_host(_dismantle(walk, tour), tour, thoroughly)


def reuse(walk: Walk, tour: Tour) -> Walk:
    """Takes the machine apart, and looks for what is left of it in its VMIDs and granules."""
    made = _successes(walk)
    walk = _dismantle(walk, tour)
    for realm in tour.realms:
        ours = [c for c in made if c["name"].endswith("_CREATE") and pa_number(c["rd"]) == realm.rd]
        again = [
            next((c for c in ours if c["name"] == n), None) for n in ("REALM_CREATE", "REC_CREATE")
        ]
        for each in filter(None, again):
            walk = walk.then(each)
        walk = walk.then(call("REALM_ACTIVATE", rd=realm.rd))
        for page in realm.pages:
            walk = _realm_reads(walk, tour, realm, page)
        walk = _each_if_allowed(_stopped(walk), undoing(list(filter(None, again))))
    tables = {pa_number(c["granule"]) for c in made if c["name"] == "RTT_CREATE"}
    for realm in tour.realms[:1]:
        for table in sorted(tables):
            walk = _claim_vmid(walk, tour, realm, table)
    return _return_to_host(walk, tour, False)


def follow(walk: Walk, made: Record, tour: Tour) -> Walk:
    """The next call of a script, unless it is that of a Realm which is not running."""
    if is_from_realm(made) and made["rec"]["granule"] not in walk.running:
        return walk
    walk = walk.then(made)
    return exit_record(walk, tour) if walk.result.get("exit", "IRQ") != "IRQ" else walk


def _in_arena(tour: Tour, made: Record) -> set[int]:
    return {address for address in named_granules(made).values() if address in tour.arena}


def _successes(walk: Walk) -> list[Record]:
    return [step.call for step in walk.history()[1:] if not step.failed]


def _each_if_allowed(walk: Walk, calls: Iterable[Record]) -> Walk:
    for each in calls:
        walk = walk.then_if_allowed(each)
    return walk


def exit_record(walk: Walk, tour: Tour) -> Walk:
    offsets, run = interface().offsets, tour.run
    if walk.call["name"] == "REC_ENTER":
        run = pa_number(walk.call["buffer"])
    fields, registers = list(_EXIT_FIELDS), [1, 2, 3, 4, 9, 30]  # Loads and stores use x9.
    if walk.result.get("fault"):
        fields, registers = fields[:5], registers[:1]
    for offset in [
        *(offsets[name] for name in fields),
        *(offsets["exit_gprs"] + 8 * n for n in registers),
    ]:
        walk = walk.then(call("HOST_READ", granule=run + offset))
    return walk


def _claim_vmid(walk: Walk, tour: Tour, realm: Realm, root: int | None = None) -> Walk:
    params = realm.params | {
        "ipaBits": tour.bits,
        "level": 1,
        "roots": 1,
        "root": pa(root or tour.spare_root),
    }
    walk = walk.then(
        call("REALM_CREATE", rd=tour.spare_rd, buffer=tour.realm_buffer, realmParams=params)
    )
    return walk if walk.failed else walk.then(call("REALM_DESTROY", rd=tour.spare_rd))


def _running(walk: Walk, tour: Tour, rec: int) -> Walk:
    """Tries to enter the REC, which also shows the Realm its last call's results."""
    entered = rec // PAGE in walk.running
    return walk if entered else walk.then(call("REC_ENTER", rec=rec, buffer=tour.run))


def _measurements(walk: Walk, tour: Tour, rec: int) -> Walk:
    walk = _running(walk, tour, rec)
    for slot in (0, 1) if rec // PAGE in walk.running else ():
        walk = walk.then(call("MEASUREMENT_READ", rec=rec, number=slot))
    return walk


def _realm_reads(walk: Walk, tour: Tour, realm: Realm, page: int) -> Walk:
    for rec in realm.recs[:1]:
        entered = _running(walk, tour, rec)
        walk = walk if entered.failed else entered
        for offset in MARKED_OFFSETS:
            if rec // PAGE in walk.running and "realm_read" in tour.header.recorded:
                walk = walk.then(call("REALM_READ", rec=rec, ipa=page + offset))
    return walk


def _stopped(walk: Walk) -> Walk:
    for rec in walk.running:
        walk = walk.then(call("IRQ", rec=rec * PAGE))
    return walk


def _dismantle(walk: Walk, tour: Tour) -> Walk:
    undo = list(undoing(_successes(walk)))
    for destroy in (each for each in undo if each["name"] == "DATA_DESTROY"):
        before, walk = walk, walk.then_if_allowed(destroy)
        for realm in (realm for realm in tour.realms if realm.rd == pa_number(destroy["rd"])):
            if walk is not before and ipa_number(destroy["ipa"]) in realm.pages:
                walk = _realm_reads(walk, tour, realm, ipa_number(destroy["ipa"]))
    if walk.running:
        walk = exit_record(_stopped(walk), tour)
    return _each_if_allowed(walk, (each for each in undo if each["name"] != "DATA_DESTROY"))


def _return_to_host(walk: Walk, tour: Tour, thoroughly: bool) -> Walk:
    """Every granule that a command has named must come back, and be empty."""
    used = [step.call for step in walk.history()[1:] if step.call["name"] != "GRANULE_DELEGATE"]
    named = {
        address for made in used if made["name"] != "HOST_READ" for address in _in_arena(tour, made)
    }
    offsets: dict[int, Iterable[int]] = dict.fromkeys(named, MARKED_OFFSETS)
    if thoroughly:
        offsets = {g: _DENSE_OFFSETS if g in named else _SPARSE_OFFSETS for g in tour.granules}
    for granule in sorted(offsets):
        returned = walk.then_if_allowed(call("GRANULE_UNDELEGATE", granule=granule))
        if returned is not walk:
            walk = returned
            for offset in offsets[granule]:
                walk = walk.then(call("HOST_READ", granule=granule + offset))
    return walk
