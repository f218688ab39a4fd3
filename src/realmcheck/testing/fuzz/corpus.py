"""Keeps the examples that reach more of a firmware, and derives others from them."""

import random
from collections import Counter
from dataclasses import dataclass, replace

from realmcheck.targets.arcs import Hits
from realmcheck.testing.fuzz.tapes import Section, Tape, TapedDice

# Counts from 1, 2, 4 and so on up to this power of two each have a bucket.
_BUCKETS = 8
_ANY_DRAW = 1 << 30


@dataclass(frozen=True)
class _Kept:
    tape: Tape
    hits: Hits
    stimuli: int


class Corpus:
    def __init__(self, seed: int) -> None:
        self._random = random.Random(f"{seed}/derived")
        self._buckets: set[tuple[int, int]] = set()
        self.kept: list[_Kept] = []
        # Over all examples.
        self.hits: Counter[int] = Counter()

    def add(self, tape: Tape, hits: Hits, stimuli: int) -> None:
        buckets = {(arc, min(count.bit_length(), _BUCKETS)) for arc, count in hits.items()}
        if not buckets <= self._buckets:
            self._buckets |= buckets
            self.kept.append(_Kept(tape, hits, stimuli))
        self.hits.update(hits)

    def derived(self) -> TapedDice:
        weights = [self._promise(kept) for kept in self.kept]
        one, other = (kept.tape for kept in self._random.choices(self.kept, weights, k=2))
        if one.moves:
            change = self._random.choice([self._spliced, self._dwelling, self._varied])
            tape = replace(one, moves=change(one.moves, other.moves or one.moves))
        else:
            tape = replace(one, opening=self._changed(one.opening))
        return TapedDice(tape, self._random.randrange)

    def _promise(self, kept: _Kept) -> float:
        """Highest for a short example that has most of the hits of some arcs."""
        shares = sum((count / self.hits[arc]) ** 2 for arc, count in kept.hits.items())
        return shares / max(kept.stimuli, 1)

    def _spliced(self, one: list[Section], other: list[Section]) -> list[Section]:
        """The start of one, and then moves of the other. New moves fill what is left."""
        start, rest = self._random.randrange(len(one)), self._random.randrange(len(other))
        return [*one[:start], *(self._changed(each) for each in other[rest:])]

    def _dwelling(self, one: list[Section], _: list[Section]) -> list[Section]:
        """From some point on, a few of its moves are made again and again, in other ways."""
        start, few = self._random.randrange(len(one) // 2 + 1), self._random.choices(one, k=3)
        return [*one[:start], *(self._changed(self._random.choice(few)) for _ in one[start:])]

    def _varied(self, one: list[Section], _: list[Section]) -> list[Section]:
        return [self._changed(each) if self._random.randrange(2) else each for each in one]

    def _changed(self, section: Section) -> Section:
        """One draw is another, or all from there on are."""
        at = self._random.randrange(len(section.draws) + 1)
        rest = section.draws[at + 1 :] if self._random.randrange(2) else []
        return replace(section, draws=[*section.draws[:at], self._random.randrange(_ANY_DRAW), *rest])
