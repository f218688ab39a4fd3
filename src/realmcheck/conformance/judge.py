"""The one judge: asks Judge.tla about each exchange of a log, and keeps count."""

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from realmcheck.conformance import explain
from realmcheck.conformance.explanations import Explanations
from realmcheck.conformance.lift import FAILURES, Lifter
from realmcheck.conformance.platform import interface_of, real_size_instance
from realmcheck.engines import stepper
from realmcheck.engines.stepper import Stepper
from realmcheck.errors import Undecided
from realmcheck.formats.interface import coverage_of
from realmcheck.formats.log import Event, Header, Numbered
from realmcheck.formats.values import members

CALLS = frozenset({"call", "realm_call", "el3_call"})

# How many rulings are remembered. Traces share their beginnings, but a log seldom repeats itself.
_REMEMBERED_FOR_TRACES = 100_000
_REMEMBERED_FOR_LOGS = 5_000


@dataclass(frozen=True)
class Divergence:
    line: int
    explanation: str


@dataclass
class Tally:
    calls: int = 0
    # Results that a log leaves out, and observations that the model leaves open.
    unjudged: int = 0
    # COMMAND for each that succeeded, and COMMAND.condition for each condition that held.
    hit: set[str] = field(default_factory=set)


class Referee(Protocol):
    """What replay and `validate` need of a judge."""

    header: Header

    def first_divergence(
        self, source: Path | str, events: Iterable[Numbered], tally: Tally, *, complete: bool
    ) -> Divergence | None: ...


class Judge:
    def __init__(self, header: Header, model: Stepper, remembered: int) -> None:
        self.header = header
        self._interface = interface_of(header)
        self._explanations = Explanations(model, remembered)

    def first_divergence(
        self, source: Path | str, events: Iterable[Numbered], tally: Tally, *, complete: bool
    ) -> Divergence | None:
        """In a `complete` log, a stimulus without an answer or a result left out diverges."""
        self._explanations.restart()
        monitor_call: Event | None = None
        for exchange in Lifter(source, self.header).exchanges(events):
            line, event = exchange.stimulus
            last_line, last = exchange.answer or exchange.stimulus
            tally.calls += event.event in CALLS and exchange.phase not in ("begin", "cut off")
            monitor_call = event if event.event == "el3_call" else monitor_call
            if last.event in FAILURES:
                return Divergence(last_line, self._unanswered(event, f"a {last.event}"))
            if exchange.phase == "cut off":
                if complete:
                    return Divergence(line, self._unanswered(event, "no answer"))
                tally.unjudged += 1
                continue
            try:
                ruling = self._explanations.follow(exchange)
            except Undecided as error:
                raise Undecided(f"line {last_line} cannot be judged: {error}") from error
            if ruling["refused"] or (complete and ruling["omitted"]):
                words = explain.refusal(self._interface, exchange, ruling, monitor_call)
                words += "" if ruling["refused"] else " (a result is missing)"
                return Divergence(line if ruling["refused"] == "access" else last_line, words)
            if exchange.phase != "begin":
                returned = monitor_call if exchange.name == "EL3_RETURN" else None
                name = monitor_command(self.header, returned) if returned else exchange.name
                tally.unjudged += ruling["omitted"] + ruling["open"]
                tally.hit.update(
                    coverage_of(name, members(ruling["failed"]), members(ruling["outranked"]))
                )
        return None

    def _unanswered(self, stimulus: Event, got: str) -> str:
        call = "" if stimulus.event in FAILURES else explain.in_words(self._interface, stimulus)
        return explain.report(call, ["an answer"], "a firmware may never crash or hang", got)


def monitor_command(header: Header, call: Event) -> str:
    return f"EL3_{call.world}_{interface_of(header).monitor_direction(call.x[0])}".upper()


@contextlib.contextmanager
def judge_for(header: Header, *, long_logs: bool = False) -> Iterator[Judge]:
    with stepper.started(real_size_instance(header), brief=not long_logs) as model:
        yield Judge(header, model, _REMEMBERED_FOR_LOGS if long_logs else _REMEMBERED_FOR_TRACES)
