"""TLC's evaluator takes each step of what a hunt finds, so that no find rests on the closures."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from realmcheck.design.catalogue import Row
from realmcheck.engines.search import DEADLOCK, Search
from realmcheck.engines.tla import stepper
from realmcheck.engines.tla.stepper import EvaluationError, Stepper
from realmcheck.errors import Undecided
from realmcheck.formats.itf import Step
from realmcheck.formats.values import Value, compact, comparable, members

ENGINE = "hunt"

_Visit = tuple[int, Step]

# The two evaluators give one value different digests.
_DIGEST = re.compile(r"[0-9a-f]{10,16}")


class Unconfirmed(Undecided):
    """TLC's evaluator does not agree."""


def confirmed(row: Row, trail: Sequence[Step], broken: str) -> Search:
    with stepper.started(row.instance()) as model:
        try:
            state, steps = _followed(row, model, trail)
        except EvaluationError as error:
            raise Undecided(
                f"the hunt finds that {broken} fails, but TLC cannot confirm it, "
                f"since some step on the way has no value: {error}"
            ) from error
        if model.moves(state) if broken == DEADLOCK else model.value_at(state, broken):
            raise Unconfirmed(f"TLC's evaluator does not find that the trace breaks {broken}")
        invariant = row.model.manifest.invariants.get(broken)
        shown = [invariant.evidence] if invariant and invariant.evidence else []
        evidence = {name: members(model.value_at(state, name)) for name in shown}
    return Search(ENGINE, broken, steps, evidence=evidence)


def error_after(row: Row, trail: Sequence[Step]) -> str | None:
    """What TLC's evaluator says of the step or the invariant that has no value there."""
    with stepper.started(row.instance()) as model:
        try:
            state, _ = _followed(row, model, trail)
            for invariant in row.invariants:
                model.value_at(state, invariant)
            model.moves(state)
        except EvaluationError as error:
            return str(error)
    return None


def _followed(row: Row, model: Stepper, trail: Sequence[Step]) -> tuple[int, list[Step]]:
    state, steps = -1, list[Step]()
    for wanted in trail:
        try:
            taken = _taken(model, state, wanted) if steps else _among(model.starts(), wanted)
        except EvaluationError:
            if not (steps and row.model.manifest.issued):
                raise
            taken = _taken_alone(row, model, steps[-1], wanted)
        if taken is None:
            raise Unconfirmed(f"TLC's evaluator does not have step {len(steps)} of the trace")
        state = taken[0]
        steps.append(taken[1])
    return state, steps


def _taken(model: Stepper, state: int, wanted: Step) -> _Visit | None:
    label = _essence(wanted.label)
    alike = (n for n, (_, each) in enumerate(model.moves(state)) if _essence(each) == label)
    return _among((model.take(state, index) for index in alike), wanted)


def _taken_alone(row: Row, model: Stepper, last: Step, wanted: Step) -> _Visit | None:
    """With only its own command issued, since a flaw may leave others without a value."""
    issued, label = str(row.model.manifest.issued), compact(wanted.label)
    every = row.bounds[issued]
    assert isinstance(every, list)
    bounds = row.check.bounds | {issued: [name for name in every if compact(name) in label]}
    instance = replace(row, check=row.check.model_copy(update={"bounds": bounds})).instance()
    with stepper.started(instance) as narrow:
        taken = _taken(narrow, narrow.adopt(last.state, instance.model_values), wanted)
    return taken and (model.adopt(taken[1].state, instance.model_values), taken[1])


def _among(visits: Iterable[_Visit], wanted: Step) -> _Visit | None:
    reached = _essence(wanted.state)
    return next((each for each in visits if _essence(each[1].state) == reached), None)


def _essence(value: Value) -> object:
    return comparable(_without_digests(value))


def _without_digests(value: Value) -> Value:
    if isinstance(value, dict):
        return {key: _without_digests(part) for key, part in value.items()}
    if isinstance(value, list):
        return [_without_digests(part) for part in value]
    return "digest" if isinstance(value, str) and _DIGEST.fullmatch(value) else value
