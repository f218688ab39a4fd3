"""Pairs each stimulus of a PORTAL log with its answer, and lists the log's loads and stores."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from realmcheck.conformance.addresses import PAGE
from realmcheck.conformance.leaks import Access
from realmcheck.conformance.lift import ANSWERS, FAILURES, awaits_answer
from realmcheck.conformance.platform import MONITOR_STEPS
from realmcheck.conformance.portal import layout
from realmcheck.errors import Undecided
from realmcheck.formats.log import STIMULI, Event, Numbered


@dataclass(frozen=True)
class Exchange:
    line: int
    stimulus: Event
    # The stimulus itself if it needs no other answer, and None if the log ends first.
    answer: Event | None
    last_line: int

    @property
    def granted(self) -> bool:
        """For a call, whether its status is success. Otherwise, whether it did not fault."""
        if self.stimulus.event not in ("call", "realm_call", "irq", "el3_call"):
            return not self.stimulus.fault
        if not (self.answer and self.answer.x):
            raise Undecided("the answer has no x0")
        return self.answer.x[0] == 0

    @property
    def returned(self) -> bool:
        """Whether the Host has the CPU again."""
        return self.answer is not None and self.answer.event == "return"


def exchanges(events: Iterable[Numbered]) -> Iterator[Exchange]:
    """The monitor's steps are passed over: a move between two GPTs is one step of the model."""
    asked: Numbered | None = None
    for line, event in events:
        if event.event in FAILURES:
            yield Exchange(*(asked or (line, event)), event, line)
            return
        if asked is None and event.event in STIMULI:
            if awaits_answer(event) or event.event == "el3_call":
                asked = line, event
            else:
                yield Exchange(line, event, event, line)
        elif asked and _answers(event, asked[1]):
            yield Exchange(*asked, event, line)
            asked = None
        elif not (asked and event.event in MONITOR_STEPS):
            raise Undecided(f"line {line} cannot be judged: in `portal`, calls do not overlap")
    if asked:
        yield Exchange(*asked, None, asked[0])


def _answers(event: Event, stimulus: Event) -> bool:
    expected = {"el3_return"} if stimulus.event == "el3_call" else ANSWERS
    return event.event in expected and event.cpu == stimulus.cpu


@dataclass(frozen=True)
class Touch:
    """A load or a store, in the model's terms."""

    agent: int
    via: str
    address: int
    stores: bool
    value: int | None

    @property
    def location(self) -> str | None:
        granule = self.address - self.address % PAGE
        if self.via in layout.SPACES:
            return layout.LOCATION_AT.get(granule)
        return layout.location_at_ipa(granule)

    def party(self, interrupted: set[int]) -> str:
        """`interrupted` are the cores that the Secure world has taken from a Realm."""
        if self.via not in layout.SPACES:
            return f"Realm {self.agent}"
        devices = {layout.SMMU: "a Secure stream", layout.OTHER_DEVICE: "a device outside the SMMU"}
        is_secure = self.via == "secure" or self.agent in interrupted
        world = "the Secure world" if is_secure else "the Host"
        return devices.get(self.agent, f"{world} on CPU {self.agent}")


def touch_of(event: Event) -> Touch | None:
    if event.event in ("read", "write"):
        return Touch(layout.HOST, "ns", event.pa, event.event == "write", event.value)
    if event.event in ("realm_read", "realm_write"):
        via = "unprotected" if event.ipa >= layout.UNPROTECTED else "protected"
        return Touch(event.cpu, via, event.ipa, event.event == "realm_write", event.value)
    if event.name in ("load", "store") and event.register(1) < len(layout.SPACES):
        stores = event.name == "store"
        value = event.register(3) if stores else event.value
        return Touch(event.x[0], layout.SPACES[event.register(1)], event.register(2), stores, value)
    return None


def accesses(events: Iterable[Numbered]) -> Iterator[Access]:
    interrupted: set[int] = set()
    for line, event in events:
        if event.name in ("secure_interrupt", "secure_return") and not event.fault:
            interrupted ^= {event.x[0]}
        touch = touch_of(event)
        if touch is None or event.fault or touch.value is None:
            continue
        place = touch.location or f"{touch.address:#x}"
        if place in layout.DEVICES:
            place = f"the {place}'s register"
        elif touch.address == layout.REPLY:
            place = "the reply to its RSI_HOST_CALL"
        # A job names an address, which is no secret.
        private = touch.via == "protected" and touch.address % PAGE != layout.JOB_REGISTER
        private &= touch.location is not None
        yield Access(line, touch.party(interrupted), place, touch.value, touch.stores, private)
