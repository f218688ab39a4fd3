"""From a log's events to the exchanges that Judge.tla rules on: a stimulus with its answer."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from realmcheck.conformance.platform import MONITOR_STEPS, interface_of
from realmcheck.errors import BadFile, Undecided
from realmcheck.formats.log import REALM_STIMULI, Event, Header, Numbered
from realmcheck.formats.values import Record

ANSWERS = frozenset({"return", "realm"})
FAILURES = frozenset({"crash", "hang"})

_ACCESS_NAMES = {
    "read": "HOST_READ",
    "write": "HOST_WRITE",
    "realm_read": "REALM_READ",
    "realm_write": "REALM_WRITE",
}
_DATA_ABORT = 0x24
_SYNDROME_VALID = 1 << 24


def awaits_answer(event: Event) -> bool:
    """Whether `return` or `realm` must follow."""
    if event.event in _ACCESS_NAMES:
        return event.event in REALM_STIMULI and bool(event.fault)
    return event.event == "call" or event.event in REALM_STIMULI


@dataclass(frozen=True)
class Exchange:
    name: str
    args: dict[str, str]
    stimulus: Numbered
    # The `return`, `realm`, `crash` or `hang` that followed.
    answer: Numbered | None = None
    # A stimulus that must be answered, but the log ends first.
    cut_off: bool = False

    @property
    def access(self) -> str:
        event = self.stimulus[1]
        if event.fault:
            return "fault"
        if event.event in ("read", "realm_read"):
            return "" if event.value is None else hex(event.value)
        shown = event.event in _ACCESS_NAMES or (event.event == "probe" and event.fault is False)
        return "done" if shown else ""

    def for_judge(self) -> Record:
        last = (self.answer or self.stimulus)[1]
        has_results = self.answer is not None or last.event == "el3_return"
        return {
            "name": self.name,
            "cpu": self.stimulus[1].cpu,
            "args": self.args or {"#map": []},
            "access": self.access,
            "answer": last.event if self.answer else "",
            "x": [hex(word) for word in last.x] if has_results else [],
        }


class Lifter:
    """Also refuses a log whose events cannot follow each other on any firmware."""

    def __init__(self, source: Path | str, header: Header) -> None:
        self._source = source
        self._header = header
        self._interface = interface_of(header)
        self._in_realm: set[int] = set()
        self._monitor_cpu: int | None = None

    def exchanges(self, events: Iterable[Numbered]) -> Iterator[Exchange]:
        waiting: Numbered | None = None
        for line, event in events:
            kind = event.event
            if kind in FAILURES:
                yield (
                    self._lift(waiting, (line, event))
                    if waiting
                    else Exchange(kind, {}, (line, event), (line, event))
                )
                return
            if kind in ANSWERS:
                if waiting is None or waiting[1].cpu != event.cpu:
                    raise BadFile(
                        self._source, line, f"`{kind}` on CPU {event.cpu} answers no call"
                    )
                (self._in_realm.add if kind == "realm" else self._in_realm.discard)(event.cpu)
                yield self._lift(waiting, (line, event))
                waiting = None
                continue
            self._require_turn(line, event, waiting)
            if awaits_answer(event):
                waiting = line, event
            else:
                yield self._lift((line, event), None)
        if waiting:
            yield Exchange(*self._call(*waiting), waiting, cut_off=True)
        elif self._monitor_cpu is not None:
            yield Exchange("el3_call", {}, (line, event), cut_off=True)

    def _require_turn(self, line: int, event: Event, waiting: Numbered | None) -> None:
        kind, cpu = event.event, event.cpu
        from_monitor = kind in MONITOR_STEPS or kind == "el3_return"
        if waiting and "cpu" in event.model_fields_set and waiting[1].cpu == cpu:
            raise BadFile(self._source, line, f"CPU {cpu} has had no answer to line {waiting[0]}")
        if waiting or (self._monitor_cpu is not None and not from_monitor):
            raise Undecided(f"line {line} overlaps an earlier call, and overlaps are not judged")
        problem = None
        if from_monitor and self._monitor_cpu != cpu:
            problem = f"`{kind}` on CPU {cpu} is outside any `el3_call`"
        elif kind in MONITOR_STEPS and kind not in self._header.recorded:
            problem = f"the header's `events` does not list `{kind}`"
        elif kind == "call" and not self._header.rmi:
            problem = "a log with `call` needs `rmi` in its header"
        elif kind in REALM_STIMULI and cpu not in self._in_realm:
            problem = f"`{kind}` on CPU {cpu}, where no Realm runs"
        elif kind in ("call", "el3_call") and cpu in self._in_realm:
            problem = f"`{kind}` on CPU {cpu}, where a Realm still runs"
        if problem:
            raise BadFile(self._source, line, problem)
        if kind in ("el3_call", "el3_return"):
            self._monitor_cpu = cpu if kind == "el3_call" else None

    def _lift(self, stimulus: Numbered, answer: Numbered | None) -> Exchange:
        return Exchange(*self._call(*stimulus), stimulus, answer)

    def _call(self, line: int, event: Event) -> tuple[str, dict[str, str]]:
        kind = event.event
        if kind in ("call", "realm_call"):
            return self._command(line, event)
        if kind in _ACCESS_NAMES:
            args = {"ipa": hex(event.ipa)} if kind in REALM_STIMULI else {"granule": hex(event.pa)}
            return _ACCESS_NAMES[kind], args | (
                {"word": hex(event.value or 0)} if "write" in kind else {}
            )
        if kind == "realm_abort":
            valid = (event.esr >> 26) & 0x3F == _DATA_ABORT and event.esr & _SYNDROME_VALID
            return "REALM_ABORT", {"ipa": hex(event.ipa), "flags": hex(bool(valid))}
        if kind == "probe":
            return "PROBE", {"pa": hex(event.pa), "pas": str(event.pas)}
        if kind in MONITOR_STEPS:
            step = {"op": MONITOR_STEPS[kind], "space": event.gpi or event.pas or ""}
            return "EL3_STEP", step | {"pa": hex(event.pa), "size": hex(event.size)}
        if kind == "el3_call":
            directions = {code: name for name, code in self._interface.monitor.items()}
            if event.x[0] not in directions:
                raise Undecided(f"line {line} calls {event.x[0]:#x} of EL3, which is not modelled")
            args = {"world": str(event.world), "direction": directions[event.x[0]]}
            return "EL3_CALL", args | {"pa": hex(event.register(1))}
        return kind.upper(), {}

    def _command(self, line: int, event: Event) -> tuple[str, dict[str, str]]:
        name = self._interface.command_name(
            "host" if event.event == "call" else "realm", event.x[0]
        )
        if name is None:
            raise Undecided(f"line {line} calls {event.x[0]:#x}, which is not modelled")
        arguments = enumerate(self._interface.commands[name].arguments, start=1)
        return name, {self._interface.field_of(a): hex(event.register(n)) for n, a in arguments}
