"""Calls that show what the Host and the Realm can observe, after the call under test."""

from realmcheck.conformance.addresses import PAGE, ipa_number, pa, pa_number
from realmcheck.conformance.arena import arena_of
from realmcheck.conformance.platform import interface_of
from realmcheck.conformance.tours import MARKED_OFFSETS, Realm, Tour, call
from realmcheck.conformance.variants import named_granules
from realmcheck.conformance.walk import Walk
from realmcheck.formats.values import Record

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
    for granule in sorted(_in_arena(tour, last)):
        walk = walk.then(call("HOST_READ", granule=granule))
    if "rd" in last and "ipa" in last:
        page = ipa_number(last["ipa"]) // PAGE * PAGE
        walk = walk.then_if_allowed(
            call("RTT_READ_ENTRY", rd=pa_number(last["rd"]), ipa=page, level=3)
        )
    if last["name"] == "PSCI_COMPLETE":
        entered = walk.then(call("REC_ENTER", rec=pa_number(last["rec"]), buffer=tour.run))
        walk = entered if entered.failed else walk
    return walk


def inspect(walk: Walk, tour: Tour) -> Walk:
    """Looks at everything, by running each Realm and then taking the machine apart."""
    if walk.result.get("exit"):
        walk = _exit_record(walk, tour)
    for realm in tour.realms:
        for page in realm.pages:
            walk = walk.then_if_allowed(call("RTT_READ_ENTRY", rd=realm.rd, ipa=page, level=3))
        walk = _claim_vmid(walk, tour, realm).then_if_allowed(call("REALM_ACTIVATE", rd=realm.rd))
        for rec in realm.recs[:2]:
            walk = _measurements(walk, tour, rec)
        for page in realm.pages:
            walk = _realm_reads(walk, tour, realm, page)
    return _return_to_host(_dismantle(walk, tour), tour)


def _in_arena(tour: Tour, made: Record) -> set[int]:
    arena = arena_of(tour.header)
    return {address for address in named_granules(made).values() if address in arena}


def _exit_record(walk: Walk, tour: Tour) -> Walk:
    offsets = interface_of(tour.header).offsets
    # x9 is the register that Realm loads and stores use.
    for offset in [
        *(offsets[name] for name in _EXIT_FIELDS),
        *(offsets["exit_gprs"] + 8 * n for n in (1, 2, 3, 9, 30)),
    ]:
        walk = walk.then(call("HOST_READ", granule=tour.run + offset))
    return walk


def _claim_vmid(walk: Walk, tour: Tour, realm: Realm) -> Walk:
    params = realm.params | {"ipaBits": 39, "level": 1, "roots": 1, "root": pa(tour.spare_root)}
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


def _dismantle(walk: Walk, tour: Tour) -> Walk:
    made = [step.call for step in reversed(walk.history()[1:]) if not step.failed]
    for page in (c for c in made if c["name"] in ("DATA_CREATE", "DATA_CREATE_UNKNOWN")):
        rd, address = pa_number(page["rd"]), ipa_number(page["ipa"])
        walk = walk.then_if_allowed(call("DATA_DESTROY", rd=rd, ipa=address))
        for realm in (realm for realm in tour.realms if realm.rd == rd):
            walk = _realm_reads(walk, tour, realm, address)
    for rec in walk.running:
        walk = _exit_record(walk.then(call("IRQ", rec=rec * PAGE)), tour)
    undoing = {"REC_CREATE": ["rec"], "RTT_CREATE": ["rd", "ipa", "level"], "REALM_CREATE": ["rd"]}
    for created in (c for c in made if c["name"] in undoing):
        fields = {field: created[field] for field in undoing[created["name"]]}
        walk = walk.then_if_allowed(
            {"name": created["name"].replace("CREATE", "DESTROY"), **fields}
        )
    return walk


def _return_to_host(walk: Walk, tour: Tour) -> Walk:
    """Every granule that a command has named must come back, and be empty."""
    used = [step.call for step in walk.history()[1:] if step.call["name"] != "GRANULE_DELEGATE"]
    for granule in sorted({address for made in used for address in _in_arena(tour, made)}):
        returned = walk.then_if_allowed(call("GRANULE_UNDELEGATE", granule=granule))
        if returned is not walk:
            walk = returned
            for offset in MARKED_OFFSETS:
                walk = walk.then(call("HOST_READ", granule=granule + offset))
    return walk
