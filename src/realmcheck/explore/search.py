"""The shortest way from here to a violation, or to a state in which a predicate is true."""

import threading
import time
from dataclasses import dataclass

from realmcheck.engines.search import Progress
from realmcheck.engines.tla.soundness import unsound_among
from realmcheck.engines.tla.stepper import EvaluationError
from realmcheck.errors import BadInput, Undecided
from realmcheck.explore.guide import Guide, StepperDied
from realmcheck.explore.history import Node
from realmcheck.explore.scope import GOAL
from realmcheck.explore.session import Session
from realmcheck.formats.itf import Step
from realmcheck.formats.values import Record

_LARGEST_LIMIT = 2**31 - 1


@dataclass(frozen=True)
class Limits:
    steps: int = 50
    states: int = 100_000
    seconds: int = 60

    def __post_init__(self) -> None:
        for name, limit in vars(self).items():
            if not 1 <= limit <= _LARGEST_LIMIT:
                raise BadInput(f"a search's {name} are from 1 to {_LARGEST_LIMIT:,}, not {limit}")


@dataclass(frozen=True)
class _Goal:
    formula: str
    words: str
    # A predicate may name a granule, so renamed states are not the same to it.
    is_symmetric: bool


def _goal(node: Node, wanted: str) -> _Goal:
    invariants = node.scope.invariants
    if wanted in node.scope.model.manifest.invariants and wanted not in invariants:
        raise BadInput(
            f"{wanted} is a temporal property, which no single state breaks; use `check`"
        )
    if wanted and wanted not in invariants:
        return _Goal(f"({wanted})", f"a state where {wanted}", is_symmetric=False)
    holding = [name for name in invariants if name not in (node.broken or {})]
    observable = [name for name in holding if not invariants[name].bookkeeping]
    names = [wanted] if wanted else observable or holding
    if not names:
        raise BadInput("every invariant is broken here already; search for a predicate instead")
    formula = " \\/ ".join(f"~{name}" for name in names)
    return _Goal(formula, f"a violation of {' or '.join(names)}", is_symmetric=True)


def search(
    session: Session, wanted: str, limits: Limits, progress: Progress, cancelled: threading.Event
) -> str:
    """Goes to what it finds. `wanted` is an invariant, a TLA+ predicate, or "" for any violation.

    It has a stepper of its own, so that the session's survives whatever becomes of it.
    """
    node = session.here
    goal = _goal(node, " ".join(wanted.split()))
    instance = node.scope.instance(goal.formula, merging=goal.is_symmetric)
    progress("starting")
    with Guide(instance, node.scope) as guide:
        try:
            report = _last_report(guide, node, limits, progress, cancelled)
        except (BadInput, EvaluationError) as error:
            if goal.is_symmetric:
                raise
            cause = str(error).rpartition(".tla: ")[2]
            raise BadInput(f"cannot search for `{wanted}`: {cause}") from error
        except StepperDied as error:
            raise Undecided("the search's stepper ended, and may have run out of memory") from error
    if report["status"] != "found":
        return _nothing_found(report, goal, limits)
    session.follow([Step(s["step"] or {"action": "STEP"}, s["state"]) for s in report["path"]])
    count = len(report["path"])
    if not count:
        return f"This is {goal.words} already."
    steps = f"{count} step{'s' * (count > 1)}"
    return f"Found after {report['states']:,} states: a shortest way has {steps}."


def _last_report(
    guide: Guide, node: Node, limits: Limits, progress: Progress, cancelled: threading.Event
) -> Record:
    number = guide.number(node)
    deadline = time.monotonic() + limits.seconds
    with guide.asking() as model:
        reports = model.seek(number, GOAL, steps=limits.steps, states=limits.states)
        while (report := next(reports))["status"] == "searching":
            progress(f"{report['states']:,} states, {report['cleared']} steps deep")
            if cancelled.is_set() or time.monotonic() > deadline:
                return report | {"status": "cancelled" if cancelled.is_set() else "seconds"}
        if report["status"] != "found" and unsound_among(model.unsound_constructs()):
            return report | {"status": "unsound"}
        return report


def _nothing_found(report: Record, goal: _Goal, limits: Limits) -> str:
    status, states = report["status"], f"{report['states']:,} states"
    if status == "exhausted":
        return f"Within these bounds, there is no way from here to {goal.words} ({states})."
    if status == "unsound":
        return f"Undecided: nothing in {states}, but this TLC can miss states of this model."
    why = (
        "Cancelled" if status == "cancelled" else f"Stopped at {getattr(limits, status):,} {status}"
    )
    return (
        f"{why}, so this is undecided: no way of up to {report['cleared']} steps "
        f"leads to {goal.words} ({states})."
    )
