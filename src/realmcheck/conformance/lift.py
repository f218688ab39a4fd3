"""From a log's events to the exchanges that Judge.tla rules on: a stimulus with its answer."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, TypeAlias

from realmcheck.conformance.platform import MONITOR_STEPS, interface_of
from realmcheck.errors import BadFile, Undecided
from realmcheck.formats.log import REALM_STIMULI, REQUIRED, SCHEDULING, Event, Header, Numbered
from realmcheck.formats.values import Record

ANSWERS = frozenset({"return", "realm"})
FAILURES = frozenset({"crash", "hang"})
MAX_OVERLAPPING = 32
# Stands for the CPU of an event that names none.
NO_CPU = -1

_ACCESS_NAMES = {
    "read": "HOST_READ",
    "write": "HOST_WRITE",
    "realm_read": "REALM_READ",
    "realm_write": "REALM_WRITE",
}
_ABORT_CLASSES = (0x20, 0x24)
_SVE_HINT = 1 << 16

# By the identity of an event: its name and arguments, and the event itself to keep that identity.
Calls: TypeAlias = dict[int, tuple[tuple[str, dict[str, str]], Event]]


def awaits_answer(event: Event) -> bool:
    """Whether `return` or `realm` must follow."""
    if event.event in _ACCESS_NAMES:
        return event.event in REALM_STIMULI and bool(event.fault)
    return event.event == "call" or event.event in REALM_STIMULI


@dataclass(slots=True)
class Exchange:
    name: str
    args: dict[str, str]
    stimulus: Numbered
    # The `return`, `realm`, `crash` or `hang` that followed.
    answer: Numbered | None = None
    # "instant" is an access while calls are under way, and "cut off" a call that the log ends in.
    phase: Literal["whole", "begin", "end", "instant", "cut off"] = "whole"

    @property
    def cpu(self) -> int:
        event = self.stimulus[1]
        return event.cpu if "cpu" in REQUIRED[event.event] else NO_CPU

    @property
    def access(self) -> str:
        event = self.stimulus[1]
        if event.fault:
            return "fault"
        if event.event in ("read", "realm_read"):
            unfaulted = "" if event.fault is None else "done"
            return unfaulted if event.value is None else hex(event.value)
        shown = event.event in _ACCESS_NAMES or (event.event == "probe" and event.fault is False)
        return "done" if shown else ""

    def without_values(self) -> "Exchange":
        line, event = self.answer or self.stimulus
        plain = line, event.without_values()
        return replace(self, answer=plain) if self.answer else replace(self, stimulus=plain)

    def for_judge(self) -> Record:
        event, last = self.stimulus[1], (self.answer or self.stimulus)[1]
        has_results = self.answer is not None or last.event == "el3_return"
        return {
            "name": self.name,
            "cpu": self.cpu,
            "args": self.args or {"#map": []},
            "access": self.access,
            "answer": last.event if self.answer else "",
            "x": [hex(word) for word in last.x] if has_results else [],
            "set": [hex(event.register(n)) for n in range(9)]
            if event.event == "realm_call"
            else [],
            "pc": hex(last.pc) if last.event == "realm" and last.pc is not None else "",
            "el1": [hex(word) for word in last.el1],
        }


class Lifter:
    """Also refuses a log whose events cannot follow each other on any firmware."""

    def __init__(self, source: Path | str, header: Header, calls: Calls | None = None) -> None:
        """`calls` may be shared by lifters whose logs have the very same events."""
        self._calls = calls
        self._source = source
        self._header = header
        self._interface = interface_of(header)
        self._in_realm: set[int] = set()
        self._waiting: dict[int, Exchange] = {}
        self._monitor_call: Numbered | None = None

    def exchanges(self, events: Iterable[Numbered]) -> Iterator[Exchange]:
        """A call that nothing overlaps comes whole; any other comes as it begins and as it ends."""
        alone: Exchange | None = None
        for line, event in events:
            kind = event.event
            if kind in SCHEDULING:
                continue
            if kind in ANSWERS or kind in FAILURES:
                call = self._answered(line, event)
                phase: Literal["whole", "end"] = "whole" if alone else "end"
                yield Exchange(call.name, call.args, call.stimulus, (line, event), phase)
                alone = None
                continue
            self._require_turn(line, event)
            if alone:
                yield replace(alone, phase="begin")
                alone = None
            exchange = Exchange(*self._remembered_call(line, event), (line, event))
            if not awaits_answer(event):
                yield replace(exchange, phase="instant") if self._waiting else exchange
                continue
            if self._waiting:
                yield replace(exchange, phase="begin")
            else:
                alone = exchange
            self._waiting[event.cpu] = exchange
        for call in self._waiting.values():
            yield replace(call, phase="cut off")
        if self._monitor_call:
            yield Exchange("EL3_CALL", {}, self._monitor_call, phase="cut off")

    def _answered(self, line: int, event: Event) -> Exchange:
        kind, cpu = event.event, event.cpu
        if kind in FAILURES:
            culprit = self._waiting.get(cpu) or next(iter(self._waiting.values()), None)
            return culprit or Exchange(kind, {}, self._monitor_call or (line, event))
        if cpu not in self._waiting:
            raise BadFile(self._source, line, f"`{kind}` on CPU {cpu} answers no call")
        (self._in_realm.add if kind == "realm" else self._in_realm.discard)(cpu)
        return self._waiting.pop(cpu)

    def _require_turn(self, line: int, event: Event) -> None:
        kind, cpu = event.event, event.cpu
        from_monitor = kind in MONITOR_STEPS or kind == "el3_return"
        if self._monitor_call and not from_monitor:
            raise Undecided(
                f"line {line} falls within an `el3_call`, and such overlaps are not judged"
            )
        problem = None
        if "cpu" in REQUIRED[kind] and cpu in self._waiting:
            problem = f"CPU {cpu} has had no answer to line {self._waiting[cpu].stimulus[0]}"
        elif awaits_answer(event) and len(self._waiting) >= MAX_OVERLAPPING:
            problem = f"more than {MAX_OVERLAPPING} calls overlap here, which is the limit"
        elif from_monitor and not (self._monitor_call and self._monitor_call[1].cpu == cpu):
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
            self._monitor_call = (line, event) if kind == "el3_call" else None

    def _remembered_call(self, line: int, event: Event) -> tuple[str, dict[str, str]]:
        if self._calls is None:
            return self._call(line, event)
        if id(event) not in self._calls:
            self._calls[id(event)] = self._call(line, event), event
        return self._calls[id(event)][0]

    def _call(self, line: int, event: Event) -> tuple[str, dict[str, str]]:
        kind = event.event
        if kind in ("call", "realm_call"):
            return self._command(line, event)
        if kind in _ACCESS_NAMES:
            args = {"ipa": hex(event.ipa)} if kind in REALM_STIMULI else {"granule": hex(event.pa)}
            args |= {"faulted": ""} if awaits_answer(event) else {}
            return _ACCESS_NAMES[kind], args | (
                {"word": hex(event.value or 0)} if "write" in kind else {}
            )
        if kind == "realm_abort":
            if (event.esr >> 26) & 0x3F not in _ABORT_CLASSES:
                raise BadFile(
                    self._source, line, f"esr {event.esr:#x} is no data or instruction abort"
                )
            return "REALM_ABORT", {"ipa": hex(event.ipa), "esr": hex(event.esr)}
        if kind == "probe":
            return "PROBE", {"pa": hex(event.pa), "pas": str(event.pas)}
        if kind in MONITOR_STEPS:
            step = {"op": MONITOR_STEPS[kind], "space": event.gpi or event.pas or ""}
            return "EL3_STEP", step | {"pa": hex(event.pa), "size": hex(event.size)}
        if kind == "el3_call":
            direction = self._interface.monitor_direction(event.x[0])
            if direction is None:
                raise Undecided(f"line {line} calls {event.x[0]:#x} of EL3, which is not modelled")
            args = {"world": str(event.world), "direction": direction}
            return "EL3_CALL", args | {"pa": hex(event.register(1))}
        return kind.upper(), {}

    def _command(self, line: int, event: Event) -> tuple[str, dict[str, str]]:
        table, function = self._interface, event.x[0] & 0xFFFF_FFFF
        caller = "host" if event.event == "call" else "realm"
        if name := table.command_name(caller, function):
            arguments = enumerate(table.commands[name].arguments, start=1)
            args = {table.field_of(a): hex(event.register(n)) for n, a in arguments}
            return name, args | ({"x0": hex(event.x[0])} if table.commands[name].is_psci else {})
        if table.command_name(caller, function & ~_SVE_HINT):
            raise Undecided(
                f"line {line} sets the SVE hint in its function id, which is not modelled"
            )
        if caller == "host":
            return "UNKNOWN_CALL", {}
        return "OTHER_REALM_CALL" if function == table.smccc_version else "UNKNOWN_REALM_CALL", {}
