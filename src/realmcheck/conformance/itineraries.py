"""The tours that the generator takes. Nearly every call in them is an honest one."""

import itertools
from collections.abc import Callable

from realmcheck.conformance.addresses import PAGE, entry_size
from realmcheck.conformance.arena import arena_of
from realmcheck.conformance.tours import BLOCK, Tour
from realmcheck.formats.log import Header

_MAX_RECS_TRIED = 7
_ENTRIES = 512

# Syndromes of translation faults: a 64-bit store from x9, a byte's from x5, a sign-extending 16-bit
# load into x2, a load that the syndrome does not describe, a fetch; and of an external abort.
_STORE = 0x93C98047
_BYTE_STORE = 0x93050047
_SIGNED_LOAD = 0x93628007
_UNDESCRIBED_LOAD = 0x92000007
_IS_STORE = 0x40
_FETCH = 0x82000007
_EXTERNAL = 0x92001810

_READ_ONLY, _READ_WRITE = 0x58, 0xD8


def _lifecycle(tour: Tour) -> None:
    """One Realm from creation to destruction, with a page in every state."""
    tour.add("VERSION", number=0x10000)
    tour.add("FEATURES", number=0)
    realm = tour.realm(39, 1)
    rd, unprotected = realm.rd, 2**38
    loaded, backed, unbacked, destroyed, empty = realm.pages = [n * PAGE for n in range(5)]
    tour.add("REC_AUX_COUNT", rd=rd)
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
    tour.ask(rec, backed, destroyed, "EMPTY")
    tour.add("RTT_SET_RIPAS", rd=rd, rec=rec, ipa=backed, top=unbacked)
    tour.enter(rec)
    for consent in (False, True):
        tour.ask(rec, backed, empty + PAGE, "RAM", consent=consent)
        tour.add("RTT_SET_RIPAS", rd=rd, rec=rec, ipa=backed, top=empty + PAGE)
        tour.enter(rec, reject=True)
    tour.abort(rec, unprotected + 0x120, "store", _STORE)
    tour.enter(rec, emulated=True)
    tour.abort(rec, unprotected, "load", _UNDESCRIBED_LOAD)
    tour.enter(rec)
    tour.abort(rec, unbacked, "store", _STORE)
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
    realm.pages = [BLOCK, end - PAGE]
    tour.add("RTT_INIT_RIPAS", rd=rd, ipa=BLOCK, top=3 * BLOCK)
    tour.add("RTT_INIT_RIPAS", rd=rd, ipa=0, top=PAGE)
    tour.add("RTT_FOLD", rd=rd, ipa=0, level=3)
    tour.tables(realm, end - PAGE, 3)
    tour.add("RTT_INIT_RIPAS", rd=rd, ipa=end - 2 * PAGE, top=end)
    tour.data(realm, end - PAGE, copied=False)
    tour.tables(realm, end, 3)
    tour.add("RTT_MAP_UNPROTECTED", rd=rd, ipa=end, level=3, descriptor=tour.source | _READ_WRITE)
    tour.add("RTT_MAP_UNPROTECTED", rd=rd, ipa=end, level=1, descriptor=_READ_WRITE)
    page = {"rd": rd, "granule": tour.spare_rd, "ipa": end}
    tour.add("DATA_CREATE", **page, buffer=tour.source, flags=0)
    tour.add("DATA_CREATE_UNKNOWN", **page)
    tour.add("DATA_DESTROY", rd=rd, ipa=end)
    tour.add("RTT_DESTROY", rd=rd, ipa=end, level=3)
    rec = tour.rec(realm)
    tour.add("REALM_ACTIVATE", rd=rd)
    for base, top in ((BLOCK + PAGE, 3 * BLOCK), (BLOCK, BLOCK + PAGE)):
        tour.enter(rec)
        tour.ask(rec, base, top, "EMPTY")
        tour.add("RTT_SET_RIPAS", rd=rd, rec=rec, ipa=base, top=top)
    tour.enter(rec)
    tour.ask(rec, 2 * BLOCK, 4 * BLOCK + PAGE, "EMPTY")
    tour.add("RTT_SET_RIPAS", rd=rd, rec=rec, ipa=2 * BLOCK, top=4 * BLOCK + PAGE)
    tour.tables(realm, BLOCK, 3)


def _neighbours(tour: Tour) -> None:
    """Two Realms, one with the most levels, and a REC that may not run."""
    bits = min(48, tour.platform["maxIpaBits"])
    level = 0 if bits > 39 else 1
    first, second = tour.realm(bits, level), tour.realm(39, 1)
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


def _many_recs(tour: Tour) -> None:
    """One REC more than the limit, where that is small enough to reach."""
    realm = tour.realm(39, 1)
    limit = tour.platform["maxRecs"]
    for _ in range(limit + 1 if limit <= _MAX_RECS_TRIED else 2):
        tour.rec(realm)


def _sharing(tour: Tour) -> None:
    """The Host's pages and blocks in the unprotected half."""
    realm = tour.realm(39, 1)
    rd, page = realm.rd, 2**38
    block = page + BLOCK
    realm.pages = [page, block]
    host_block = next(address for address in arena_of(tour.header) if address % BLOCK == 0)
    rec = tour.started(realm)
    tour.tables(realm, page, 2, 3)
    for attributes in (_READ_WRITE, _READ_ONLY):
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
    tour.add("RTT_MAP_UNPROTECTED", rd=rd, ipa=block, level=2, descriptor=host_block | _READ_WRITE)
    tour.add("REALM_READ", rec=rec, ipa=block)
    tour.add("RTT_UNMAP_UNPROTECTED", rd=rd, ipa=block, level=3)
    tour.tables(realm, block, 3)
    tour.add("RTT_READ_ENTRY", rd=rd, ipa=block + BLOCK - PAGE, level=3)
    tour.add("RTT_FOLD", rd=rd, ipa=block, level=3)
    tour.tables(realm, block, 3)
    tour.add("REALM_READ", rec=rec, ipa=block)
    tour.add("RTT_DESTROY", rd=rd, ipa=block, level=3)
    tour.add("RTT_MAP_UNPROTECTED", rd=rd, ipa=block, level=2, descriptor=host_block | _READ_WRITE)
    tour.add("REALM_READ", rec=rec, ipa=block)
    tour.add("RTT_DESTROY", rd=rd, ipa=page, level=2)
    # No table is there now, whichever level is asked for.
    tour.add("RTT_UNMAP_UNPROTECTED", rd=rd, ipa=page, level=3)
    tour.add("RTT_FOLD", rd=rd, ipa=page, level=3)
    tour.abort(rec, page + 0x40, "load", _SIGNED_LOAD)
    tour.enter(rec, [0x1234_8765], emulated=True)
    tour.abort(rec, page, "load", _SIGNED_LOAD)
    tour.enter(rec, inject=True)
    tour.abort(rec, page + 1, "store", _BYTE_STORE)
    tour.enter(rec, [0xBAD] * 9, emulated=True)
    tour.abort(rec, page, "store", _UNDESCRIBED_LOAD | _IS_STORE)
    tour.enter(rec)
    tour.abort(rec, page, "fetch", _FETCH)
    tour.abort(rec, page, "external", _EXTERNAL)


def _services(tour: Tour) -> None:
    """The Realm's own commands, with a buffer in each kind of page."""
    realm = tour.realm(39, 1)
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
    tour.add("ATTESTATION_TOKEN_CONTINUE", rec=rec, ipa=ram, number=16, size=8)
    block = ram + 0x100
    for offset in (0, 8, 0xF8):
        tour.add("REALM_WRITE", rec=rec, ipa=block + offset, word=0xCA11_0000_0001 + offset)
    tour.add("HOST_CALL", rec=rec, ipa=block)
    tour.enter(rec, range(0xA0, 0xA0 + 31))
    for offset in (0, 8, 0xF8, 0x100):
        tour.add("REALM_READ", rec=rec, ipa=block + offset)
    tour.abort(rec, unbacked, "fetch", _FETCH)
    tour.enter(rec)
    tour.add("HOST_CALL", rec=rec, ipa=ram)
    tour.add("DATA_DESTROY", rd=realm.rd, ipa=ram)
    tour.enter(rec)


def _power(tour: Tour) -> None:
    """CPUs are started and stopped, beside a Realm whose RECs have the same indexes."""
    realm, other = tour.realm(39, 1), tour.realm(39, 1)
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
    tour.add("CPU_OFF", rec=second)
    tour.add("CPU_SUSPEND", rec=first)
    tour.enter(first)
    tour.add("SYSTEM_OFF", rec=first)
    tour.enter(first)
    tour.enter(stranger)
    tour.add("SYSTEM_RESET", rec=stranger)


def _measurements(tour: Tour) -> None:
    """Realms that were built alike, or but for one thing, read their initial measurements."""
    tour.explored = False
    hashes = tour.platform["hashes"]["#set"]
    for change in ("", "split", "range", "address", "contents", "registers", "hash"):
        realm = tour.realm(39, 1, hash=max(hashes) if change == "hash" else min(hashes))
        tour.tables(realm, 0, 2, 3)
        edges = {"split": [1, 2, 3], "range": [1, 2]}.get(change, [1, 3])
        for base, top in itertools.pairwise(edges):
            tour.add("RTT_INIT_RIPAS", rd=realm.rd, ipa=base * PAGE, top=top * PAGE)
        tour.add("HOST_WRITE", granule=tour.source + 8, word=int(change == "contents"))
        tour.data(realm, 4 * PAGE if change == "address" else 0, copied=True)
        rec = tour.started(realm, x0=int(change == "registers"))
        tour.add("MEASUREMENT_READ", rec=rec, number=0)
        tour.add("DATA_DESTROY", rd=realm.rd, ipa=0)
        # The bytes past `size` are not measured.
        words = [0x5EC2E7 + len(tour.realms) * 2**32]
        tour.add("MEASUREMENT_EXTEND", rec=rec, number=4, size=4, words=words)
        for slot in (0, 3, 4):
            tour.add("MEASUREMENT_READ", rec=rec, number=slot)
        tour.add("IRQ", rec=rec)


def _folded_ram(tour: Tour) -> None:
    """A whole table of pages becomes a block and pages again, where memory has room for one."""
    tour.explored = False
    if len(arena_of(tour.header)) < 3 * _ENTRIES:
        return
    realm = tour.realm(39, 1)
    rd, last = realm.rd, BLOCK - PAGE
    tour.tables(realm, 0, 2, 3)
    tour.add("RTT_INIT_RIPAS", rd=rd, ipa=0, top=BLOCK)
    rec = tour.started(realm)
    for n, granule in enumerate(tour.delegated(_ENTRIES, alignment=_ENTRIES)):
        if n == _ENTRIES - 1:
            tour.add("RTT_FOLD", rd=rd, ipa=0, level=3)
        tour.add("DATA_CREATE_UNKNOWN", rd=rd, granule=granule, ipa=n * PAGE)
    tour.write_secret(rec, last)
    tour.add("RTT_FOLD", rd=rd, ipa=0, level=3)
    tour.add("RTT_READ_ENTRY", rd=rd, ipa=last, level=3)
    tour.add("REALM_READ", rec=rec, ipa=last)
    tour.add("REALM_CONFIG", rec=rec, ipa=PAGE)
    tour.add("REALM_READ", rec=rec, ipa=PAGE)
    tour.add("DATA_DESTROY", rd=rd, ipa=last)
    tour.add("RTT_DESTROY", rd=rd, ipa=0, level=2)
    tour.tables(realm, 0, 3)
    tour.add("DATA_DESTROY", rd=rd, ipa=last)
    tour.add("REALM_READ", rec=rec, ipa=PAGE)
    tour.add("REALM_READ", rec=rec, ipa=last)


_SCRIPTS: dict[str, Callable[[Tour], None]] = {
    "lifecycle": _lifecycle,
    "blocks": _blocks,
    "neighbours": _neighbours,
    "many-recs": _many_recs,
    "sharing": _sharing,
    "services": _services,
    "power": _power,
    "measurements": _measurements,
    "folded-ram": _folded_ram,
}


def tours_for(header: Header) -> list[Tour]:
    tours = [Tour(header, name) for name in _SCRIPTS]
    for tour in tours:
        _SCRIPTS[tour.name](tour)
    return tours
