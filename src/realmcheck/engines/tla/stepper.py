"""Evaluates a model's operators and steps on request. Stepper.java has the protocol."""

import contextlib
import json
from collections.abc import Collection, Iterator, Mapping
from typing import IO

from realmcheck.engines.processes import child, last_lines
from realmcheck.engines.tla import java
from realmcheck.engines.tla.diagnosis import parse_problem
from realmcheck.engines.tla.instance import ROOT, Instance
from realmcheck.errors import Undecided
from realmcheck.formats.itf import Step
from realmcheck.formats.values import Record, Value, compact

_JVM_OPTIONS = ["-Xmx1g", "-XX:+UseSerialGC"]


class EvaluationError(Undecided):
    """An operator has no value for these arguments."""


def held(handle: int) -> Record:
    """Stands for a value that the stepper holds."""
    return {"#handle": handle}


def like(handle: int, changes: Record) -> Record:
    """Stands for a record that the stepper holds, with some of its fields changed."""
    return {"#like": handle, **changes}


class Stepper:
    def __init__(self, requests: IO[str], replies: IO[str], replaced: Mapping[str, str]) -> None:
        # TLC replaces an operator where a module uses it, but not when it is asked for by name.
        self._replaced = replaced
        self._requests = requests
        self._replies = replies

    def evaluate(self, operator: str, *arguments: Value) -> Value:
        return self._ask("eval", self._replaced.get(operator, operator), arguments)

    def hold(self, operator: str, *arguments: Value) -> int:
        """A handle to the operator's value. Equal values have equal handles."""
        return int(self._ask("hold", self._replaced.get(operator, operator), arguments))

    def apply(self, operator: str, *arguments: Value) -> Record:
        """The operator's value, a record, with a handle in place of its field `next`."""
        return dict(self._ask("apply", self._replaced.get(operator, operator), arguments))

    def apply_to(self, operator: str, handle: int, rest: str) -> Record:
        """As `apply`, to a held value and to arguments that are a JSON array already."""
        name = compact(self._replaced.get(operator, operator))
        others = "]" if rest == "[]" else f",{rest[1:]}"
        return dict(self._sent(f'["apply",{name},[{{"#handle":{handle}}}{others}]'))

    def compile(self, replacements: Mapping[str, str]) -> None:
        """From now on, closures answer the methods above."""
        self._ask("compile", replacements)

    def keep_only(self, handles: list[int]) -> None:
        self._ask("keep", handles)

    def initial(self) -> list[tuple[int, Step]]:
        return _numbered(self._ask("initial"))

    def steps_from(self, state: int) -> list[tuple[int, Step]]:
        """Each step, with the number of the state that it reaches."""
        return _numbered(self._ask("steps", state))

    def evaluate_in(self, state: int, operator: str) -> Value:
        return self._ask("in", state, operator)

    def unsound_constructs(self) -> list[Record]:
        return list(self._ask("lint"))

    def safeguards(self) -> list[Record]:
        return list(self._ask("safeguards"))

    def sites(self, operators: Collection[str]) -> list[Record]:
        """Where a fault can be seeded in these operators, and in all that they use."""
        return list(self._ask("sites", *operators))

    def tree(self) -> Value:
        return self._ask("tree")

    def starts(self) -> list[tuple[int, Step]]:
        """The initial states, numbered for `moves` and the methods that follow it."""
        return _numbered(self._ask("starts"))

    def adopt(self, state: Record, model_values: Collection[str]) -> int:
        """A number for a state that another stepper has given."""
        return int(self._ask("adopt", _with_names(state, model_values))[0])

    def moves(self, state: int) -> list[tuple[bool, Record]]:
        """For each enabled step, whether it changes the state, and its label."""
        return [(changes, label) for changes, label in self._ask("moves", state)]

    def take(self, state: int, index: int) -> tuple[int, Step]:
        return _numbered([self._ask("take", state, index)])[0]

    def state_at(self, state: int) -> Record:
        return dict(self._ask("state", state))

    def value_at(self, state: int, operator: str) -> Value:
        return self._ask("at", state, operator)

    def false_guards(self, state: int, relation: str, action: str) -> list[Record]:
        """Where the text of `relation` keeps an action from being enabled."""
        return list(self._ask("guards", state, relation, action))

    def seek(self, state: int, goal: str, *, steps: int, states: int) -> Iterator[Record]:
        """Searches breadth first, for as long as the caller takes reports. See Seeker.java."""
        self._ask("seek", state, goal, steps, states)
        while True:
            yield self._ask("advance")

    def _ask(self, *request: Value) -> Value:
        return self._sent(compact(request))

    def _sent(self, request: str) -> Value:
        with contextlib.suppress(BrokenPipeError):
            self._requests.write(request + "\n")
            self._requests.flush()
        line = self._replies.readline()
        if not line:
            raise Undecided("the stepper ended unexpectedly; it may have run out of memory")
        reply = json.loads(line)
        if "error" in reply:
            raise EvaluationError(" ".join(reply["error"].split())[:600])
        return reply["value"]


def _with_names(value: Value, names: Collection[str]) -> Value:
    if isinstance(value, list):
        return [_with_names(part, names) for part in value]
    if isinstance(value, dict):
        return {key: _with_names(part, names) for key, part in value.items()}
    return {"#name": value} if value in names else value


def _numbered(steps: Value) -> list[tuple[int, Step]]:
    return [(number, Step(step["step"], step["state"])) for number, step in steps]


@contextlib.contextmanager
def started(instance: Instance, *, brief: bool = True, compiled: bool = False) -> Iterator[Stepper]:
    """`brief` favours start-up over speed. A model with Java of its own is never `compiled`."""
    compiler = java.QUICK_START if brief else java.THRIFTY_COMPILER
    options = [*_JVM_OPTIONS, instance.own_modules_option, *compiler]
    with instance.written() as scratch, (scratch / "errors").open("w+") as errors:
        jvm = java.command(
            "Stepper", scratch=scratch, library=instance.library.folders, options=options
        )
        with child([*jvm, ROOT], folder=scratch, errors=errors) as (_, requests, replies):
            if not replies.readline():
                errors.seek(0)
                output = errors.read()
                raise parse_problem(instance, output) or Undecided(
                    f"the stepper did not start:\n{last_lines(output)}"
                )
            stepper = Stepper(requests, replies, instance.replaced)
            if compiled and not instance.has_java:
                stepper.compile(instance.replacements | instance.replaced)
            yield stepper
