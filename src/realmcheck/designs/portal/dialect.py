"""PORTAL's logs: stock calls build its Realms, and its table of stimuli has the rest."""

from collections.abc import Callable, Iterable, Iterator

from realmcheck.designs.portal.lower import Lowering
from realmcheck.designs.portal.scaffolding import Sequencer
from realmcheck.designs.rmi import explain
from realmcheck.designs.rmi.table import interface
from realmcheck.formats.log import REALM_STIMULI, Event, Numbered
from realmcheck.formats.values import Record
from realmcheck.judging.leaks import Access
from realmcheck.judging.tabled import TabledDialect

_DEVICES = {8: "a Secure stream", 9: "a device outside the SMMU"}


class PortalDialect(TabledDialect):
    shrinkable = False

    def calls(self) -> Callable[[Event], tuple[Record, int | None] | None]:
        sequencer = Sequencer()

        def lift(event: Event) -> tuple[Record, int | None] | None:
            request = sequencer.request_of(event)
            return (request, None) if request else self.table.lift(event)

        return lift

    def in_words(self, event: Event) -> str:
        is_own = self.table.lift(event) is not None
        return super().in_words(event) if is_own else explain.in_words(interface(), event)

    def lowering(self, secret: Callable[[], int]) -> Lowering:
        return Lowering(self.table, secret)

    def accesses(self, events: Iterable[Numbered]) -> Iterator[Access]:
        # The cores that the Secure world has taken from a Realm.
        interrupted: set[int] = set()
        for line, event in events:
            request, stored = self.table.lift(event) or ({"name": ""}, None)
            name, value = request["name"], event.value if stored is None else stored
            if name in ("SECURE_INTERRUPT", "SECURE_RETURN") and not event.fault:
                interrupted ^= {request["realm"]}
            if name not in ("READ", "WRITE", "REPLY") or event.fault or value is None:
                continue
            agent, via = request.get("agent"), request.get("via")
            world = "the Secure world" if via == "secure" or agent in interrupted else "the Host"
            party = _DEVICES.get(request.get("agent", 0), f"{world} on CPU {agent}")
            party = f"Realm {event.cpu}" if event.event in REALM_STIMULI else party
            place = request.get("page", "the reply to its RSI_HOST_CALL")
            place = f"the {place}'s register" if place in ("gpu", "npu") else place
            yield Access(line, party, place, value, name == "WRITE", via == "protected")
