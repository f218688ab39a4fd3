"""From a trace of `nanozone` to stimuli, and whose the loads and stores of its log are."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from realmcheck.formats.itf import Step
from realmcheck.formats.log import Event, Numbered
from realmcheck.formats.values import Record
from realmcheck.judging.leaks import Access
from realmcheck.judging.tabled import TabledDialect

_DEVICE, _CORES = 0, (1, 2)
_ACCESSES = ("READ", "WRITE", "READ_REGISTER", "WHERE")
_GIGABYTES = {1: ("1a", "1b", "1c"), 2: ("2a",)}
# What `where` gives outside a domain.
_PLACES = {0: "untrusted code", 0xE1: "the kernel", 0xE3: "the Monitor"}
_OWNERS = {"PEER_STORE": "another process", "DELEGATE_ELSEWHERE": "the Realm world"}


def _cached_first(name: str, args: Record) -> Sequence[str]:
    """The model's TLBs need no access to fill them. The machine's do, while the OS has the page."""
    if name == "ZONE_CHECK":
        return _GIGABYTES.get(args["gigabyte"], ())
    if name == "DELEGATE_ELSEWHERE":
        return [args["page"]]
    return ["code"] if name == "LOAD_REVOKE" else []


class NanoZoneDialect(TabledDialect):
    shrinkable = False

    def events(self, name: str, args: Record, secret: Callable[[], int]) -> Iterator[Event]:
        """Only a secret's owner is ever given it. A core that has acted says whose code it runs."""
        if name == "WRITE":
            forgeries = self.table.numbers["forgery"]
            yield self.table.lower(name, args, forgeries.get(args["page"], forgeries["otherwise"]))
        else:
            yield self.table.lower(name, args, secret() if self.table.stores(name) else 0)
        if "core" in self.table.domains(name) and name not in _ACCESSES:
            yield self.table.lower("WHERE", args)

    def lowering(self, secret: Callable[[], int]) -> Callable[[Step], Iterable[Event]]:
        domain, is_verified = 1, False

        def moves(name: str, args: Record) -> Iterator[tuple[str, Record]]:
            nonlocal domain, is_verified
            domain = args["domain"] if name == "ALLOCATE" else domain
            is_verified |= name == "LOAD_VERIFY"
            for page in _cached_first(name, args):
                yield from (("READ", {"core": unit, "page": page}) for unit in (_DEVICE, *_CORES))
            # The invariants' observations. An illicit switch is the trace's last step itself.
            if name == "ABORT":
                yield "CALL_STORED", args | {"domain": domain}
            elif name != "SWITCH":
                yield {"FAULT": "STORE_SECRET", "LINGER": "LEAVE"}.get(name, name), args
            # A trace of a design that verifies earlier must not leave this firmware unloaded.
            if name == "LOAD_INVALIDATE" and is_verified:
                yield "LOAD_VERIFY", {}

        def lower(step: Step) -> Iterator[Event]:
            label = step.label or {"action": "PEER_STORE", "args": {}}
            for name, args in moves(label["action"], label["args"] or {}):
                yield from self.events(name, args, secret)

        return lower

    def accesses(self, events: Iterable[Numbered]) -> Iterator[Access]:
        """Once a core has acted, its accesses count only when a `where` has said whose they are."""
        parties = {_DEVICE: "a device", **dict.fromkeys(_CORES, "the kernel")}
        for line, event in events:
            if event.fault or not (found := self.table.lift(event)):
                continue
            move, stored = found
            name, party = (
                move["name"],
                _OWNERS.get(move["name"]) or parties.get(move.get("core", -1)),
            )
            if name == "WHERE" and event.value is not None:
                parties[move["core"]] = _PLACES.get(event.value, f"domain {event.value}")
            elif stored is not None:
                place = move.get("page", "its memory")
                private = bool(party) and name != "WRITE"
                yield Access(line, party or "", place, stored, stores=True, private=private)
            elif name not in ("READ", "READ_REGISTER"):
                parties.pop(move.get("core", -1), None)
            elif party and event.value is not None:
                yield Access(line, party, move.get("page", "a register"), event.value, stores=False)
