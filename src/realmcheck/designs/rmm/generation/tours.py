"""A script of calls at real sizes, with the granules and Realms that it uses."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from realmcheck.designs.rmi.addresses import PAGE, entry_size, ipa, pa
from realmcheck.designs.rmi.platform import platform_of
from realmcheck.designs.rmm.staging import why_unreal
from realmcheck.errors import Undecided
from realmcheck.formats.log import Header
from realmcheck.formats.values import Record, Value, map_of
from realmcheck.targets.arena import arena_of

BLOCK = entry_size(2)
# Marks in the first and the last word show whether a granule was wiped, or copied, in full.
MARKED_OFFSETS = (0, PAGE - 8)

PA_FIELDS = ("rd", "rec", "target", "granule", "buffer")
IPA_FIELDS = ("ipa", "top")

_LEAST_GRANULES = 8
_USUAL_IPA_BITS = 39
_ENTRY_POINT = 0x8000
_OPTIONAL_EVENTS = {
    "REALM_READ": "realm_read",
    "REALM_WRITE": "realm_write",
    "INSTRUCTION": "realm_instruction",
    "FIQ": "fiq",
    "SERROR": "serror",
}
# Each call that makes something, with the call that undoes it and the fields which that one takes.
_UNDOING = {
    "DATA_CREATE": ("DATA_DESTROY", "rd", "ipa"),
    "DATA_CREATE_UNKNOWN": ("DATA_DESTROY", "rd", "ipa"),
    "REC_CREATE": ("REC_DESTROY", "rec"),
    "RTT_CREATE": ("RTT_DESTROY", "rd", "ipa", "level"),
    "REALM_CREATE": ("REALM_DESTROY", "rd"),
}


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
        elif key == "raw":
            fields[key] = {part: [hex(word) for word in words] for part, words in value.items()}
    return {"name": name, **fields}


def undoing(made: Sequence[Record]) -> Iterator[Record]:
    """The calls that destroy what these have made, in the opposite order."""
    for each in reversed(made):
        if each["name"] in _UNDOING:
            name, *fields = _UNDOING[each["name"]]
            yield {"name": name, **{key: each[key] for key in fields}}


def _given(raw: Record | None) -> Record:
    return {"raw": raw} if raw else {}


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

    @property
    def unprotected(self) -> int:
        """Where that half of its IPA space starts."""
        return 1 << int(self.params["ipaBits"] - 1)


class Tour:
    def __init__(self, header: Header, name: str) -> None:
        self.header = header
        self.name = name
        self.platform = platform_of(header)
        # Whether the generator tries other calls around each step, and probes after them.
        self.explored = True
        # Whether a drill ends with everything destroyed and given back.
        self.cleared = True
        self.calls: list[Record] = []
        self.realms: list[Realm] = []
        self.arena = arena_of(header, _LEAST_GRANULES)
        # The width of a Realm whose geometry does not matter. Its root is one table of level 1.
        self.bits: int = min(_USUAL_IPA_BITS, self.platform["maxIpaBits"])
        self._taken = 0
        # Those that it has delegated for its Realms.
        self.granules: set[int] = set()
        self.realm_buffer, self.rec_buffer, self.run, self.source, self.undelegated = self._take(5)
        self._mark(self.source)
        self.secure = next((b.base for b in header.memory if b.pas != "ns"), None)
        if "el3_call" in header.recorded:
            [self.secure] = self._take(1)
            self.add("SECURE_DELEGATE", granule=self.secure)
        self.spare_rd, self.spare_root = self.delegated(2)
        # Locks are taken in the order of addresses, so one spare granule lies above all others.
        self.high_spare = self.arena[-2]
        self.add("GRANULE_DELEGATE", granule=self.high_spare)

    def add(self, name: str, **fields: Value) -> None:
        if name not in _OPTIONAL_EVENTS or _OPTIONAL_EVENTS[name] in self.header.recorded:
            self.calls.append(call(name, **fields))

    def _take(self, count: int, alignment: int = 1) -> list[int]:
        first = self._taken + -(self.arena.start // PAGE + self._taken) % alignment
        self._taken = first + count
        if self._taken > len(self.arena) - 2:
            raise Undecided(f"it needs more memory than the target's {len(self.arena)} granules")
        return list(self.arena[first : self._taken])

    @contextlib.contextmanager
    def temporarily(self) -> Iterator[None]:
        """Afterwards destroys what was made meanwhile, and uses its granules again."""
        calls, realms, taken = len(self.calls), len(self.realms), self._taken
        yield
        self.calls += undoing(self.calls[calls:])
        del self.realms[realms:]
        self._taken = taken

    def _mark(self, granule: int) -> None:
        for offset in MARKED_OFFSETS:
            self.add(
                "HOST_WRITE", granule=granule + offset, word=0xBAD_0000_0000 + granule + offset
            )

    def delegated(self, count: int, *, alignment: int = 1, marked: bool = False) -> list[int]:
        granules = self._take(count, alignment)
        for granule in sorted(set(granules) - self.granules):
            self.granules.add(granule)
            if marked:
                self._mark(granule)
            self.add("GRANULE_DELEGATE", granule=granule)
        return granules

    def realm(
        self,
        ipa_bits: int,
        level: int,
        roots: int = 1,
        *,
        raw: Record | None = None,
        **changes: Value,
    ) -> Realm:
        [rd] = self.delegated(1)
        # With one granule more, the roots could also start a granule late.
        root = self.delegated(roots + (roots > 1), alignment=roots)[0]
        params = {"lpa2": False, "sve": False, "pmu": False, "sveLength": 0, "counters": 0}
        params |= {"breakpoints": 1, "watchpoints": 1, "hash": min(self.platform["hashes"]["#set"])}
        geometry = {"ipaBits": ipa_bits, "level": level, "roots": roots, "root": pa(root)}
        realm = Realm(rd, params | geometry | {"vmid": len(self.realms) + 1} | changes)
        self.realms.append(realm)
        self.add(
            "REALM_CREATE", rd=rd, buffer=self.realm_buffer, realmParams=realm.params, **_given(raw)
        )
        return realm

    def tables(self, realm: Realm, address: int, *levels: int) -> None:
        for level in levels:
            start = address - address % entry_size(level - 1)
            self.add(
                "RTT_CREATE", rd=realm.rd, granule=self.delegated(1)[0], ipa=start, level=level
            )

    def data(self, realm: Realm, address: int, *, copied: bool, measured: bool = True) -> None:
        [granule] = self.delegated(1, marked=not copied)
        if copied:
            self.add(
                "DATA_CREATE",
                rd=realm.rd,
                granule=granule,
                ipa=address,
                buffer=self.source,
                flags=int(measured),
            )
        else:
            self.add("DATA_CREATE_UNKNOWN", rd=realm.rd, granule=granule, ipa=address)

    def rec(
        self,
        realm: Realm,
        *,
        runnable: bool = True,
        x0: int = 0x5EC2E7_0010,
        raw: Record | None = None,
    ) -> int:
        if not realm.recs:
            self.add("REC_AUX_COUNT", rd=realm.rd)
        rec, *aux = self.delegated(1 + self.platform["auxCount"])
        params = {"runnable": runnable, "index": len(realm.recs), "auxCount": len(aux)}
        registers = map_of({n: hex(x0 + n) for n in range(8)})
        contents = {"aux": [pa(granule) for granule in aux], "registers": registers}
        self.add(
            "REC_CREATE",
            rd=realm.rd,
            rec=rec,
            buffer=self.rec_buffer,
            recParams=params | contents,
            raw={"pc": [_ENTRY_POINT]} | (raw or {}),
        )
        realm.recs.append(rec)
        return rec

    def enter(
        self,
        rec: int,
        words: Sequence[int] = (),
        raw: Record | None = None,
        traps: int = 0,
        **flags: bool,
    ) -> None:
        entry = {"emulated": False, "inject": False, "reject": False, "gicValid": True} | flags
        rest = _given(raw) | ({"flags": traps} if traps else {})
        self.add("REC_ENTER", rec=rec, buffer=self.run, entry=entry, words=words, **rest)

    def ask(self, rec: int, base: int, top: int, ripas: str, *, consent: bool = False) -> None:
        self.add("IPA_STATE_SET", rec=rec, ipa=base, top=top, ripas=ripas, flags=int(consent))

    def write_secret(self, rec: int, page: int) -> None:
        for offset in MARKED_OFFSETS:
            self.add(
                "REALM_WRITE", rec=rec, ipa=page + offset, word=0x5EC2E7_0000_0000 + page + offset
            )

    def abort(self, rec: int, address: int, access: str, syndrome: int) -> None:
        if self.header.runs_image and why_unreal(syndrome, address):
            return
        valid = syndrome >> 24 & 1 if access != "fetch" else 0
        self.add("REALM_ABORT", rec=rec, ipa=address, access=access, esr=hex(syndrome), flags=valid)

    def started(self, realm: Realm, **options: Value) -> int:
        """Gives a Realm its one REC, and runs it."""
        rec = self.rec(realm, runnable=True, **options)
        self.add("REALM_ACTIVATE", rd=realm.rd)
        self.enter(rec)
        return rec
