"""Scripts of calls at real sizes, nearly all honest. The generator explores around every step."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, field

from realmcheck.conformance.addresses import PAGE, entry_size, ipa, pa
from realmcheck.conformance.arena import arena_of
from realmcheck.conformance.platform import platform_of
from realmcheck.formats.log import Header
from realmcheck.formats.values import Record, Value, map_of

BLOCK = entry_size(2)
# Marks in the first and the last word show whether a granule was wiped, or copied, in full.
MARKED_OFFSETS = (0, PAGE - 8)

PA_FIELDS = ("rd", "rec", "granule", "buffer")
IPA_FIELDS = ("ipa", "top")
_MAX_RECS_TRIED = 7


def call(name: str, **fields: Value) -> Record:
    """A call of the model, without its blank fields. Addresses and words are given as numbers."""
    for key, value in fields.items():
        if key in PA_FIELDS:
            fields[key] = pa(value)
        elif key in IPA_FIELDS:
            fields[key] = ipa(value)
        elif key == "word":
            fields[key] = {"value": hex(value), "owner": -1}
    return {"name": name, **fields}


@dataclass
class Realm:
    rd: int
    params: Record
    recs: list[int] = field(default_factory=list)
    # The protected pages that probes look at.
    pages: list[int] = field(default_factory=list)


class Tour:
    def __init__(self, header: Header, name: str) -> None:
        self.header = header
        self.name = name
        self.platform = platform_of(header)
        self.calls: list[Record] = []
        self.realms: list[Realm] = []
        self._unused = iter(arena_of(header))
        self.realm_buffer, self.rec_buffer, self.run, self.source, self.undelegated = self._take(5)
        self._mark(self.source)
        self.secure = next((b.base for b in header.memory if b.pas == "secure"), None)
        if "el3_call" in header.recorded:
            [self.secure] = self._take(1)
            self.add("SECURE_DELEGATE", granule=self.secure)
        self.spare_rd, self.spare_root = self.delegated(2)

    def add(self, name: str, **fields: Value) -> None:
        if name not in ("REALM_READ", "REALM_WRITE") or name.lower() in self.header.recorded:
            self.calls.append(call(name, **fields))

    def _take(self, count: int, alignment: int = 1) -> list[int]:
        aligned = itertools.dropwhile(lambda address: address // PAGE % alignment, self._unused)
        return list(itertools.islice(aligned, count))

    def _mark(self, granule: int) -> None:
        for offset in MARKED_OFFSETS:
            self.add(
                "HOST_WRITE", granule=granule + offset, word=0xBAD_0000_0000 + granule + offset
            )

    def delegated(self, count: int, *, alignment: int = 1, marked: bool = False) -> list[int]:
        granules = self._take(count, alignment)
        for granule in granules:
            if marked:
                self._mark(granule)
            self.add("GRANULE_DELEGATE", granule=granule)
        return granules

    def realm(self, ipa_bits: int, level: int, roots: int = 1) -> Realm:
        [rd] = self.delegated(1)
        root = self.delegated(roots, alignment=roots)[0]
        params = {"lpa2": False, "sve": False, "pmu": False, "sveLength": 0, "counters": 0}
        params |= {"breakpoints": 1, "watchpoints": 1, "hash": min(self.platform["hashes"]["#set"])}
        geometry = {"ipaBits": ipa_bits, "level": level, "roots": roots, "root": pa(root)}
        realm = Realm(rd, params | geometry | {"vmid": len(self.realms) + 1})
        self.realms.append(realm)
        self.add("REALM_CREATE", rd=rd, buffer=self.realm_buffer, realmParams=realm.params)
        return realm

    def tables(self, realm: Realm, address: int, *levels: int) -> None:
        for level in levels:
            start = address - address % entry_size(level - 1)
            self.add(
                "RTT_CREATE", rd=realm.rd, granule=self.delegated(1)[0], ipa=start, level=level
            )

    def data(self, realm: Realm, address: int, *, copied: bool) -> None:
        [granule] = self.delegated(1, marked=not copied)
        if copied:
            self.add(
                "DATA_CREATE",
                rd=realm.rd,
                granule=granule,
                ipa=address,
                buffer=self.source,
                flags=1,
            )
        else:
            self.add("DATA_CREATE_UNKNOWN", rd=realm.rd, granule=granule, ipa=address)

    def rec(self, realm: Realm, *, runnable: bool = True) -> int:
        rec, *aux = self.delegated(1 + self.platform["auxCount"])
        params = {"runnable": runnable, "index": len(realm.recs), "auxCount": len(aux)}
        registers = map_of({n: hex(0x5EC2E7_0000 + n) for n in range(8)})
        contents = {"aux": [pa(granule) for granule in aux], "registers": registers}
        self.add(
            "REC_CREATE", rd=realm.rd, rec=rec, buffer=self.rec_buffer, recParams=params | contents
        )
        realm.recs.append(rec)
        return rec

    def enter(self, rec: int, **flags: bool) -> None:
        entry = {"emulated": False, "inject": False, "reject": False, "gicValid": True} | flags
        self.add("REC_ENTER", rec=rec, buffer=self.run, entry=entry)

    def ask(self, rec: int, base: int, top: int, ripas: str, *, consent: bool = False) -> None:
        self.add("IPA_STATE_SET", rec=rec, ipa=base, top=top, ripas=ripas, flags=int(consent))

    def write_secret(self, rec: int, page: int) -> None:
        for offset in MARKED_OFFSETS:
            self.add(
                "REALM_WRITE", rec=rec, ipa=page + offset, word=0x5EC2E7_0000_0000 + page + offset
            )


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
    tour.add("REALM_ACTIVATE", rd=rd)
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
    tour.add("REALM_ABORT", rec=rec, ipa=unprotected, flags=1)
    tour.enter(rec, emulated=True)
    tour.add("REALM_ABORT", rec=rec, ipa=unprotected, flags=0)
    tour.enter(rec)
    tour.add("REALM_ABORT", rec=rec, ipa=unbacked, flags=1)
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
    tour.tables(realm, end - PAGE, 3)
    tour.add("RTT_INIT_RIPAS", rd=rd, ipa=end - 2 * PAGE, top=end)
    tour.data(realm, end - PAGE, copied=False)
    tour.tables(realm, end, 3)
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


_SCRIPTS: dict[str, Callable[[Tour], None]] = {
    "lifecycle": _lifecycle,
    "blocks": _blocks,
    "neighbours": _neighbours,
    "many-recs": _many_recs,
}


def tours_for(header: Header) -> list[Tour]:
    tours = [Tour(header, name) for name in _SCRIPTS]
    for tour in tours:
        _SCRIPTS[tour.name](tour)
    return tours
