"""The one judge: asks a design's TLA+ about each exchange of a log, and keeps count."""

import contextlib
import functools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from realmcheck.design.dialect import Dialect, Divergence, Exchange, Reader
from realmcheck.engines.tla import stepper
from realmcheck.engines.tla.stepper import Stepper
from realmcheck.errors import Undecided
from realmcheck.formats.interface import coverage_of
from realmcheck.formats.log import FAILURES, Event, Numbered
from realmcheck.formats.results import ALLOWED
from realmcheck.formats.values import Record, members
from realmcheck.judging.explanations import Explanations, allowances_in
from realmcheck.judging.pairing import Pairing, with_answers_foreseen
from realmcheck.judging.words import FAILURE_WORDS, explain_waits, report, symptom

# How many rulings are remembered. Traces share their beginnings, but a log seldom repeats itself.
_REMEMBERED_FOR_TRACES = 100_000
_REMEMBERED_FOR_LOGS = 5_000


@dataclass
class Tally:
    calls: int = 0
    # Results that a log leaves out, and observations that the model leaves open.
    unjudged: int = 0
    # COMMAND for each that succeeded, and COMMAND.condition for each condition that held.
    # ALLOWED + NAME for each allowance that was needed.
    hit: set[str] = field(default_factory=set)
    # The failure conditions that held, by the line of their stimulus. Kept only if it is given.
    held: dict[int, frozenset[str]] | None = None

    def add(self, other: "Tally") -> None:
        self.calls += other.calls
        self.unjudged += other.unjudged
        self.hit |= other.hit


class Judge:
    """Its stepper starts when it is first needed, and ends with `with`."""

    def __init__(self, dialect: Dialect, *, long_logs: bool = False) -> None:
        self.dialect = dialect
        self.header = dialect.header
        self._long_logs = long_logs
        self._running = contextlib.ExitStack()
        # Beside an RMM, agents are the hardware's doing.
        self._calls = {"call", "realm_call", "el3_call", *(() if self.header.rmi else ["agent"])}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._running.close()

    @functools.cached_property
    def _started(self) -> tuple[Stepper, Explanations] | Undecided:
        try:
            instance = self.dialect.instance()
            starting = stepper.started(instance, brief=not self._long_logs, compiled=True)
            model = self._running.enter_context(starting)
        except Undecided as error:
            return error
        remembered = _REMEMBERED_FOR_LOGS if self._long_logs else _REMEMBERED_FOR_TRACES
        return model, Explanations(model, remembered)

    def first_divergence(
        self, source: Path | str, events: Iterable[Numbered], tally: Tally, *, complete: bool
    ) -> Divergence | None:
        return next(self.divergences(source, events, tally, complete=complete), None)

    def divergences(
        self, source: Path | str, events: Iterable[Numbered], tally: Tally, *, complete: bool
    ) -> Iterator[Divergence]:
        """In a `complete` log, a stimulus without an answer or a result left out diverges.

        The judge follows one log at a time: take all that is wanted before the next.
        """
        if isinstance(self._started, Undecided):
            raise Undecided(str(self._started))
        model, explanations = self._started
        explanations.restart()
        read = self.dialect.reader(source, model)
        exchanges = Pairing(source, self.header).exchanges(events)
        for exchange in with_answers_foreseen(exchanges) if self.dialect.foresees else exchanges:
            phase, (line, last) = exchange.phase, exchange.last
            is_answered = phase not in ("begin", "cut off")
            tally.calls += is_answered and exchange.stimulus[1].event in self._calls
            if last.event in FAILURES:
                yield self._failure(exchange, read, explanations)
                return
            for asked in read(exchange):
                question = None if phase == "cut off" else asked
                while question:
                    ruling = self._ruled(line, explanations.follow, question)
                    if tally.held is not None and is_answered:
                        failed = frozenset(members(ruling["failed"]))
                        tally.held.setdefault(exchange.stimulus[0], failed)
                    if ruling["refused"] or (complete and ruling["omitted"]):
                        divergence = self._divergence(question, ruling)
                        if not ruling["next"]:
                            again = question.without_values(divergence.kept)
                            ruling = self._ruled(line, explanations.follow_again, again)
                        yield replace(divergence, passed=bool(ruling["next"]))
                        if not ruling["next"]:
                            return
                    if is_answered:
                        self._count(question, ruling, tally)
                    question = self.dialect.sequel(question, ruling)
            if phase == "cut off":
                if complete:
                    yield Divergence(line, self._unanswered(last, "no answer"))
                    return
                tally.unjudged += 1

    def _divergence(self, question: Exchange, ruling: Record) -> Divergence:
        divergence, known = self.dialect.divergence(question, ruling), self.dialect.model.manifest
        excuses = allowances_in(ruling) if ruling["refused"] else []
        lines = [
            f"{'known:':9}--allow {name} accepts that {known.allowances[name]}" for name in excuses
        ]
        return _citing(divergence, lines)

    def _ruled(self, line: int, follow: Callable[[Exchange], Record], asked: Exchange) -> Record:
        try:
            ruling = follow(asked)
            if ruling["refused"] == "doubt":
                raise Undecided(ruling["why"])
        except Undecided as error:
            raise Undecided(f"line {line} cannot be judged: {error}") from error
        return ruling

    def _count(self, question: Exchange, ruling: Record, tally: Tally) -> None:
        name = self.dialect.counted_as(question, ruling)
        tally.unjudged += ruling["omitted"] + ruling["open"]
        for each in allowances_in(ruling):
            tally.hit.add(ALLOWED + each)
        if failed := members(ruling["failed"]):
            tally.hit.update(coverage_of(name, failed, members(ruling["outranked"])))
        else:
            tally.hit.add(name)

    def _failure(self, exchange: Exchange, read: Reader, explanations: Explanations) -> Divergence:
        event, (line, failure), conditions = exchange.stimulus[1], exchange.last, set()
        subject = self.dialect.subject(event)
        if exchange.phase == "whole" and event.event in ("call", "realm_call"):
            with contextlib.suppress(Undecided):
                for question in read(replace(exchange, answer=None)):
                    subject = self.dialect.subject_of(question)
                    conditions = set(members(explanations.follow(question)["failed"]))
        got, held = FAILURE_WORDS[failure.event], tuple(sorted(conditions))
        waits = f": {explain_waits(failure)}" if failure.waits else ""
        words = self._unanswered(event, f"a {failure.event}{waits}")
        cause = symptom(subject, held, got)
        rule = self.dialect.rule_of(event)
        return _citing(Divergence(line, words, cause, held, got, rule=rule, subject=subject))

    def _unanswered(self, stimulus: Event, got: str) -> str:
        call = "" if stimulus.event in FAILURES else self.dialect.in_words(stimulus)
        return report(call, ["an answer"], "a firmware may never crash or hang", got)


def _citing(divergence: Divergence, further: Iterable[str] = ()) -> Divergence:
    rule = [f"{'rule:':9}{divergence.rule}"] if divergence.rule else []
    return replace(divergence, explanation="\n".join([divergence.explanation, *rule, *further]))
