"""Plays plans that react to a firmware's answers, and so finds the stimuli that suit it."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Self

from realmcheck.design.suite import Reaction
from realmcheck.formats.log import Event, line_of
from realmcheck.targets.target import Target


@dataclass(slots=True)
class _Point:
    """In the tree of all traces so far. Its stimulus has caused `events`, if that is known."""

    events: Sequence[Event] | None = None
    # The target has passed over its stimulus, as the protocol demands there.
    is_skipped: bool = False
    onward: dict[str, "_Point"] = field(default_factory=dict)


class Rehearsals:
    """Traces share their beginnings, so the target is asked only what it has not answered yet."""

    def __init__(
        self, target: Target, leaves_out: Callable[[Event], bool] = lambda _: False
    ) -> None:
        """What it `leaves_out` is not sent, and has no events."""
        self._target = target
        self._leaves_out = leaves_out
        self._path = [_Point()]
        self.stimuli: list[Event] = []
        self.lines: list[str] = []
        # Of the last plan: its lines each time before some that the firmware had seen were dropped.
        self.detours: list[list[str]] = []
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
        self.detours = []
        try:
            react(plan, self._target.header, self)
        finally:
            self._hang_up()
        return self.stimuli[:]

    def tell(self, stimulus: Event) -> None:
        line, point = line_of(stimulus), self._path[-1]
        self.stimuli.append(stimulus)
        self.lines.append(line)
        if not self._leaves_out(stimulus):
            point = point.onward.get(line) or point.onward.setdefault(line, _Point())
        self._path.append(point)

    def ask(self, stimulus: Event) -> Sequence[Event]:
        self.tell(stimulus)
        point = self._path[-1]
        if point is self._path[-2]:
            return ()
        if point.events is None:
            self._ask = self._ask or self._dialogue.enter_context(self._target.dialogue())
            due = range(self._sent, len(self.lines))
            events = self._ask(*(self.lines[n] for n in due if self._is_sent(n)))
            point.events, point.is_skipped = events or (), events == []
            self._sent = len(self.stimuli)
        return point.events

    def take_back(self, count: int) -> None:
        dropped = range(count, len(self.lines))
        if any(self._is_sent(n) and not self._path[n + 1].is_skipped for n in dropped):
            self.detours.append(self.lines[:])
            if self._sent > count:
                self._hang_up()
        self._sent = min(self._sent, count)
        del self.stimuli[count:], self.lines[count:], self._path[count + 1 :]

    def _is_sent(self, index: int) -> bool:
        return self._path[index + 1] is not self._path[index]

    def _hang_up(self) -> None:
        self._dialogue.close()
        self._ask, self._sent = None, 0
