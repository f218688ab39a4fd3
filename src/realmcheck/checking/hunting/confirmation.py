"""TLC's evaluator takes each step of what a hunt finds, so that no find rests on the closures."""

import re
from collections.abc import Sequence

from realmcheck.design.catalogue import Row
from realmcheck.engines.search import DEADLOCK, Search
from realmcheck.engines.tla import stepper
from realmcheck.engines.tla.stepper import EvaluationError, Stepper
from realmcheck.errors import Undecided
from realmcheck.formats.itf import Step
from realmcheck.formats.values import Value, comparable, members

ENGINE = "hunt"

# The two evaluators give one value different digests.
_DIGEST = re.compile(r"[0-9a-f]{10,16}")


class Unconfirmed(Undecided):
    """TLC's evaluator does not agree."""


def confirmed(row: Row, trail: Sequence[Step], broken: str) -> Search:
    with stepper.started(row.instance()) as model:
        state, steps = _followed(model, trail)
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
            state, _ = _followed(model, trail)
            for invariant in row.invariants:
                model.value_at(state, invariant)
            model.moves(state)
        except EvaluationError as error:
            return str(error)
    return None


def _followed(model: Stepper, trail: Sequence[Step]) -> tuple[int, list[Step]]:
    state, steps = -1, list[Step]()
    for wanted in trail:
        label, reached = _essence(wanted.label), _essence(wanted.state)
        if steps:
            alike = (n for n, (_, each) in enumerate(model.moves(state)) if _essence(each) == label)
            candidates = (model.take(state, index) for index in alike)
        else:
            candidates = (start for start in model.starts())
        taken = next((each for each in candidates if _essence(each[1].state) == reached), None)
        if taken is None:
            raise Unconfirmed(f"TLC's evaluator does not have step {len(steps)} of the trace")
        state = taken[0]
        steps.append(taken[1])
    return state, steps


def _essence(value: Value) -> object:
    return comparable(_without_digests(value))


def _without_digests(value: Value) -> Value:
    if isinstance(value, dict):
        return {key: _without_digests(part) for key, part in value.items()}
    if isinstance(value, list):
        return [_without_digests(part) for part in value]
    return "digest" if isinstance(value, str) and _DIGEST.fullmatch(value) else value
