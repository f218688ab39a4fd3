"""Scripts about the machine under the RMM: its memory, its CPUs and their caches."""

from collections.abc import Callable

from realmcheck.designs.rmi.addresses import PAGE
from realmcheck.designs.rmm.generation.table_drills import READ_WRITE
from realmcheck.designs.rmm.generation.tours import BLOCK, Tour

_MOST_BANKS = 8
# In the order that TellApart of Wipes.tla knows.
_SECRETS = [
    0x5EC2_E700_0000_00A1,
    0x5EC2_E700_0000_0B02,
    0x5EC2_E700_0000_0B02,
    0x5EC2_E700_0000_00A1,
]


def _banks(tour: Tour) -> None:
    """A Realm gets a page, a table and a page of the Host's from each further bank."""
    banks = [b for b in tour.header.memory if b.pas == "ns" and b.size >= 3 * PAGE]
    others = [bank for bank in banks if tour.arena.start // PAGE not in bank.granules]
    realm = tour.realm(tour.bits, 1)
    tour.tables(realm, 0, 2, 3)
    tour.tables(realm, realm.unprotected, 2, 3)
    pages = {0: tour.arena[-1]}
    shared = []
    for n, bank in enumerate(sorted(others, key=lambda b: -b.base)[:_MOST_BANKS], start=1):
        for outside in (bank.base - PAGE, bank.base + bank.size):
            tour.add("GRANULE_DELEGATE", granule=max(outside, 0))
            tour.add("GRANULE_UNDELEGATE", granule=max(outside, 0))
        tour.add("GRANULE_DELEGATE", granule=bank.base)
        tour.add("RTT_CREATE", rd=realm.rd, granule=bank.base, ipa=n * BLOCK, level=3)
        pages[n * BLOCK] = bank.base + bank.size - PAGE
        shared.append(realm.unprotected + n * PAGE)
        tour.add("HOST_WRITE", granule=bank.base + PAGE, word=0xBAD_0000 + n)
        descriptor = bank.base + PAGE | READ_WRITE
        tour.add("RTT_MAP_UNPROTECTED", rd=realm.rd, ipa=shared[-1], level=3, descriptor=descriptor)
    for page, granule in pages.items():
        tour.add("GRANULE_DELEGATE", granule=granule)
        tour.add("DATA_CREATE", rd=realm.rd, granule=granule, ipa=page, buffer=tour.source, flags=1)
    rec = tour.started(realm)
    for page in (*pages, *shared):
        tour.add("RTT_READ_ENTRY", rd=realm.rd, ipa=page, level=3)
        tour.add("REALM_READ", rec=rec, ipa=page)
    for page, granule in pages.items():
        tour.write_secret(rec, page)
        tour.add("HOST_READ", granule=granule)
        tour.add("DATA_DESTROY", rd=realm.rd, ipa=page)
        tour.add("GRANULE_UNDELEGATE", granule=granule)
        tour.add("HOST_READ", granule=granule)


def _migration(tour: Tour) -> None:
    """A REC runs on a second CPU, because another has taken its own, and then comes back."""
    mover, other = (tour.realm(tour.bits, 1) for _ in range(2))
    rec = tour.started(mover)
    tour.add("IRQ", rec=rec)
    squatter = tour.started(other)
    tour.enter(rec)
    for each in (rec, squatter):
        tour.add("IRQ", rec=each)
    tour.enter(rec)


def _moved_tables(tour: Tour) -> None:
    """A table that the Realm has walked is replaced by one in another granule."""
    realm = tour.realm(tour.bits, 1)
    rec, at = tour.started(realm), {"rd": realm.rd, "ipa": realm.unprotected}
    tour.tables(realm, realm.unprotected, 2, 3)
    for ending, lowest in (("RTT_DESTROY", 3), ("RTT_FOLD", 3), ("RTT_DESTROY", 2), ("", 4)):
        tour.add("RTT_MAP_UNPROTECTED", **at, level=3, descriptor=tour.source | READ_WRITE)
        tour.add("REALM_READ", rec=rec, ipa=realm.unprotected)
        tour.add("RTT_UNMAP_UNPROTECTED", **at, level=3)
        # The unmapping may have dropped the link too, but a walk that faults fetches it again.
        tour.add("REALM_READ", rec=rec, ipa=realm.unprotected)
        tour.enter(rec)
        for level in range(3, lowest - 1, -1):
            tour.add(ending, **at, level=level)
        tour.tables(realm, realm.unprotected, *range(lowest, 4))


def _wipes(tour: Tour) -> None:
    """One granule is wiped of two secrets, twice each, to show a wipe that only scrambles them."""
    realm = tour.realm(tour.bits, 1)
    tour.tables(realm, 0, 2, 3)
    tour.add("RTT_INIT_RIPAS", rd=realm.rd, ipa=0, top=len(_SECRETS) * PAGE)
    rec, [granule] = tour.started(realm), tour.delegated(1)
    for n, secret in enumerate(_SECRETS):
        tour.add("DATA_CREATE_UNKNOWN", rd=realm.rd, granule=granule, ipa=n * PAGE)
        tour.add("REALM_WRITE", rec=rec, ipa=n * PAGE, word=secret)
        tour.add("DATA_DESTROY", rd=realm.rd, ipa=n * PAGE)
        tour.add("GRANULE_UNDELEGATE", granule=granule)
        tour.add("HOST_READ", granule=granule)
        tour.add("GRANULE_DELEGATE", granule=granule)


SCRIPTS: dict[str, Callable[[Tour], None]] = {
    "banks": _banks,
    "migration": _migration,
    "moved-tables": _moved_tables,
    "wipes": _wipes,
}
