"""From a trace of `nanozone` to stimuli. Only a secret's owner is ever given it."""

from collections.abc import Iterable, Iterator

from realmcheck.conformance import designs
from realmcheck.conformance.leaks import fresh_secret
from realmcheck.conformance.nanozone import layout
from realmcheck.conformance.nanozone.moves import SHAPES, move, stimulus_of
from realmcheck.formats.itf import Step, Trace
from realmcheck.formats.log import Event
from realmcheck.formats.values import Record

# A trace leaves out a field that has this value.
_BLANK = {"whole": False}
_ACCESSES = ("READ", "WRITE", "READ_REGISTER", "WHERE")


def stimuli(trace: Trace) -> Iterator[Event]:
    yield from events_of([move("PEER_STORE")])
    yield from designs.lowered(trace, _Lowering().stimuli)


def events_of(moves: Iterable[Record]) -> Iterator[Event]:
    """After a core has acted it says whose code it runs, which tells whose its accesses are."""
    for each in moves:
        name = each["name"]
        if name == "WRITE":
            yield stimulus_of(each, layout.FORGERIES.get(each["page"], 0))
        else:
            yield stimulus_of(each, fresh_secret() if SHAPES[name].stores else 0)
        if "core" in each and name not in _ACCESSES:
            yield stimulus_of(move("WHERE", each["core"]))


def _cached_first(wanted: Record) -> list[str]:
    """The model's TLBs need no access to fill them. The machine's do, while the OS has the page."""
    if wanted["name"] == "ZONE_CHECK":
        return list(layout.SLOTS.get(wanted["gigabyte"], ()))
    if wanted["name"] == "DELEGATE_ELSEWHERE":
        return [wanted["page"]]
    return ["code"] if wanted["name"] == "LOAD_REVOKE" else []


class _Lowering:
    def __init__(self) -> None:
        self._verified = False
        self._domain = 1

    def stimuli(self, step: Step) -> Iterator[Event]:
        return events_of(self._moves(step.label["action"], _BLANK | (step.label["args"] or {})))

    def _moves(self, name: str, args: Record) -> list[Record]:
        # The invariants' observations. An illicit switch is the trace's last step itself.
        if name == "SWITCH":
            return []
        if name == "FAULT":
            return [move("STORE_SECRET", args["core"])]
        if name == "ABORT":
            return [move("CALL_STORED", args["core"], self._domain)]

        wanted = move(name, *(args[field] for field in SHAPES[name].fields))
        self._domain = wanted["domain"] if name == "ALLOCATE" else self._domain
        self._verified |= name == "LOAD_VERIFY"
        # A trace of a design that verifies earlier must not leave this firmware unloaded.
        again = [move("LOAD_VERIFY")] if name == "LOAD_INVALIDATE" and self._verified else []
        reads = [move("READ", a, page) for page in _cached_first(wanted) for a in layout.AGENTS]
        return [*reads, wanted, *again]
