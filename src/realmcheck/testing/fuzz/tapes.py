"""The choices of an example, move by move, and dice that note or repeat them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from realmcheck.design.dice import Dice

_Move = TypeVar("_Move")


@dataclass(frozen=True)
class Section:
    # None leaves it to the dice.
    move: object = None
    draws: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Tape:
    # The example's, on which its maker may rely.
    number: int
    # What is drawn before the moves. For a maker that marks none, that is all.
    opening: Section = field(default_factory=Section)
    moves: list[Section] = field(default_factory=list)


class TapedDice(Dice):
    """Follows `model` as far as each section goes, and notes what is drawn in `tape`.

    A move that draws more or less than it did leaves the choices of the later moves as they were.
    """

    def __init__(self, model: Tape, fresh: Callable[[int], int]) -> None:
        super().__init__(self._next)
        self.tape = Tape(model.number)
        self._fresh = fresh
        self._moves = iter(model.moves)
        self._begin(model.opening, self.tape.opening)

    def _begin(self, followed: Section, noted: Section) -> None:
        self._followed: Iterator[int] = iter(followed.draws)
        self._noted = noted.draws

    def _next(self, limit: int) -> int:
        draw = next(self._followed, None)
        self._noted.append(self._fresh(limit) if draw is None else draw % limit)
        return self._noted[-1]

    def next_move(self, favoured: Sequence[_Move], possible: Sequence[_Move]) -> _Move:
        followed = next(self._moves, Section())
        if followed.move in possible:
            move = possible[possible.index(followed.move)]
        else:
            move = Dice(self._fresh).pick(favoured)
        self.tape.moves.append(Section(move))
        self._begin(followed, self.tape.moves[-1])
        return move

    def end_moves(self) -> None:
        self._begin(Section(), Section())
