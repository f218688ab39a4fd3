"""A running stepper, and where each node of the history is in it."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Self, TypeAlias

from realmcheck.engines.tla import stepper
from realmcheck.engines.tla.instance import Instance
from realmcheck.engines.tla.stepper import EvaluationError, Stepper
from realmcheck.errors import BadInput, Undecided
from realmcheck.explore.history import Node
from realmcheck.explore.moves import Move
from realmcheck.explore.scope import Scope
from realmcheck.formats.itf import Step
from realmcheck.formats.values import Record, comparable
from realmcheck.views.scenes import Stage

# A step, and the stepper's number for the state that it reaches.
Taken: TypeAlias = tuple[int, Step]

_UNLABELLED = {"action": "STEP", "args": {}}


class StepperDied(Undecided):
    """Only the process is lost: the history has every state."""


def _likeness(step: Step, wanted: Step) -> int:
    """A saved trace leaves some variables out, and a change of scope may change others."""
    return sum(comparable(step.state.get(k)) == comparable(v) for k, v in wanted.state.items())


def _candidates(labels: list[Record], wanted: Record, stage: Stage) -> list[int]:
    """The very same call if it is there. Under other safeguards, it may hold other locks."""
    command, cpu = stage.command(wanted), wanted.get("cpu") or ""
    alike = {
        index: label
        for index, label in enumerate(labels)
        if (label.get("cpu") or "") == cpu and stage.command(label) == command
    }
    args = comparable(wanted.get("args", {}))
    return [
        index
        for index, label in alike.items()
        if label["action"] == wanted["action"] and comparable(label.get("args", {})) == args
    ] or [i for i, label in alike.items() if stage.arguments(label) == stage.arguments(wanted)]


class Guide:
    """The stepper starts when it is first needed, and again after it has died."""

    def __init__(self, instance: Instance, scope: Scope) -> None:
        self.instance = instance
        self._scope = scope
        self._running = contextlib.ExitStack()
        self._stepper: Stepper | None = None
        self._numbers: dict[Node, int] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._stepper = None
        self._numbers.clear()
        self._running.close()

    @contextlib.contextmanager
    def asking(self) -> Iterator[Stepper]:
        if self._stepper is None:
            self._stepper = self._running.enter_context(stepper.started(self.instance))
        try:
            yield self._stepper
        except (EvaluationError, BadInput, StepperDied):
            raise
        except Undecided as error:
            self.close()
            raise StepperDied(
                f"{error}. Your steps are kept and can be saved; the next one starts a new stepper"
            ) from error
        except KeyboardInterrupt:
            # The answer that is still to come would be taken for that of the next request.
            self.close()
            raise

    def starts(self) -> list[Taken]:
        with self.asking() as model:
            if state := self._scope.start:
                return [(model.adopt(state, ()), Step({}, state))]
            if starts := model.starts():
                return starts
        raise Undecided("the model has no initial state")

    def labels(self, number: int) -> list[tuple[bool, Record]]:
        with self.asking() as model:
            return [(changes, label or _UNLABELLED) for changes, label in model.moves(number)]

    def moves(self, node: Node) -> list[Move]:
        labels = enumerate(self.labels(self.number(node)), start=1)
        return [Move(number, label, changes, node) for number, (changes, label) in labels]

    def take(self, number: int, index: int) -> Taken:
        with self.asking() as model:
            reached, step = model.take(number, index)
        return reached, Step(step.label or _UNLABELLED, step.state)

    def follow(self, start: Taken, steps: Sequence[Step]) -> list[Taken]:
        """As many of the steps as the model allows."""
        stage, way = Stage(self._scope.model, start[1].state, self._scope.bounds), [start]
        for wanted in steps:
            number = way[-1][0]
            indexes = _candidates([label for _, label in self.labels(number)], wanted.label, stage)
            options = [self.take(number, index) for index in indexes]
            if not options:
                break
            reached, step = (
                max(options, key=lambda t: _likeness(t[1], wanted)) if options[1:] else options[0]
            )
            # Words that the model does not tell apart, but that a replay sends.
            raw = {"raw": wanted.label["raw"]} if "raw" in wanted.label else {}
            way.append((reached, Step(step.label | raw, step.state)))
        return way[1:]

    def follow_from_start(self, steps: Sequence[Step]) -> list[Taken]:
        """Initial states may differ only in a script, so each is tried until one gets through."""
        best: list[Taken] = []
        for start in sorted(self.starts(), key=lambda taken: -_likeness(taken[1], steps[0])):
            best = max(best, [start, *self.follow(start, steps[1:])], key=len)
            if len(best) == len(steps):
                break
        return best

    def through(self, states: Sequence[Record]) -> list[Taken]:
        """The longest way through another tool's states, which have no labels."""
        best: list[Taken] = []
        for start in self.starts():
            way = [start] if self.instance.is_same_state(start[1].state, states[0]) else []
            while 0 < len(way) < len(states) and (taken := self._to(way[-1][0], states[len(way)])):
                way.append(taken)
            best = max(best, way, key=len)
        return best

    def _to(self, number: int, state: Record) -> Taken | None:
        labels = self.labels(number)
        changing_first = sorted(range(len(labels)), key=lambda index: not labels[index][0])
        options = (self.take(number, index) for index in changing_first)
        return next((t for t in options if self.instance.is_same_state(t[1].state, state)), None)

    def note(self, node: Node, number: int) -> None:
        self._numbers[node] = number

    def number(self, node: Node) -> int:
        if node not in self._numbers:
            with self.asking() as model:
                self._numbers[node] = model.adopt(node.step.state, self.instance.model_values)
        return self._numbers[node]
