"""Scripts that go through the shapes of a Realm's tables, and the states of their entries."""

import itertools
from collections.abc import Callable

from realmcheck.designs.rmi.addresses import PAGE, entry_size
from realmcheck.designs.rmm.generation.tours import BLOCK, Realm, Tour
from realmcheck.errors import Undecided

READ_ONLY, READ_WRITE = 0x58, 0xD8

_ENTRIES = 512
# One table of the last level would cover it, but the architecture has no such width.
_TOO_NARROW = 15
_MOST_ROOTS = 16
_GIGABYTE = entry_size(1)


def host_block(tour: Tour, size: int = BLOCK) -> int:
    """The block of the Host's that has the page of marks in it."""
    return tour.source - tour.source % size


def _geometries(tour: Tour) -> None:
    """Each root level with the widths at which its number of tables changes, and many VMIDs."""
    for level in range(4):
        one_entry = entry_size(level).bit_length() - 1
        for bits in sorted(
            {tour.platform["minIpaBits"], *(one_entry + n for n in (0, 1, 9, 10, 13, 14))}
        ):
            roots = 2 ** max(bits - one_entry - 9, 0)
            if roots > 2 * _MOST_ROOTS or bits < tour.platform["minIpaBits"] - 1:
                continue
            with tour.temporarily():
                realm = tour.realm(bits, level, roots)
                half, size = realm.unprotected, entry_size(level)
                for address in (half - size, half, 2 * half - size, 2 * half):
                    tour.add("RTT_READ_ENTRY", rd=realm.rd, ipa=max(address, 0), level=level)
                tour.add("RTT_INIT_RIPAS", rd=realm.rd, ipa=max(half - size, 0), top=half)
                block = {"rd": realm.rd, "ipa": half, "level": level}
                tour.add("RTT_MAP_UNPROTECTED", **block, descriptor=READ_WRITE)
                tour.add("RTT_UNMAP_UNPROTECTED", **block)
                tour.tables(realm, 2 * half - PAGE, level + 1)
                tour.add("REALM_DESTROY", rd=realm.rd)
    with tour.temporarily():
        tour.realm(_TOO_NARROW, 3)
    vmids = [2**n for n in range(tour.header.vmid_bits or 0)]
    with tour.temporarily():
        for vmid in (0, *vmids, 2 * vmids[-1] - 1, *vmids[-1:]):
            tour.realm(tour.bits, 1, vmid=vmid)


def _set_ripas(tour: Tour, realm: Realm, base: int, top: int, ripas: str, *, consent: bool) -> None:
    [rec] = realm.recs
    tour.ask(rec, base, top, ripas, consent=consent)
    tour.add("RTT_SET_RIPAS", rd=realm.rd, rec=rec, ipa=base, top=top)
    tour.enter(rec)


def _look(tour: Tour, realm: Realm, *addresses: int) -> None:
    """At the entry, and through it. The REC is entered in case the read has made it exit."""
    for address in addresses:
        tour.add("RTT_READ_ENTRY", rd=realm.rd, ipa=address - address % PAGE, level=3)
        tour.add("REALM_READ", rec=realm.recs[0], ipa=address)
        tour.enter(realm.recs[0])


def _page_states(tour: Tour) -> None:
    """Each change of RIPAS, to a page in each state."""
    realm = tour.realm(tour.bits, 1)
    tour.tables(realm, 0, 2, 3)
    cases = list(
        itertools.product(
            ("EMPTY", "RAM", "DESTROYED"), (False, True), ("EMPTY", "RAM"), (False, True)
        )
    )
    pages = [(BLOCK - (n + 1) * PAGE, case) for n, case in enumerate(cases)]
    for page, (ripas, assigned, _, _) in pages:
        if ripas != "EMPTY":
            tour.add("RTT_INIT_RIPAS", rd=realm.rd, ipa=page, top=page + PAGE)
        if ripas == "DESTROYED":
            with tour.temporarily():
                tour.data(realm, page, copied=False)
        if assigned:
            tour.data(realm, page, copied=False)
    rec = tour.started(realm)
    for page, (_, assigned, wanted, consent) in pages:
        if not consent:
            _look(tour, realm, page)
            tour.add("IPA_STATE_GET", rec=rec, ipa=page, top=2 * BLOCK)
            tour.add("REALM_CONFIG", rec=rec, ipa=page)
            tour.enter(rec)
        _set_ripas(tour, realm, page, page + PAGE, wanted, consent=consent)
        _look(tour, realm, page)
        if assigned:
            tour.add("DATA_DESTROY", rd=realm.rd, ipa=page)
            tour.add("RTT_READ_ENTRY", rd=realm.rd, ipa=page, level=3)


def _unassigned_blocks(tour: Tour) -> None:
    """Entries of each RIPAS become tables and are folded again, unless one entry differs."""
    realm = tour.realm(tour.bits, 1)
    rd, rec = realm.rd, tour.started(realm)
    # Part of an entry, which has that RIPAS or lacks it.
    ranges = [(0, PAGE), (PAGE, 2 * PAGE), (PAGE, _GIGABYTE)]
    for (base, top), ripas in itertools.product(ranges, ("EMPTY", "RAM")):
        _set_ripas(tour, realm, base, top, ripas, consent=False)
    for ripas in ("EMPTY", "RAM", "DESTROYED"):
        if ripas == "DESTROYED":
            with tour.temporarily():
                tour.tables(realm, 0, 2)
        else:
            _set_ripas(tour, realm, 0, _GIGABYTE, ripas, consent=False)
        tour.tables(realm, _GIGABYTE - PAGE, 2, 3)
        _look(tour, realm, _GIGABYTE - PAGE)
        tour.add("IPA_STATE_GET", rec=rec, ipa=PAGE, top=_GIGABYTE)
        _set_ripas(tour, realm, 0, _GIGABYTE, "RAM" if ripas == "RAM" else "EMPTY", consent=False)
        for base, level in ((0, 2), (_GIGABYTE - BLOCK, 3), (0, 2)):
            tour.add("RTT_FOLD", rd=rd, ipa=base, level=level)
        _look(tour, realm, PAGE)
    tour.tables(realm, 0, 2, 3)
    for page in (BLOCK - PAGE, 0):
        _set_ripas(tour, realm, page, 2 * BLOCK if page else PAGE, "RAM", consent=True)
        tour.add("RTT_FOLD", rd=rd, ipa=0, level=3)


def _wide_ranges(tour: Tour) -> None:
    """A range that starts inside an entry goes on to the next; and a table of level 1 is folded."""
    realm = tour.realm(tour.bits, 1)
    tour.started(realm)
    _set_ripas(tour, realm, 0, _GIGABYTE, "RAM", consent=False)
    _set_ripas(tour, realm, PAGE, 3 * _GIGABYTE, "RAM", consent=False)
    _look(tour, realm, 2 * _GIGABYTE)
    # An empty range is refused even where nothing is left to change.
    tour.ask(realm.recs[0], 0, PAGE, "RAM", consent=False)
    tour.add("RTT_SET_RIPAS", rd=realm.rd, rec=realm.recs[0], ipa=0, top=0)
    tour.enter(realm.recs[0])
    if tour.platform["maxIpaBits"] > tour.bits:
        wide = tour.realm(tour.bits + 2, 0)
        tour.tables(wide, 0, 1)
        tour.add("RTT_FOLD", rd=wide.rd, ipa=0, level=1)


def _shared_blocks(tour: Tour) -> None:
    """The Host's blocks of each size are split, joined and removed, while the TLB holds them."""
    realm = _wide_realm(tour)
    rd, start = realm.rd, realm.unprotected
    tour.started(realm)
    for level, ending in itertools.product((1, 2), ("unmap", "fold", "destroy")):
        size, at = entry_size(level), {"rd": rd, "ipa": start}
        block = host_block(tour, size)
        spots = (start + tour.source - block, start + min(size, 4 * BLOCK) - 8)
        if (level, ending) == (2, "unmap"):
            tour.tables(realm, start, 2)
        tour.add("RTT_MAP_UNPROTECTED", **at, level=level, descriptor=block | READ_WRITE)
        if ending == "destroy":
            _look(tour, realm, *spots)
        if ending != "unmap":
            tour.tables(realm, start, level + 1)
        _look(tour, realm, *spots)
        if ending == "fold":
            tour.add("RTT_FOLD", **at, level=level + 1)
        if ending == "destroy":
            _spoil_and_fold(tour, realm, level + 1, block)
            tour.add("RTT_DESTROY", **at, level=level + 1)
        else:
            tour.add("RTT_READ_ENTRY", **at, level=3)
            tour.add("RTT_UNMAP_UNPROTECTED", **at, level=level)
        _look(tour, realm, *spots)


def _spoil_and_fold(tour: Tour, realm: Realm, level: int, block: int) -> None:
    """One entry of a split block is missing, or differs in its address or its rights."""
    offset = (_ENTRIES - 2) * entry_size(level)
    entry = {"rd": realm.rd, "ipa": realm.unprotected + offset, "level": level}
    for descriptor in (None, block | READ_WRITE, block + offset | READ_ONLY):
        tour.add("RTT_UNMAP_UNPROTECTED", **entry)
        if descriptor:
            tour.add("RTT_MAP_UNPROTECTED", **entry, descriptor=descriptor)
        tour.add("RTT_FOLD", rd=realm.rd, ipa=realm.unprotected, level=level)


def _wide_realm(tour: Tour) -> Realm:
    """Its root is at level 0 if the target allows, and then has one table of level 1."""
    bits = min(40, tour.platform["maxIpaBits"])
    realm = tour.realm(bits, 0 if bits > 39 else 1)
    tour.tables(realm, realm.unprotected, 1)
    return realm


def _unfoldable(tour: Tour) -> None:
    """A table maps one range in order, but no block is so large, or none starts there."""
    realm = _wide_realm(tour)
    at = {"rd": realm.rd, "ipa": realm.unprotected}
    for level, first in ((3, host_block(tour) + PAGE), (1, 0)):
        with tour.temporarily():
            tour.tables(realm, realm.unprotected, *range(2, level + 1))
            for offset in range(0, entry_size(level - 1), entry_size(level)):
                entry = at | {"ipa": realm.unprotected + offset, "level": level}
                tour.add("RTT_MAP_UNPROTECTED", **entry, descriptor=first + offset | READ_WRITE)
            tour.add("RTT_FOLD", **at, level=level)


def _folded_ram(tour: Tour) -> None:
    """A whole table of pages becomes a block and pages again, with each RIPAS."""
    if len(tour.arena) < 3 * _ENTRIES:
        raise Undecided("a block of RAM needs 6 MB of memory")
    tour.cleared = False  # That would take another 1,000 calls.
    realm = tour.realm(tour.bits, 1)
    rd, last = realm.rd, BLOCK - PAGE
    tour.tables(realm, 0, 2)
    with tour.temporarily():
        tour.tables(realm, 0, 3)
    tour.tables(realm, 0, 3)
    table = tour.calls[-1]
    rec = tour.started(realm)
    pages = tour.delegated(_ENTRIES, alignment=_ENTRIES)
    for n, granule in enumerate(pages):
        if n == _ENTRIES - 1:
            tour.add("RTT_FOLD", rd=rd, ipa=0, level=3)
        tour.add("DATA_CREATE_UNKNOWN", rd=rd, granule=granule, ipa=n * PAGE)
    for ripas in ("DESTROYED", "RAM", "EMPTY", "RAM"):
        tour.add("RTT_FOLD", rd=rd, ipa=0, level=3)
        if ripas == "DESTROYED":
            _use_as_root(tour, table)
        else:
            _set_ripas(tour, realm, 0, BLOCK, ripas, consent=True)
        _look(tour, realm, last)
        if ripas == "RAM":
            tour.write_secret(rec, last)
            tour.add("REALM_CONFIG", rec=rec, ipa=PAGE)
            _look(tour, realm, PAGE)
        tour.add("DATA_DESTROY", rd=rd, ipa=last)
        tour.add("RTT_DESTROY", rd=rd, ipa=0, level=2)
        tour.calls.append(table)
        tour.add("RTT_DESTROY", rd=rd, ipa=0, level=3)
        _look(tour, realm, last)
    tour.add("RTT_FOLD", rd=rd, ipa=0, level=3)
    _look(tour, realm, PAGE)
    tour.calls.append(table)
    tour.add("DATA_DESTROY", rd=rd, ipa=last)
    _look(tour, realm, PAGE, last)
    # The table is full again, but its last page has another RIPAS, or lies elsewhere.
    for granule, ripas in ((pages[-1], "EMPTY"), (tour.spare_rd, "RAM")):
        with tour.temporarily():
            tour.add("DATA_CREATE_UNKNOWN", rd=rd, granule=granule, ipa=last)
            _set_ripas(tour, realm, last, BLOCK, ripas, consent=True)
            tour.add("RTT_FOLD", rd=rd, ipa=0, level=3)


def _use_as_root(tour: Tour, table: dict[str, object]) -> None:
    """A folded table's granule must keep nothing of the pages that it had."""
    params = tour.realms[0].params | {"vmid": 0, "root": table["granule"]}
    tour.add("REALM_CREATE", rd=tour.spare_rd, buffer=tour.realm_buffer, realmParams=params)
    tour.add("REALM_DESTROY", rd=tour.spare_rd)


SCRIPTS: dict[str, Callable[[Tour], None]] = {
    "geometries": _geometries,
    "page-states": _page_states,
    "unassigned-blocks": _unassigned_blocks,
    "wide-ranges": _wide_ranges,
    "shared-blocks": _shared_blocks,
    "unfoldable": _unfoldable,
    "folded-ram": _folded_ram,
}
