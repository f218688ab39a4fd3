"""The loads and stores of a NanoZone log, and whose they are. This needs no model."""

from collections.abc import Iterable, Iterator

from realmcheck.conformance.leaks import Access
from realmcheck.conformance.nanozone import layout
from realmcheck.conformance.nanozone.moves import lifted
from realmcheck.formats.log import Numbered

_OUTSIDE_DOMAINS = {
    layout.PLACES["untrusted"]: "untrusted code",
    layout.PLACES["kernel"]: "the kernel",
    layout.PLACES["monitor"]: "the Monitor",
}
_OWNERS = {"PEER_STORE": "another process", "DELEGATE_ELSEWHERE": "the Realm world"}


def accesses(events: Iterable[Numbered]) -> Iterator[Access]:
    """Once a core has acted, its accesses are passed over until a `where` says whose they are."""
    parties = {layout.SMMU: "a device", **dict.fromkeys(layout.CORES, "the kernel")}
    for line, event in events:
        if event.fault or not (found := lifted(event)):
            continue
        move, stored = found
        name, party = move["name"], _OWNERS.get(move["name"]) or parties.get(move.get("core", -1))
        if name == "WHERE" and event.value is not None:
            parties[move["core"]] = _OUTSIDE_DOMAINS.get(event.value, f"domain {event.value}")
        elif stored is not None:
            place = move.get("page", "its memory")
            private = bool(party) and name != "WRITE"
            yield Access(line, party or "", place, stored, stores=True, private=private)
        elif name not in ("READ", "READ_REGISTER"):
            parties.pop(move.get("core", -1), None)
        elif party and event.value is not None:
            yield Access(line, party, move.get("page", "a register"), event.value, stores=False)
