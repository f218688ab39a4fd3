"""What the suites and judges of all extensions of CCA have in common."""

import random
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager

from realmcheck import paths
from realmcheck.conformance.judge import Divergence
from realmcheck.conformance.suite import BadStep
from realmcheck.engines import stepper
from realmcheck.engines.instance import Instance
from realmcheck.engines.stepper import Stepper, held
from realmcheck.formats.interface import coverage_of
from realmcheck.formats.itf import Step, Trace
from realmcheck.formats.log import Event
from realmcheck.formats.results import Result
from realmcheck.formats.values import Record, Value, as_tla, members, set_of

_MOST_OBSERVATIONS = 8
_REMEMBERED = 50_000


def repaired(judge: str, size: Record, *, brief: bool) -> AbstractContextManager[Stepper]:
    """Starts a module of models/tla/judge, with every safeguard."""
    constants = {**size, "Repaired": True, "Without": set_of([])}
    instance = Instance(
        judge,
        paths.MODELS / "judge",
        {name: as_tla(value) for name, value in constants.items()},
        directives=["INIT Still", "NEXT Stay"],
    )
    return stepper.started(instance, brief=brief)


def conditions_in(refusals: Mapping[str, str]) -> list[str]:
    return [f"{action}.{name}" for action, names in refusals.items() for name in names.split()]


def count_steps(traces: list[Trace], conditions: list[str], result: Result) -> None:
    steps = [label for trace in traces for label in trace.labels if "failed" in label]
    hit = {name for s in steps for name in coverage_of(s["action"], members(s["failed"]), [])}
    result.calls = len(steps)
    result.count_coverage(conditions, hit)


def agent(name: str, *x: int) -> Event:
    return Event(event="agent", name=name, x=x)


def lowered(trace: Trace, stimuli_of: Callable[[Step], Iterable[Event]]) -> Iterator[Event]:
    """An attack ends with its forbidden observations."""
    evidence = trace.about.get("evidence") or []
    observations = members(evidence) if isinstance(evidence, dict) else evidence
    steps = [*trace.steps, *(Step(label, {}) for label in observations[:_MOST_OBSERVATIONS])]
    for number, step in enumerate(steps[1:], start=1):
        try:
            yield from stimuli_of(step)
        except BadStep.CAUSES as error:
            raise BadStep(min(number, len(trace.steps) - 1), error) from error


def in_words(request: Record) -> str:
    given = (f"{key}={value}" for key, value in request.items() if key != "name" and value != "")
    return f"{request['name']}({', '.join(given)})"


def wrong_outcome(ruling: Record, *, granted: bool) -> str | None:
    failed = sorted(members(ruling["failed"]))
    if granted and failed == ["impossible"]:
        return "succeeds, but in the model it cannot happen now"
    if granted and failed:
        return f"succeeds, but the model refuses it: {', '.join(failed)}"
    if not (granted or failed or ruling["mayRefuse"]):
        return "is refused, but in the model it succeeds"
    return None


def divergence_at(line: int, explanation: str) -> Divergence:
    cause = re.sub(r"\(.*\)|\.$", "", re.sub(" gives .*0x.*", " gives a wrong value", explanation))
    return Divergence(line, explanation, cause, shrinkable=False)


class Rulings:
    """A judge's operator `Ruling`, remembered. `blank` names its request with no field set."""

    def __init__(self, judge: Stepper, blank: str) -> None:
        self._stepper = judge
        self.boot = judge.hold("Boot")
        self._blank: Record = judge.evaluate(blank)
        self._known: dict[tuple[object, ...], Record] = {}

    def on(self, state: int, request: Record, *observed: Value) -> Record:
        key = (state, *request.items(), *observed)
        if key not in self._known:
            if len(self._known) >= _REMEMBERED:
                self._known.clear()
                self._stepper.keep_only([self.boot, state])
            whole = self._blank | request
            self._known[key] = self._stepper.apply("Ruling", held(state), whole, *observed)
        return self._known[key]


Kind = tuple[str, ...]


def kind_of(request: Record, outcome: Record) -> Kind:
    return request["name"], *sorted(members(outcome["failed"])), *outcome["situation"]


class Walk:
    """A trace in the making, by a judge's operator `Try`. `seen` is shared by a suite's walks."""

    def __init__(self, judge: Stepper, blank: str, dice: random.Random, seen: set[Kind]) -> None:
        self._stepper = judge
        self._dice = dice
        self._seen = seen
        self._blank: Record = judge.evaluate(blank)
        self._state = judge.hold("Boot")
        self._steps = [Step({}, {})]

    def _try(self, request: Record) -> Record:
        return self._stepper.apply("Try", held(self._state), self._blank | request)

    def _add(self, request: Record, failed: Record | None = None) -> None:
        args = {k: v for k, v in request.items() if k != "name" and v != self._blank[k]}
        label = {"action": request["name"], "args": args} | ({"failed": failed} if failed else {})
        self._steps.append(Step(label, {}))

    def _take(self, request: Record) -> None:
        outcome = self._try(request)
        self._add(request, outcome["failed"])
        self._state = outcome["next"]
        self._seen.add(kind_of(request, outcome))
