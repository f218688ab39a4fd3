"""Plays plans that react to a firmware's answers, and so finds the stimuli that suit it."""

import contextlib
import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Self

from realmcheck.design.suite import Reaction
from realmcheck.formats.log import Event
from realmcheck.targets.target import Target


@dataclass(slots=True)
class _Point:
    """In the tree of all traces so far. Its stimulus has caused `events`, if that is known."""

    events: Sequence[Event] | None = None
    onward: dict[str, "_Point"] = field(default_factory=dict)


class Rehearsals:
    """Traces share their beginnings, so the target is asked only what it has not answered yet."""

    def __init__(
        self, target: Target, leaves_out: Callable[[Event], bool] = lambda _: False
    ) -> None:
        """What it `leaves_out` is not sent, and has no events."""
        self._target = target
        self._leaves_out = leaves_out
        self._start = _Point()
        self._path = [self._start]
        self.stimuli: list[Event] = []
        self._dialogue = contextlib.ExitStack()
        self._ask: Callable[..., list[Event] | None] | None = None
        # How many of the stimuli the dialogue has had.
        self._sent = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._hang_up()

    def played(self, react: Reaction, plan: Sequence[Event]) -> list[Event]:
        self.take_back(0)
        try:
            react(plan, self._target.header, self)
        finally:
            self._hang_up()
        return self.stimuli[:]

    def tell(self, stimulus: Event) -> None:
        self.stimuli.append(stimulus)
        point = self._path[-1]
        if not self._leaves_out(stimulus):
            point = point.onward.setdefault(stimulus.json_line(), _Point())
        self._path.append(point)

    def ask(self, stimulus: Event) -> Sequence[Event]:
        self.tell(stimulus)
        point = self._path[-1]
        if self._leaves_out(stimulus):
            return ()
        if point.events is None:
            self._ask = self._ask or self._dialogue.enter_context(self._target.dialogue())
            due = itertools.filterfalse(self._leaves_out, self.stimuli[self._sent :])
            point.events = self._ask(*due) or ()
            self._sent = len(self.stimuli)
        return point.events

    def take_back(self, count: int) -> None:
        del self.stimuli[count:], self._path[count + 1 :]
        if self._sent > count:
            self._hang_up()

    def _hang_up(self) -> None:
        self._dialogue.close()
        self._ask, self._sent = None, 0
