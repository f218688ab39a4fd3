"""The one walker: seeded walks through a design with a [judge] table, which prefer what is new."""

import contextlib
import itertools
import random
from collections.abc import Iterator

from realmcheck.design.catalogue import Model
from realmcheck.design.dice import Dice
from realmcheck.design.plugin import design_of
from realmcheck.design.stimuli import Stimuli, literal
from realmcheck.design.suite import Fuzzing, Suite, coverage_in
from realmcheck.engines.search import Progress
from realmcheck.engines.tla import stepper
from realmcheck.engines.tla.modules import operators_in
from realmcheck.engines.tla.stepper import Stepper, held
from realmcheck.errors import not_among
from realmcheck.formats.itf import Step, Trace
from realmcheck.formats.log import Event, Header
from realmcheck.formats.manifests.parts import Walk
from realmcheck.formats.manifests.reading import mistake_in
from realmcheck.formats.results import Result
from realmcheck.formats.values import Record, Value, members, pairs
from realmcheck.judging.leaks import leak_in_words
from realmcheck.judging.tabled import TabledDialect, conditions_of, fits, judge_instance

# How many calls are drawn for each step, and how often each may prove pointless.
_CHOICES = 12
_DRAWS = 4
# A step carries on with work that is under way in so many of 20 cases.
_ONWARD = 11
_THEMES = 60


class Walker:
    """It asks the operators that docs/designs.md lists. One that the model lacks gives nothing."""

    def __init__(self, model: Model, judge: Stepper) -> None:
        assert model.manifest.judge
        self._model, self._judge, self._table = model, judge, Stimuli(model)
        self._names = list(model.manifest.judge.refusals)
        self._defined = operators_in(judge_instance(model).modules())
        self._blank: Record = judge.evaluate("NoCall")
        self._choices: dict[tuple[str, int], Record] = {}
        # The kinds of outcome that any of its walks has had.
        self._seen: set[tuple[str, ...]] = set()

    def walk(self, plan: Walk, dice: Dice) -> list[Step]:
        self._dice, self._theme = dice, dice.below(_THEMES)
        self._state, self._steps = self._judge.hold("Boot"), [Step({}, {})]
        for call in self._judge.evaluate("Script", plan.start) if plan.start else ():
            self._take(call, probed=False)
        self._look("Probes", self._blank, False, self._theme)
        for call in (call for text in plan.detour for call in self._calls_in(text)):
            self._take(call, probed=plan.probed)
        if all(self._step() for _ in range(plan.steps)):
            self._look("Ending", self._theme)
        return self._steps

    def _calls_in(self, text: str) -> Iterator[Record]:
        name, *given = text.split()
        fields = {key: value for key, _, value in (word.partition("=") for word in given)}
        if unknown := fields.keys() - self._blank.keys():
            cause = not_among("field", min(unknown), self._blank)
            raise mistake_in(self._model.file, ("walks",), f"{text}: {cause}")
        every = self._table.domains(name)
        values = [every[key] if value == "*" else [literal(value)] for key, value in fields.items()]
        for chosen in itertools.product(*values):
            yield self._blank | {"name": name} | dict(zip(fields, chosen, strict=True))

    def _step(self) -> bool:
        """False once the model can follow the firmware no further."""
        changes: list[Record] = []
        for _ in range(_CHOICES):
            name = self._dice.pick(self._names)
            tried = ((c, self._try(c)) for c in (self._drawn(name) for _ in range(_DRAWS)))
            call, outcome = next((each for each in tried if not each[1]["pointless"]), ({}, {}))
            if call and _kind(call, outcome) not in self._seen:
                if not self._take(call):
                    return False
                changes.clear()
            elif call and outcome["next"] != self._state and not outcome["final"]:
                changes.append(call)
        onward = self._listed("Onward")
        choices = onward if onward and self._dice.below(20) < _ONWARD else changes
        return not choices or self._take(self._dice.pick(choices))

    def _drawn(self, name: str) -> Record:
        if (name, self._theme) not in self._choices:
            own = "Choices" in self._defined and self._judge.evaluate("Choices", name, self._theme)
            given = {key: values for key, values in pairs(own or []) if values}
            self._choices[name, self._theme] = given or self._table.domains(name)
        fields = sorted(self._choices[name, self._theme].items())
        drawn = {key: self._dice.pick(values) for key, values in fields if key in self._blank}
        return self._blank | {"name": name} | drawn

    def _try(self, call: Record) -> Record:
        return self._judge.apply("Try", held(self._state), call)

    def _take(self, call: Record, *, probed: bool = True) -> bool:
        outcome = self._try(call)
        self._add(call, {"failed": outcome["failed"]})
        self._state = outcome["next"]
        self._seen.add(_kind(call, outcome))
        is_refused = bool(members(outcome["failed"]))
        if is_refused and outcome["final"]:
            return False
        if probed:
            self._look("Probes", call, is_refused, self._theme)
        return True

    def _add(self, call: Record, further: Record) -> None:
        args = {key: value for key, value in call.items() if value != self._blank[key]}
        self._steps.append(Step({"action": args.pop("name"), "args": args} | further, {}))

    def _look(self, operator: str, *arguments: Value) -> None:
        for call in self._listed(operator, *arguments):
            self._add(call, {})

    def _listed(self, operator: str, *arguments: Value) -> list[Record]:
        """From a sequence of sets, in an order that does not depend on the TLC in use."""
        if operator not in self._defined:
            return []
        sets = self._judge.evaluate(operator, held(self._state), *arguments)
        return [c for each in sets for c in sorted(members(each), key=lambda c: sorted(c.items()))]


def _kind(call: Record, outcome: Record) -> tuple[str, ...]:
    return call["name"], *sorted(members(outcome["failed"])), *outcome["situation"]


def _plans(model: Model) -> list[tuple[str, Walk]]:
    """Each once, and then each again that has further rounds."""
    walks = model.manifest.judge.walks if model.manifest.judge else {}
    plans = [
        (f"{name}-{each}".rstrip("-"), walk, [text.replace("{each}", each) for text in walk.detour])
        for name, walk in walks.items()
        for each in walk.each
    ]
    return [
        (name, walk.model_copy(update={"detour": detour}))
        for done in range(max((walk.rounds for walk in walks.values()), default=0))
        for name, walk, detour in plans
        if walk.rounds > done
    ]


def _generate(model: Model, progress: Progress) -> Iterator[Trace]:
    with stepper.started(judge_instance(model), compiled=True) as judge:
        walker, plans = Walker(model, judge), _plans(model)
        for number, (name, plan) in enumerate(plans, start=1):
            progress(f"walk {number} of {len(plans)}")
            steps = walker.walk(plan, Dice(random.Random(number).randrange))
            yield Trace(model.name, f"{model.name}-{number:03}-{name}", steps)


def tabled_dialect(model: Model, header: Header) -> TabledDialect:
    dialect = (design_of(model).dialect or TabledDialect)(model, header)
    assert isinstance(dialect, TabledDialect)
    return dialect


def walking_suite(model: Model) -> Suite:
    dialects: dict[str, TabledDialect] = {}

    def dialect(header: Header) -> TabledDialect:
        if (key := header.json_line()) not in dialects:
            dialects[key] = tabled_dialect(model, header)
        return dialects[key]

    def describe(traces: list[Trace], _: Header, result: Result) -> None:
        result.calls = sum("failed" in label for trace in traces for label in trace.labels)
        result.count_coverage(conditions_of(model), coverage_in(traces))

    return Suite(
        name=model.name,
        model=model,
        takes=lambda header: fits(model, header),
        generate=lambda _, progress: _generate(model, progress),
        sized_by_header=False,
        stimuli=lambda trace, header: dialect(header).stimuli(trace),
        conditions=lambda _: conditions_of(model),
        consequence=lambda events, header: leak_in_words(dialect(header).accesses(events)),
        describe=describe,
    )


class RandomWalks(Fuzzing):
    def __init__(self, model: Model, header: Header, judge: Stepper) -> None:
        assert model.manifest.judge
        self.conditions, self.needed = conditions_of(model), list(model.manifest.judge.refusals)
        self._model, self._dialect = model, tabled_dialect(model, header)
        self._walker = Walker(model, judge)

    def example(self, number: int, dice: Dice, moves: int) -> list[Event]:
        plans = _plans(self._model)
        plan = plans[number % len(plans)][1].model_copy(update={"steps": moves})
        trace = Trace(self._model.name, "example", self._walker.walk(plan, dice))
        return list(self._dialect.stimuli(trace, itertools.count(0x5EC2E7_0000_0000).__next__))


@contextlib.contextmanager
def random_walks(model: Model, header: Header) -> Iterator[Fuzzing]:
    with stepper.started(judge_instance(model), compiled=True) as judge:
        yield RandomWalks(model, header, judge)
