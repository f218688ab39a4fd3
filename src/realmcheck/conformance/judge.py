"""The one judge: asks Judge.tla about each exchange of a log, and keeps count."""

import contextlib
import functools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, Protocol

from realmcheck.conformance import explain
from realmcheck.conformance.deadlock import explain_waits
from realmcheck.conformance.explanations import Explanations
from realmcheck.conformance.lift import FAILURES, Calls, Exchange, Lifter
from realmcheck.conformance.platform import interface_of, real_size_instance
from realmcheck.engines import stepper
from realmcheck.engines.stepper import Stepper
from realmcheck.errors import Undecided
from realmcheck.formats.interface import coverage_of
from realmcheck.formats.log import ACCESSES, Event, Header, Numbered
from realmcheck.formats.values import Record, members

CALLS = frozenset({"call", "realm_call", "el3_call"})
FAILURE_WORDS = {"crash": "crashes", "hang": "hangs"}

# How many rulings are remembered. Traces share their beginnings, but a log seldom repeats itself.
_REMEMBERED_FOR_TRACES = 100_000
_REMEMBERED_FOR_LOGS = 5_000


@dataclass(frozen=True)
class Divergence:
    line: int
    explanation: str
    # The symptom in a few words, without addresses.
    cause: str = ""
    # The failure conditions that held, and the kind of answer that came.
    conditions: tuple[str, ...] = ()
    got: str = ""
    # What was wrong may be the work of an earlier call.
    shows_state: Literal["", "results", "memory"] = ""
    # False if its judge takes stimuli in fixed sequences, so that dropping single ones is futile.
    shrinkable: bool = True
    # Only values were wrong, so the judge has left them out and gone on.
    passed: bool = False


@dataclass
class Tally:
    calls: int = 0
    # Results that a log leaves out, and observations that the model leaves open.
    unjudged: int = 0
    # COMMAND for each that succeeded, and COMMAND.condition for each condition that held.
    hit: set[str] = field(default_factory=set)

    def add(self, other: "Tally") -> None:
        self.calls += other.calls
        self.unjudged += other.unjudged
        self.hit |= other.hit


class Referee(Protocol):
    """What replay and `validate` need of a judge."""

    header: Header

    def divergences(
        self, source: Path | str, events: Iterable[Numbered], tally: Tally, *, complete: bool
    ) -> Iterator[Divergence]:
        """In a `complete` log, a stimulus without an answer or a result left out diverges."""

    def first_divergence(
        self, source: Path | str, events: Iterable[Numbered], tally: Tally, *, complete: bool
    ) -> Divergence | None:
        return next(self.divergences(source, events, tally, complete=complete), None)


class Deferred(Referee):
    """A judge that starts when it is first needed, and ends with `running`."""

    def __init__(
        self,
        header: Header,
        start: Callable[[Header], contextlib.AbstractContextManager[Referee]],
        running: contextlib.ExitStack,
    ) -> None:
        self.header = header
        self._start = start
        self._running = running

    @functools.cached_property
    def _started(self) -> Referee | Undecided:
        try:
            return self._running.enter_context(self._start(self.header))
        except Undecided as error:
            return error

    def divergences(
        self, source: Path | str, events: Iterable[Numbered], tally: Tally, *, complete: bool
    ) -> Iterator[Divergence]:
        if isinstance(self._started, Undecided):
            raise Undecided(str(self._started))
        return self._started.divergences(source, events, tally, complete=complete)


class Judge(Referee):
    def __init__(self, header: Header, model: Stepper, remembered: int) -> None:
        self.header = header
        self._interface = interface_of(header)
        self._explanations = Explanations(model, remembered)
        self._remembered = remembered
        self._calls: Calls = {}

    def divergences(
        self, source: Path | str, events: Iterable[Numbered], tally: Tally, *, complete: bool
    ) -> Iterator[Divergence]:
        """The judge follows one log at a time: take all that is wanted before the next."""
        self._explanations.restart()
        monitor_call: Event | None = None
        for exchange in Lifter(source, self.header, self._calls).exchanges(events):
            if len(self._calls) > self._remembered:
                self._calls.clear()
            line, event = exchange.stimulus
            last_line, last = exchange.answer or exchange.stimulus
            tally.calls += event.event in CALLS and exchange.phase not in ("begin", "cut off")
            monitor_call = event if event.event == "el3_call" else monitor_call
            if last.event in FAILURES:
                yield self._failure(exchange, last_line, last)
                return
            if exchange.phase == "cut off":
                if complete:
                    yield Divergence(line, self._unanswered(event, "no answer"))
                    return
                tally.unjudged += 1
                continue
            try:
                ruling = self._explanations.follow(exchange)
            except Undecided as error:
                raise Undecided(f"line {last_line} cannot be judged: {error}") from error
            if ruling["refused"] or (complete and ruling["omitted"]):
                at = line if ruling["refused"] == "access" else last_line
                divergence = self._refusal(exchange, at, ruling, monitor_call)
                if ruling["refused"]:
                    ruling = self._explanations.follow_again(exchange.without_values())
                yield replace(divergence, passed=not ruling["refused"])
                if ruling["refused"]:
                    return
            if exchange.phase != "begin":
                returned = monitor_call if exchange.name == "EL3_RETURN" else None
                name = monitor_command(self.header, returned) if returned else exchange.name
                tally.unjudged += ruling["omitted"] + ruling["open"]
                if failed := members(ruling["failed"]):
                    tally.hit.update(coverage_of(name, failed, members(ruling["outranked"])))
                else:
                    tally.hit.add(name)

    def _refusal(
        self, exchange: Exchange, line: int, ruling: Record, monitor_call: Event | None
    ) -> Divergence:
        words = explain.refusal(self._interface, exchange, ruling, monitor_call)
        words += "" if ruling["refused"] else " (a result is missing)"
        event = exchange.stimulus[1]
        if exchange.name in ("EL3_STEP", "EL3_RETURN") and monitor_call:
            return Divergence(
                line, words, explain.monitor_symptom(self._interface, monitor_call, ruling)
            )
        conditions = tuple(sorted(set(members(ruling["failed"]))))
        got, in_results = explain.mistake(self._interface, exchange, ruling)
        cause = explain.symptom(self._interface, event, conditions, got)
        if event.event in ACCESSES or event.event == "probe":
            return Divergence(line, words, cause, shows_state="memory")
        return Divergence(line, words, cause, conditions, got, "results" if in_results else "")

    def _failure(self, exchange: Exchange, line: int, failure: Event) -> Divergence:
        event, conditions = exchange.stimulus[1], set()
        if exchange.phase == "whole" and event.event in ("call", "realm_call"):
            with contextlib.suppress(Undecided):
                ruling = self._explanations.follow(replace(exchange, answer=None))
                conditions = set(members(ruling["failed"]))
        got, held = FAILURE_WORDS[failure.event], tuple(sorted(conditions))
        cause = explain.symptom(self._interface, event, held, got)
        waits = f": {explain_waits(failure)}" if failure.waits else ""
        return Divergence(
            line, self._unanswered(event, f"a {failure.event}{waits}"), cause, held, got
        )

    def _unanswered(self, stimulus: Event, got: str) -> str:
        call = "" if stimulus.event in FAILURES else explain.in_words(self._interface, stimulus)
        return explain.report(call, ["an answer"], "a firmware may never crash or hang", got)


def monitor_command(header: Header, call: Event) -> str:
    return f"EL3_{call.world}_{interface_of(header).monitor_direction(call.x[0])}".upper()


@contextlib.contextmanager
def judge_for(header: Header, *, long_logs: bool = False) -> Iterator[Judge]:
    with stepper.started(real_size_instance(header), brief=not long_logs) as model:
        yield Judge(header, model, _REMEMBERED_FOR_LOGS if long_logs else _REMEMBERED_FOR_TRACES)
