"""A script of calls at real sizes, with the granules and Realms that it uses."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field

from realmcheck.conformance.addresses import PAGE, entry_size, ipa, pa
from realmcheck.conformance.arena import arena_of
from realmcheck.conformance.platform import platform_of
from realmcheck.formats.log import Header
from realmcheck.formats.values import Record, Value, map_of

BLOCK = entry_size(2)
# Marks in the first and the last word show whether a granule was wiped, or copied, in full.
MARKED_OFFSETS = (0, PAGE - 8)

PA_FIELDS = ("rd", "rec", "target", "granule", "buffer")
IPA_FIELDS = ("ipa", "top")


def call(name: str, **fields: Value) -> Record:
    """A call of the model, without its blank fields. Addresses and words are given as numbers."""
    for key, value in fields.items():
        if key in (*PA_FIELDS, "descriptor"):
            fields[key] = pa(value)
        elif key in IPA_FIELDS:
            fields[key] = ipa(value)
        elif key == "word":
            fields[key] = _word(value)
        elif key == "words":
            fields[key] = map_of(dict(enumerate(map(_word, value))))
    return {"name": name, **fields}


def _word(value: int) -> Record:
    return {"value": hex(value), "owner": -1}


def is_from_realm(made: Record) -> bool:
    return "rec" in made and not made["name"].startswith(("REC_", "RTT_", "PSCI_COMPLETE"))


@dataclass
class Realm:
    rd: int
    params: Record
    recs: list[int] = field(default_factory=list)
    # The pages that probes look at.
    pages: list[int] = field(default_factory=list)


class Tour:
    def __init__(self, header: Header, name: str) -> None:
        self.header = header
        self.name = name
        self.platform = platform_of(header)
        # Whether the generator tries other calls around each step, and probes after them.
        self.explored = True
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

    def realm(self, ipa_bits: int, level: int, roots: int = 1, **changes: Value) -> Realm:
        [rd] = self.delegated(1)
        root = self.delegated(roots, alignment=roots)[0]
        params = {"lpa2": False, "sve": False, "pmu": False, "sveLength": 0, "counters": 0}
        params |= {"breakpoints": 1, "watchpoints": 1, "hash": min(self.platform["hashes"]["#set"])}
        geometry = {"ipaBits": ipa_bits, "level": level, "roots": roots, "root": pa(root)}
        realm = Realm(rd, params | geometry | {"vmid": len(self.realms) + 1} | changes)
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

    def rec(self, realm: Realm, *, runnable: bool = True, x0: int = 0x5EC2E7_0010) -> int:
        rec, *aux = self.delegated(1 + self.platform["auxCount"])
        params = {"runnable": runnable, "index": len(realm.recs), "auxCount": len(aux)}
        registers = map_of({n: hex(x0 + n) for n in range(8)})
        contents = {"aux": [pa(granule) for granule in aux], "registers": registers}
        self.add(
            "REC_CREATE", rd=realm.rd, rec=rec, buffer=self.rec_buffer, recParams=params | contents
        )
        realm.recs.append(rec)
        return rec

    def enter(self, rec: int, words: Sequence[int] = (), **flags: bool) -> None:
        entry = {"emulated": False, "inject": False, "reject": False, "gicValid": True} | flags
        self.add("REC_ENTER", rec=rec, buffer=self.run, entry=entry, words=words)

    def ask(self, rec: int, base: int, top: int, ripas: str, *, consent: bool = False) -> None:
        self.add("IPA_STATE_SET", rec=rec, ipa=base, top=top, ripas=ripas, flags=int(consent))

    def write_secret(self, rec: int, page: int) -> None:
        for offset in MARKED_OFFSETS:
            self.add(
                "REALM_WRITE", rec=rec, ipa=page + offset, word=0x5EC2E7_0000_0000 + page + offset
            )

    def abort(self, rec: int, address: int, access: str, syndrome: int) -> None:
        valid = syndrome >> 24 & 1
        self.add("REALM_ABORT", rec=rec, ipa=address, access=access, esr=hex(syndrome), flags=valid)

    def started(self, realm: Realm, **options: int) -> int:
        """Gives a Realm its one REC, and runs it."""
        rec = self.rec(realm, runnable=True, **options)
        self.add("REALM_ACTIVATE", rd=realm.rd)
        self.enter(rec)
        return rec
