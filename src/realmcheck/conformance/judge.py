"""The one judge: asks Judge.tla about each exchange of a log, and keeps count."""

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from realmcheck.conformance import explain
from realmcheck.conformance.lift import FAILURES, Exchange, Lifter
from realmcheck.conformance.platform import interface_of, real_size_instance
from realmcheck.engines import stepper
from realmcheck.engines.stepper import EvaluationError, Stepper, held
from realmcheck.errors import Undecided
from realmcheck.formats.log import Event, Header, Numbered
from realmcheck.formats.values import Record, compact, members

CALLS = frozenset({"call", "realm_call", "el3_call"})

# Traces share their beginnings, so rulings are remembered; past this many, all are forgotten.
_REMEMBERED = 20_000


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


class Judge:
    def __init__(self, header: Header, model: Stepper) -> None:
        self.header = header
        self._interface = interface_of(header)
        self._model = model
        self._start = model.hold("Start")
        self._rulings: dict[tuple[int, str], Record] = {}

    def first_divergence(
        self, source: Path | str, events: Iterable[Numbered], tally: Tally, *, complete: bool
    ) -> Divergence | None:
        """In a `complete` log, a stimulus without an answer or a result left out diverges."""
        state = self._start
        monitor_call: Event | None = None
        for exchange in Lifter(source, self.header).exchanges(events):
            line, event = exchange.stimulus
            last_line, last = exchange.answer or exchange.stimulus
            tally.calls += event.event in CALLS
            monitor_call = event if event.event == "el3_call" else monitor_call
            if last.event in FAILURES:
                culprit = monitor_call if event.event in FAILURES else event
                return Divergence(last_line, self._unanswered(culprit, f"a {last.event}"))
            if exchange.cut_off:
                tally.unjudged += 1
                return Divergence(line, self._unanswered(event, "no answer")) if complete else None
            ruling = self._rule(state, exchange)
            if ruling["refused"] or (complete and ruling["omitted"]):
                words = explain.refusal(self._interface, exchange, ruling, monitor_call)
                words += "" if ruling["refused"] else " (a result is missing)"
                return Divergence(line if ruling["refused"] == "access" else last_line, words)
            tally.unjudged += ruling["omitted"] + ruling["open"]
            name = exchange.name
            if name == "EL3_RETURN" and monitor_call:
                name = monitor_command(self.header, monitor_call)
            tally.hit.update([f"{name}.{c}" for c in members(ruling["failed"])] or [name])
            monitor_call = None if exchange.name == "EL3_RETURN" else monitor_call
            state = ruling["next"]
        return None

    def _unanswered(self, stimulus: Event | None, got: str) -> str:
        call = explain.in_words(self._interface, stimulus) if stimulus else ""
        return explain.report(call, ["an answer"], "a firmware may never crash or hang", got)

    def _rule(self, state: int, exchange: Exchange) -> Record:
        question = exchange.for_judge()
        key = state, compact(question)
        if key not in self._rulings:
            if len(self._rulings) >= _REMEMBERED:
                self._rulings.clear()
                self._model.keep_only([self._start, state])
            try:
                self._rulings[key] = self._model.apply("Judge", held(state), question)
            except EvaluationError as error:
                raise Undecided(f"line {exchange.stimulus[0]} cannot be judged: {error}") from error
        return self._rulings[key]


def monitor_command(header: Header, call: Event) -> str:
    directions = {code: name for name, code in interface_of(header).monitor.items()}
    return f"EL3_{call.world}_{directions[call.x[0]]}".upper()


@contextlib.contextmanager
def judge_for(header: Header) -> Iterator[Judge]:
    with stepper.started(real_size_instance(header)) as model:
        yield Judge(header, model)
