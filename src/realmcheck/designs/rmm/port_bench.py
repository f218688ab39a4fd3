"""Runs short scripts on a target for `doctor`, which needs no model to know what to expect."""

import itertools
from collections.abc import Iterable

from realmcheck.design.port import Fault, Run, Runner
from realmcheck.designs.rmi import explain
from realmcheck.designs.rmi.lowering.lower import Lowering
from realmcheck.designs.rmi.table import interface
from realmcheck.designs.rmm.generation.tours import Realm, Tour
from realmcheck.designs.rmm.staging import stub_address
from realmcheck.formats.log import FAILURES, REQUIRED, STIMULI, Event, Header
from realmcheck.formats.values import Value
from realmcheck.judging.words import explain_waits
from realmcheck.targets.echo import protocol_breach
from realmcheck.targets.image import stub


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Fault(otherwise)


def sound_run(target: Runner, stimuli: list[Event]) -> Run:
    """A run that keeps to the protocol, and neither crashes nor hangs."""
    run = target.run(stimuli)
    for outcome in run.outcomes():
        last = outcome.events[-1] if outcome.events else None
        if last and last.event in FAILURES:
            calls = [event for event in outcome.events if event.event in STIMULI] or stimuli
            where = explain.in_words(interface(), calls[-1])
            details = explain_waits(last) or run.diagnostics.partition("\n")[0]
            raise Fault(f"a {last.event} at {where}" + (f" ({details})" if details else ""))
        require(not run.error, f"the target refused a stimulus: {run.error}")
        if breach := protocol_breach(stimuli, outcome):
            raise Fault(breach[1])
    return run


class Bench:
    """One trace, which grows. Each question runs it again from the start."""

    def __init__(self, target: Runner, header: Header | None = None) -> None:
        self.target = target
        self.header = header or target.header
        self.interface = interface()
        # Its calls are set-up, which must succeed. Those that it begins with are not needed.
        self.tour = Tour(self.header, "doctor")
        self.tour.calls.clear()
        self._stimuli: list[Event] = []

    def _lowered(self, cpu: int) -> list[Event]:
        lowering = Lowering(self.header)
        labels = [{"action": call["name"], "args": call} for call in self.tour.calls]
        self.tour.calls.clear()
        return [
            event.model_copy(update={"cpu": cpu}) if "cpu" in REQUIRED[event.event] else event
            for label in labels
            for event in lowering.stimuli(label)
        ]

    def play(self, stimuli: Iterable[Event]) -> list[Event]:
        """The events that these add to the log."""
        known = len(sound_run(self.target, self._stimuli).events)
        self._stimuli += stimuli
        return sound_run(self.target, self._stimuli).events[known:]

    def prepare(self) -> None:
        events = self.play(self._lowered(cpu=0))
        for call, answer in itertools.pairwise(events):
            if call.event == "call" and answer.event == "return" and answer.register(0):
                words = explain.in_words(self.interface, call)
                raise Fault(f"{words} returned {answer.register(0):#x}, not success")

    def ask(self, name: str, cpu: int = 0, **fields: Value) -> Event:
        """The last event that a call of the model causes."""
        self.prepare()
        self.tour.add(name, **fields)
        events = self.play(self._lowered(cpu))
        require(events, f"{name} was skipped on CPU {cpu}")
        return events[-1]

    def explore(self, name: str, **fields: Value) -> Run:
        """Has two CPUs make the same call at once."""
        self.prepare()
        racers = []
        for cpu in (0, 1):
            self.tour.add(name, **fields)
            racers += self._lowered(cpu)
        return self.race(*racers)

    def race(self, *racers: Event) -> Run:
        race = [Event(event="race"), *racers, Event(event="join")]
        return sound_run(self.target, [*self._stimuli, *race])

    def realm(self, **changes: Value) -> Realm:
        """The narrowest there is, which every firmware has."""
        return self.tour.realm(32, 2, 4, **changes)

    def enter(self, rec: int, cpu: int = 0, run: int | None = None) -> Event:
        entered = self.ask("REC_ENTER", cpu, rec=rec, buffer=run or self.tour.run)
        require(entered.event == "realm", f"REC_ENTER returned {entered.register(0):#x} at once")
        return entered

    def activate(self, realm: Realm) -> None:
        tour, address = self.tour, stub_address(realm.params["ipaBits"])
        if self.header.runs_image:
            for number, word in enumerate(stub.WORDS):
                tour.add("HOST_WRITE", granule=tour.source + 8 * number, word=word)
            tour.tables(realm, address, 3)
            tour.data(realm, address, copied=True)
        tour.add("REALM_ACTIVATE", rd=realm.rd)

    def running(self, realm: Realm) -> int:
        rec = self.tour.rec(realm)
        self.activate(realm)
        self.enter(rec)
        return rec

    def exit_field(self, name: str, run: int | None = None) -> int | None:
        address = (run or self.tour.run) + self.interface.offsets[name]
        return self.ask("HOST_READ", granule=address).value
