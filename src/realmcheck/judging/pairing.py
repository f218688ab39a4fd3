"""From a log's events to exchanges: each stimulus with its answer."""

from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

from realmcheck.design.dialect import Exchange
from realmcheck.errors import BadFile, Undecided
from realmcheck.formats.log import (
    ANSWERS,
    FAILURES,
    MONITOR_STEPS,
    REALM_STIMULI,
    REQUIRED,
    SCHEDULING,
    Event,
    Header,
    Numbered,
)

MAX_OVERLAPPING = 32


class Pairing:
    """Also refuses a log whose events cannot follow each other on any firmware."""

    def __init__(self, source: Path | str, header: Header) -> None:
        self._source = source
        self._header = header
        self._in_realm: set[int] = set()
        self._waiting: dict[int, Numbered] = {}
        self._monitor_call: Numbered | None = None

    def exchanges(self, events: Iterable[Numbered]) -> Iterator[Exchange]:
        """A call that nothing overlaps comes whole; any other comes as it begins and as it ends."""
        alone: Numbered | None = None
        for line, event in events:
            kind = event.event
            if kind in SCHEDULING:
                continue
            if kind in ANSWERS or kind in FAILURES:
                yield Exchange(
                    self._answered(line, event), (line, event), "whole" if alone else "end"
                )
                alone = None
                continue
            within = self._monitor_call
            self._require_turn(line, event)
            if alone:
                yield Exchange(alone, None, "begin")
                alone = None
            if not event.awaits_answer:
                yield Exchange((line, event), None, "instant" if self._waiting else "whole", within)
                continue
            if self._waiting:
                yield Exchange((line, event), None, "begin")
            else:
                alone = line, event
            self._waiting[event.cpu] = line, event
        for call in filter(None, [*self._waiting.values(), self._monitor_call]):
            yield Exchange(call, None, "cut off")

    def _answered(self, line: int, event: Event) -> Numbered:
        kind, cpu = event.event, event.cpu
        if kind in FAILURES:
            culprit = self._waiting.get(cpu) or next(iter(self._waiting.values()), None)
            return culprit or self._monitor_call or (line, event)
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
            problem = f"CPU {cpu} has had no answer to line {self._waiting[cpu][0]}"
        elif event.awaits_answer and len(self._waiting) >= MAX_OVERLAPPING:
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


def with_answers_foreseen(exchanges: Iterable[Exchange]) -> Iterator[Exchange]:
    """Holds back each call that begins, and all after it, until its answer has come."""
    held: deque[Exchange] = deque()
    unanswered: dict[int, Exchange] = {}
    for exchange in exchanges:
        line = exchange.stimulus[0]
        if exchange.phase == "begin":
            unanswered[line] = exchange
        elif (begun := unanswered.pop(line, None)) and exchange.answer:
            begun.foreseen = exchange.answer[1]
        held.append(exchange)
        while held and held[0].stimulus[0] not in unanswered:
            yield held.popleft()
    yield from held
