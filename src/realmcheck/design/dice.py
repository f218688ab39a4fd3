"""The choices that walks and random moves make, whoever draws them."""

from collections import deque
from collections.abc import Callable, Sequence
from typing import TypeVar

_Option = TypeVar("_Option")
# Hypothesis mixes the numbers from 100 on that any loaded module has into its draws, so another
# process would get other examples from the same seed. Larger numbers are therefore made of digits.
_DIGIT = 64


class Dice:
    def __init__(self, draw: Callable[[int], int] = lambda _: 0) -> None:
        """`draw` gives a number below a limit. Zero is the first option, and no to every chance."""
        self._draw = draw

    def below(self, limit: int) -> int:
        if limit <= _DIGIT:
            return self._draw(limit) if limit > 1 else 0
        return (self.below(-(-limit // _DIGIT)) * _DIGIT + self._draw(_DIGIT)) % limit

    def pick(self, options: Sequence[_Option]) -> _Option:
        return options[self.below(len(options))]

    def next_move(self, favoured: Sequence[_Option], possible: Sequence[_Option]) -> _Option:
        """One of `favoured`. A guided run may put any of `possible` here, with its later draws."""
        del possible
        return self.pick(favoured)

    def end_moves(self) -> None:
        """Later draws belong to no move."""

    def one_in(self, odds: int) -> bool:
        return self.below(odds) == odds - 1

    def bits(self, width: int) -> int:
        return self.below(1 << width)

    def twins(self) -> tuple["Dice", "Dice"]:
        """The second repeats the choices of the first."""
        drawn: deque[int] = deque()

        def noting(limit: int) -> int:
            drawn.append(self._draw(limit))
            return drawn[-1]

        return Dice(noting), Dice(lambda limit: drawn.popleft() % limit if drawn else 0)
