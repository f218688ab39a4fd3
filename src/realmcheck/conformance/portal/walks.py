"""Seeded walks through the model, from its prepared states, that prefer what is new."""

import random
from collections.abc import Iterator, Sequence

from realmcheck.checks.catalogue import model_named
from realmcheck.conformance.designs import Kind, Walk, kind_of
from realmcheck.conformance.portal import layout, model
from realmcheck.conformance.portal.detours import DETOURS
from realmcheck.conformance.portal.layout import DEVICES, PAGES
from realmcheck.engines.search import Progress
from realmcheck.engines.stepper import Stepper, held
from realmcheck.formats.itf import Step, Trace
from realmcheck.formats.values import Record, members

_ROUNDS = 4
_STEPS = 30
# How many requests are drawn for each step.
_CHOICES = 10
# How often a step carries on with work that is under way.
_ONWARD = 0.55

_REALMS = range(1, 6)
_ACCESSES = ("READ", "WRITE", "SUBMIT")
_FIELDS = {
    "page": "DATA_CREATE DATA_DESTROY MAP_UNPROTECTED UNMAP_UNPROTECTED RMI_ATTACH_DEV QUEUE_WRITE "
    "REC_ENTER RSI_SET_PORTAL RSI_MAP_REQUEST SECURE_DELEGATE SECURE_UNDELEGATE HOST_MAP "
    "HOST_UNMAP READ WRITE SUBMIT",
    "device": "RSI_SET_PORTAL RSI_MAP_REQUEST RSI_ATTACH_DEV RSI_DEV_MNG_ATTACH RSI_DEV_MNG_DETACH "
    "RSI_DEV_MNG_DONE STREAM_BREAK SMMU_SYNC DEVICE_RESET STREAM_SWITCH DMA_ISSUE DMA_LAND "
    "HOST_BYPASS HOST_MAP RMI_DETACH_DEV SUBMIT",
    "realm": "REALM_CREATE REALM_DESTROY RMI_CREATE_Q REC_ENTER REC_EXIT SECURE_INTERRUPT "
    "SECURE_RETURN DATA_CREATE MAP_UNPROTECTED UNMAP_UNPROTECTED RMI_ATTACH_DEV QUEUE_WRITE "
    "RSI_SET_PORTAL RSI_MAP_REQUEST RSI_ATTACH_DEV RSI_DEV_MNG_ATTACH RSI_DEV_MNG_DETACH "
    "RSI_DEV_MNG_DONE",
    "vmid": "REALM_CREATE SYSTEM_CHECK SYSTEM_MAP",
    "genuine": "REALM_CREATE",
    "op": "SUBMIT",
}


def generate(progress: Progress) -> Iterator[Trace]:
    rows = model_named(layout.MODEL).rows
    starts = sorted({str(name) for row in rows for name in _listed(row.bounds["From"])})
    plans: list[tuple[str, str, list[Record]]] = [(start, start, []) for start in starts * _ROUNDS]
    plans += [(name, start, detour) for name, (start, detour) in DETOURS.items()]
    seen: set[Kind] = set()
    with model.started() as stepper:
        for number, (name, start, detour) in enumerate(plans, start=1):
            progress(f"walk {number} of {len(plans)}")
            steps = _Walk(stepper, random.Random(number), seen).steps_from(start, detour)
            yield Trace(layout.MODEL, f"{layout.MODEL}-{number:03}-{name}", steps)


def _listed(bound: object) -> list[object]:
    return list(bound) if isinstance(bound, list) else [bound]


class _Walk(Walk):
    """Each dwells on one page and one device, so that its requests meet."""

    def __init__(self, stepper: Stepper, dice: random.Random, seen: set[Kind]) -> None:
        super().__init__(stepper, "NoRequest", dice, seen)
        self._page = dice.choice([PAGES[0], *PAGES])
        self._device = dice.choice([DEVICES[0], DEVICES[0], *DEVICES])

    def steps_from(self, start: str, detour: list[Record]) -> list[Step]:
        for request in [*self._stepper.evaluate("Script", start), *detour]:
            self._take(request)
        self._read_by_all(self._page)
        for _ in range(_STEPS):
            if not self._step():
                return self._steps
        for location in layout.WORDS:
            self._read_by_all(location)
        for way in self._ways():
            for page in PAGES:
                self._add({"name": "DMA_READ", **way, "page": page, "device": self._device})
        return self._steps

    def _step(self) -> bool:
        """False once a Realm's destruction is refused, which leaves it in pieces."""
        changes: list[Record] = []
        for _ in range(_CHOICES):
            request = self._drawn()
            outcome = self._try(request)
            failed = members(outcome["failed"])
            # Lowering needs the Realm that a request names. The other actors are always there.
            if failed == ["impossible"] and request.keys() & {"realm", "agent"}:
                continue
            if kind_of(request, outcome) not in self._seen:
                self._take(request)
                if request["name"] == "REALM_DESTROY" and failed:
                    return False
                self._probe(request)
                changes.clear()
            elif outcome["changes"]:
                changes.append(request)
        onward = self._listed("Onward")
        choices = onward if onward and self._dice.random() < _ONWARD else changes
        if choices:
            self._take(request := self._dice.choice(choices))
            self._probe(request)
        return True

    def _listed(self, operator: str) -> list[Record]:
        """In an order that does not depend on the TLC in use."""
        found = members(self._stepper.evaluate(operator, held(self._state)))
        return sorted(found, key=lambda record: sorted(record.items()))

    def _ways(self) -> list[Record]:
        return self._listed("Ways")

    def _drawn(self) -> Record:
        dice = self._dice
        name = dice.choice(list(model.REFUSALS))
        pages = [self._page] * 12 + [self._device] * 3 + [*PAGES, *layout.WORDS, "smmu", "tables"]
        devices = [self._device] * 4 + [*DEVICES] + ["smmu"] * 3 * (name == "RSI_ATTACH_DEV")
        choices: dict[str, Sequence[object]] = {
            "page": pages + [""] * 10 * (name == "REC_ENTER"),
            "device": devices,
            "realm": [1, 1, 2, 2, *_REALMS],
            "vmid": _REALMS if name == "REALM_CREATE" else [layout.HOST, 1, 2, 3],
            "genuine": [False, False, True],
            "op": list(layout.JOBS),
        }
        request = {
            f: dice.choice(choices[f]) for f, names in _FIELDS.items() if name in names.split()
        }
        way = dice.choice(self._ways()) if name in _ACCESSES else {}
        return {"name": name, **request, **way}

    def _read_by_all(self, location: str) -> None:
        for way in self._ways():
            self._add({"name": "READ", **way, "page": location})

    def _probe(self, request: Record) -> None:
        """Everyone reads what the request named, and each Realm that can, its device log."""
        if request["name"] == "READ":
            return
        self._read_by_all(request.get("page") or request.get("device") or self._page)
        if request["name"].startswith(("RSI_DEV_MNG", "RMI_DETACH", "REC_ENTER")):
            for way in self._ways():
                if way["via"] == "protected":
                    self._add({"name": "EXTEND_LOG", "realm": way["agent"]})
                    self._add({"name": "READ_LOG", "realm": way["agent"]})
