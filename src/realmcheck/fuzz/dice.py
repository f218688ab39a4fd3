"""The choices within one move, all made from bytes that Hypothesis has drawn."""

import hashlib
from collections.abc import Sequence
from typing import TypeVar

_Option = TypeVar("_Option")


class Dice:
    """Zero bytes make the plainest choices: the first option, and no to every chance."""

    def __init__(self, drawn: bytes) -> None:
        self._bytes = drawn
        self._used = 0

    def _roll(self) -> int:
        if self._used == len(self._bytes):
            self._bytes, self._used = hashlib.sha512(self._bytes).digest(), 0
        self._used += 1
        return self._bytes[self._used - 1]

    def below(self, limit: int) -> int:
        return (self._roll() if limit <= 64 else self.bits(16)) % limit

    def pick(self, options: Sequence[_Option]) -> _Option:
        return options[self.below(len(options))]

    def one_in(self, odds: int) -> bool:
        return self.below(odds) == odds - 1

    def bits(self, width: int) -> int:
        return int.from_bytes(bytes(self._roll() for _ in range(-(-width // 8)))) % (1 << width)

    def twins(self) -> tuple["Dice", "Dice"]:
        """Two dice that will make the same choices."""
        drawn = self.bits(64).to_bytes(8)
        return Dice(drawn), Dice(drawn)
