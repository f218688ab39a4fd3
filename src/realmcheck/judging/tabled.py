"""The dialect of a design whose manifest has a table of stimuli: [judge] in docs/designs.md."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from pydantic import ValidationError

from realmcheck.design.catalogue import Model, Row
from realmcheck.design.dialect import Dialect, Divergence, Exchange, Reader
from realmcheck.design.stimuli import Stimuli, call_in_words
from realmcheck.design.suite import BadStep
from realmcheck.engines.tla.instance import Instance
from realmcheck.engines.tla.stepper import Stepper
from realmcheck.errors import Undecided
from realmcheck.formats.files import first_problem
from realmcheck.formats.itf import Step, Trace
from realmcheck.formats.log import ANSWERS, STIMULI, Event, Header, Numbered
from realmcheck.formats.manifests.reading import mistake_in
from realmcheck.formats.manifests.schema import Check
from realmcheck.formats.values import Record, map_of, members, pairs
from realmcheck.judging.leaks import Access, fresh_secret
from realmcheck.judging.words import plain_subject, plain_words

_MOST_OBSERVATIONS = 8


def judge_instance(model: Model) -> Instance:
    """At the size of its machine, with every safeguard."""
    assert model.manifest.judge
    whole = Row(model, Check(name="judge", bounds=model.manifest.judge.bounds)).instance()
    module, behaviour = model.manifest.judge.module, whole.directives[:2]
    return replace(whole, module=module, beside=(whole.module, *whole.beside), directives=behaviour)


def conditions_of(model: Model) -> list[str]:
    refusals = model.manifest.judge.refusals if model.manifest.judge else {}
    return [f"{name}.{condition}" for name in refusals for condition in refusals[name]]


def fits(model: Model, header: Header) -> bool:
    own = header.model_dump()
    wanted = model.manifest.judge.header if model.manifest.judge else {}
    try:
        return Header.model_validate(own | wanted).model_dump() == own
    except ValidationError as error:
        raise mistake_in(model.file, ("judge", "header"), first_problem(error)[1]) from error


class TabledDialect(Dialect):
    def __init__(self, model: Model, header: Header) -> None:
        super().__init__(model, header)
        self.table = Stimuli(model)

    def instance(self) -> Instance:
        if not fits(self.model, self.header):
            raise Undecided(f"the header is not that of the machine of {self.model.name}")
        return judge_instance(self.model)

    def conditions(self) -> list[str]:
        return conditions_of(self.model)

    def calls(self) -> Callable[[Event], tuple[Record, int | None] | None]:
        """For one log: the call of each stimulus in turn, and the value that it stores."""
        return self.table.lift

    def _lift(
        self, exchange: Exchange, lift: Callable[[Event], tuple[Record, int | None] | None]
    ) -> tuple[Exchange, Record, int | None] | None:
        """A call to EL3 is one step, whatever the monitor does on the way."""
        line, event = exchange.stimulus
        if exchange.phase not in ("whole", "cut off"):
            raise Undecided(f"line {line} cannot be judged: in {self.model.name}, no calls overlap")
        if event.event == "el3_return" and exchange.within:
            exchange = Exchange(exchange.within, exchange.stimulus)
        elif (
            event.event not in STIMULI
            or event.event == "el3_call"
            or (event.awaits_answer and exchange.last[1].event not in ANSWERS)
        ):
            return None
        if not (found := lift(exchange.stimulus[1])):
            stimulus = exchange.stimulus[1].as_stimulus().json_line()
            raise Undecided(f"line {line} cannot be judged: {stimulus} is no call of the model")
        return exchange, *found

    def reader(self, source: Path | str, stepper: Stepper) -> Reader:
        lift, blank = self.calls(), stepper.evaluate("NoCall")

        def read(exchange: Exchange) -> Iterator[Exchange]:
            if found := self._lift(exchange, lift):
                question, call, stored = found
                question.name, question.args = (
                    call["name"],
                    {
                        "call": blank | {key: call[key] for key in call.keys() & blank.keys()},
                        "more": map_of(
                            {key: call[key] for key in sorted(call.keys() - blank.keys())}
                        ),
                        "stored": "" if stored is None else hex(stored),
                    },
                )
                yield question

        return read

    def divergence(self, question: Exchange, ruling: Record) -> Divergence:
        failed = ", ".join(sorted(members(ruling["failed"])))
        words = {"failed": failed, "got": ruling["got"], "expected": ruling["expected"]}
        why = re.sub(r"\{(\w+)\}", lambda m: words.get(m[1], m[0]), ruling["why"])
        why = why or "leaves out the value"
        cause = f"{question.name} {'gives a wrong value' if ruling['got'] else why}"
        subject = self.in_words(question.stimulus[1])
        return Divergence(question.last[0], f"{subject} {why}.", cause)

    def subject(self, stimulus: Event) -> str:
        found = self.table.lift(stimulus)
        return found[0]["name"] if found else plain_subject(stimulus)

    def in_words(self, event: Event) -> str:
        found = self.table.lift(event)
        return call_in_words(found[0]) if found else plain_words(event)

    def lowering(self, secret: Callable[[], int]) -> Callable[[Step], Iterable[Event]]:
        """For one trace: the stimuli of each step in turn. The first step has no label."""

        def lower(step: Step) -> Iterator[Event]:
            if name := step.label.get("action"):
                stored = secret() if self.table.stores(name) else 0
                yield self.table.lower(name, dict(pairs(step.label["args"])), stored)

        return lower

    def stimuli(self, trace: Trace, secret: Callable[[], int] = fresh_secret) -> Iterator[Event]:
        """An attack ends with its forbidden observations."""
        lower = self.lowering(secret)
        seen = [Step(label, {}) for label in trace.evidence[:_MOST_OBSERVATIONS]]
        for number, step in enumerate([Step({}, {}), *trace.steps[1:], *seen]):
            try:
                yield from lower(step)
            except BadStep.CAUSES as error:
                raise BadStep(min(number, len(trace.steps) - 1), error) from error

    def accesses(self, events: Iterable[Numbered]) -> Iterable[Access]:
        """The log's loads and stores, in which a leaked secret is looked for."""
        return ()
