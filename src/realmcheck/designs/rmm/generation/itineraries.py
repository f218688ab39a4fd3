"""The tours that the generator takes. Nearly every call in them is an honest one."""

from collections.abc import Callable

from realmcheck.designs.rmi.addresses import PAGE, entry_size
from realmcheck.designs.rmm.generation import (
    attestation_drills,
    drills,
    machine_drills,
    processor_drills,
    table_drills,
)
from realmcheck.designs.rmm.generation.drills import (
    BYTE_STORE,
    EXTERNAL,
    FETCH,
    IS_STORE,
    SIGNED_LOAD,
    STORE,
    UNDESCRIBED_LOAD,
)
from realmcheck.designs.rmm.generation.table_drills import READ_ONLY, READ_WRITE, host_block
from realmcheck.designs.rmm.generation.tours import BLOCK, Tour
from realmcheck.formats.log import Header


def _lifecycle(tour: Tour) -> None:
    """One Realm from creation to destruction, with a page in every state."""
    tour.add("VERSION", number=0x10000)
    tour.add("FEATURES", number=0)
    realm = tour.realm(tour.bits, 1)
    rd, unprotected = realm.rd, realm.unprotected
    loaded, backed, unbacked, destroyed, empty = realm.pages = [n * PAGE for n in range(5)]
    tour.tables(realm, 0, 2, 3)
    tour.add("RTT_INIT_RIPAS", rd=rd, ipa=backed, top=destroyed)
    tour.data(realm, loaded, copied=True)
    tour.data(realm, backed, copied=False)
    tour.data(realm, destroyed, copied=True)
    tour.add("DATA_DESTROY", rd=rd, ipa=destroyed)
    tour.data(realm, empty, copied=False)
    rec = tour.rec(realm)
    tour.add("RTT_READ_ENTRY", rd=rd, ipa=loaded, level=3)
    tour.enter(rec)
    tour.add("REALM_ACTIVATE", rd=rd)
    tour.enter(rec, gicValid=False)
    tour.enter(rec)
    tour.add("REALM_READ", rec=rec, ipa=loaded)
    tour.write_secret(rec, loaded)
    tour.write_secret(rec, backed)
    tour.add("IPA_STATE_GET", rec=rec, ipa=loaded, top=BLOCK)
    tour.ask(rec, backed, destroyed, "EMPTY")
    tour.add("RTT_SET_RIPAS", rd=rd, rec=rec, ipa=backed, top=unbacked)
    tour.enter(rec)
    for consent in (False, True):
        tour.ask(rec, backed, empty + PAGE, "RAM", consent=consent)
        tour.add("RTT_SET_RIPAS", rd=rd, rec=rec, ipa=backed, top=empty + PAGE)
        tour.enter(rec, reject=True)
    tour.abort(rec, unprotected + 0x120, "store", STORE)
    tour.enter(rec, emulated=True)
    tour.abort(rec, unprotected, "load", UNDESCRIBED_LOAD)
    tour.enter(rec)
    tour.abort(rec, unbacked, "store", STORE)
    tour.enter(rec)
    tour.add("DATA_DESTROY", rd=rd, ipa=loaded)
    tour.add("IRQ", rec=rec)
    tour.add("REC_DESTROY", rec=rec)
    for page in (backed, empty):
        tour.add("DATA_DESTROY", rd=rd, ipa=page)
    for level in (3, 2):
        tour.add("RTT_DESTROY", rd=rd, ipa=0, level=level)
    tour.add("REALM_DESTROY", rd=rd)
    tour.add("GRANULE_UNDELEGATE", granule=rd)


def _blocks(tour: Tour) -> None:
    """Concatenated roots, entries larger than a page, and the end of the protected half."""
    realm = tour.realm(32, 2, roots=4)
    rd, end = realm.rd, 2**31
    realm.pages = [BLOCK, end - PAGE, end + BLOCK]
    tour.add("RTT_INIT_RIPAS", rd=rd, ipa=BLOCK, top=3 * BLOCK)
    tour.add("RTT_INIT_RIPAS", rd=rd, ipa=0, top=PAGE)
    tour.add("RTT_FOLD", rd=rd, ipa=0, level=3)
    tour.tables(realm, end - PAGE, 3)
    tour.add("RTT_INIT_RIPAS", rd=rd, ipa=end - 2 * PAGE, top=end)
    tour.data(realm, end - PAGE, copied=False)
    tour.tables(realm, end, 3)
    tour.add("RTT_MAP_UNPROTECTED", rd=rd, ipa=end, level=3, descriptor=tour.source | READ_WRITE)
    tour.add("RTT_MAP_UNPROTECTED", rd=rd, ipa=end, level=1, descriptor=READ_WRITE)
    page = {"rd": rd, "granule": tour.spare_rd, "ipa": end}
    tour.add("DATA_CREATE", **page, buffer=tour.source, flags=0)
    tour.add("DATA_CREATE_UNKNOWN", **page)
    tour.add("DATA_DESTROY", rd=rd, ipa=end)
    tour.add("RTT_DESTROY", rd=rd, ipa=end, level=3)
    shared = host_block(tour) | READ_WRITE
    tour.add("RTT_MAP_UNPROTECTED", rd=rd, ipa=end + BLOCK, level=2, descriptor=shared)
    tour.add("RTT_UNMAP_UNPROTECTED", rd=rd, ipa=end, level=2)
    rec = tour.rec(realm)
    tour.add("REALM_ACTIVATE", rd=rd)
    for base, top in ((BLOCK + PAGE, 3 * BLOCK), (BLOCK, BLOCK + PAGE)):
        tour.enter(rec)
        tour.ask(rec, base, top, "EMPTY")
        tour.add("RTT_SET_RIPAS", rd=rd, rec=rec, ipa=base, top=top)
    tour.enter(rec)
    tour.add("IPA_STATE_GET", rec=rec, ipa=3 * BLOCK, top=end)
    tour.ask(rec, 2 * BLOCK, 4 * BLOCK + PAGE, "EMPTY")
    tour.add("RTT_SET_RIPAS", rd=rd, rec=rec, ipa=2 * BLOCK, top=4 * BLOCK + PAGE)
    tour.tables(realm, BLOCK, 3)


def _neighbours(tour: Tour) -> None:
    """Two Realms, one with the most levels, and a REC that may not run."""
    bits = min(48, tour.platform["maxIpaBits"])
    level = 0 if bits > 39 else 1
    first, second = tour.realm(bits, level), tour.realm(tour.bits, 1)
    first.pages = [2 ** (bits - 1) - PAGE]
    tour.tables(first, first.pages[0], *range(level + 1, 4))
    tour.data(first, first.pages[0], copied=True)
    rec, idle = tour.rec(first), tour.rec(second, runnable=False)
    for realm in (first, second):
        tour.add("REALM_ACTIVATE", rd=realm.rd)
    tour.enter(idle)
    tour.rec(second)
    tour.enter(rec)
    tour.add("RTT_SET_RIPAS", rd=first.rd, rec=rec, ipa=0, top=PAGE)
    tour.ask(rec, 0, entry_size(1), "RAM")
    tour.add("RTT_SET_RIPAS", rd=second.rd, rec=rec, ipa=0, top=entry_size(1))


def _sharing(tour: Tour) -> None:
    """The Host's pages and blocks in the unprotected half."""
    realm = tour.realm(tour.bits, 1)
    rd, page = realm.rd, realm.unprotected
    block = page + BLOCK
    realm.pages = [page, block]
    rec = tour.started(realm)
    tour.tables(realm, page, 2, 3)
    for attributes in (READ_WRITE, READ_ONLY):
        tour.add(
            "RTT_MAP_UNPROTECTED", rd=rd, ipa=page, level=3, descriptor=tour.source | attributes
        )
        tour.add("RTT_READ_ENTRY", rd=rd, ipa=page, level=3)
        tour.add("REALM_READ", rec=rec, ipa=page)
        tour.add("REALM_WRITE", rec=rec, ipa=page, word=0x54A8ED)
        tour.add("HOST_READ", granule=tour.source)
        tour.add("RTT_UNMAP_UNPROTECTED", rd=rd, ipa=page, level=3)
    tour.enter(rec)
    tour.add("RTT_FOLD", rd=rd, ipa=page, level=3)
    tour.add(
        "RTT_MAP_UNPROTECTED", rd=rd, ipa=block, level=2, descriptor=host_block(tour) | READ_WRITE
    )
    tour.add("REALM_READ", rec=rec, ipa=block)
    tour.add("RTT_UNMAP_UNPROTECTED", rd=rd, ipa=block, level=3)
    tour.tables(realm, block, 3)
    tour.add("RTT_READ_ENTRY", rd=rd, ipa=block + BLOCK - PAGE, level=3)
    tour.add("RTT_FOLD", rd=rd, ipa=block, level=3)
    tour.tables(realm, block, 3)
    tour.add("REALM_READ", rec=rec, ipa=block)
    tour.add("RTT_DESTROY", rd=rd, ipa=block, level=3)
    tour.add(
        "RTT_MAP_UNPROTECTED", rd=rd, ipa=block, level=2, descriptor=host_block(tour) | READ_WRITE
    )
    tour.add("REALM_READ", rec=rec, ipa=block)
    tour.add("RTT_DESTROY", rd=rd, ipa=page, level=2)
    # No table is there now, whichever level is asked for.
    tour.add("RTT_UNMAP_UNPROTECTED", rd=rd, ipa=page, level=3)
    tour.add("RTT_FOLD", rd=rd, ipa=page, level=3)
    tour.abort(rec, page + 0x40, "load", SIGNED_LOAD)
    tour.enter(rec, [0x1234_8765], emulated=True)
    tour.abort(rec, page, "load", SIGNED_LOAD)
    tour.enter(rec, inject=True)
    tour.abort(rec, page + 1, "store", BYTE_STORE)
    tour.enter(rec, [0xBAD] * 9, emulated=True)
    tour.abort(rec, page, "store", UNDESCRIBED_LOAD | IS_STORE)
    tour.enter(rec)
    tour.abort(rec, page, "fetch", FETCH)
    tour.abort(rec, page, "external", EXTERNAL)


def _services(tour: Tour) -> None:
    """The Realm's own commands, with a buffer in each kind of page."""
    realm = tour.realm(tour.bits, 1)
    ram, unbacked, _empty = realm.pages = [n * PAGE for n in range(3)]
    tour.tables(realm, 0, 2, 3)
    tour.data(realm, ram, copied=True)
    tour.add("RTT_INIT_RIPAS", rd=realm.rd, ipa=unbacked, top=unbacked + PAGE)
    rec = tour.started(realm)
    tour.add("RSI_VERSION", rec=rec, number=0x10000)
    tour.add("RSI_FEATURES", rec=rec, number=0)
    tour.add("MEASUREMENT_EXTEND", rec=rec, number=1, size=12, words=[0x5EC2E7, 0xE87E4D])
    tour.add("MEASUREMENT_READ", rec=rec, number=1)
    tour.add("IPA_STATE_GET", rec=rec, ipa=ram, top=BLOCK)
    tour.add("REALM_CONFIG", rec=rec, ipa=ram)
    for offset in (0, 8, 0x200, 0x238, 0x240):
        tour.add("REALM_READ", rec=rec, ipa=ram + offset)
    tour.add("ATTESTATION_TOKEN_INIT", rec=rec)
    for offset in (8, 24):
        tour.add("REALM_WRITE", rec=rec, ipa=ram + offset, word=0x5EC2E7)
    tour.add("ATTESTATION_TOKEN_CONTINUE", rec=rec, ipa=ram, number=16, size=8)
    for offset in (8, 24):
        tour.add("REALM_READ", rec=rec, ipa=ram + offset)
    block = ram + 0x100
    for offset in (0, 8, 0xF8):
        tour.add("REALM_WRITE", rec=rec, ipa=block + offset, word=0xCA11_0000_0001 + offset)
    tour.add("HOST_CALL", rec=rec, ipa=block)
    tour.enter(rec, range(0xA0, 0xA0 + 31))
    for offset in (0, 8, 0xF8, 0x100):
        tour.add("REALM_READ", rec=rec, ipa=block + offset)
    tour.abort(rec, unbacked, "fetch", FETCH)
    tour.enter(rec)
    tour.add("HOST_CALL", rec=rec, ipa=ram)
    tour.add("DATA_DESTROY", rd=realm.rd, ipa=ram)
    tour.enter(rec)


def _power(tour: Tour) -> None:
    """CPUs are started and stopped, beside a Realm whose RECs have the same indexes."""
    realm, other = tour.realm(tour.bits, 1), tour.realm(tour.bits, 1)
    first, second, _third = (tour.rec(realm, runnable=n == 0) for n in range(3))
    stranger, _ = tour.rec(other), tour.rec(other)
    for each in (realm, other):
        tour.add("REALM_ACTIVATE", rd=each.rd)
    tour.enter(first)
    tour.add("PSCI_VERSION", rec=first)
    tour.add("PSCI_FEATURES", rec=first, flags=1)
    for name in ("AFFINITY_INFO", "CPU_ON", "AFFINITY_INFO", "CPU_ON"):
        arguments = {"ipa": PAGE, "word": 0xC0_27E7} if name == "CPU_ON" else {"level": 0}
        tour.add(name, rec=first, number=1, **arguments)
        tour.add("PSCI_COMPLETE", rec=first, target=second, number=0)
        tour.enter(first)
    tour.enter(second)
    tour.add("AFFINITY_INFO", rec=first, number=1, level=0)
    tour.add("PSCI_COMPLETE", rec=first, target=second, number=0)
    tour.enter(first)
    tour.add("CPU_OFF", rec=second)
    tour.add("CPU_SUSPEND", rec=first)
    tour.enter(first)
    tour.add("SYSTEM_OFF", rec=first)
    tour.enter(first)
    tour.enter(stranger)
    tour.add("SYSTEM_RESET", rec=stranger)


SCRIPTS: dict[str, Callable[[Tour], None]] = {
    "lifecycle": _lifecycle,
    "blocks": _blocks,
    "neighbours": _neighbours,
    "sharing": _sharing,
    "services": _services,
    "power": _power,
}
# The generator follows these as they are, and tries nothing else on the way.
DRILLS = (
    drills.SCRIPTS
    | table_drills.SCRIPTS
    | attestation_drills.SCRIPTS
    | processor_drills.SCRIPTS
    | machine_drills.SCRIPTS
)


def tour_for(header: Header, name: str) -> Tour:
    """Raises Undecided if the target lacks what it needs."""
    tour = Tour(header, name)
    tour.explored = name in SCRIPTS
    (SCRIPTS | DRILLS)[name](tour)
    return tour


def tours_for(header: Header) -> list[Tour]:
    return [tour_for(header, name) for name in SCRIPTS | DRILLS]
