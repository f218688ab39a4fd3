"""For each action, a state of the invariant from which TLC takes a step that changes it."""

import random
from collections import Counter
from collections.abc import Callable, Sequence

from realmcheck.engines.tla.stepper import Stepper
from realmcheck.formats.values import Record, members, set_of

# A walk ends after so many steps that show nothing new.
_PATIENCE = 25


class LeftInvariant(Exception):
    """TLC has taken a step out of it, so the proof was not about the text that TLC runs."""

    def __init__(self, state: Record, action: str) -> None:
        self.state, self.action = state, action


class Witnesses:
    def __init__(self, tlc: Stepper, invariant: str) -> None:
        # These may be reads that share a case with other actions, so any success will do.
        self.may_be_reads: set[str] = set()
        self._tlc, self._invariant = tlc, invariant
        self._dice = random.Random(0)
        self._taken: Counter[str] = Counter()
        self.actions: set[str] = set()
        # Those in which some action was first seen, by the stepper's numbers.
        self.states: list[int] = []

    def lacking_among(
        self, wanted: Sequence[str], start_of: Callable[[str], int | None]
    ) -> list[str]:
        """Walks find most of them sooner than the solver, which `start_of` asks."""
        self._walk_from(self._tlc.starts()[0][0], wanted)
        for action in wanted:
            if action not in self.actions and (state := start_of(action)) is not None:
                self._walk_from(state, wanted)
        return [action for action in wanted if action not in self.actions]

    def _walk_from(self, state: int, wanted: Sequence[str]) -> None:
        idle = 0
        while idle < _PATIENCE and not self.actions >= {*wanted}:
            moves: dict[str, list[int]] = {}
            for index, (changes, label) in enumerate(self._tlc.moves(state)):
                action, is_refused = (
                    label.get("action", ""),
                    members(label.get("failed", set_of([]))),
                )
                if changes or (action in self.may_be_reads and not is_refused):
                    moves.setdefault(action, []).append(index)
            if not moves:
                return
            idle = idle + 1 if self.actions >= moves.keys() else 0
            self.states += [] if idle else [state]
            self.actions |= moves.keys()
            action = min(sorted(moves), key=lambda name: (self._taken[name], self._dice.random()))
            self._taken[action] += 1
            before, (state, _) = state, self._tlc.take(state, self._dice.choice(moves[action]))
            if not self._tlc.value_at(state, self._invariant):
                raise LeftInvariant(self._tlc.state_at(before), action)
