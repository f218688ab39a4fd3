"""Keeps the examples that reach rare arcs of a firmware, and derives others from them."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import replace

from realmcheck.testing.fuzz.tapes import Section, Tape, TapedDice

# An example is kept if it is among the first so many to reach an arc.
_WITNESSES = 8
# As if every example had this much of each move, since others may reach its arcs on their way.
_BENEFIT_OF_DOUBT = 0.05
_ONE_KEEPS_ITS_START_IN = 4
_ANY_DRAW = 1 << 30


class Corpus:
    def __init__(self, seed: int) -> None:
        self._random = random.Random(f"{seed}/derived")
        self._witnesses: dict[int, list[Tape]] = defaultdict(list)
        self._made: Counter[object] = Counter()
        # By how many examples each arc was reached.
        self.reached: Counter[int] = Counter()
        self.kept = self.derived = 0

    def add(self, tape: Tape, arcs: Collection[int]) -> None:
        self.reached.update(arcs)
        self._made.update(section.move for section in tape.moves)
        rare = [arc for arc in arcs if self.reached[arc] <= _WITNESSES]
        for arc in rare:
            self._witnesses[arc].append(tape)
        self.kept += bool(rare)

    def derive(self) -> TapedDice:
        """Each move aims at a rare arc. Near copies of whole examples were tried, and find less."""
        self.derived += 1
        arcs, weights = list(self.reached), [count**-2 for count in self.reached.values()]
        [first] = self._random.choices(arcs, weights)
        parent = self._random.choice(self._witnesses[first])
        if not parent.moves:
            tape = replace(parent, opening=self._changed(parent.opening))
        else:
            tape = Tape(self.derived, parent.opening)
            if not self._random.randrange(_ONE_KEEPS_ITS_START_IN):
                start = parent.moves[: self._random.randrange(len(parent.moves))]
                tape = Tape(parent.number, parent.opening, start)
            aims = self._random.choices(arcs, weights, k=len(parent.moves) - len(tape.moves))
            tape.moves.extend(map(self._aimed_at, aims))
        return TapedDice(tape, self._random.randrange)

    def _aimed_at(self, arc: int) -> Section:
        """Counts are of whole examples, so the move that ran the arc has to be inferred.

        It is likely one that the witnesses have often, and other examples seldom.
        """
        witnesses = self._witnesses[arc]
        counts = [Counter(section.move for section in tape.moves) for tape in witnesses]
        if not (sections := [section for tape in witnesses for section in tape.moves]):
            return Section()
        moves = list(dict.fromkeys(section.move for section in sections))
        likelihoods = [
            math.prod((count[move] + _BENEFIT_OF_DOUBT) / self._made[move] for count in counts)
            for move in moves
        ]
        [move] = self._random.choices(moves, likelihoods)
        if self._random.randrange(2):
            return Section(move)
        return self._changed(self._random.choice([s for s in sections if s.move == move]))

    def _changed(self, section: Section) -> Section:
        """One draw is another, or all from there on are."""
        at = self._random.randrange(len(section.draws) + 1)
        rest = section.draws[at + 1 :] if self._random.randrange(2) else []
        return replace(
            section, draws=[*section.draws[:at], self._random.randrange(_ANY_DRAW), *rest]
        )
